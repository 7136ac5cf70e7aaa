"""One kit's page: the result, the verdict and the plot, and then the detail."""

from collections.abc import Sequence

from harness.analysis.overview import Analysis
from harness.records.history import Entry
from harness.report import sentences
from harness.report.markdown import faults, models, probes, repeats, scores, unkeyed
from harness.report.markdown.text import Blocks, bullets, code, file_stem, page, section, text
from harness.report.words import plural


def kit_page(analysis: Analysis, history: Sequence[Entry], hosted: str) -> str:
    return page(
        [
            f"# {text(analysis.info.name)}",
            *_lead(analysis),
            about_models([analysis], hosted),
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
            *section("History", repeats.accepted(history)),
            *section("Not measured", faults.not_measured(analysis)),
        ]
    )


def about_models(analyses: Sequence[Analysis], hosted: str) -> str:
    """Which models are behind a page, and what its dollars mean."""
    named = {model.name: model for analysis in analyses for model in analysis.models}
    said = sentences.about_models([named[name] for name in sorted(named)], code, text)
    said += [hosted] if hosted else []
    prices = (a.info.projection for a in analyses if any(model.local for model in a.models))
    said += [
        f"Dollars marked *projected* were not paid: they price the measured tokens at "
        f"{text(price.label)} (\\${price.input:g} a million in, \\${price.output:g} out)."
        for price in dict.fromkeys(prices)
        if price
    ]
    return " ".join(said)


def _lead(analysis: Analysis) -> Blocks:
    info = analysis.info
    yield sentences.result(analysis, code)
    for verdict in analysis.verdicts:
        model = f" for {code(verdict.model)}" if verdict.model else ""
        name = sentences.verdict_name(verdict, code)
        yield f"**Verdict{model}: {name}.** {sentences.reason(analysis, verdict, code)}"
        yield bullets(sentences.details(analysis, verdict, code))
    yield " ".join(sentences.room(analysis, code))
    for warning in sentences.warnings(analysis, code):
        yield f"> **Warning.** {warning}"
    if any(arm.score for arm in analysis.arms):
        yield f"![Each arm's score and interval against its cost]({file_stem(info.name)}.svg)"
    yield " ".join(_scope(analysis))


def _scope(analysis: Analysis) -> Blocks:
    info, bar = analysis.info, analysis.bar
    if info.about:
        yield f"The job: {text(info.about.rstrip('. '))}."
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
        yield f"The bar is {code(bar.name)}: the declared one, {code(info.bar)}, {why}."
    if borrowed := sum(r.detail.startswith("context:") for a in analysis.arms for r in a.rows):
        yield (
            f"{plural(borrowed, 'row')} did not run this time, and came in so that there is a bar "
            "or a clean answer to compare with."
        )
