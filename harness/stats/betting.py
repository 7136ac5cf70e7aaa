"""Stopping early, by betting on the paired differences (Waudby-Smith and Ramdas 2024).

Each value is an arm's score less the floor's, in [-1, 1]. A fair bet's capital seldom grows large
at any time (Ville 1939), so it may be looked at after every pack.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from hashlib import sha256
from math import fsum, prod
from typing import Literal, NamedTuple

from harness.stats.intervals import Interval

# Two-sided, and to be divided among the paid arms: for those that last to a planned size.
FINAL_ALPHA = 0.04
_BETS = (0.1, 0.2, 0.4, 0.6, 0.8)
# The capital that drops an arm; and, for each paid arm, that wins with and without a planned size.
_DROP, _WIN_PLANNED, _WIN_OPEN = 20, 200, 40
# An end of an interval is found to within one of this many parts.
_STEPS = 2**39


class Stop(NamedTuple):
    outcome: Literal["win", "drop"]
    after: int


def seeded_order(ids: Iterable[str], seed: int = 0) -> list[str]:
    """A random order in which two ids keep their places, whatever others join them."""
    return sorted(ids, key=lambda id: sha256(f"{seed}:{id}".encode(errors="replace")).digest())


def _factor(bet: float, x: float, mean: float) -> float:
    return 1 + bet * (x - mean) / (1 + mean)


def capital(spread: Mapping[float, int], mean: float) -> float:
    """From each value and how many packs have it, the evidence that their mean is above this."""
    # Decimals neither overflow here nor, as logarithms would, vary with the machine.
    with localcontext(Context(prec=20, Emax=MAX_EMAX, Emin=MIN_EMIN)):
        capitals = (
            prod(Decimal(_factor(bet, x, mean)) ** packs for x, packs in spread.items())
            for bet in _BETS
        )
        return float(sum(capitals) / len(_BETS))


def interval(x: Iterable[float], paid_arms: int = 1) -> Interval:
    """An interval for the mean that, unlike one for a fixed size, holds after an early stop."""

    def least(spread: Mapping[float, int]) -> float:
        def plausible(step: int) -> bool:
            return capital(spread, step / _STEPS) < _WIN_OPEN * paid_arms

        steps = range(1 - _STEPS, _STEPS)
        return (bisect_left(steps, True, key=plausible) + 0.5) / _STEPS - 1

    spread = Counter(x)
    return Interval(least(spread), -least({-value: packs for value, packs in spread.items()}))


def first_stop(
    x: Iterable[float],
    *,
    paid_arms: int = 1,
    planned: bool = True,
    win: float = 0.0,
    drop: float = 0.02,
) -> Stop | None:
    """The first pack at which the mean is shown to be above `win`, or below `drop`."""
    if drop >= 1:
        return Stop("drop", 0)
    if win <= -1:
        return Stop("win", 0)
    enough = (_WIN_PLANNED if planned else _WIN_OPEN) * paid_arms
    ups = downs = [1.0] * len(_BETS)
    for after, value in enumerate(x, 1):
        ups = [held * _factor(bet, value, win) for held, bet in zip(ups, _BETS, strict=True)]
        downs = [held * _factor(bet, -value, -drop) for held, bet in zip(downs, _BETS, strict=True)]
        if fsum(ups) / len(_BETS) >= enough:
            return Stop("win", after)
        if fsum(downs) / len(_BETS) >= _DROP:
            return Stop("drop", after)
    return None
