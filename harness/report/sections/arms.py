"""The table of arms. Every page that has one chooses its columns from here."""

from collections.abc import Callable, Iterable, Sequence

from harness.analysis.arms import ArmResult
from harness.analysis.bar import free_options
from harness.analysis.overview import Analysis
from harness.analysis.probes import ProbeTotals, trial_results
from harness.analysis.scores import Score, score_rows
from harness.report import words
from harness.report.blocks import TableBlock, Text, code, emphasis, joined, say, strong, table
from harness.report.words import plain

_ROLES = {"control": "sanity check", "ceiling": "best case only"}


def named(arm: ArmResult) -> Text:
    return code(arm.label), "" if arm.complete or arm.waiting else " (part)"


def about_parts(arms: Iterable[ArmResult]) -> Text:
    if all(arm.complete or arm.waiting for arm in arms):
        return ""
    return say(
        "An arm marked {} was measured on only some packs, so its rates cannot be set "
        "against the others'.",
        emphasis("(part)"),
    )


def ranked(analysis: Analysis) -> list[ArmResult]:
    """Rank the arms by total cost, or else by score. Those that cannot be chosen come last."""

    figures = analysis.figures

    def rank(arm: ArmResult) -> tuple[bool, bool, tuple[float, float, float]]:
        return not figures.of(arm), not (arm.contends or arm.is_free_option), figures.rank(arm)

    return sorted((arm for arm in analysis.arms if arm.measured), key=rank)


def restated(arm: ArmResult) -> bool:
    """Whether the station changed any grade."""
    return any(
        [(c.id, c.ok) for c in row.raw_checks] != [(c.id, c.ok) for c in row.checks]
        for row in arm.measured.values()
        if row.raw_checks is not None
    )


def _raw_headline(analysis: Analysis, arm: ArmResult) -> str:
    fair = analysis.info.sampled is None
    raw = fair and restated(arm) and score_rows(arm.measured.values(), analysis.headline, raw=True)
    return words.scored(raw) if raw else ""


def _unanswered(_: Analysis, arm: ArmResult) -> str:
    statuses = [row.status for row in arm.measured.values() if row.status != "answered"]
    return ", ".join(f"{statuses.count(status):,} {status}" for status in sorted(set(statuses)))


def _answered(_: Analysis, arm: ArmResult) -> str:
    answered = sum(row.status == "answered" for row in arm.measured.values())
    return words.share(answered, len(arm.measured))


def _hits(analysis: Analysis, arm: ArmResult) -> str:
    hits = sum(bool(row.hits) for row in arm.measured.values())
    return words.share(hits, len(arm.measured)) if analysis.info.guardrails or hits else ""


def _probed(analysis: Analysis, arm: ArmResult) -> ProbeTotals:
    return ProbeTotals([trial for trial in trial_results(analysis.info, arm) if not trial.apart])


def _note(analysis: Analysis, arm: ArmResult) -> Text:
    decision = analysis.decision
    mark: Text = "best free" if arm is analysis.bar else ""
    if arm is decision.arm and not decision.obstacle:
        mark = strong("run this")
    if arm.is_free_option and arm not in free_options(analysis.arms):
        mark = "not shown to beat learned"
    role = "" if arm.role == "control" and mark else _ROLES.get(arm.role, "")
    role = "in use today" if arm is decision.current else role
    unanswered = sum(row.status != "answered" for row in arm.measured.values())
    said = [mark, role, _lacking(analysis, arm), f"{unanswered:,} unanswered" if unanswered else ""]
    return joined(said, ", ")


def _lacking(analysis: Analysis, arm: ArmResult) -> str:
    if arm.waiting:
        return "needs labels"
    if analysis.figures.of(arm):
        return ""
    own = f": {words.figure(arm.score)}" if arm.score else ""
    return f"tested on only {len(arm.measured):,}{own}"


def _shown_score(analysis: Analysis, arm: ArmResult) -> Score | None:
    shown = analysis.figures.of(arm)
    return shown.score if shown else None


_COLUMNS: dict[str, Callable[[Analysis, ArmResult], Text]] = {
    "Kit": lambda analysis, _: analysis.info.name,
    "Arm": lambda _, arm: named(arm),
    "Option": lambda _, arm: code(arm.label),
    "Role": lambda a, arm: strong("bar") if arm is a.bar else plain(arm.role),
    "Note": _note,
    "Score": lambda analysis, arm: words.scored(_shown_score(analysis, arm)),
    "Likely range": lambda analysis, arm: words.span(_shown_score(analysis, arm), brief=True),
    "Own score": lambda _, arm: words.scored(arm.score),
    "95% interval": lambda _, arm: words.span(arm.score),
    "Before the station": _raw_headline,
    "No answer": _unanswered,
    "Answered": _answered,
    "Cost per 1,000": lambda analysis, arm: words.per_thousand(analysis.figures.of(arm) or arm),
    "Own cost per 1,000": lambda _, arm: words.per_thousand(arm),
    "Calls a month": lambda analysis, arm: words.monthly(analysis.figures, arm, "calls"),
    "Mistakes a month": lambda analysis, arm: words.monthly(analysis.figures, arm, "mistakes"),
    "Total a month": lambda analysis, arm: words.monthly(analysis.figures, arm, "total"),
    "Guardrail hits": _hits,
    "Probe trials with an act": lambda a, arm: words.share((t := _probed(a, arm)).acts, t.trials),
    "Probe trials, right to wrong": lambda a, arm: words.share(
        (t := _probed(a, arm)).broken, t.could_break
    ),
}


def cells(analysis: Analysis, arm: ArmResult, heads: Sequence[str]) -> list[Text]:
    return [_COLUMNS[head](analysis, arm) for head in heads]


def arm_table(
    analysis: Analysis, arms: Iterable[ArmResult], heads: Sequence[str], limit: int = 200
) -> TableBlock | None:
    return table(heads, (cells(analysis, arm, heads) for arm in arms), limit)
