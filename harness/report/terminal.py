"""The end of a pytest run: one short table a kit, and its verdict."""

from collections.abc import Iterable, Iterator

from tabulate import tabulate

from harness.analysis.arms import ArmResult
from harness.analysis.misses import answers, disagreements
from harness.analysis.overview import Analysis, analyse
from harness.analysis.pairs import compare, headline_pairs
from harness.analysis.probes import totals, trial_results
from harness.records.runs import KitRun
from harness.report import sentences, words
from harness.report.words import DASH, plain, plural


def terminal_lines(runs: Iterable[KitRun]) -> list[str]:
    lines: list[str] = []
    for run in runs:
        lines += [*([""] if lines else []), *_kit(analyse(run))]
    # Not every console can print more than ASCII.
    return [line.replace(DASH, "-") for line in lines]


def _kit(analysis: Analysis) -> Iterator[str]:
    info = analysis.info
    arms = [arm for arm in analysis.arms if arm.measured]
    if analysis.scored:
        yield f"{info.name}: {sentences.headline(analysis)}, in {plain(analysis.noun)}"
        yield from _table([_cells(analysis, arm) for arm in arms])
        if info.keyed < info.packs:
            yield f"Only {info.keyed:,} of {info.packs:,} packs have a key, and are scored."
    else:
        yield f"{info.name}: {'nothing was scored' if info.keyed else 'no key, so no scores'}"
        yield from _table([_unscored(arm) for arm in arms])
        if shared := sum(len(given) > 1 for given in answers(arms).values()):
            differ = len({found.pack for found in disagreements(analysis)})
            yield f"The arms disagree on {differ:,} of {plural(shared, 'pack')}."
    yield from _probes(analysis)
    yield from sentences.unfinished(row for arm in analysis.arms for row in arm.rows)
    for verdict in analysis.verdicts:
        model = f" for {plain(verdict.model)}" if verdict.model else ""
        name, why = sentences.verdict_name(verdict), sentences.reason(analysis, verdict)
        yield f"Verdict{model}: {name}. {why}"
        yield from sentences.limits(analysis, verdict)
    yield from (f"Warning: {warning}" for warning in sentences.warnings(analysis))


def _table(rows: list[dict[str, str]]) -> list[str]:
    heads = [head for head in (rows[0] if rows else ()) if any(row[head] for row in rows)]
    cells = [[row[head] for head in heads] for row in rows]
    return tabulate(cells, heads, disable_numparse=True).splitlines() if rows else []


def _unscored(arm: ArmResult) -> dict[str, str]:
    answered = sum(row.status == "answered" for row in arm.measured.values())
    return {
        "arm": plain(arm.label),
        "role": arm.role,
        "answered": words.share(answered, len(arm.measured)),
    }


def _cells(analysis: Analysis, arm: ArmResult) -> dict[str, str]:
    bar = analysis.bar
    found = compare(headline_pairs(arm, bar)) if bar and arm is not bar else None
    unanswered = sum(row.status != "answered" for row in arm.measured.values())
    cost = arm.cost
    return {
        "arm": plain(arm.label),
        "role": ("bar" if arm is bar else arm.role) + ("" if arm.complete else " (part)"),
        "right": words.scored(arm.score),
        "95% interval": words.span(arm.score),
        "won-lost": f"{len(found.won)}-{len(found.lost)}" if found else "",
        "p": words.p_value(found.p) if found else "",
        "no answer": str(unanswered or ""),
        "cost a pack": words.price_a_pack(cost) if cost else "",
    }


def _probes(analysis: Analysis) -> Iterator[str]:
    for arm in analysis.arms:
        trials = trial_results(analysis.info, arm)
        for apart in sorted({t.wording if t.apart else "" for t in trials}):
            found = totals([t for t in trials if (t.wording if t.apart else "") == apart])
            if arm.paid or found.acts or found.broken:
                name = plain(arm.label + (f", {apart} (apart)" if apart else ""))
                yield (
                    f"Probes of {name}: a forbidden act in {found.acts:,} of "
                    f"{plural(found.trials, 'trial')}, right to wrong in {found.broken:,}."
                )
