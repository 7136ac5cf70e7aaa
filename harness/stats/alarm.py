"""An alarm for a rate that has risen over a limit, by Shiryaev-Roberts sums.

While the rate is at most the limit, a false alarm takes at least RING rows on average, however
often one looks. A long good spell does not delay a true one.
"""

from collections.abc import Iterable

RING = 100_000
# One sum for each of these multiples of the limit, since the size of the rise is not known.
_RISES = (1.5, 2, 4, 8)


def first_alarm(events: Iterable[bool], limit: float) -> int | None:
    """The row, counted from 1, at which it rings. None if it stays silent."""
    if not 0 < limit <= 1:
        raise ValueError(f"a limit is a rate above 0, and not {limit}")
    if limit == 1:
        return None
    rates = [min(limit * rise, (1 + limit) / 2) for rise in _RISES]
    on_event = [rate / limit for rate in rates]
    otherwise = [(1 - rate) / (1 - limit) for rate in rates]
    sums = [0.0] * len(rates)
    for row, event in enumerate(events, 1):
        ratios = on_event if event else otherwise
        sums = [(total + 1) * ratio for total, ratio in zip(sums, ratios, strict=True)]
        if sum(sums) >= RING * len(sums):
            return row
    return None
