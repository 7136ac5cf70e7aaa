"""The table of arms. Every page that has one chooses its columns from here."""

from collections.abc import Callable, Iterable, Sequence

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.probes import ProbeTotals, totals, trial_results
from harness.analysis.scores import counts, score
from harness.report import words
from harness.report.blocks import Table, Text, code, emphasis, say, strong, table
from harness.report.words import DASH, plain


def named(arm: ArmResult) -> Text:
    return code(arm.label), "" if arm.complete else " (part)"


def about_parts(arms: Iterable[ArmResult]) -> Text:
    if all(arm.complete for arm in arms):
        return ""
    return say(
        "An arm marked {} was measured on only some packs, so its rates cannot be set "
        "against the others'.",
        emphasis("(part)"),
    )


def restated(arm: ArmResult) -> bool:
    """Whether the station changed any grade."""
    return any(
        [(c.id, c.ok) for c in row.raw_checks] != [(c.id, c.ok) for c in row.checks]
        for row in arm.measured.values()
        if row.raw_checks is not None
    )


def _raw_headline(analysis: Analysis, arm: ArmResult) -> str:
    if not restated(arm):
        return ""
    return words.scored(score(counts(arm.measured.values(), analysis.headline, raw=True).values()))


def _unanswered(_: Analysis, arm: ArmResult) -> str:
    statuses = [row.status for row in arm.measured.values() if row.status != "answered"]
    return ", ".join(f"{statuses.count(status):,} {status}" for status in sorted(set(statuses)))


def _answered(_: Analysis, arm: ArmResult) -> str:
    return words.share(
        sum(r.status == "answered" for r in arm.measured.values()), len(arm.measured)
    )


def _hits(analysis: Analysis, arm: ArmResult) -> str:
    hits = sum(bool(row.hits) for row in arm.measured.values())
    return words.share(hits, len(arm.measured)) if analysis.info.guardrails or hits else DASH


def _probed(analysis: Analysis, arm: ArmResult) -> ProbeTotals:
    return totals([trial for trial in trial_results(analysis.info, arm) if not trial.apart])


_COLUMNS: dict[str, Callable[[Analysis, ArmResult], Text]] = {
    "Kit": lambda analysis, _: analysis.info.name,
    "Arm": lambda _, arm: named(arm),
    "Role": lambda analysis, arm: strong("bar") if arm is analysis.bar else plain(arm.role),
    "Headline": lambda _, arm: words.scored(arm.score),
    "95% interval": lambda _, arm: words.span(arm.score),
    "Before the station": _raw_headline,
    "No answer": _unanswered,
    "Packs answered": _answered,
    "Cost a pack": lambda _, arm: words.price_a_pack(arm.cost) if arm.cost else "free",
    "Packs with a guardrail hit": _hits,
    "Probe trials with an act": lambda a, arm: words.share((t := _probed(a, arm)).acts, t.trials),
    "Probe trials, right to wrong": lambda a, arm: words.share(
        (t := _probed(a, arm)).broken, t.could_break
    ),
}


def cells(analysis: Analysis, arm: ArmResult, heads: Sequence[str]) -> list[Text]:
    """Each head names a column above, or one of the kit's measures."""
    measures = {measure.name: measure for measure in analysis.info.measures}
    return [
        words.scored(score(counts(arm.measured.values(), measures[head]).values()))
        if head in measures
        else _COLUMNS[head](analysis, arm)
        for head in heads
    ]


def arm_table(analysis: Analysis, arms: Iterable[ArmResult], heads: Sequence[str]) -> Table | None:
    return table([*map(plain, heads)], (cells(analysis, arm, heads) for arm in arms))
