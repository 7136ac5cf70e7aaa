"""How many packs would show a lead, if the lead seen so far is the true one."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import ceil, fsum, gcd, sqrt
from random import Random
from statistics import NormalDist

from harness.stats.binomial import binomial

POWER = 0.8
# Past this many discordant packs, the normal approximation is good enough.
_NORMAL_FROM = 200
_DRAWS = 1000


@lru_cache(maxsize=4096)
def _mcnemar_given(discordant: int, losing: float, alpha: float) -> float:
    """The chance of few enough losses, among this many discordant packs, to be significant."""
    start, null = binomial(discordant, 0.5)
    too_many = start + bisect_left(list(accumulate(null)), alpha / 2)
    start, chances = binomial(discordant, losing)
    return fsum(chances[: max(0, too_many - start)])


@lru_cache(maxsize=16)
def _sign_flip_given(moves: tuple[int, ...], alpha: float, most: int) -> list[float]:
    """The sign-flip test's power with 0 to `most` discordant packs, by seeded resampling."""
    # Of a generator's methods, only random() keeps its stream across versions of Python.
    random, found, width = Random(0).random, [0] * (most + 1), most + 1
    slot = (1 << width) - 1
    for _ in range(_DRAWS):
        drawn = [moves[int(random() * len(moves))] for _ in range(most)]
        mask = (1 << width * (1 - sum(move for move in drawn if move < 0))) - 1
        # Slot s of this integer counts the patterns of signs that lose s units or fewer. One
        # shift and add takes in one more pack, which makes every size of sample cheap to test.
        patterns, lost = mask // slot, 0
        for packs, move in enumerate(drawn, 1):
            patterns = (patterns + (patterns << width * abs(move))) & mask
            lost += max(0, -move)
            found[packs] += (patterns >> width * lost) & slot < alpha / 2 * (1 << packs)
    return [count / _DRAWS for count in found]


def _power(packs: int, discordance: float, given: Callable[[int], float]) -> float:
    start, chances = binomial(packs, discordance)
    return fsum(chance * given(n) for n, chance in enumerate(chances, start) if chance > 1e-9)


def mcnemar_power(packs: int, win: float, loss: float, alpha: float) -> float:
    """The chance that the exact test finds for A, which wins and loses these shares of packs."""
    return _power(packs, win + loss, lambda n: _mcnemar_given(n, loss / (win + loss), alpha))


def _normal_estimate(differences: Sequence[int], alpha: float) -> int:
    mean = sum(differences) / len(differences)
    square = sum(d * d for d in differences) / len(differences)
    z = NormalDist().inv_cdf
    spread = z(1 - alpha / 2) * sqrt(square) + z(POWER) * sqrt(max(0.0, square - mean * mean))
    # Solve packs * mean - step = spread * sqrt(packs); the step corrects for continuity.
    root = (spread + sqrt(spread * spread + 4 * mean * gcd(*differences))) / (2 * mean)
    return ceil(root * root)


def packs_needed(differences: Sequence[int], alpha: float) -> int | None:
    """For 80% power, from each pack's difference, zeros included. None if A is not ahead."""
    if sum(differences) <= 0:
        return None
    moves = tuple(sorted(d for d in differences if d))
    discordance, estimate = len(moves) / len(differences), _normal_estimate(differences, alpha)
    if estimate * discordance > _NORMAL_FROM:
        return estimate
    most = ceil(estimate * discordance + 3 * sqrt(estimate * discordance))
    losing = sum(move < 0 for move in moves) / len(moves)
    resampled = _sign_flip_given(moves, alpha, most) if len(set(map(abs, moves))) > 1 else None

    def given(n: int) -> float:
        return resampled[min(n, most)] if resampled else _mcnemar_given(n, losing, alpha)

    def enough(packs: int) -> bool:
        return _power(packs, discordance, given) >= POWER

    return bisect_left(range(2 * estimate), True, key=enough)
