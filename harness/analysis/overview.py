"""One kit's analysis: its arms, the best free one, and the decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.analysis.agreement import Agreement
from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar
from harness.analysis.costs import model_info
from harness.analysis.deciding import decide
from harness.analysis.decision import Decision
from harness.analysis.faults import Fault, faults_of
from harness.analysis.figures import Figures, figures
from harness.analysis.gathering import gather
from harness.analysis.history import replaced_tries
from harness.core.grading import Measure
from harness.records.header import KitInfo, ModelInfo
from harness.records.history import Entry
from harness.records.rows import SCORED
from harness.records.runs import KitRun


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    info: KitInfo
    arms: tuple[ArmResult, ...]
    # The best free arm, which a paid one must beat.
    bar: ArmResult | None
    # The models behind any result, probes included.
    models: tuple[ModelInfo, ...]
    history: Sequence[Entry]

    @property
    def headline(self) -> Measure:
        return self.info.measures[0]

    @property
    def scored(self) -> list[ArmResult]:
        return [arm for arm in self.arms if arm.scored]

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        return faults_of(self.arms)

    @cached_property
    def agreement(self) -> Agreement | None:
        """What a run with no labels found."""
        terms = self.info.handover
        return Agreement(self.info, terms, self.arms) if terms else None

    @cached_property
    def decision(self) -> Decision:
        if self.agreement:
            return self.agreement.decision
        replaced = replaced_tries(self.info, self.arms, self.history)
        return decide(self.info, self.arms, self.faults, replaced)

    @cached_property
    def figures(self) -> Figures:
        return figures(self.info, self.arms, self.bar, self.decision.grounds)

    @cached_property
    def matching_controls(self) -> list[ArmResult]:
        """Controls that score as well as the best honest arm."""
        scores = {arm: arm.score for arm in self.arms if arm.score}
        honest = [
            (s.packs, s.rate) for a, s in scores.items() if a.role not in ("control", "ceiling")
        ]
        packs, best = max(honest, default=(0, 0.0))
        controls = (arm for arm in scores if arm.role == "control" and scores[arm].packs == packs)
        return [arm for arm in controls if scores[arm].rate >= best and scores[arm].rate]


def analyse(run: KitRun, history: Sequence[Entry] = ()) -> Analysis:
    """Analyse one kit's run. Prompts in its history that were replaced still count as tries."""
    info, arms = run.info, gather(run)
    names = sorted({row.model for row in run.rows if row.model and row.status in SCORED})
    return Analysis(
        info=info,
        arms=arms,
        bar=choose_bar(info, arms),
        models=tuple(model_info(info, name) or ModelInfo(name=name, id=name) for name in names),
        history=history,
    )
