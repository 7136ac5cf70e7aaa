"""The kits side by side."""

from collections import Counter
from collections.abc import Sequence

from harness.analysis.overview import Analysis
from harness.report import caveats, words
from harness.report.blocks import (
    Block,
    Heading,
    Paragraph,
    Parts,
    Text,
    blocks,
    code,
    fold,
    joined,
    link,
    say,
    strong,
    table,
)
from harness.report.sections import agreement
from harness.report.sections.arms import cells
from harness.report.sections.first_screen import cautions
from harness.report.verdict import verdict
from harness.report.words import DASH, documents, file_stem, plural

_PROBES = ["Probe trials with an act", "Probe trials, right to wrong"]


def summary_page(analyses: Sequence[Analysis]) -> tuple[Block, ...]:
    parts = _parts(analyses) if analyses else ["Nothing was measured."]
    return blocks([Heading("Does the model beat free code?", 1), *parts])


def _link(analysis: Analysis) -> Text:
    return link(analysis.info.name, f"{file_stem(analysis.info.name)}.md")


def _parts(analyses: Sequence[Analysis]) -> Parts:
    verdicts = Counter(analysis.decision.verdict for analysis in analyses).most_common()
    size = f"{plural(len(analyses), 'job')}, {documents(sum(a.info.packs for a in analyses))}: "
    yield size, joined(((strong(name), f" for {n}") for name, n in verdicts), ", "), "."
    heads = ["Job", "Verdict", "Run", "Scored by", "Best free", "Best paid", "Its cost per 1,000"]
    yield table(heads, map(_row, analyses), len(analyses))
    if models := caveats.about_models(analyses):
        yield Paragraph(models, "aside")
    for analysis in analyses:
        yield Heading(_link(analysis))
        if analysis.agreement:
            yield from agreement.findings(analysis, analysis.agreement)
            continue
        yield verdict(analysis)
        yield from cautions(analysis, warnings=2, notes=2)
        yield caveats.sentences(caveats.small_print(analysis))
    heads = ["Kit", "Option", "Note", "Own score", "95% interval", "Own cost per 1,000"]
    heads += ["Guardrail hits"]
    heads += _PROBES if any(analysis.info.trials for analysis in analyses) else []
    arms = [(analysis, arm) for analysis in analyses for arm in analysis.arms if arm.score]
    yield fold("Every option", table(heads, (cells(*two, heads) for two in arms), 500))


def _row(analysis: Analysis) -> list[Text]:
    decision, figures = analysis.decision, analysis.figures
    best = figures.best_paid if decision.subject else None
    free, paid = (figures.of(arm) if arm else None for arm in (analysis.bar, best))
    where = say(", on {}", code(figures.slice)) if figures.slice else ""
    return [
        _link(analysis),
        decision.verdict,
        code(decision.use) or DASH,
        "agreement" if analysis.agreement else (words.plain(analysis.headline.title), where),
        *((code(a.label), " ", words.fraction(a.score)) if a else DASH for a in (free, paid)),
        words.per_thousand(paid) if paid else "",
    ]
