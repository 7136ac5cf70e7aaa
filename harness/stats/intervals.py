"""95% intervals for a rate and for a paired difference, by pack or with packs as clusters."""

from collections.abc import Sequence
from math import fsum, sqrt
from typing import NamedTuple

from harness.stats.distributions import t_quantile

Z = 1.959963984540054


class Interval(NamedTuple):
    low: float
    high: float


def wilson_of_rate(rate: float, n: float) -> Interval:
    shrink = 1 + Z * Z / n
    centre = (rate + Z * Z / (2 * n)) / shrink
    half = Z * sqrt(rate * (1 - rate) / n + Z * Z / (4 * n * n)) / shrink
    return Interval(0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def wilson(right: int, total: int) -> Interval:
    return wilson_of_rate(right / total, total) if total else Interval(0.0, 1.0)


def newcombe(both: int, a_only: int, b_only: int, neither: int) -> Interval:
    """A's rate minus B's: Newcombe's method 10, with the corrected correlation."""
    n = both + a_only + b_only + neither
    if not n:
        return Interval(-1.0, 1.0)
    a, b = both + a_only, both + b_only
    margins = a * (n - a) * b * (n - b)
    cross: float = both * neither - a_only * b_only
    if cross > 0:
        cross = max(0.0, cross - n / 2)
    phi = cross / sqrt(margins) if margins else 0.0

    def reach(x: float, y: float) -> float:
        return sqrt(max(0.0, x * x - 2 * phi * x * y + y * y))

    of_a, of_b, difference = wilson(a, n), wilson(b, n), (a - b) / n
    return Interval(
        max(-1.0, difference - reach(a / n - of_a.low, of_b.high - b / n)),
        min(1.0, difference + reach(of_a.high - a / n, b / n - of_b.low)),
    )


def _ratio(packs: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """The ratio of two sums over packs, and its cluster-robust variance."""
    units = sum(total for _, total in packs)
    ratio = sum(count for count, _ in packs) / units
    residuals = (count - ratio * total for count, total in packs)
    squares = fsum(residual * residual for residual in residuals)
    return ratio, squares * len(packs) / (len(packs) - 1) / (units * units)


def clustered_rate(packs: Sequence[tuple[int, int]]) -> Interval:
    """From each pack's (right, units): Wilson's interval at the effective sample size."""
    if len(packs) < 2:
        return Interval(0.0, 1.0)
    rate, variance = _ratio(packs)
    if rate in (0, 1):
        # Nothing shows how alike the units of a pack are, so take them to be wholly alike.
        return wilson_of_rate(rate, len(packs))
    units = sum(total for _, total in packs)
    effective = min(units, rate * (1 - rate) / variance) if variance else units
    widen = Z / t_quantile(0.025, len(packs) - 1)
    return wilson_of_rate(rate, effective * widen * widen)
