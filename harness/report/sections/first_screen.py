"""The first screen: all that someone needs in order to act, in under 400 words."""

import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.analysis.arms import ArmResult
from harness.analysis.example_mistakes import Example, narrowed, telling_mistakes
from harness.analysis.overview import Analysis
from harness.core.grading import ABSENT
from harness.report import advice, caveats, words
from harness.report.blocks import (
    Block,
    Heading,
    Paragraph,
    Part,
    Parts,
    Text,
    blocks,
    bullets,
    code,
    joined,
    link,
    quote,
    say,
    section,
    strong,
    value,
)
from harness.report.money import money, paid_systems
from harness.report.plots.scores import plot
from harness.report.renderers.markdown import to_markdown
from harness.report.sections import agreement, curve, shares
from harness.report.sections.arms import arm_table, ranked
from harness.report.sections.speed import floor_speeds
from harness.report.sections.triggers import which_documents
from harness.report.verdict import verdict
from harness.report.words import amount, documents, file_stem, plain, plural

_WORDS = 400
# With fewer rows than this, how the paid systems compare is left to the details.
_ROOMY = 8
# Of the small print, whose last part says which models are behind the page.
_ALL, _MODELS, _METHOD, _NONE = slice(None), slice(-1, None), slice(-1), slice(0)


class _Size(NamedTuple):
    rows: int
    warnings: int
    notes: int
    mistakes: int
    small_print: slice


# The first that fits is shown. Before a warning loses its place, the notes lose theirs.
_SIZES = [
    *(_Size(rows, 4, 4, 3, _ALL) for rows in range(14, 9, -1)),
    _Size(10, 4, 0, 3, _ALL),
    *(_Size(rows, 3, 3, 2, _ALL) for rows in range(9, 5, -1)),
    _Size(6, 3, 0, 2, _ALL),
    _Size(5, 2, 2, 1, _ALL),
    *(_Size(4, 2, 2, 1, small_print) for small_print in (_ALL, _MODELS, _METHOD)),
    _Size(4, 2, 0, 1, _METHOD),
    _Size(3, 1, 1, 0, _NONE),
]
_WHOLE = _Size(sys.maxsize, sys.maxsize, sys.maxsize, 3, _ALL)


def first_screen(
    analysis: Analysis, among: Sequence[Analysis] = (), *, linked: bool = False, whole: bool = False
) -> tuple[Block, ...]:
    """Build the first screen to fit. `linked` says that the details are in a file beside it.

    With `whole`, no option, warning or note is cut to make it fit.
    """
    if analysis.agreement:
        return agreement.first_screen(analysis, analysis.agreement, linked=linked)
    stem, arms = file_stem(analysis.info.name), ranked(analysis)
    top: list[Part] = [
        Heading(plain(analysis.info.name), 1),
        Paragraph(job(analysis), "aside"),
        verdict(analysis),
    ]
    costs, systems = money(analysis), paid_systems(analysis)
    pictures = [plot(analysis, arms), shares.picture(analysis, arms), curve.picture(analysis)]
    steps = section("What to do next", [bullets(advice.next_steps(analysis))])
    which = section("Which documents need a model", [bullets(which_documents(analysis))])
    mistakes = [_mistake(analysis, example) for example in telling_mistakes(analysis)]
    small_print = [floor_speeds(analysis), *(each.marked for each in caveats.small_print(analysis))]
    small_print.append(caveats.about_models([analysis], among))
    warnings = len(caveats.warnings(analysis))
    more = link("Every test, slice and figure", f"{stem}.details.md") if linked else ""
    for size in [_WHOLE] if whole else _SIZES:
        if not size.notes and warnings < size.warnings:
            continue
        aside = joined([*small_print[size.small_print], more and (more, ".")])
        screen = blocks(
            [
                *top,
                *cautions(analysis, size.warnings, size.notes),
                costs,
                options(analysis, arms, size.rows),
                systems if size.rows >= _ROOMY else "",
                *pictures,
                *section("Telling mistakes", [bullets(mistakes[: size.mistakes])]),
                *steps,
                *which,
                aside and Paragraph(aside, "aside"),
            ]
        )
        if len(to_markdown(screen).split()) < _WORDS:
            break
    return screen


