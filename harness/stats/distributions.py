"""The normal distribution and Student's t.

Quantiles are rounded: their last bits come from the platform's maths library, and reports are
committed. SciPy has Student's t too, but importing it takes longer than a whole report.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice, takewhile
from math import atan, exp, fsum, lgamma, pi, sqrt
from statistics import NormalDist

# The two-sided level of every test and interval.
ALPHA = 0.05
# The normal quantile for 80% power.
Z_POWER = 0.8416


def normal_quantile(p: float) -> float:
    return round(NormalDist().inv_cdf(p), 9)


def t_tail(t: float, df: int) -> float:
    """P(T > t). A series in df / (df + t²) gives P(|T| < t) by its start, and this by its rest."""
    if t < 0:
        return 1 - t_tail(-t, df)
    odd, sine, shrink = df % 2, t / sqrt(df + t * t), df / (df + t * t)
    terms = _series(2 / pi * sine * sqrt(shrink) if odd else sine, shrink, odd)
    within = fsum(islice(terms, df // 2)) + (2 / pi * atan(t / sqrt(df)) if odd else 0)
    if within < 0.9999:
        return (1 - within) / 2
    # That subtraction would lose a far tail.
    first = next(terms)
    smallest = max(first * 1e-17, 1e-300)
    rest = list(takewhile(lambda term: term > smallest, terms))
    return fsum([first, *rest]) / 2


def _series(term: float, shrink: float, start: int) -> Iterator[float]:
    for power in count(start, 2):
        yield term
        term *= shrink * (power + 1) / (power + 2)


@lru_cache(maxsize=256)
def t_quantile(tail: float, df: int) -> float:
    """The t that is exceeded with this chance, by Newton's method from the normal quantile."""
    peak = exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(df * pi)
    t = -NormalDist().inv_cdf(tail)
    for _ in range(100):
        density = peak * (1 + t * t / df) ** (-(df + 1) / 2)
        step = (t_tail(t, df) - tail) / density
        t += step
        if abs(step) < 1e-7 * t:  # The error that is left is about the square of that.
            break
    return round(t, 10)
