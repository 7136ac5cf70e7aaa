"""A comparison held to a hurdle at a corrected level: is the arm shown to be worth its price?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, fsum, inf
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison, compare_worth
from harness.stats.distributions import ALPHA, Z_POWER, normal_quantile
from harness.stats.intervals import Interval
from harness.stats.mean_bounds import SavingBounds


@dataclass(frozen=True, kw_only=True)
class Contest:
    """One arm against the best of some others, in money or on the headline."""

    # Against whichever other arm does best on these packs.
    comparison: Comparison
    slice: str = ""
    # On a pack: dollars saved in mistakes, or the rise in the headline.
    gain: float
    # None with too few clusters.
    interval: Interval | None
    # The gain that it must show, and the gain that it must be able to reach. With stakes, both
    # are the price of its calls, and None is an unknown price.
    to_beat: float | None
    to_reach: float | None
    # The z of the interval's lower end.
    z: float
    bounds: SavingBounds | None = None
    # For an arm that was bought only until its answer was known: "win", "drop" or "open".
    stopped: str = ""
    # Why an interval that would settle it does not: missing answers could turn it, or the count
    # by packs goes the other way from the count by clusters.
    doubt: Literal["", "gaps", "uneven"] = ""

    @property
    def arm(self) -> ArmResult:
        return self.comparison.arm

    @property
    def against(self) -> ArmResult:
        return self.comparison.against

    @property
    def packs(self) -> Sequence[str]:
        return self.comparison.packs

    @property
    def net(self) -> float:
        return self.gain - (self.to_beat or 0.0)

    @cached_property
    def lead(self) -> float:
        """`net` by the table of options, which has the same packs for all and weighs them alike."""
        packs = self.arm.shared(self.packs)
        ours, theirs = self.arm.on(packs), self.against.on(packs)
        if ours.kit.stakes:
            return theirs.known_cost - ours.known_cost
        pair = Comparison(ours, theirs, ours.measure, packs)
        return fsum(pair.gains.values()) / len(packs) if ours.worth_is_mean else pair.difference

    @property
    def outcome(self) -> str:
        """What the interval says, whatever the doubt: "drop", "win" or "open"."""
        if self.stopped or self.interval is None:
            return self.stopped or "open"
        if self.interval.high < (self.to_reach or 0.0):
            return "drop"
        return "win" if self.clears else "open"

    @property
    def clears(self) -> bool:
        """Whether it is shown to gain what it must, be that short of the margin or not."""
        if self.stopped or self.interval is None or self.to_beat is None:
            return self.stopped == "win"
        return self.interval.low > self.to_beat

    @property
    def better(self) -> bool:
        return self.clears and not self.doubt

    @property
    def hopeless(self) -> bool:
        return self.outcome == "drop" and not self.doubt

    def packs_to_win(self) -> float:
        """Roughly how many more would show that it is better, if its lead is real."""
        return self._more(self.to_beat) if self.net > 0 else inf

    def packs_to_lose(self) -> float:
        """Roughly how many more would rule it out."""
        return self._more(self.to_reach) if self.gain < (self.to_reach or 0.0) else inf

    def _more(self, hurdle: float | None) -> float:
        if hurdle is None or self.interval is None:
            return inf
        if self.bounds:
            more, clusters = self.bounds.more(hurdle), len(self.comparison.cluster_gains)
            return ceil(more * len(self.packs) / clusters) if more else inf
        # An interval narrows with the root of the packs.
        end = self.interval.low if self.gain > hurdle else self.interval.high
        ratio = (self.gain - end) / (self.gain - hurdle) * (1 + Z_POWER / self.z)
        return max(1, ceil(len(self.packs) * (ratio * ratio - 1))) if ratio <= 10 else inf


def hurdles(pair: Comparison) -> tuple[float | None, float | None]:
    """The gain that the arm must show, and the gain that it must be able to reach."""
    arm = pair.arm
    if not arm.kit.stakes:
        return 0.0, arm.kit.margin
    price = arm.price
    if price and len(pair.packs) < len(arm.measured):
        price = arm.cost_on(pair.packs).a_pack
    return price, price


def contest(pairs: Sequence[Comparison], level: float) -> Contest:
    """Test whether one arm beats all the others. At most half of `level` of runs win falsely."""
    z, bounds = normal_quantile(1 - level / 2), None
    interval: Interval | None
    if all(pair.arm.worth_is_mean and pair.against.worth_is_mean for pair in pairs):
        closest = min(pairs, key=lambda pair: round(pair.mean_gain, 12))
        most = max(pair.max_gain for pair in pairs)
        effects = [pair.design_effect for pair in pairs]
        bounds = SavingBounds([pair.cluster_gains for pair in pairs], most, z, effects)
        gain, interval = bounds.gain, Interval(bounds.low, bounds.high)
    else:
        closest = min(pairs, key=lambda pair: pair.difference)
        gain, top = closest.difference, closest.score_interval(ALPHA / len(pairs))
        lows = [ends.low for pair in pairs if (ends := pair.score_interval(level))]
        interval = top and Interval(min(lows), top.high)
    to_beat, to_reach = hurdles(closest)
    return Contest(
        comparison=closest,
        gain=gain,
        interval=interval,
        to_beat=to_beat,
        to_reach=to_reach,
        z=z,
        bounds=bounds,
    )


def with_gaps_filled(arm: ArmResult, others: Sequence[ArmResult], *, right: bool) -> ArmResult:
    """The arm as it would stand, wholly right or wholly wrong where only the others answered."""
    rows = {pack: o.measured[pack] for o in others for pack in arm.gaps if pack in o.worth}
    if not rows:
        return arm
    return replace(arm, measured={**arm.measured, **rows}, assumed=dict.fromkeys(rows, right))


def filling_gaps(
    found: Contest, others: Sequence[ArmResult], level: float, *, right: bool
) -> Contest:
    """Redo the interval with the arm right in its gaps and the others wrong, or the reverse."""
    every = [found.arm, *others]
    arm = with_gaps_filled(found.arm, every, right=right)
    others = [with_gaps_filled(other, every, right=not right) for other in others]
    again = contest(compare_worth(arm, others, found.slice), level)
    return replace(found, interval=again.interval, bounds=again.bounds)


def checked_contest(pairs: Sequence[Comparison], level: float, slice: str) -> Contest:
    """Run a contest, and mark it as in doubt if gaps or uneven clusters could turn it."""
    found = replace(contest(pairs, level), slice=slice)
    others = [pair.against for pair in pairs]
    if found.outcome != "open" and any(arm.gaps for arm in (found.arm, *others)):
        # Answers are seldom missing at random, so the outcome must hold whatever they were.
        again = filling_gaps(found, others, level, right=found.outcome == "drop")
        if again.outcome != found.outcome:
            return replace(found, doubt="gaps")
    return checked_by_pack(found) if found.bounds else found


def checked_by_pack(found: Contest) -> Contest:
    """Doubt a result that turns when packs, by which a job is paid, count in place of clusters."""
    if found.outcome == "open" or not found.arm.clusters:
        return found
    gain = fsum(found.comparison.gains.values()) / len(found.packs)
    if found.outcome == "win":
        return found if gain > (found.to_beat or 0.0) else replace(found, doubt="uneven")
    return found if gain <= (found.to_reach or 0.0) else replace(found, doubt="uneven")
