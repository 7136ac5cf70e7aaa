"""One kit's analysis: its arms, its bar and its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.arms import ArmResult, choose_bar, gather
from harness.analysis.costs import model_info
from harness.analysis.pairs import headline_pairs
from harness.analysis.verdict import Verdict, decide
from harness.core.grading import Measure
from harness.records.header import KitInfo, ModelInfo
from harness.records.history import Entry
from harness.records.rows import SCORED
from harness.records.runs import KitRun


@dataclass(frozen=True, kw_only=True)
class Analysis:
    info: KitInfo
    arms: tuple[ArmResult, ...]
    bar: ArmResult | None
    # One for each model that answered a clean pack, or else one that says "not measured".
    verdicts: tuple[Verdict, ...]
    # Controls that match the best honest arm, and that arm.
    matching_controls: tuple[ArmResult, ...]
    leader: ArmResult | None
    # The models behind any result, probes included.
    models: tuple[ModelInfo, ...]
    history: Sequence[Entry]

    @property
    def headline(self) -> Measure:
        return self.info.measures[0]

    @property
    def noun(self) -> str:
        """What the headline counts."""
        return self.headline.unit or "packs"

    @property
    def scored(self) -> list[ArmResult]:
        """The arms with at least one graded answer."""
        return [arm for arm in self.arms if any(row.checks for row in arm.measured.values())]


def analyse(run: KitRun, history: Sequence[Entry] = ()) -> Analysis:
    info, arms = run.info, gather(run)
    bar = choose_bar(info, arms)
    judged = sorted({arm.model for arm in arms if arm.paid and arm.measured}) or [""]
    names = sorted({row.model for row in run.rows if row.model and row.status in SCORED})
    leader = _leader(arms)
    return Analysis(
        info=info,
        arms=arms,
        bar=bar,
        verdicts=tuple(decide(info, model, arms, bar) for model in judged),
        matching_controls=tuple(
            a for a in arms if a.role == "control" and leader and _matches(a, leader)
        ),
        leader=leader,
        history=history,
        models=tuple(model_info(info, name) or ModelInfo(name=name, id=name) for name in names),
    )


def _leader(arms: tuple[ArmResult, ...]) -> ArmResult | None:
    honest = [(a, a.score) for a in arms if a.score and a.role in ("incumbent", "rival", "paid")]
    best = max(honest, key=lambda arm: (arm[1].packs, arm[1].rate), default=None)
    return best[0] if best else None


def _matches(control: ArmResult, leader: ArmResult) -> bool:
    pairs = headline_pairs(control, leader).values()
    ours, theirs = sum(a.right for a, _ in pairs), sum(b.right for _, b in pairs)
    return ours > 0 and ours >= theirs
