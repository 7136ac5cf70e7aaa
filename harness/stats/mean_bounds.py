"""Whether a paid arm saves more than it costs, from bounds on the mean of a bounded value.

A bound adds one imagined pack at the worst value, and takes a quantile of the mean under flat
Dirichlet weights (Gaffke 2005), in closed form from three moments (Wilson and Hilferty 1931).
It holds for costs far more skewed than a t interval or a bootstrap can bear.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum, sqrt

from harness.errors import InputError
from harness.stats.distributions import Z_POWER, normal_quantile

# Each value, and how many packs have it.
Spread = Mapping[float, float]


def lower(spread: Spread, worst: float, z: float, weight: float = 1.0) -> float:
    """A lower bound on the mean of values that cannot be under `worst`. Each counts `weight`."""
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


def upper(spread: Spread, best: float, z: float, weight: float = 1.0) -> float:
    return -lower({-x: packs for x, packs in spread.items()}, -best, z, weight)


class SavingBounds:
    """What a paid arm saves in errors on a pack, over the best floor.

    `by_floor` holds each floor's cost of errors less the arm's, on each pack. `most` is the most
    that errors can cost on a pack by the stakes, not the most that was seen. `effects` holds each
    floor's design effect: so many packs count as one.
    """

    def __init__(
        self,
        by_floor: Sequence[Sequence[float]],
        most: float,
        z_low: float,
        effects: Sequence[float] = (),
    ) -> None:
        self.spreads = [
            {x: packs / effect for x, packs in Counter(values).items()}
            for values, effect in zip(by_floor, effects or [1] * len(by_floor), strict=True)
        ]
        if (largest := max(abs(x) for spread in self.spreads for x in spread)) > most * (1 + 1e-9):
            raise InputError(f"a pack's mistakes cost {largest:g}, and the stakes allow {most:g}")
        self.packs, self.most = len(by_floor[0]), most
        self.z_low, self.z_high = z_low, normal_quantile(1 - 0.025 / len(by_floor))
        self.gain = min(fsum(x) / len(x) for x in by_floor)
        self.low = min(lower(spread, -most, z_low) for spread in self.spreads)
        self.high = min(upper(spread, most, self.z_high) for spread in self.spreads)

    @property
    def driven_by_most(self) -> bool:
        """Whether the dearest possible mistake, not the mistakes seen, makes most of the width."""
        return 2 * 3.7 * self.most / self.packs > (self.high - self.low) / 2

    def more(self, price: float) -> int | None:
        """Roughly how many more packs would decide. None if a hundredfold would not."""
        if not self.low <= price <= self.high:
            return None

        def decides(packs: int) -> bool:
            weight, floors = packs / self.packs, self.spreads
            if self.gain > price:
                z = self.z_low + Z_POWER
                return all(lower(x, -self.most, z, weight) > price for x in floors)
            z = self.z_high + Z_POWER
            return any(upper(x, self.most, z, weight) < price for x in floors)

        sizes = range(self.packs + 1, 100 * self.packs + 1)
        place = bisect_left(sizes, True, key=decides)
        return place + 1 if place < len(sizes) else None