def job(analysis: Analysis) -> Text:
    info, measure = analysis.info, analysis.headline
    about = plain(info.about.rstrip(". "), 240)
    labelled = info.keyed if info.sampled is None else 0
    tested: Text = f"Tested on {documents(labelled or info.packs)}"
    if info.keyed and info.sampled is not None:
        tested = tested, f", {info.keyed:,} of them labelled"
    if info.keyed:
        tested = say("{}, and scored by {}", tested, code(measure.title))
        counted = max((len(arm.headline) for arm in analysis.arms), default=0)
        if measure.where and counted:
            tested = tested, f", which counts {counted:,} of them"
    said: list[Text] = [about and f"{about[0].upper()}{about[1:]}.", (tested, ".")]
    figures = analysis.figures
    said.append(of_a_slice(analysis))
    if figures.volume is not None:
        such = "such documents" if figures.slice else "documents"
        said.append(f"Costs are for {figures.volume:,.0f} {such} a month, {_prices(analysis)}.")
    return joined(said)


def of_a_slice(analysis: Analysis) -> Text:
    figures = analysis.figures
    if not figures.slice:
        return ""
    return say("Figures are for the {} marked {}.", f"{len(figures.packs):,}", code(figures.slice))


def _prices(analysis: Analysis) -> str:
    stakes = analysis.info.stakes
    assert stakes
    wrong = stakes.wrong.values() if isinstance(stakes.wrong, Mapping) else [stakes.wrong]
    low, *rest = sorted({*filter(None, [*wrong, *stakes.listed.values()])})
    prices = f"{amount(low)} to {amount(rest[-1])}" if rest else amount(low)
    return f"at {prices} a {words.priced(analysis.info)}"


def cautions(analysis: Analysis, warnings: int, notes: int) -> Parts:
    """Show up to so many warnings and notes. A warning about the data itself is always shown."""
    warned, noted = caveats.warnings(analysis), caveats.from_header(analysis, "note")
    warnings = max(warnings, len(caveats.from_header(analysis, "warning")))
    for warning in warned[:warnings]:
        yield Paragraph((strong("Warning."), " ", warning.marked), "warning")
    left = len(warned[warnings:]) + len(noted[notes:])
    more = f"The details have {plural(left, 'more warning or note', 'more warnings and notes')}."
    if noted or left:
        yield joined([strong("Note."), caveats.sentences(noted[:notes]), more if left else ""])


def options(analysis: Analysis, arms: Sequence[ArmResult], limit: int = 60) -> Part:
    """Build the table of options: those that the verdict names, then others from the top down."""
    if not analysis.scored:
        return arm_table(analysis, arms, ["Option", "Answered"], limit)
    decision = analysis.decision
    named = [decision.arm, analysis.bar, decision.subject and decision.subject.arm]
    if found := decision.replacement or decision.subject:
        named += [found.arm, found.against]
    if analysis.info.stakes:
        named += analysis.figures.options[:1]
    first = sorted(arms, key=lambda arm: arm not in named)
    heads = ["Option", "Score", "Likely range"]
    heads += ["Cost per 1,000"] if any(arm.paid for arm in arms) else []
    if analysis.info.stakes:
        every = ["Calls a month", "Mistakes a month", "Total a month"]
        heads += every if any(arm.price for arm in arms) else ["Mistakes a month"]
    # A figure in the text must be one that the reader can check.
    limit = max(limit, sum(arm in named for arm in arms))
    shown = sorted(arms, key=lambda arm: arm not in first[:limit])
    return arm_table(analysis, shown, [*heads, "Note"], limit)


def _mistake(analysis: Analysis, example: Example) -> Text:
    name, got, expected = narrowed(example.check)
    opening = example.arm.measured[example.pack].opening
    obvious = analysis.info.fields == (name,) and isinstance(expected, str)
    others = f" and {example.times - 1:,} more" if example.times > 1 else ""
    right: Text = ""
    if example.right:
        which = "that document" if others else "it"
        right = say(" {} got {} right.", code(example.right.label), which)
    misfit = example.arm.measured[example.pack].misfits.get(example.check.field)
    return say(
        "On {}{}, {} gave {}{} instead of {}{}.{}",
        quote(opening, 60) if opening else code(example.pack, 40),
        others,
        code(example.arm.label),
        "nothing" if got in (None, ABSENT) else value(got, 48),
        "" if obvious else say(" for {}", code(name, 40)),
        "nothing" if expected is None else value(expected, 48),
        # Two values that print alike would otherwise make no sense.
        f" ({plain(misfit)})" if misfit and got == expected else "",
        right,
    )
