"""Values that are not independent, because each is in any number of overlapping groups."""

from collections.abc import Collection, Iterable, Mapping
from math import fsum, sqrt

from harness.stats.intervals import Interval


def design_effect(values: Mapping[str, float], groups: Iterable[Collection[str]]) -> float:
    """The variance of the values' mean, over what it would be for independent ones. At least 1.

    Each two members of a group add their covariance, as in a cluster-robust variance. So groups
    whose members are wholly alike count as one value each, and a group of all adds nothing.
    """
    if (n := len(values)) < 2:
        return 1.0
    mean = fsum(values.values()) / n
    gaps = {name: value - mean for name, value in values.items()}
    if len({*values.values()}) == 1:
        return 1.0
    variance = fsum(gap * gap for gap in gaps.values()) / (n - 1)
    covariances = []
    for members in {frozenset(gaps.keys() & group) for group in groups}:
        own = [gaps[name] for name in members]
        products = fsum(own) * fsum(own) - fsum(gap * gap for gap in own)
        # Taking out the mean makes independent values look a little unlike each other.
        covariances.append(products + len(own) * (len(own) - 1) * variance / n)
    return min(max(1.0, round(1 + fsum(covariances) / (n * variance), 9)), n)


def widened(ends: Interval, estimate: float, effect: float, limits: Interval) -> Interval:
    """An interval for independent values, at this design effect."""
    if effect == 1:
        return ends
    low = estimate - sqrt(effect) * max(0.0, estimate - ends.low)
    high = estimate + sqrt(effect) * max(0.0, ends.high - estimate)
    return Interval(max(limits.low, low), min(limits.high, high))
