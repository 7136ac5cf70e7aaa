"""Holm's correction for a family of comparisons."""

from collections.abc import Sequence


def holm(p_values: Sequence[float]) -> list[float]:
    """The adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def next_level(adjusted: Sequence[float], alpha: float) -> float:
    """The level that one more comparison of this family must reach to be significant."""
    return alpha / max(1, sum(p >= alpha for p in adjusted))
