"""The sections that say who was right, and how often."""

from harness.analysis.arms import ArmResult
from harness.analysis.groups import Group, by_family, by_slice
from harness.analysis.overview import Analysis
from harness.analysis.pairs import Comparison, compare, headline_pairs, pair, same_packs
from harness.analysis.scores import Score, counts, field_scores
from harness.report import words
from harness.report.blocks import (
    Part,
    Parts,
    Text,
    bullets,
    code,
    emphasis,
    fold,
    listed,
    say,
    table,
)
from harness.report.sections.arms import about_parts, arm_table, named, restated
from harness.report.words import DASH, FEWEST, plain


def measures(analysis: Analysis) -> Parts:
    arms = analysis.scored
    if not arms:
        return
    first, *others = (measure.name for measure in analysis.info.measures)
    heads = ["Arm", "Role", first, "95% interval", "Before the station", *others, "No answer"]
    yield arm_table(analysis, arms, heads)
    yield about_parts(arms)
    yield bullets(
        say(
            "{} counts the {}{} that are right on {}.",
            code(measure.name),
            plain(measure.unit or "packs"),
            (" in the slice ", code(measure.where)) if measure.where else "",
            listed(measure.fields),
        )
        for measure in analysis.info.measures
    )
    abouts = {arm.name: arm.info.about for arm in arms if arm.info.about}
    yield fold("What each arm does", bullets((code(n), ": ", plain(a)) for n, a in abouts.items()))


def _pair_heads(unit: str) -> list[str]:
    cells = ["Both right", "Arm only", "Bar only", "Neither"]
    if unit:
        cells = ["Both all right", "Arm ahead", "Bar ahead", "Tied, with misses"]
    return [*cells, "Difference, points", "p", "Mid-p"]


def _pair_row(arm: ArmResult, bar: ArmResult, found: Comparison) -> list[Text]:
    part = not (arm.complete and bar.complete)
    return [named(arm), f"{found.packs:,}", *_pair_cells(found, part=part)]


def _pair_cells(found: Comparison, *, part: bool) -> list[str]:
    return [
        *(f"{n:,}" for n in (found.both, len(found.won), len(found.lost), found.neither)),
        words.difference(found, part=part),
        words.p_value(found.p),
        "" if found.mid_p is None else words.p_value(found.mid_p),
    ]


def against_bar(analysis: Analysis) -> Parts:
    bar, unit = analysis.bar, analysis.headline.unit
    if bar is None:
        return
    others = [arm for arm in analysis.arms if arm is not bar]
    found = {arm: c for arm in others if (c := compare(headline_pairs(arm, bar)))}
    if not found:
        return
    test = "The exact McNemar p decides what is significant; mid-p and the 95% interval do not."
    if unit:
        test = (
            f"The four counts are packs, and the difference is in {unit}. The p that decides "
            "is from a permutation test that flips whole packs; the 95% interval is clustered."
        )
    yield (
        "Each row is a 2×2 table against ",
        code(bar.label),
        " on the headline, over the packs that "
        f"both measured. {test} These p-values are not "
        "corrected for multiple comparisons.",
    )
    yield table(
        ["Arm", "Packs", *_pair_heads(unit)],
        (_pair_row(arm, bar, comparison) for arm, comparison in found.items()),
    )
    yield fold(
        "The discordant packs",
        bullets(
            (code(arm.label), f" {verb} {len(packs):,}: ", listed(packs, 100))
            for arm, comparison in found.items()
            for verb, packs in (("wins", comparison.won), ("loses", comparison.lost))
            if packs
        ),
    )
    yield fold("The other measures against the same floor", *_other_measures(analysis, bar))


def _other_measures(analysis: Analysis, bar: ArmResult) -> Parts:
    for measure in analysis.info.measures[1:]:
        theirs, rows = counts(bar.measured.values(), measure), []
        for arm in (arm for arm in analysis.arms if arm is not bar):
            ours = counts(arm.measured.values(), measure)
            if found := compare(pair(ours, theirs, same_packs(arm.measured, bar.measured))):
                rows.append(_pair_row(arm, bar, found))
        yield table([plain(measure.name), "Packs", *_pair_heads(measure.unit)], rows)


def groups(analysis: Analysis) -> Parts:
    slices, families = by_slice(analysis), by_family(analysis)
    if not (slices or families):
        return
    where = analysis.headline.where
    slices = [group for group in slices if group.name != where]
    only = (", which counts only the slice ", code(where)) if where else ""
    yield say("{} right on the headline{}.", plain(analysis.noun.capitalize()), only)
    yield _group_scores(analysis, "Slice", slices)
    yield fold("Each slice against the bar", *_group_pairs(analysis, "Slice", slices))
    yield fold("By family", _group_scores(analysis, "Family", families))
    yield fold("Each family against the bar", *_group_pairs(analysis, "Family", families))


def _head(analysis: Analysis, arm: ArmResult) -> Text:
    return named(arm), " (bar)" if arm is analysis.bar else ""


def _group_scores(analysis: Analysis, kind: str, found: list[Group]) -> Part:
    arms = [arm for arm in analysis.arms if arm.score]
    return table(
        [kind, *(_head(analysis, arm) for arm in arms)],
        ([code(g.name), *(words.fraction(g.scores.get(arm)) for arm in arms)] for g in found),
    )


def _group_pairs(analysis: Analysis, kind: str, found: list[Group]) -> Parts:
    rows = [
        [code(group.name), named(arm), *_pair_cells(comparison, part=True)]
        for group in found
        for arm, comparison in group.against_bar.items()
        if comparison.won or comparison.lost
    ]
    if rows:
        yield (
            "Only where the arm and the bar differ on some pack. "
            f"No difference is estimated from fewer than {FEWEST} packs."
        )
        yield table([kind, "Arm", *_pair_heads(analysis.headline.unit)], rows, 120)


def _with_interval(found: Score | None) -> str:
    if found is None:
        return DASH
    low, high = found.interval
    return f"{words.fraction(found)} ({100 * low:.0f}–{100 * high:.0f}%)"


def fields(analysis: Analysis) -> Parts:
    info, arms = analysis.info, analysis.scored
    rechecked = {arm: field_scores(arm.measured.values()) for arm in arms}
    graded = {name for found in rechecked.values() for name in found}
    if not graded:
        return
    declared = dict.fromkeys((*info.fields, *info.secondary))
    names = [*(name for name in declared if name in graded), *sorted(graded - declared.keys())]

    def label(name: str) -> Text:
        kind = " (secondary)" if name in info.secondary else "" if name in declared else " (own)"
        return code(name), kind

    own = say(" A field marked {} is a test's own check, and is in no measure.", emphasis("own"))
    yield (
        "Right answers after the station, with 95% intervals.",
        own if graded - {*declared} else "",
    )
    yield table(
        ["Field", *(_head(analysis, arm) for arm in arms)],
        ([label(n), *(_with_interval(rechecked[a].get(n)) for a in arms)] for n in names),
    )
    raw = {arm: field_scores(arm.measured.values(), raw=True) for arm in arms if restated(arm)}
    if raw:
        yield "Raw and rechecked, for the arms whose grades the station changed:"
        yield table(
            ["Field", *((code(a.label), side) for a in raw for side in (" raw", " rechecked"))],
            (
                [label(n), *(words.fraction(s[a].get(n)) for a in raw for s in (raw, rechecked))]
                for n in names
                if n in declared
            ),
        )
