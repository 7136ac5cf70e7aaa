"""Whether a paid arm saves more than it costs, from bounds on the mean of a bounded value.

A bound adds one imagined pack at the worst value, and takes a quantile of the mean under flat
Dirichlet weights (Gaffke 2005), in closed form from three moments (Wilson and Hilferty 1931).
It holds for costs far more skewed than a t interval or a bootstrap can bear.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, inf, sqrt
from typing import Literal

from harness.core.errors import InputError
from harness.stats.distributions import Z_POWER, normal_quantile
from harness.stats.intervals import Z

# Each value, and how many packs have it.
Spread = Mapping[float, int]


def _lower(spread: Spread, worst: float, z: float, weight: float) -> float:
    points = [(worst, 1.0), *((x, weight * packs) for x, packs in spread.items())]
    size = fsum(w for _, w in points)
    mean = fsum(w * x for x, w in points) / size
    gaps = [(x - mean, w) for x, w in points]
    s = sqrt(fsum(w * d * d for d, w in gaps) / size / (size + 1))
    if not s * s * s:
        return worst
    skew = fsum(w * d * d * d for d, w in gaps) / size / (3 * (size + 1) * (size + 2) * s * s * s)
    u = -z - skew
    return max(worst, mean + s * (u + skew * u * u + skew * skew * u * u * u / 3))


def _upper(spread: Spread, best: float, z: float, weight: float) -> float:
    return -_lower({-x: packs for x, packs in spread.items()}, -best, z, weight)


def lower(x: Iterable[float], lo: float, z: float = Z, w: float = 1.0) -> float:
    """A lower bound on the mean of values that cannot be under `lo`. Each counts `w` times."""
    return _lower(Counter(x), lo, z, w)


def upper(x: Iterable[float], hi: float, z: float = Z, w: float = 1.0) -> float:
    return _upper(Counter(x), hi, z, w)


@dataclass(frozen=True, kw_only=True)
class Saving:
    """What a paid arm saves in errors on a pack, over the best floor, and what its call costs."""

    gain: float
    low: float
    high: float
    price: float | None
    packs: int
    most: float
    by_floor: Sequence[Spread] = field(repr=False)
    z_low: float
    z_high: float

    @property
    def verdict(self) -> Literal["worth it", "not worth it", "undecided", "no price"]:
        if self.price is None:
            return "not worth it" if self.high < 0 else "no price"
        if self.low > self.price:
            return "worth it"
        return "not worth it" if self.high < self.price else "undecided"

    def monthly(self, volume: float) -> tuple[float, float, float] | None:
        """The net saving, and the two ends of its interval."""
        if (price := self.price) is None:
            return None
        middle, low, high = (volume * (x - price) for x in (self.gain, self.low, self.high))
        return middle, low, high

    @property
    def break_even(self) -> tuple[float, float, float] | None:
        """How many times dearer errors must be for the arm to pay, with the least and the most."""
        if (price := self.price) is None or price <= 0:
            return None
        middle, low, high = (price / x if x > 0 else inf for x in (self.gain, self.high, self.low))
        return middle, low, high

    @property
    def driven_by_most(self) -> bool:
        """Whether the dearest possible mistake, not the mistakes seen, makes most of the width."""
        return 2 * 3.7 * self.most / self.packs > (self.high - self.low) / 2

    @cached_property
    def more(self) -> int | None:
        """Roughly how many more packs would decide. None if a hundredfold would not."""
        if (price := self.price) is None or self.verdict != "undecided":
            return None

        def decides(packs: int) -> bool:
            weight, floors = packs / self.packs, self.by_floor
            if self.gain > price:
                z = self.z_low + Z_POWER
                return all(_lower(x, -self.most, z, weight) > price for x in floors)
            z = self.z_high + Z_POWER
            return any(_upper(x, self.most, z, weight) < price for x in floors)

        sizes = range(self.packs + 1, 100 * self.packs + 1)
        place = bisect_left(sizes, True, key=decides)
        return place + 1 if place < len(sizes) else None


def saving(
    by_floor: Sequence[Sequence[float]],
    most: float,
    price: float | None,
    *,
    paid_arms: int = 1,
    z_low: float | None = None,
) -> Saving | None:
    """`by_floor` holds, for each floor and pack, its errors' cost less the paid arm's.

    `most` is the most that errors can cost on a pack by the stakes, not the most that was seen.
    """
    if not by_floor or not all(by_floor):
        return None
    spreads = [Counter(x) for x in by_floor]
    if (largest := max(abs(x) for spread in spreads for x in spread)) > most * (1 + 1e-9):
        raise InputError(f"a pack's mistakes cost {largest:g}, and the stakes allow {most:g}")
    z_low = z_low or normal_quantile(1 - 0.025 / paid_arms)
    z_high = normal_quantile(1 - 0.025 / len(spreads))
    return Saving(
        gain=min(fsum(x) / len(x) for x in by_floor),
        low=min(_lower(spread, -most, z_low, 1) for spread in spreads),
        high=min(_upper(spread, most, z_high, 1) for spread in spreads),
        price=price,
        packs=len(by_floor[0]),
        most=most,
        by_floor=spreads,
        z_low=z_low,
        z_high=z_high,
    )
