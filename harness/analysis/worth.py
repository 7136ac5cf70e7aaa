"""What an arm's answer to each pack is worth: in dollars if there are stakes, else in score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.analysis.arms import ArmResult
from harness.analysis.costs import cost_of, priced_fields
from harness.analysis.measures import cluster_means
from harness.records.header import KitInfo


@dataclass(frozen=True)
class Worth:
    info: KitInfo
    # By arm and pack; higher is better. In money, it is less than nothing by the mistakes' cost.
    values: Mapping[ArmResult, Mapping[str, float]]
    # The most that two arms can differ by on one pack: by the stakes, not by what was seen.
    most: float

    @cached_property
    def is_mean(self) -> bool:
        """Whether the decision is on the mean of these values. F1 is not, nor a count of units."""
        measure = self.info.measures[0]
        scores = (arm.score for arm in self.values if measure.unit)
        in_units = any(
            found and found.count and found.count.total > found.packs for found in scores
        )
        return bool(self.info.stakes) or (measure.right_or_wrong and not in_units)

    def by_cluster(self, arm: ArmResult, packs: Sequence[str]) -> list[float]:
        """One value for each cluster of these packs, in an order that all arms share."""
        values, rows = self.values[arm], arm.measured
        if not any(rows[pack].cluster for pack in packs):
            return [values[pack] for pack in packs]
        return cluster_means({p: values[p] for p in packs}, {p: rows[p].cluster for p in packs})

    def price(self, arm: ArmResult, packs: Sequence[str]) -> float | None:
        """What the arm's calls take from its worth on each of these packs."""
        if not (self.info.stakes and arm.paid):
            return 0.0
        if len(packs) == len(arm.measured):
            return arm.price
        return cost_of(self.info, arm.model, (arm.measured[pack] for pack in packs)).a_pack


def worth_of(info: KitInfo, arms: Iterable[ArmResult]) -> Worth:
    arms = list(arms)
    if info.stakes is None:
        shares = {a: _with_ties(a, {p: t.share for p, t in a.headline.items()}) for a in arms}
        return Worth(info, shares, 1.0)
    most = {name: info.stakes.most(name) for name in priced_fields(info)}
    shapes = {tuple(c.field for c in row.checks) for a in arms for row in a.measured.values()}
    dearest = max((sum(most.get(name, 0.0) for name in shape) for shape in shapes), default=0.0)
    dollars = {a: _with_ties(a, {p: -usd for p, usd in a.losses.items()}) for a in arms}
    return Worth(info, dollars, dearest or 1.0)


def _with_ties(arm: ArmResult, values: dict[str, float]) -> dict[str, float]:
    """Only differences are taken, so any value serves for a pack on which the arms tie."""
    values.update(dict.fromkeys(arm.unlabelled.ties, 0.0))
    return values
