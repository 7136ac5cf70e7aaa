"""Accuracy from labels on every disputed pack and a sample of the rest (Neyman 1938)."""

from collections.abc import Collection, Iterable
from math import sqrt

from harness.stats.betting import seeded_order
from harness.stats.intervals import Interval, wilson, wilson_of_rate


def to_label(ids: Iterable[str], disputed: Collection[str], sample: int = 50) -> list[str]:
    """The agreed packs to label. The sample stays random when a new arm disputes some of it."""
    return seeded_order(set(ids) - set(disputed))[:sample]


def accuracy(
    packs: int, disputed: int, right: int, sampled: int, sampled_right: int
) -> tuple[float, Interval] | None:
    """Estimate the accuracy, and join two Wilson intervals for it (Zou and Donner 2008).

    `right` counts the disputed packs that are right. With no sample there is no estimate.
    """
    agreed = packs - disputed
    if packs and sampled == agreed:
        return (right + sampled_right) / packs, wilson(right + sampled_right, packs)
    if not sampled:
        return None
    q = sampled_right / sampled
    p = (right + agreed * q) / packs
    weight = agreed * (agreed - sampled) / (packs * packs)
    below, above = (
        sqrt((p - of_all) * (p - of_all) + weight * (q - of_sample) * (q - of_sample))
        for of_all, of_sample in zip(
            wilson_of_rate(p, packs), wilson(sampled_right, sampled), strict=True
        )
    )
    return p, Interval(max(0.0, p - below), min(1.0, p + above))
