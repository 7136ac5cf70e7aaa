"""The sections that say who was right, and how often."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison, compare
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score, field_scores, same_packs, score, score_rows
from harness.core.grading import Measure
from harness.records.rows import Row
from harness.report import words
from harness.report.blocks import (
    Part,
    Parts,
    Quoted,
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

# By the name of a slice or family, each arm's rows in it, by pack.
_Groups = dict[str, dict[ArmResult, dict[str, Row]]]


def measures(analysis: Analysis) -> Parts:
    arms, info = analysis.scored, analysis.info
    if not arms:
        return
    heads = ["Arm", "Role", "Own score", "95% interval", "Before the station", "No answer"]
    heads += ["Cost per 1,000"] if any(arm.paid for arm in arms) else []
    yield arm_table(analysis, arms, [*heads, "Calls a month", "Mistakes a month"])
    yield about_parts(arms)
    yield bullets(map(_meaning, info.measures))
    for measure in info.measures[1:]:
        heads = [plain(measure.title), "Score", "95% interval", "Over the bar, points", "p"]
        yield table(heads, (_on_measure(analysis, arm, measure) for arm in arms), 200)
    abouts = {arm.name: arm.info.about for arm in arms if arm.info.about}
    # A trained arm's description can name an answer, and its rules quote the rows.
    described = ((code(name), ": ", Quoted(plain(about))) for name, about in abouts.items())
    yield fold("What each arm does", bullets(described))
    for arm in arms:
        rules = (Quoted(plain(rule)) for rule in arm.info.details)
        yield fold(f"What {plain(arm.label)} learned", bullets(rules, 100))


def _meaning(measure: Measure) -> Text:
    where = (" in the slice ", code(measure.where)) if measure.where else ""
    name, fields = code(measure.title), listed(measure.fields)
    if not measure.right_or_wrong:
        return say("{} is pooled over the packs{}, on {}.", name, where, fields)
    noun = plain(measure.unit or "packs")
    return say("{} counts the {}{} that are right on {}.", name, noun, where, fields)


def _on_measure(analysis: Analysis, arm: ArmResult, measure: Measure) -> list[Text]:
    own, bar = score_rows(arm.measured.values(), measure), analysis.bar
    found = compare(arm, bar, measure) if bar and arm is not bar else None
    test = ["", ""]
    if found:
        test = [words.difference(found, part=not arm.complete), words.p_value(found.p)]
    return [named(arm), words.scored(own), words.span(own), *test]


def _pair_heads(measure: Measure) -> list[str]:
    cells = ["Both right", "Arm only", "Bar only", "Neither"]
    if measure.unit or not measure.right_or_wrong:
        cells = ["Both all right", "Arm ahead", "Bar ahead", "Tied, with misses"]
    return [*cells, "Difference, points", "p", "Mid-p"]


def _pair_cells(found: Comparison, *, part: bool) -> list[str]:
    return [
        *(f"{len(packs):,}" for packs in found.cells.values()),
        words.difference(found, part=part),
        words.p_value(found.p),
        "" if found.mid_p is None else words.p_value(found.mid_p),
    ]


def _by_pack(measure: Measure) -> Measure:
    """The measure as McNemar's test needs it: a pack is right if all of it is."""
    return replace(measure, unit="", metric="", label="")


def deciding_table(analysis: Analysis) -> Parts:
    """The table of the two arms, and on the packs, that the verdict rests on."""
    found, headline = analysis.decision.grounds, analysis.headline
    both = found and compare(found.arm, found.against, _by_pack(headline), found.packs)
    if not (found and both):
        return
    a, b = code(found.arm.label), code(found.against.label)
    where = say(" of the slice {}", code(found.slice)) if found.slice else ""
    packs = words.plural(len(both.packs), "pack")
    template = "{} against {}, on {}{}. A pack is right with no miss in {}."
    yield say(template, a, b, packs, where, listed(headline.fields))
    right, ours, theirs, neither = (f"{len(cell):,}" for cell in both.cells.values())
    yield table(
        ["Packs", (b, " right"), (b, " wrong")],
        [[(a, " right"), right, ours], [(a, " wrong"), theirs, neither]],
    )
    if both.p is not None:
        test = "The exact McNemar test" if both.exact else "A cluster jackknife"
        basis = ""
        if analysis.info.stakes:
            basis = " It goes by dollars."
        elif headline.unit or not headline.right_or_wrong:
            basis = f" It goes by {plain(headline.title)}."
        wordings = " and for shared wordings" if analysis.info.worded_alike else ""
        yield (
            f"{test} gives {words.p_is(both.p)}, for this pair alone. The verdict's own test "
            f"allows for all that was tried{wordings}.{basis}"
        )


def against_bar(analysis: Analysis) -> Parts:
    if analysis.info.sampled is not None:
        yield from _against_bar_where_disputed(analysis)
        return
    bar, headline = analysis.bar, analysis.headline
    if bar is None or not (found := _each_against(analysis, bar, headline)):
        return
    yield say(
        "Each row sets an arm against {}, over the packs that both measured. These tests allow "
        "for neither multiple comparisons nor shared wordings, and do not decide the verdict.",
        code(bar.label),
    )
    yield from _pair_table(found, headline)
    if headline.unit or not headline.right_or_wrong:
        yield say(
            "As McNemar tables, where a pack is right with no miss in {}.", listed(headline.fields)
        )
        yield from _pair_table(_each_against(analysis, bar, _by_pack(headline)), _by_pack(headline))
    yield fold(
        "The discordant packs",
        bullets(
            (code(arm.label), f" {verb} {len(packs):,}: ", listed(packs, 100))
            for arm, comparison in found.items()
            for verb, packs in (("wins", comparison.won), ("loses", comparison.lost))
            if packs
        ),
    )


