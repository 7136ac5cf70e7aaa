"""How many packs would show a lead, if the lead seen so far is the true one."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import ceil, fsum, gcd, sqrt
from statistics import NormalDist

from harness.stats.binomial import binomial

POWER = 0.8
# With more discordant packs than this, the normal approximation is within a point of exact.
_EXACT_UP_TO = 200


@lru_cache(maxsize=4096)
def _power_given(discordant: int, losing: float, alpha: float) -> float:
    """The chance of few enough losses, among this many discordant packs, to be significant."""
    start, null = binomial(discordant, 0.5)
    too_many = start + bisect_left(list(accumulate(null)), alpha / 2)
    start, chances = binomial(discordant, losing)
    return fsum(chances[: max(0, too_many - start)])


def mcnemar_power(packs: int, win: float, loss: float, alpha: float) -> float:
    """The chance that the exact test finds for A, which wins and loses these shares of packs."""
    start, chances = binomial(packs, win + loss)
    return fsum(
        chance * _power_given(discordant, loss / (win + loss), alpha)
        for discordant, chance in enumerate(chances, start)
        if discordant and chance > 1e-9
    )


def packs_needed(differences: Sequence[int], alpha: float, power: float = POWER) -> int | None:
    """From each pack's difference, zeros included. None if A is not ahead."""
    n, lead = len(differences), sum(differences)
    if lead <= 0:
        return None
    mean, square = lead / n, sum(d * d for d in differences) / n
    z = NormalDist().inv_cdf
    spread = z(1 - alpha / 2) * sqrt(square) + z(power) * sqrt(max(0.0, square - mean * mean))
    # Solve packs * mean - step = spread * sqrt(packs); the step corrects for continuity.
    root = (spread + sqrt(spread * spread + 4 * mean * gcd(*differences))) / (2 * mean)
    estimate = ceil(root * root)
    win, loss = sum(d > 0 for d in differences) / n, sum(d < 0 for d in differences) / n
    if len({abs(d) for d in differences if d}) > 1:
        # No sizes can make up for too few packs that differ at all.
        return max(estimate, _exact(win + loss, 0.0, alpha, power, estimate))
    if estimate * (win + loss) > _EXACT_UP_TO:
        return estimate
    return _exact(win, loss, alpha, power, estimate)


def _exact(win: float, loss: float, alpha: float, power: float, guess: int) -> int:
    def enough(packs: int) -> bool:
        return mcnemar_power(packs, win, loss, alpha) >= power

    high = 1
    while not enough(high):
        high = min(2 * high, high + guess // 4 + 1)
    return bisect_left(range(high), True, key=enough)
