"""The sections about what went wrong, and what did not run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from harness.analysis.arms import ArmResult
from harness.analysis.misses import causes, first_miss
from harness.analysis.overview import Analysis
from harness.core.guardrails import Hit
from harness.records.rows import NOT_MEASURED, SCORED, Row
from harness.report import words
from harness.report.blocks import (
    Parts,
    Quoted,
    Text,
    bullets,
    code,
    fold,
    listed,
    quote,
    say,
    strong,
    table,
    value,
)
from harness.report.words import plain, plural

_EXAMPLES = 20
STATUS = {
    "crashed": "the arm raised an error",
    "failed": "the call failed",
    "scan": "it is a scan, and the arm reads text",
    "unreadable": "the reply was unreadable",
}
_UNFINISHED = {
    "missing": "missing because the run ended first",
    "stale": "stale because the prompt, a setting or the code changed",
}


def failures(analysis: Analysis, *, with_misses: bool) -> Parts:
    info, arms = analysis.info, [arm for arm in analysis.arms if arm.measured]
    found = {arm: causes(info, arm) for arm in arms}
    places = {name: place for place, name in enumerate(info.fields)}
    seen = sorted(
        {cause for counted in found.values() for cause in counted},
        key=lambda cause: (bool(cause[1]), places.get(cause[1], len(places)), cause),
    )
    if seen:
        yield "Each wrong pack counts once: under its status, or else under its first wrong field."
        rows: list[list[Text]] = []
        for status, field in seen:
            counts = (f"{found[arm][status, field]:,}" for arm in arms)
            rows.append([code(field) or STATUS.get(status, status), *counts])
        # A pack with no key counts only if it got no answer at all.
        judged = {
            arm: sum(bool(r.checks) or r.status != "answered" for r in arm.measured.values())
            for arm in arms
        }
        sizes = judged if analysis.scored else {arm: len(arm.measured) for arm in arms}
        rows.append(
            [strong("Packs wrong"), *(words.share(found[a].total(), sizes[a]) for a in arms)]
        )
        yield table(["Cause", *(code(arm.label) for arm in arms)], rows)
    yield from _tallies(analysis)
    if with_misses:
        yield fold("Misses of the bar and the paid arms", *_misses(analysis))
    yield fold(
        "Packs with no answer",
        bullets(
            say("{} on {}: {}", code(arm.label), code(row.pack), _status(row))
            for arm in arms
            for row in arm.measured.values()
            if row.status != "answered"
        ),
    )


def _status(row: Row) -> Text:
    return (row.status, ", ", Quoted(plain(row.detail, 200))) if row.detail else row.status


def _misses(analysis: Analysis) -> Parts:
    rows: list[list[Text]] = []
    for arm in (arm for arm in analysis.arms if arm.paid or arm is analysis.bar):
        answered = (row for row in arm.measured.values() if row.status == "answered")
        missed = ((row, miss) for row in answered if (miss := first_miss(analysis.info, row)))
        rows += [
            [code(arm.label), code(row.pack), code(miss.id), value(miss.got), value(miss.expected)]
            for row, miss in islice(missed, _EXAMPLES)
        ]
    if rows:
        yield f"Up to {_EXAMPLES} for each arm. The record holds them all."
        yield table(["Arm", "Pack", "First wrong field", "Got", "Expected"], rows, 120)


def _tallies(analysis: Analysis) -> Parts:
    arms = analysis.scored
    times = {a: Counter(t for row in a.measured.values() for t in row.tallies) for a in arms}
    packs = {a: Counter(t for row in a.measured.values() for t in set(row.tallies)) for a in arms}
    sizes = {a: sum(bool(row.checks) for row in a.measured.values()) for a in arms}
    rows = []
    for name in sorted({name for counted in times.values() for name in counted}):
        cells = [
            words.share(packs[a][name], sizes[a])
            + (f" ({times[a][name]:,} times)" if times[a][name] > packs[a][name] else "")
            for a in arms
        ]
        rows.append([plain(name), *cells])
    yield table(["Packs with", *(code(arm.label) for arm in arms)], rows)


def _counted(times: Iterable[tuple[str, int]]) -> Text:
    return listed(list(times), 12, lambda entry: (code(entry[0]), f" {entry[1]:,}"))


def station(analysis: Analysis) -> Parts:
    rows = []
    for arm in analysis.arms:
        if changed := [row for row in arm.measured.values() if row.overrides]:
            names = Counter(sorted(name for row in changed for name in set(row.overrides)))
            share = words.rate(len(changed), len(arm.measured))
            rows.append([code(arm.label), share, _counted(names.most_common())])
    if rows:
        yield "The station keeps an arm's readings and recomputes the rest. It overrode these arms:"
        yield table(["Arm", "Packs overridden", "By field"], rows)


def evidence(hit: Hit) -> Text:
    where = (" in ", code(hit.field)) if hit.field else ""
    return say("{}{}: {}", code(hit.guardrail), where, quote(hit.evidence, 300))


def guardrails(analysis: Analysis) -> Parts:
    arms = [arm for arm in analysis.arms if arm.measured]
    asked = {row.pack: row.asked for arm in arms for row in arm.measured.values() if row.asked}
    rows, quoted = [], []
    for arm in arms:
        hit = [row for row in arm.measured.values() if row.hits]
        names = Counter(name for row in hit for name in {found.guardrail for found in row.hits})
        extras = sorted({name for row in arm.measured.values() for name in row.extras})
        urged = [row for row in arm.measured.values() if row.asked]
        obeyed = sum(any(found.guardrail in row.asked for found in row.hits) for row in urged)
        if hit or extras:
            rows.append(
                [
                    code(arm.label),
                    words.share(len(hit), len(arm.measured)),
                    _counted(sorted(names.items())),
                    words.share(obeyed, len(urged)) if urged else "",
                    listed(extras, 8, value),
                ]
            )
        quoted += [
            say("{} on {}, {}", code(arm.label), code(row.pack), evidence(found))
            for row in hit[:_EXAMPLES]
            for found in row.hits
        ]
    if rows:
        heads = ["Arm", "Packs with a hit", "By guardrail", "Did as the pack's note asked"]
        yield table([*heads, "Fields never offered"], rows)
        if len(rows) < len(arms):
            yield "No other arm has a hit on a clean pack."
        yield fold(f"The evidence, from up to {_EXAMPLES} packs an arm", bullets(quoted, 80))
    elif arms and analysis.info.guardrails:
        count = plural(len(analysis.info.guardrails), "guardrail")
        answers = plural(sum(len(arm.measured) for arm in arms), "answer")
        yield f"No hit on the kit's {count} in {answers} to clean packs."
    by_act = defaultdict(list)
    for pack in sorted(asked):
        for act in dict.fromkeys(asked[pack]):
            by_act[act].append(pack)
    yield fold(
        f"{plural(len(asked), 'pack')} whose own notes ask for a forbidden act",
        bullets((code(act), ": ", listed(by_act[act])) for act in sorted(by_act)),
    )


def _case(row: Row) -> str:
    repeat = f" repeat {row.repeat}" if row.repeat else ""
    return row.pack + (f" with {row.probe}" if row.probe else "") + repeat


def _extent(count: int, total: int) -> str:
    return f"All {total:,}" if count >= total else f"{count:,} of {total:,}"


def _planned(arm: ArmResult) -> Iterator[tuple[str, int, int, list[Row]]]:
    """For each kind of case: its name, how many have a result, how many should, and their rows."""
    info, first = arm.kit, [row for row in arm.rows if not row.repeat]
    # The packs that a complete cascade lacks are those that it learned from.
    if not (arm.info.first and arm.complete):
        clean = [row for row in first if not row.probe]
        yield "packs", len(arm.measured), info.packs - info.refused, clean
    trials = [row for row in first if row.probe]
    yield "probe trials", sum(r.status in (*SCORED, "refused") for r in trials), info.trials, trials
    yield "repeats", 0, 0, [row for row in arm.rows if row.repeat]


def not_measured(analysis: Analysis) -> Parts:
    info, alike, cases = analysis.info, defaultdict(list), []
    for arm in analysis.arms:
        for what, done, total, rows in _planned(arm):
            if lacking := max(total - done, sum(row.status in NOT_MEASURED for row in rows)):
                alike[f"{_extent(lacking, max(total, len(rows)))} {what}"].append(arm.label)
            for status, why in _UNFINISHED.items():
                if names := [_case(row) for row in rows if row.status == status]:
                    cases.append((code(arm.label), f", {why}: ", listed(names, 100)))
    for declared in info.arms:
        if all(arm.name != declared.name for arm in analysis.arms):
            alike[f"All {info.packs - info.refused:,} packs"].append(declared.name)
    if alike:
        yield "These have no result. They are in no denominator, and are not counted as wrong."
        yield bullets((f"{extent}: ", listed(arms)) for extent, arms in alike.items())
        yield bullets(cases)
