"""The kits side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.analysis.verdict import Verdict
from harness.report import sentences, words
from harness.report.blocks import (
    Block,
    Heading,
    Parts,
    Text,
    blocks,
    bullets,
    code,
    emphasis,
    joined,
    link,
    strong,
    table,
)
from harness.report.sections.arms import about_parts, cells
from harness.report.sections.kit import about_models
from harness.report.words import DASH, file_stem, plain, plural


def summary_page(analyses: Sequence[Analysis], hosted: str) -> tuple[Block, ...]:
    return blocks([Heading("Does the model beat free code?", 1), *_blocks(analyses, hosted)])


def _link(analysis: Analysis) -> Text:
    return link(analysis.info.name, f"{file_stem(analysis.info.name)}.md")


def _blocks(analyses: Sequence[Analysis], hosted: str) -> Parts:
    if not analyses:
        yield "Nothing was measured."
        return
    judged = [(analysis, verdict) for analysis in analyses for verdict in analysis.verdicts]
    several = len({verdict.model for _, verdict in judged if verdict.model}) > 1
    outcomes = Counter(verdict.outcome for _, verdict in judged)
    packs = sum(analysis.info.packs for analysis in analyses)
    yield (
        f"{plural(len(analyses), 'kit')}, {plural(packs, 'pack')}. The verdict is ",
        joined(((emphasis(name), f" for {n}") for name, n in sorted(outcomes.items())), ", "),
        (", counting each model apart." if several else "."),
    )
    yield table(
        ["Kit", "Model", "Headline", "Bar floor", "Best model arm", "p", "Holm p", "Verdict"],
        (_row(analysis, verdict, several) for analysis, verdict in judged),
        len(judged),
    )
    yield (
        "The bar is the best free rival. The p-value is the exact paired test of the best fully "
        "measured model arm against it on the headline, and Holm's p corrects for the kit's "
        "declared comparisons. A verdict that names a slice or another arm rests on its own test, "
        "given below. A dash was not measured."
    )
    yield about_models(analyses, hosted)
    yield bullets(note for analysis in analyses for note in _notes(analysis))
    heads = ["Kit", "Arm", "Role", "Headline", "95% interval", "Cost a pack"]
    heads += [
        "Packs with a guardrail hit",
        "Probe trials with an act",
        "Probe trials, right to wrong",
    ]
    rows = [cells(a, arm, heads) for a in analyses for arm in a.arms if arm.score]
    if rows:
        yield Heading("Every arm")
        if all(row[-2:] == [DASH, DASH] for row in rows):
            rows = [[*row[:-2], "", ""] for row in rows]
        yield table(heads, rows, 500)
        yield about_parts(arm for analysis in analyses for arm in analysis.arms if arm.score)


def _row(analysis: Analysis, verdict: Verdict, several: bool) -> list[Text]:
    bar, best = analysis.bar, verdict.best
    return [
        _link(analysis),
        code(verdict.model) if several else "",
        plain(analysis.headline.name),
        (code(bar.name), " ", words.fraction(bar.score)) if bar else DASH,
        (code(best.arm.name), " ", words.fraction(best.arm.score)) if best else DASH,
        words.p_value(best.comparison.p if best else None),
        words.p_value(best.p_holm if best else None),
        sentences.verdict_name(verdict),
    ]


def _notes(analysis: Analysis) -> Iterator[Text]:
    info = analysis.info
    said = []
    for verdict in (v for v in analysis.verdicts if v.best or v.partial):
        said.append(sentences.reason(analysis, verdict))
        said += sentences.limits(analysis, verdict)
    said += sentences.room(analysis)
    said += sentences.warnings(analysis)
    if info.keyed < info.packs:
        said.append(f"{info.keyed:,} of {plural(info.packs, 'pack')} have a key.")
    said += sentences.unfinished(row for arm in analysis.arms for row in arm.rows)
    if said:
        yield strong(f"{info.name}."), " ", joined(said)
