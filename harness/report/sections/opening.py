"""The first screen: all that someone needs in order to act, in under 400 words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.misses import Example, telling_mistakes
from harness.analysis.overview import Analysis
from harness.core.accepted import alternatives, first_accepted
from harness.report import advice, caveats
from harness.report.blocks import (
    Block,
    Heading,
    Paragraph,
    Part,
    Plot,
    Text,
    blocks,
    bullets,
    code,
    joined,
    link,
    say,
    section,
    strong,
    value,
)
from harness.report.plots.scores import plot
from harness.report.renderers.markdown import to_markdown
from harness.report.sections.arms import arm_table, ranked
from harness.report.verdict import verdict
from harness.report.words import amount, documents, file_stem, plain, plural

_WORDS = 400
# Rows of the table, warnings, mistakes and words of small print. The first that fits is shown.
_SIZES = [
    (14, 4, 3, 999),
    (9, 4, 2, 999),
    (6, 3, 2, 999),
    (5, 3, 1, 999),
    (4, 2, 1, 40),
    (3, 1, 0, 0),
]


def opening(
    analysis: Analysis, among: Sequence[Analysis] = (), *, linked: bool = False
) -> tuple[Block, ...]:
    """`linked` says that the details are in a file beside it. They hold what has no room here."""
    stem, arms = file_stem(analysis.info.name), ranked(analysis)
    top: list[Part] = [
        Heading(plain(analysis.info.name), 1),
        Paragraph(job(analysis), "aside"),
        verdict(analysis),
    ]
    warned, money = list(caveats.warnings(analysis)), advice.money(analysis)
    svg = plot(analysis)
    picture = svg and Plot(svg, "Each option's score against its cost", f"{stem}.svg")
    steps = section("What to do next", [bullets(advice.next_steps(analysis))])
    mistakes = [_mistake(analysis, example) for example in telling_mistakes(analysis)]
    notes = [*caveats.method(analysis), caveats.about_models([analysis], among)]
    more = link("Every test, slice and figure", f"{stem}.details.md") if linked else ""
    for rows, warnings, examples, small in _SIZES:
        short = (text for text in notes if len(to_markdown([Paragraph(text)]).split()) <= small)
        aside = joined([*short, more and (more, ".")])
        screen = blocks(
            [
                *top,
                *warning_blocks(warned, warnings),
                money,
                options(analysis, arms, rows),
                picture,
                *steps,
                *section("Telling mistakes", [bullets(mistakes[:examples])]),
                aside and Paragraph(aside, "aside"),
            ]
        )
        if len(to_markdown(screen).split()) < _WORDS:
            break
    return screen


def job(analysis: Analysis) -> Text:
    info, measure = analysis.info, analysis.headline
    about = plain(info.about.rstrip(". "), 240)
    said: list[Text] = [
        about and f"{about[0].upper()}{about[1:]}.",
        f"Tested on {documents(info.packs)}",
    ]
    if info.keyed:
        said[-1] = say("{}, and scored by {}", said[-1], code(measure.title))
    said[-1] = said[-1], "."
    if info.stakes:
        said.append(
            f"Costs are for {info.stakes.volume:,.0f} documents a month, {_prices(analysis)}."
        )
    return joined(said)


def _prices(analysis: Analysis) -> str:
    stakes = analysis.info.stakes
    assert stakes
    wrong = stakes.wrong.values() if isinstance(stakes.wrong, Mapping) else [stakes.wrong]
    low, *rest = sorted({*filter(None, [*wrong, *stakes.listed.values()])})
    return f"at {amount(low)}{f' to {amount(rest[-1])}' if rest else ''} a mistake"


def warning_blocks(warned: Sequence[Text], limit: int) -> Iterator[Paragraph]:
    for place, warning in enumerate(warned[:limit], 1):
        left = len(warned) - limit if place == limit else 0
        more = f" The details have {plural(left, 'more warning')}." if left > 0 else ""
        yield Paragraph((strong("Warning."), " ", warning, more), "warning")


def options(analysis: Analysis, arms: Sequence[ArmResult], limit: int = 60) -> Part:
    """The arms that the verdict names are always shown, and the others from the top down."""
    if not analysis.scored:
        return arm_table(analysis, arms, ["Option", "Answered"], limit)
    decision = analysis.decision
    named = [decision.arm, analysis.bar, decision.subject and decision.subject.arm]
    first = sorted(
        arms, key=lambda arm: (arm not in named, arm.role != "incumbent" or not arm.paid)
    )
    heads = ["Option", "Score", "Likely range"]
    heads += ["Cost per 1,000"] if any(arm.paid for arm in arms) else []
    if analysis.info.stakes:
        heads += ["Calls a month", "Mistakes a month", "Total a month"]
    shown = sorted(arms, key=lambda arm: arm not in first[:limit])
    return arm_table(analysis, shown, [*heads, "Note"], limit)


def _mistake(analysis: Analysis, example: Example) -> Text:
    check = example.check
    field = (
        say(" for {}", code(check.id, 40)) if len(analysis.info.fields) > 1 or check.unit else ""
    )
    others = f" and {example.times - 1:,} more" if example.times > 1 else ""
    got, expected = (value(side, 48) for side in differing(check.got, check.expected))
    said = say(
        "{} gave {}{}, not {}, on {}{}.",
        code(example.arm.label),
        got,
        field,
        expected,
        code(example.pack, 40),
        others,
    )
    return joined(
        [said, say("{} got that one right.", code(example.right.label)) if example.right else ""]
    )


def differing(got: Any, expected: Any) -> tuple[Any, Any]:
    """Two objects or lists without what they share, so that a short line shows the mistake."""
    if isinstance(got, dict) and isinstance(expected, dict):
        names = [
            name
            for name in expected
            if got.get(name) not in (alternatives(expected[name]) or [expected[name]])
        ]
        if names:
            return {names[0]: got.get(names[0])}, {names[0]: first_accepted(expected[names[0]])}
    if isinstance(got, list) and isinstance(expected, list):
        extra, missed = [x for x in got if x not in expected], [x for x in expected if x not in got]
        if len(extra) == len(missed) == 1:
            return differing(extra[0], missed[0])
    return got, first_accepted(expected)
