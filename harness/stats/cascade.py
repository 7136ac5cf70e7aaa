"""The confidence at or under which a floor hands a pack to a paid arm.

A pack's value is what sending it gains, less the call's cost. Thresholds are scored forwards
(Dawid 1984), so that no pack has a part in choosing its own.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import fsum, inf

# With fewer packs than this, a threshold is not worth learning.
FEWEST = 30
_BLOCKS, _TRAIN_ONLY = 10, 2


def is_sent(confidence: float | None, threshold: float) -> bool:
    return confidence is None or confidence <= threshold


def fit(confidences: Sequence[float | None], values: Sequence[float], margin: float = 0.0) -> float:
    """The lowest threshold that is within `margin` a pack of the best. -inf keeps the floor."""
    at: dict[float, list[float]] = defaultdict(list, {-inf: []})
    for confidence, value in zip(confidences, values, strict=True):
        if confidence is not None:
            at[confidence].append(value)
    thresholds = sorted(at)
    totals = list(accumulate(fsum(at[threshold]) for threshold in thresholds))
    enough = max(totals) - margin * len(values) - 1e-9
    return next(t for t, total in zip(thresholds, totals, strict=True) if total >= enough)


def blocks(packs: int) -> list[range]:
    """The places of the packs that are scored. Each block is fitted on all that comes before it."""
    starts = (-(-block * packs // _BLOCKS) for block in range(_TRAIN_ONLY, _BLOCKS + 1))
    return [range(start, stop) for start, stop in pairwise(starts) if stop > start]
