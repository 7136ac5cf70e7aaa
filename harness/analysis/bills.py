"""Dollars that are rounded together, so that sums and differences hold as they are printed."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple, TypeVar

K = TypeVar("K")


class Bill(NamedTuple):
    calls: Decimal
    mistakes: Decimal
    total: Decimal


def bills(costs: Mapping[K, tuple[float, float]]) -> dict[K, Bill]:
    """Round each one's calls and mistakes. A lower total never becomes the higher one."""
    step = step_for(min(filter(None, map(sum, costs.values())), default=0))
    found = {}
    for name, (calls, mistakes) in costs.items():
        part, total = rounded(calls, step), rounded(calls + mistakes, step)
        found[name] = Bill(part, total - part, total)
    return found


def step_for(usd: float) -> Decimal:
    """Whole dollars or cents, or less where that would leave this amount under two figures."""
    if usd >= 100:
        return Decimal(1)
    return Decimal(1).scaleb(min(-2, Decimal(usd).adjusted() - 1))


def rounded(usd: float, step: Decimal) -> Decimal:
    return (Decimal(f"{usd:.12g}") / step).to_integral_value(ROUND_HALF_UP) * step
