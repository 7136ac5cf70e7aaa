"""Binomial probabilities from the four basic operations, which give the same bits everywhere."""

from math import fsum

# Terms this far below the largest are dropped, so a distribution has about sqrt(n) of them.
NEGLIGIBLE = 1e-24


def binomial(n: int, p: float) -> tuple[int, list[float]]:
    """The first count that is not negligible, and the probabilities from that count on."""
    if p <= 0 or p >= 1:
        return (0 if p <= 0 else n), [1.0]
    mode, odds = min(n, int((n + 1) * p)), p / (1 - p)
    above, below = [1.0], [1.0]
    for k in range(mode, n):
        if above[-1] < NEGLIGIBLE:
            break
        above.append(above[-1] * odds * (n - k) / (k + 1))
    for k in range(mode, 0, -1):
        if below[-1] < NEGLIGIBLE:
            break
        below.append(below[-1] / odds * k / (n - k + 1))
    weights = below[:0:-1] + above
    total = fsum(weights)
    return mode - len(below) + 1, [weight / total for weight in weights]