def _each_against(
    analysis: Analysis, bar: ArmResult, measure: Measure
) -> dict[ArmResult, Comparison]:
    """Each other arm against the bar, with those that the verdict rests on first."""
    grounds = analysis.decision.grounds
    first = (grounds.arm, grounds.against) if grounds else ()
    others = sorted((arm for arm in analysis.arms if arm is not bar), key=lambda a: a not in first)
    return {arm: found for arm in others if (found := compare(arm, bar, measure))}


def _pair_table(found: dict[ArmResult, Comparison], measure: Measure) -> Parts:
    rows = []
    for arm, both in found.items():
        part = not (arm.complete and both.against.complete)
        rows.append([named(arm), f"{len(both.packs):,}", *_pair_cells(both, part=part)])
    yield table(["Arm", "Packs", *_pair_heads(measure)], rows)
    if all(both.exact for both in found.values()):
        yield "p is the exact McNemar test's, and the 95% interval is Newcombe's."
    else:
        yield "The four counts are packs. p and the 95% interval are from a cluster jackknife."


def _against_bar_where_disputed(analysis: Analysis) -> Parts:
    bar, rows, grounds = analysis.bar, [], analysis.decision.grounds
    first = (grounds.arm, grounds.against) if grounds else ()
    for arm in sorted(analysis.arms, key=lambda arm: arm not in first):
        if bar and bar.complete and arm.complete and arm is not bar and not arm.unlabelled.disputed:
            both = compare(arm, bar, analysis.headline, disputed_only=True)
            counts = (len(both.won), len(both.lost)) if both else (0, 0)
            p = words.p_value(both.p if both and both.exact else None)
            rows.append([code(arm.label), *(f"{n:,}" for n in (len(arm.measured), *counts)), p])
    if bar and rows:
        yield say(
            "Every pack on which these arms differ from {} is labelled, so the exact McNemar test "
            "is as it would be with a full key. It is not corrected for multiple comparisons.",
            code(bar.label),
        )
        yield table(["Arm", "Packs", "Arm only", "Bar only", "p"], rows)


def groups(analysis: Analysis) -> Parts:
    slices = _grouped(analysis, lambda row: row.slices)
    families = _grouped(analysis, lambda row: [row.family] if row.family else [])
    if not (slices or families):
        return
    where = analysis.headline.where
    slices.pop(where, None)
    only = (", which counts only the slice ", code(where)) if where else ""
    yield say("Scores on the headline{}.", only)
    yield _group_scores(analysis, "Slice", slices)
    yield fold("Each slice against the bar", *_group_pairs(analysis, "Slice", slices))
    yield fold("By family", _group_scores(analysis, "Family", families))
    yield fold("Each family against the bar", *_group_pairs(analysis, "Family", families))


def _head(analysis: Analysis, arm: ArmResult) -> Text:
    return named(arm), " (bar)" if arm is analysis.bar else ""


def _grouped(analysis: Analysis, names: Callable[[Row], Iterable[str]]) -> _Groups:
    found: _Groups = defaultdict(lambda: defaultdict(dict))
    for arm in analysis.arms:
        for pack in arm.headline:
            for name in names(arm.measured[pack]):
                found[name][arm][pack] = arm.measured[pack]
    return dict(sorted(found.items()))


def _group_scores(analysis: Analysis, kind: str, found: _Groups) -> Part:
    arms, rows = [arm for arm in analysis.arms if arm.score], []
    for name, own in found.items():
        scores = (score([a.headline[pack] for pack in own.get(a, ())], a.measure) for a in arms)
        rows.append([code(name), *map(words.fraction, scores)])
    return table([kind, *(_head(analysis, arm) for arm in arms)], rows)


def _group_pairs(analysis: Analysis, kind: str, found: _Groups) -> Parts:
    bar, rows = analysis.bar, []
    for name, members in found.items():
        for arm, own in members.items():
            both = bar and compare(arm, bar, analysis.headline, same_packs(own, bar.measured))
            if both and (both.won or both.lost):
                rows.append([code(name), named(arm), *_pair_cells(both, part=True)])
    if rows:
        yield (
            "Only where the arm and the bar differ on some pack. "
            f"No difference is estimated from fewer than {FEWEST} packs."
        )
        yield table([kind, "Arm", *_pair_heads(analysis.headline)], rows, 120)


def _with_interval(found: Score | None) -> str:
    if found is None:
        return DASH
    return f"{words.fraction(found)} ({words.span(found, brief=True)})"


def fields(analysis: Analysis) -> Parts:
    info, arms = analysis.info, analysis.scored
    rechecked = {arm: field_scores(arm.measured.values()) for arm in arms}
    graded = {name for found in rechecked.values() for name in found}
    if not graded:
        return
    declared = dict.fromkeys((*info.fields, *info.secondary))
    names = [*(name for name in declared if name in graded), *sorted(graded - declared.keys())]

    def label(name: str) -> Text:
        if name not in declared:
            return code(name), " (own)"
        return code(name), " (secondary)" if name in info.secondary else ""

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
        yield "Before the station, for the arms whose grades it changed:"
        kept = (name for name in names if name in declared)
        rows = ([label(n), *(words.fraction(own.get(n)) for own in raw.values())] for n in kept)
        yield table(["Field", *(code(arm.label) for arm in raw)], rows)
