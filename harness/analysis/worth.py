"""What an arm's answer to each pack is worth: in dollars if there are stakes, else in score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from harness.analysis.arms import ArmResult
from harness.analysis.costs import cost_of, priced_fields
from harness.analysis.measures import Tally, cluster_means, extreme, paired_counts, ratio_of
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.stats import jackknife


@dataclass(frozen=True)
class Worth:
    info: KitInfo
    # By arm and pack; higher is better. In money, it is less than nothing by the mistakes' cost.
    values: Mapping[ArmResult, Mapping[str, float]]
    # The most that two arms can differ by on one pack: by the stakes, not by what was seen.
    most: float
    # By arm and pack, for a headline that is no mean of the values.
    tallies: Mapping[ArmResult, Mapping[str, Tally]] = field(default_factory=dict)
    _tests: dict[object, jackknife.Paired] = field(default_factory=dict, init=False)

    @cached_property
    def is_mean(self) -> bool:
        """Whether the decision is on the mean of these values. F1 is not, nor a count of units."""
        measure = self.info.measures[0]
        scores = (arm.score for arm in self.values if measure.unit)
        in_units = any(
            found and found.count and found.count.total > found.packs for found in scores
        )
        return bool(self.info.stakes) or (measure.right_or_wrong and not in_units)

    @cached_property
    def rows(self) -> Mapping[str, Row]:
        """Some arm's row for each pack, which gives its cluster and slices."""
        rows: dict[str, Row] = {}
        for arm in self.values:
            rows.update(arm.measured)
        return rows

    @cached_property
    def clusters(self) -> Mapping[str, str]:
        return {pack: row.cluster for pack, row in self.rows.items() if row.cluster}

    def shared(self, arms: Sequence[ArmResult], slice: str = "") -> list[str]:
        """The packs that all of these arms have a value for."""
        packs = list(self.values[arms[0]])
        for arm in arms[1:]:
            packs = list(filter(self.values[arm].__contains__, packs))
        return sorted([p for p in packs if slice in self.rows[p].slices] if slice else packs)

    def size(self, packs: Iterable[str]) -> int:
        """How many clusters these packs make."""
        return len({self.clusters.get(pack, pack) for pack in packs})

    def by_cluster(self, arm: ArmResult, packs: Sequence[str]) -> list[float]:
        """One value for each cluster of these packs, in an order that all arms share."""
        values = self.values[arm]
        if not self.clusters:
            return [values[pack] for pack in packs]
        return cluster_means({pack: values[pack] for pack in packs}, self.clusters)

    def test(self, a: ArmResult, b: ArmResult, packs: Sequence[str]) -> jackknife.Paired:
        """Kept, since Holm's steps ask for it at one level after another."""
        if (asked := (a, b, *packs)) not in self._tests:
            sides = paired_counts(self.tallies[a], self.tallies[b], packs)
            self._tests[asked] = jackknife.Paired(*sides, ratio=ratio_of(self.info.measures[0]))
        return self._tests[asked]

    def price(self, arm: ArmResult, packs: Sequence[str]) -> float | None:
        """What the arm's calls take from its worth on each of these packs."""
        if not (self.info.stakes and arm.paid):
            return 0.0
        rows = [arm.measured[pack] for pack in packs if pack in arm.measured]
        if len(rows) == len(arm.measured) or not arm.price:
            return arm.price
        return cost_of(self.info, arm.model, rows).a_pack

    def assuming(self, right: Sequence[ArmResult], wrong: Sequence[ArmResult]) -> "Worth":
        """As if the first arms were wholly right in their gaps, and the others wholly wrong."""
        values, tallies = dict(self.values), dict(self.tallies)
        for arm in (*right, *wrong):
            value = (0.0 if self.info.stakes else 1.0) - self.most * (arm in wrong)
            others = (o for o in (*right, *wrong) if arm.gaps)
            known = {pack: o for o in others for pack in arm.gaps if pack in self.values[o]}
            values[arm] = {**values[arm], **dict.fromkeys(known, value)}
            if not self.is_mean:
                filled = {
                    pack: extreme(other.headline[pack], arm.measure, right=arm in right)
                    for pack, other in known.items()
                }
                tallies[arm] = {**tallies[arm], **filled}
        return replace(self, values=values, tallies=tallies)


def worth_of(info: KitInfo, arms: Iterable[ArmResult]) -> Worth:
    arms = list(arms)
    if info.stakes is None:
        shares = {a: _with_ties(a, {p: t.share for p, t in a.headline.items()}) for a in arms}
        return Worth(info, shares, 1.0, {arm: arm.headline for arm in arms})
    most = {name: info.stakes.most(name) for name in priced_fields(info)}
    shapes = {tuple(c.field for c in row.checks) for a in arms for row in a.measured.values()}
    dearest = max((sum(most.get(name, 0.0) for name in shape) for shape in shapes), default=0.0)
    dollars = {a: _with_ties(a, {p: -usd for p, usd in a.losses.items()}) for a in arms}
    return Worth(info, dollars, dearest or 1.0)


def _with_ties(arm: ArmResult, values: dict[str, float]) -> dict[str, float]:
    """Only differences are taken, so any value serves for a pack on which the arms tie."""
    values.update(dict.fromkeys(arm.unlabelled.ties, 0.0))
    return values
