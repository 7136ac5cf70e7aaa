"""What was measured of a shipped arm, and what may be held against it. It quotes no row."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.records.rows import Row
from harness.stats.intervals import wilson


@dataclass(frozen=True, kw_only=True)
class Card:
    """Every share is of all rows, and None is not measured."""

    kit: str
    arm: str
    model: str = ""
    # The report's verdict, where this is the arm that it recommends.
    verdict: str = ""
    rows: int = 0
    # Where the score is estimated from the labels of only some rows, how many have one.
    labelled: int | None = None
    # With no labels, the measure is "agreement", and the score is agreement with the log.
    measure: str = ""
    score: float | None = None
    interval: tuple[float, float] | None = None
    agreement_promised: float | None = None
    free_share: float | None = None
    usd_per_row: float | None = None
    unfamiliar_share: float | None = None
    # The highest shares that are promised, at 95% confidence: of rows that a free stage keeps and
    # answers unlike the next stage, that it keeps and gets wrong by a label, and that it marks.
    max_disagreement: float | None = None
    max_wrong: float | None = None
    max_unfamiliar: float | None = None
    # The first stage that is not free, and its price a row.
    next_stage: str = ""
    next_usd: float | None = None
    # Rows a month, and the cost of a mistake where all cost the same.
    volume: float | None = None
    error_cost: float | None = None


def card_of(analysis: Analysis, name: str, model: str = "") -> Card:
    """The card of an arm, with one model if it asks one. With no score, it has no figure."""
    # A stage may name a model of its own, so those with the arm's model only come first.
    ordered = sorted(analysis.scored, key=lambda arm: arm.model == model)
    scored = {arm.name: arm for arm in ordered}
    if (arm := scored.get(name)) is None or arm.model != model:
        return Card(kit=analysis.info.name, arm=name, model=model)
    verdict = analysis.decision.verdict if analysis.decision.arm is arm else ""
    # The report's own figures, unless those are of a slice: what ships answers every row.
    if not analysis.figures.slice:
        scored = {name: analysis.figures.of(each) or each for name, each in scored.items()}
        arm = scored[name]
    names = arm.route.stages if arm.route else (name,)
    free = [scored[n] for n in names if n in scored and not scored[n].paid]
    then = next((scored[n] for n in names if n in scored and scored[n].paid), None)
    rows = [row for row in arm.measured.values() if row.checks]
    kept = [row for row in rows if (row.answered_by or name) in {stage.name for stage in free}]
    marks = [row.unfamiliar for stage in free[:1] for row in stage.measured.values()]
    promised = analysis.agreement and analysis.agreement.cut and then
    target = analysis.info.handover.agreement if analysis.info.handover and promised else None
    is_estimate = analysis.info.sampled is not None
    # A key that holds mostly disagreements, or a log, shows no rate of mistakes.
    has_labels = not (is_estimate or analysis.info.handover)
    wrong = [row for row in kept if not all(check.ok for check in row.checks)]
    differing = _ceiling(_differing(kept, then), rows) if free and then and has_labels else None
    terms, stakes = analysis.info.handover or analysis.info.stakes, analysis.info.stakes
    cost = stakes.wrong if stakes and not stakes.mistakes else None
    return Card(
        kit=analysis.info.name,
        arm=name,
        model=model,
        verdict=verdict,
        rows=len(arm.measured if is_estimate else rows),
        labelled=analysis.info.keyed if is_estimate else None,
        measure="agreement" if analysis.info.handover else analysis.headline.name,
        score=arm.score.rate if arm.score else None,
        interval=arm.score.interval if arm.score else None,
        agreement_promised=target,
        free_share=sum(arm.shares.get(stage.name, 1.0) for stage in free),
        usd_per_row=arm.price,
        unfamiliar_share=sum(marks) / len(marks) if marks else None,
        max_disagreement=round(1 - target, 9) if target else differing,
        max_wrong=_ceiling(len(wrong), rows) if free and has_labels else None,
        max_unfamiliar=_ceiling(sum(marks), marks) if marks else None,
        next_stage=then.name if then else "",
        next_usd=then.price if then else None,
        volume=terms.volume if terms else None,
        error_cost=cost if isinstance(cost, int | float) else None,
    )


def _ceiling(count: int, among: Sequence[object]) -> float:
    return wilson(count, len(among))[1]


def _differing(kept: Sequence[Row], then: ArmResult) -> int:
    """Two answers are alike if they miss alike. A baseline keeps the values of misses only."""

    def misses(row: Row) -> dict[str, object]:
        return {check.id: check.got for check in row.checks if not check.ok}

    return sum(misses(row) != misses(then.measured.get(row.pack, row)) for row in kept)
