"""One arm against the best of some others, in money or on the headline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, fsum, inf
from operator import sub
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.worth import Worth
from harness.stats.distributions import Z_POWER, normal_quantile
from harness.stats.intervals import Interval
from harness.stats.money import SavingBounds, saving
from harness.stats.paired import ALPHA


@dataclass(frozen=True, kw_only=True)
class Contest:
    arm: ArmResult
    # The other arm that does best on these packs.
    against: ArmResult
    packs: Sequence[str]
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
    def net(self) -> float:
        return self.gain - (self.to_beat or 0.0)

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
            clusters = self.bounds.more(hurdle)
            return ceil(clusters * len(self.packs) / self.bounds.packs) if clusters else inf
        # An interval narrows with the root of the packs.
        end = self.interval.low if self.gain > hurdle else self.interval.high
        ratio = (self.gain - end) / (self.gain - hurdle) * (1 + Z_POWER / self.z)
        return max(1, ceil(len(self.packs) * (ratio * ratio - 1))) if ratio <= 10 else inf


def contest(
    worth: Worth, arm: ArmResult, others: Sequence[ArmResult], level: float, slice: str = ""
) -> Contest | None:
    """On the packs that they share. A false win comes in at most half of `level` of runs."""
    if not (packs := worth.shared([arm, *others], slice)):
        return None
    found = replace(measure(worth, arm, others, packs, level), slice=slice)
    if found.outcome != "open" and any(each.gaps for each in (arm, *others)):
        # Answers are seldom missing at random, so the outcome must hold whatever they were.
        sides = (others, [arm]) if found.outcome == "win" else ([arm], others)
        filled = worth.assuming(*sides)
        again = measure(filled, arm, others, filled.shared([arm, *others], slice), level)
        if again.outcome != found.outcome:
            return replace(found, doubt="gaps")
    return by_packs_too(worth, found) if worth.is_mean else found


def by_packs_too(worth: Worth, found: Contest) -> Contest:
    """Clusters weigh the same in the test, but a job is paid for by the pack."""
    if found.outcome == "open" or not worth.clusters:
        return found
    ours, theirs = worth.values[found.arm], worth.values[found.against]
    gain = fsum(ours[pack] - theirs[pack] for pack in found.packs) / len(found.packs)
    if found.outcome == "win":
        return found if gain > (found.to_beat or 0.0) else replace(found, doubt="uneven")
    return found if gain <= (found.to_reach or 0.0) else replace(found, doubt="uneven")


def measure(
    worth: Worth, arm: ArmResult, others: Sequence[ArmResult], packs: Sequence[str], level: float
) -> Contest:
    z, bounds = normal_quantile(1 - level / 2), None
    interval: Interval | None
    if worth.is_mean:
        ours = worth.by_cluster(arm, packs)
        theirs = {other: worth.by_cluster(other, packs) for other in others}
        bounds = saving([list(map(sub, ours, x)) for x in theirs.values()], worth.most, z)
        against = max(theirs, key=lambda other: sum(theirs[other]))
        gain, interval = bounds.gain, Interval(bounds.low, bounds.high)
    else:
        tests = {other: worth.test(arm, other, packs) for other in others}
        against = min(tests, key=lambda other: tests[other].value)
        gain, top = tests[against].value, tests[against].interval(ALPHA / len(others))
        lows = [ends.low for test in tests.values() if (ends := test.interval(level))]
        interval = top and Interval(min(lows), top.high)
    price = worth.price(arm, packs)
    return Contest(
        arm=arm,
        against=against,
        packs=packs,
        gain=gain,
        interval=interval,
        to_beat=price,
        to_reach=price if worth.info.stakes else worth.info.margin,
        z=z,
        bounds=bounds,
    )
