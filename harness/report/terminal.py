"""The end of a pytest run: one short table a kit, and its verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from harness.analysis.misses import answers, disagreements
from harness.analysis.overview import Analysis, analyse
from harness.analysis.probes import totals, trial_results
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.report import sentences
from harness.report.blocks import Text, blocks
from harness.report.renderers.terminal import bare, to_terminal
from harness.report.sections.arms import arm_table
from harness.report.words import DASH, plain, plural


def terminal_lines(
    runs: Iterable[KitRun], history: Mapping[str, Sequence[Entry]] = MappingProxyType({})
) -> list[str]:
    lines: list[str] = []
    for run in runs:
        lines += [
            *([""] if lines else []),
            *map(bare, _kit(analyse(run, history.get(run.info.name, ())))),
        ]
    # Not every console can print more than ASCII.
    return [line.replace(DASH, "-") for line in lines]


def _kit(analysis: Analysis) -> Iterator[Text]:
    info = analysis.info
    arms = [arm for arm in analysis.arms if arm.measured]
    if analysis.scored:
        yield f"{info.name}: {bare(sentences.headline(analysis))}, in {plain(analysis.noun)}"
        heads = ["Arm", "Role", "Headline", "95% interval", "No answer", "Cost a pack"]
        yield from to_terminal(blocks([arm_table(analysis, arms, heads)])).splitlines()
        if info.keyed < info.packs:
            yield f"Only {info.keyed:,} of {info.packs:,} packs have a key, and are scored."
    else:
        yield f"{info.name}: {'nothing was scored' if info.keyed else 'no key, so no scores'}"
        heads = ["Arm", "Role", "Packs answered"]
        yield from to_terminal(blocks([arm_table(analysis, arms, heads)])).splitlines()
        if shared := sum(len(given) > 1 for given in answers(arms).values()):
            differ = len({found.pack for found in disagreements(analysis)})
            yield f"The arms disagree on {differ:,} of {plural(shared, 'pack')}."
    yield from _probes(analysis)
    yield from sentences.unfinished(row for arm in analysis.arms for row in arm.rows)
    for verdict in analysis.verdicts:
        model = f" for {plain(verdict.model)}" if verdict.model else ""
        name, why = sentences.verdict_name(verdict), sentences.reason(analysis, verdict)
        yield f"Verdict{model}: {bare(name)}. {bare(why)}"
        yield from sentences.limits(analysis, verdict)
    yield from (("Warning: ", warning) for warning in sentences.warnings(analysis))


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
