"""Two-sided tests of two arms on the same packs."""

from collections import Counter
from collections.abc import Iterable
from math import fsum

from harness.stats.binomial import NEGLIGIBLE, binomial

ALPHA = 0.05


def _lower_tail(a_only: int, b_only: int) -> tuple[int, int]:
    """Ways for a fair coin to give the smaller count or less, and ways to give just that count."""
    if a_only < 0 or b_only < 0:
        raise ValueError("a count cannot be negative")
    n = a_only + b_only
    ways = tail = 1
    for k in range(min(a_only, b_only)):
        ways = ways * (n - k) // (k + 1)
        tail += ways
    return tail, ways


def mcnemar_exact(a_only: int, b_only: int) -> float:
    tail, _ = _lower_tail(a_only, b_only)
    return min(1.0, 2 * tail / (1 << (a_only + b_only)))


def mcnemar_mid_p(a_only: int, b_only: int) -> float:
    """The exact test with the observed split at half weight."""
    tail, ways = _lower_tail(a_only, b_only)
    splits = 1 << (a_only + b_only)
    return 1 - ways / (2 * splits) if a_only == b_only else (2 * tail - ways) / splits


def fewest_wins(level: float) -> int:
    """The packs that an arm must win, losing none, for either test to get under this level."""
    wins = 1
    while mcnemar_exact(wins, 0) >= level:
        wins += 1
    return wins


def sign_flip_p(differences: Iterable[int]) -> float:
    """The paired permutation test: each pack's whole difference keeps or flips its sign.

    Every pattern of signs is counted, by convolution, so there is no sampling and no seed.
    """
    moved = [difference for difference in differences if difference]
    gained, lost = sum(d for d in moved if d > 0), -sum(d for d in moved if d < 0)
    sizes = Counter(map(abs, moved))
    if gained == lost:
        return 1.0
    if len(sizes) == 1:
        return mcnemar_exact(gained // abs(moved[0]), lost // abs(moved[0]))
    # chances[i] is the probability that the positive differences add up to first + i.
    first, chances = 0, [1.0]
    for size, packs in sorted(sizes.items()):
        start, weights = binomial(packs, 0.5)
        merged = [0.0] * (len(chances) + size * (len(weights) - 1))
        for k, weight in enumerate(weights):
            span = slice(k * size, k * size + len(chances))
            merged[span] = [m + weight * c for m, c in zip(merged[span], chances, strict=True)]
        trim = next(i for i, chance in enumerate(merged) if chance > NEGLIGIBLE)
        first, chances = first + start * size + trim, merged[trim : len(merged) - trim]
    return min(1.0, 2 * fsum(chances[: max(0, min(gained, lost) - first + 1)]))
