"""The normal and Student's t, with results that do not depend on a machine's maths library."""

from collections.abc import Callable
from decimal import Context, Decimal
from functools import lru_cache
from itertools import count
from math import pi, prod, sqrt
from statistics import NormalDist

# The normal quantile for 80% power.
Z_POWER = 0.8416


def normal_quantile(p: float) -> float:
    # Rounded, because the last bits come from the platform's logarithm.
    return round(NormalDist().inv_cdf(p), 9)


def crossing(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition that holds at `low` stops holding, by bisection."""
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return (low + high) / 2


@lru_cache(maxsize=256)
def _beta(df: int) -> float:
    """B(df/2, 1/2)."""
    return (pi if df % 2 else 2.0) * prod(k / (k + 1) for k in range(2 - df % 2, df, 2))


def _beta_series(a: float, b: float, x: float) -> float:
    """The hypergeometric series that turns x^a (1-x)^b / B(a, b) into the incomplete beta."""
    total = term = 1.0
    for k in count():
        term *= x * (a + b + k) / (a + 1 + k)
        if total + term == total:
            break
        total += term
    return total / a


def t_tail(t: float, df: int) -> float:
    """P(T > t)."""
    if t < 0:
        return 1 - t_tail(-t, df)
    x, rest = df / (df + t * t), t * t / (df + t * t)
    front = float(Context().power(Decimal(sqrt(x)), df)) * sqrt(rest) / _beta(df)
    # The second series is the quicker near the centre, but its subtraction loses a far tail.
    if t * t > min(df, 16):
        return front * _beta_series(df / 2, 0.5, x) / 2
    return (1 - front * _beta_series(0.5, df / 2, rest)) / 2


@lru_cache(maxsize=256)
def t_quantile(tail: float, df: int) -> float:
    """The t that is exceeded with this chance, which is under a half."""
    high = 4.0
    while t_tail(high, df) > tail:
        high *= 2
    return crossing(lambda t: t_tail(t, df) > tail, 0.0, high)
