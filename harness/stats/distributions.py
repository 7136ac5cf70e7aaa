"""The normal distribution and Student's t.

Quantiles are rounded: their last bits come from the platform's maths library, and reports are
committed. SciPy is imported late, since most runs of floors alone never need it.
"""

from statistics import NormalDist

# The two-sided level of every test and interval.
ALPHA = 0.05
# The normal quantile for 80% power.
Z_POWER = 0.8416


def normal_quantile(p: float) -> float:
    return round(NormalDist().inv_cdf(p), 9)


def t_tail(t: float, df: int) -> float:
    """P(T > t)."""
    from scipy.special import stdtr

    return float(stdtr(df, -t))


def t_quantile(tail: float, df: int) -> float:
    """The t that is exceeded with this chance."""
    from scipy.special import stdtrit

    return round(-float(stdtrit(df, tail)), 10)
