"""One kit's page: the result, the verdict and the plot, and then the detail."""

from collections.abc import Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.report import sentences
from harness.report.blocks import (
    Block,
    Heading,
    Paragraph,
    Parts,
    Plot,
    Text,
    blocks,
    bullets,
    code,
    emphasis,
    joined,
    say,
    section,
    strong,
)
from harness.report.plot import plot
from harness.report.sections import faults, models, probes, repeats, scores, unkeyed
from harness.report.words import file_stem, plain, plural


def opening(analysis: Analysis, hosted: str) -> tuple[Block, ...]:
    title = Heading(plain(analysis.info.name), 1)
    return blocks([title, *_lead(analysis), about_models([analysis], hosted)])


def details(analysis: Analysis) -> tuple[Block, ...]:
    return blocks(
        [
            *section("Answers", unkeyed.answers_given(analysis)),
            *section("Scores", scores.measures(analysis)),
            *section("Against the bar", scores.against_bar(analysis)),
            *section("The comparisons behind the verdict", models.family(analysis)),
            *section("By slice and family", scores.groups(analysis)),
            *section("By field", scores.fields(analysis)),
            *section("Cost and speed", models.costs(analysis)),
            *section("Readings", models.readings(analysis)),
            *section("Causes of failure", faults.failures(analysis)),
            *section("The station", faults.station(analysis)),
            *section("Guardrails", faults.guardrails(analysis)),
            *section("Probes", probes.probes(analysis)),
            *section("Repeats", repeats.bands(analysis)),
            *section("History", repeats.accepted(analysis.history)),
            *section("Not measured", faults.not_measured(analysis)),
        ]
    )


def about_models(analyses: Sequence[Analysis], hosted: str) -> Text:
    """Which models are behind a page, and what its dollars mean."""
    named = {model.name: model for analysis in analyses for model in analysis.models}
    said = sentences.about_models([named[name] for name in sorted(named)])
    said += [hosted] if hosted else []
    prices = (a.info.projection for a in analyses if any(model.local for model in a.models))
    said += [
        (
            "Dollars marked ",
            emphasis("projected"),
            " were not paid: they price the measured tokens at "
            f"{plain(price.label)} (${price.input:g} a million in, ${price.output:g} out).",
        )
        for price in dict.fromkeys(prices)
        if price
    ]
    return joined(said)


def _lead(analysis: Analysis) -> Parts:
    info = analysis.info
    yield sentences.result(analysis)
    for verdict in analysis.verdicts:
        model = (" for ", code(verdict.model)) if verdict.model else ""
        name = sentences.verdict_name(verdict)
        yield Paragraph(
            (strong(say("Verdict{}: {}.", model, name)), " ", sentences.reason(analysis, verdict)),
            "verdict",
        )
        yield bullets(sentences.details(analysis, verdict))
    yield joined(sentences.room(analysis))
    for warning in sentences.warnings(analysis):
        yield Paragraph((strong("Warning."), " ", warning), "warning")
    if svg := plot(analysis):
        yield Plot(
            svg, "Each arm's score and interval against its cost", f"{file_stem(info.name)}.svg"
        )
    yield joined(_scope(analysis))


def _scope(analysis: Analysis) -> Iterator[Text]:
    info, bar = analysis.info, analysis.bar
    if info.about:
        yield f"The job: {plain(info.about.rstrip('. '))}."
    yield f"The corpus has {plural(info.packs, 'pack')}."
    if info.refused:
        yield f"Code refuses {info.refused:,} of them before any arm runs, and no arm gets credit."
    if 0 < info.keyed < info.packs:
        yield f"Only {info.keyed:,} have a key, and only those are scored."
    graded = [row for arm in analysis.arms for row in arm.measured.values() if row.checks]
    wanted = set(info.fields)
    if thin := {row.pack for row in graded if not wanted <= {c.field for c in row.checks}}:
        yield (
            f"Some fields have no key on {plural(len(thin), 'pack')}; "
            "each is scored on the fields that it has."
        )
    if bar and bar.name != info.bar:
        measured = any(arm.name == info.bar and arm.score for arm in analysis.arms)
        why = "scores lower" if measured else "was not measured"
        yield say("The bar is {}: the declared one, {}, {}.", code(bar.name), code(info.bar), why)
    if borrowed := sum(r.detail.startswith("context:") for a in analysis.arms for r in a.rows):
        yield (
            f"{plural(borrowed, 'row')} did not run this time, and came in so that there is a bar "
            "or a clean answer to compare with."
        )
