"""One arm against the best of some others, in money or on the headline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, inf
from operator import sub

from harness.analysis.arms import ArmResult
from harness.analysis.measures import difference
from harness.analysis.worth import Worth
from harness.stats.distributions import Z_POWER, normal_quantile
from harness.stats.intervals import Interval
from harness.stats.money import Saving, saving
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
    bounds: Saving | None = None
    # For an arm that was bought only until its answer was known: "win", "drop" or "open".
    stopped: str = ""

    @property
    def net(self) -> float:
        return self.gain - (self.to_beat or 0.0)

    @property
    def better(self) -> bool:
        if self.stopped or self.interval is None or self.to_beat is None:
            return self.stopped == "win"
        return self.interval.low > self.to_beat

    @property
    def hopeless(self) -> bool:
        if self.stopped or self.interval is None:
            return self.stopped == "drop"
        return self.interval.high < (self.to_reach or 0.0)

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
            clusters = replace(self.bounds, price=hurdle).more
            return ceil(clusters * len(self.packs) / self.bounds.packs) if clusters else inf
        # An interval narrows with the root of the packs.
        end = self.interval.low if self.gain > hurdle else self.interval.high
        ratio = (self.gain - end) / (self.gain - hurdle) * (1 + Z_POWER / self.z)
        return max(1, ceil(len(self.packs) * (ratio * ratio - 1))) if ratio <= 10 else inf


def contest(
    worth: Worth, arm: ArmResult, others: Sequence[ArmResult], packs: Sequence[str], level: float
) -> Contest:
    """A gain is shown wrongly in at most half of `level` of runs, whichever other is best."""
    z = normal_quantile(1 - level / 2)
    if worth.is_mean:
        ours = worth.by_cluster(arm, packs)
        theirs = {other: worth.by_cluster(other, packs) for other in others}
        gains = [list(map(sub, ours, values)) for values in theirs.values()]
        bounds = saving(gains, worth.most, None, z_low=z)
        assert bounds
        against = max(theirs, key=lambda other: sum(theirs[other]))
        gain, interval = bounds.gain, Interval(bounds.low, bounds.high)
    else:
        bounds = None
        against, gain, pooled = _pooled(worth, arm, others, packs, level)
    price = worth.price(arm, packs)
    return Contest(
        arm=arm,
        against=against,
        packs=packs,
        gain=gain,
        interval=interval if bounds else pooled,
        to_beat=price,
        to_reach=price if worth.info.stakes else worth.info.margin,
        z=z,
        bounds=bounds,
    )


def _pooled(
    worth: Worth, arm: ArmResult, others: Sequence[ArmResult], packs: Sequence[str], level: float
) -> tuple[ArmResult, float, Interval | None]:
    measure, ours = worth.info.measures[0], {pack: arm.headline[pack] for pack in packs}
    found = {o: d for o in others if (d := difference(ours, o.headline, measure, alpha=level))}
    against = min(found, key=lambda other: found[other].value)
    top = difference(ours, against.headline, measure, alpha=ALPHA / len(others))
    assert top
    lows = [each.interval.low for each in found.values() if each.interval]
    interval = Interval(min(lows), top.interval.high) if top.interval and lows else None
    return against, top.value, interval
