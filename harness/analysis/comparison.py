"""Two arms on the same packs. Every table, test, diff and verdict is read from a `Comparison`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum

from harness.analysis.arms import ArmResult
from harness.analysis.measures import (
    Tally,
    cluster_counts,
    cluster_means,
    one_each,
    ratio_of,
    wording_effect,
)
from harness.analysis.scores import Score, same_packs, score
from harness.core.grading import Measure
from harness.stats import betting
from harness.stats.intervals import Interval, newcombe
from harness.stats.jackknife import Cluster, Paired
from harness.stats.mcnemar import mcnemar_exact, mcnemar_mid_p
from harness.stats.overlap import widened


@dataclass(frozen=True, eq=False)
class Comparison:
    """`arm` less `against`, with no correction for other comparisons.

    Packs are grouped by the clusters of `arm`, since two runs may have grouped them otherwise.
    """

    arm: ArmResult
    against: ArmResult
    measure: Measure
    packs: Sequence[str]
    # If the results decided which packs are here, as when buying stopped early, no test holds.
    testable: bool = True

    @cached_property
    def _tallies(self) -> tuple[list[Tally], list[Tally]]:
        ours, theirs = self.arm.tallies(self.measure), self.against.tallies(self.measure)
        # A pack can have a worth and no score: outside the measure's slice, or with no label.
        scored = [pack for pack in self.packs if pack in ours and pack in theirs]
        return [ours[pack] for pack in scored], [theirs[pack] for pack in scored]

    @cached_property
    def a(self) -> Score:
        return self._score(self._tallies[0])

    @cached_property
    def b(self) -> Score:
        return self._score(self._tallies[1])

    def _score(self, side: Sequence[Tally]) -> Score:
        found = score(side, self.measure)
        assert found
        return found

    @cached_property
    def cells(self) -> dict[str, tuple[str, ...]]:
        """The paired table: packs that are wholly right in both, more right in one, or tied."""
        found: dict[str, list[str]] = {"both": [], "a": [], "b": [], "neither": []}
        for ours, theirs in zip(*self._tallies, strict=True):
            if ours.share == theirs.share:
                found["both" if ours.share == 1 else "neither"].append(ours.pack)
            else:
                found["a" if ours.share > theirs.share else "b"].append(ours.pack)
        return {cell: tuple(packs) for cell, packs in found.items()}

    @property
    def won(self) -> tuple[str, ...]:
        return self.cells["a"]

    @property
    def lost(self) -> tuple[str, ...]:
        return self.cells["b"]

    @cached_property
    def _counts(self) -> list[list[Cluster]]:
        return [cluster_counts(side, self.arm.clusters) for side in self._tallies]

    @cached_property
    def jackknife(self) -> Paired:
        return Paired(*self._counts, ratio=ratio_of(self.measure))

    @cached_property
    def exact(self) -> bool:
        """Whether the test is exact McNemar with Newcombe's interval, and not the jackknife."""
        return all(one_each(self.measure, side) for side in self._counts)

    @property
    def difference(self) -> float:
        return self.jackknife.value

    @cached_property
    def interval(self) -> Interval | None:
        """The 95% interval of the difference. None where no test holds."""
        if not self.testable:
            return None
        return newcombe(*map(len, self.cells.values())) if self.exact else self.jackknife.interval()

    @cached_property
    def p(self) -> float | None:
        if self.interval is None:
            return None
        return mcnemar_exact(len(self.won), len(self.lost)) if self.exact else self.jackknife.p

    @property
    def mid_p(self) -> float | None:
        if self.interval is None or not self.exact:
            return None
        return mcnemar_mid_p(len(self.won), len(self.lost))

    @cached_property
    def gains(self) -> Mapping[str, float]:
        """By pack, how much more the arm's answer is worth."""
        ours, theirs = self.arm.worth, self.against.worth
        return {pack: ours[pack] - theirs[pack] for pack in self.packs}

    @cached_property
    def cluster_gains(self) -> list[float]:
        return cluster_means(self.gains, self.arm.clusters)

    @property
    def mean_gain(self) -> float:
        """The gain on a pack, with each cluster counted once."""
        return fsum(self.cluster_gains) / len(self.cluster_gains)

    @property
    def max_gain(self) -> float:
        """The most that the two can differ by on one pack: by the stakes, not by what was seen."""
        return max(self.arm.max_loss, self.against.max_loss) or 1.0

    @cached_property
    def design_effect(self) -> float:
        """How many packs are worth one independent pack, given the wordings that they share."""
        if not (alike := self.arm.kit.worded_alike):
            return 1.0
        return wording_effect(self.gains, self.arm.clusters, alike)

    def score_interval(self, level: float) -> Interval | None:
        """The jackknife's interval for the difference, widened for shared wordings."""
        ends = self.jackknife.interval(level)
        return ends and widened(ends, self.difference, self.design_effect, Interval(-1.0, 1.0))

    def anytime_interval(self, tries: int, clusters: int | None = None) -> Interval:
        """An interval for the mean gain on the first clusters, which holds after an early stop."""
        most = self.max_gain
        low, high = betting.interval((x / most for x in self.cluster_gains[:clusters]), tries)
        ends = Interval(most * low, most * high)
        return widened(ends, self.mean_gain, self.design_effect, Interval(-most, most))


def compare(
    arm: ArmResult,
    against: ArmResult,
    measure: Measure,
    packs: Iterable[str] | None = None,
    *,
    disputed_only: bool = False,
) -> Comparison | None:
    """Compare scores on these packs, or on all that the two share. None if there are none.

    A key of disagreements gives no fair scores, and so None, unless `disputed_only` says that
    the caller reads only the packs on which the two differ.
    """
    if arm.kit.sampled is not None and not disputed_only:
        return None
    if packs is None:
        packs = same_packs(arm.measured, against.measured)
    ours, theirs = arm.tallies(measure), against.tallies(measure)
    if not (scored := [pack for pack in packs if pack in ours and pack in theirs]):
        return None
    return Comparison(arm, against, measure, scored, _testable(arm, against))


def compare_worth(arm: ArmResult, others: Sequence[ArmResult], slice: str = "") -> list[Comparison]:
    """Compare the arm with each other one, on the packs that have a worth for all of them."""
    packs = sorted(set(arm.worth).intersection(*(other.worth for other in others)))
    if slice:
        packs = [pack for pack in packs if slice in arm.measured[pack].slices]
    if not packs:
        return []
    return [Comparison(arm, other, arm.measure, packs, _testable(arm, other)) for other in others]


def _testable(arm: ArmResult, against: ArmResult) -> bool:
    return not (arm.stopped_early or against.stopped_early)
