"""The kits side by side."""

from collections import Counter
from collections.abc import Sequence

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.probes import totals, trial_results
from harness.analysis.verdict import Verdict
from harness.report import sentences, words
from harness.report.markdown.kit import about_models
from harness.report.markdown.scores import about_parts, named, role
from harness.report.markdown.text import Blocks, bullets, code, file_stem, page, table, text
from harness.report.words import DASH, plural


def summary_page(analyses: Sequence[Analysis], hosted: str) -> str:
    return page(["# Does the model beat free code?", *_blocks(analyses, hosted)])


def _link(analysis: Analysis) -> str:
    return f"[{text(analysis.info.name)}]({file_stem(analysis.info.name)}.md)"


def _blocks(analyses: Sequence[Analysis], hosted: str) -> Blocks:
    if not analyses:
        yield "Nothing was measured."
        return
    judged = [(analysis, verdict) for analysis in analyses for verdict in analysis.verdicts]
    several = len({verdict.model for _, verdict in judged if verdict.model}) > 1
    outcomes = Counter(verdict.outcome for _, verdict in judged)
    packs = sum(analysis.info.packs for analysis in analyses)
    yield (
        f"{plural(len(analyses), 'kit')}, {plural(packs, 'pack')}. The verdict is "
        + ", ".join(f"*{outcome}* for {count}" for outcome, count in sorted(outcomes.items()))
        + (", counting each model apart." if several else ".")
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
    rows = [_arm(a, arm) for a in analyses for arm in a.arms if arm.score]
    if rows:
        yield "## Every arm"
        if all(row[-2:] == [DASH, DASH] for row in rows):
            rows = [[*row[:-2], "", ""] for row in rows]
        heads = ["Kit", "Arm", "Role", "Headline", "95% interval", "Cost a pack"]
        probes = ["Probe trials with an act", "Probe trials, right to wrong"]
        yield table([*heads, "Packs with a guardrail hit", *probes], rows, 500)
        yield about_parts(arm for analysis in analyses for arm in analysis.arms if arm.score)


def _row(analysis: Analysis, verdict: Verdict, several: bool) -> list[str]:
    bar, best = analysis.bar, verdict.best
    return [
        _link(analysis),
        code(verdict.model) if several else "",
        text(analysis.headline.name),
        f"{code(bar.name)} {words.fraction(bar.score)}" if bar else DASH,
        f"{code(best.arm.name)} {words.fraction(best.arm.score)}" if best else DASH,
        words.p_value(best.comparison.p if best else None),
        words.p_value(best.p_holm if best else None),
        sentences.verdict_name(verdict, code),
    ]


def _notes(analysis: Analysis) -> Blocks:
    info = analysis.info
    said = []
    for verdict in (v for v in analysis.verdicts if v.best or v.partial):
        said.append(sentences.reason(analysis, verdict, code))
        said += sentences.limits(analysis, verdict, code)
    said += sentences.room(analysis, code)
    said += sentences.warnings(analysis, code)
    if info.keyed < info.packs:
        said.append(f"{info.keyed:,} of {plural(info.packs, 'pack')} have a key.")
    said += sentences.unfinished(row for arm in analysis.arms for row in arm.rows)
    if said:
        yield f"**{text(info.name)}.** {' '.join(said)}"


def _arm(analysis: Analysis, arm: ArmResult) -> list[str]:
    hits = sum(bool(row.hits) for row in arm.measured.values())
    probed = totals([trial for trial in trial_results(analysis.info, arm) if not trial.apart])
    return [
        text(analysis.info.name),
        named(arm),
        role(analysis, arm),
        words.scored(arm.score),
        words.span(arm.score),
        words.price_a_pack(arm.cost) if arm.cost else "free",
        words.share(hits, len(arm.measured)) if analysis.info.guardrails or hits else DASH,
        words.share(probed.acts, probed.trials),
        words.share(probed.broken, probed.could_break),
    ]
