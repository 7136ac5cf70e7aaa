"""The figures of the first screen. All are over the same packs, and add up as they are printed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from harness.analysis.arms import ArmResult
from harness.analysis.bills import Bill, bills
from harness.analysis.contests import Contest
from harness.records.header import KitInfo


@dataclass(frozen=True, kw_only=True, eq=False)
class Figures:
    packs: Sequence[str]
    # The slice that the verdict is for, if it is for only one.
    slice: str
    # How many packs like these there are in a month. None without stakes.
    volume: float | None
    # Each arm that has all the packs, and the same arm on them alone.
    arms: Mapping[ArmResult, ArmResult]
    # For a month. Empty without stakes.
    bills: Mapping[ArmResult, Bill]

    def of(self, arm: ArmResult) -> ArmResult | None:
        return self.arms.get(arm)

    def saving(self, new: ArmResult, old: ArmResult) -> Decimal:
        return self.bills[old].total - self.bills[new].total

    def rank(self, arm: ArmResult) -> tuple[float, float, float]:
        """Lower is better: the cost in all, then the score, then the price."""
        shown = self.of(arm) or arm
        cost = round(shown.known_cost, 12) if arm.kit.stakes else 0.0
        return cost, -shown.score.rate if shown.score else 1, shown.price or 0.0

    @property
    def options(self) -> list[ArmResult]:
        """The arms here that could be chosen, the best first."""
        return sorted((a for a in self.arms if a.contends or a.is_free_option), key=self.rank)

    @property
    def best_paid(self) -> ArmResult | None:
        return next((arm for arm in self.options if arm.paid), None)


def figures(
    info: KitInfo, arms: Sequence[ArmResult], bar: ArmResult | None, grounds: Contest | None
) -> Figures:
    """On the packs of the contest that the verdict rests on, or with none, on the bar's."""
    volume = info.stakes.volume if info.stakes else None
    packs: list[str] = []
    if grounds:
        packs = grounds.arm.shared(grounds.packs)
        if volume and grounds.slice:
            volume *= len(grounds.packs) / len(grounds.arm.worth)
    elif fullest := bar or max(arms, key=lambda arm: len(arm.worth), default=None):
        packs = fullest.shared(fullest.worth)
    whole = (arm for arm in arms if not arm.waiting and arm.measured.keys() >= {*packs})
    shown = {arm: arm.on(packs) if packs else arm for arm in whole}
    monthly = {
        arm: (volume * (own.price or 0.0), volume * own.known_loss)
        for arm, own in shown.items()
        if volume is not None and own.losses
    }
    return Figures(
        packs=packs,
        slice=grounds.slice if grounds else "",
        volume=volume,
        arms=shown,
        bills=bills(monthly),
    )
