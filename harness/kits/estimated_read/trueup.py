"""How far off the billing was: consumption, shares, prices and the rebill test."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from harness import HardRuleError
from harness.toolkit import divide_half_away

from . import rules
from .account import Account, Cycle
from .rules import Tariff

DEFECTIVE = "READ-DEFECTIVE"


@dataclass(frozen=True)
class TrueUp:
    adjustment_kwh: int | None
    adjustment_amount: int | None
    direction: str | None
    rebill_status: str

    def __post_init__(self) -> None:
        figures = (self.adjustment_kwh, self.adjustment_amount, self.direction)
        if self.rebill_status == DEFECTIVE and figures != (None, None, None):
            raise HardRuleError("an adjustment on a defective read would invent a reading")


def consumption(account: Account) -> int | None:
    """The kWh used over the gap, or None if the read is defective."""
    used = account.new_register - account.old_register
    if used >= 0:
        return used
    used += 10**account.digits
    return used if used <= rules.ROLL_LIMIT * account.average * len(account.gap) else None


def shares(used: int, days: Sequence[int]) -> list[int]:
    total = sum(days)
    earlier = [used * count // total for count in days[:-1]]
    return [*earlier, used - sum(earlier)]


def is_summer(tariff: Tariff, cycle: Cycle) -> bool:
    middle = cycle.start + timedelta((cycle.end - cycle.start).days // 2)
    return middle.month in tariff.summer


def tier(tariff: Tariff, kwh: int) -> int:
    """The tier, from 1, in which the last kWh falls."""
    return 1 + (kwh > tariff.sizes[0]) + (kwh > sum(tariff.sizes))


def price(tariff: Tariff, kwh: int, summer: bool) -> int:
    """One cycle's energy charge, in cents."""
    first = min(kwh, tariff.sizes[0])
    second = min(kwh - first, tariff.sizes[1])
    top_rate = tariff.rates[2] + (tariff.adder if summer else 0)
    exact = first * tariff.rates[0] + second * tariff.rates[1] + (kwh - first - second) * top_rate
    return divide_half_away(exact, 10**rules.RATE_PLACES)


def direction(kwh: int) -> str:
    return "ESTIMATE-LOW" if kwh > 0 else "ESTIMATE-HIGH" if kwh < 0 else "EXACT"


def rebill_status(kwh: int, cents: int = 0, crosses_tier: bool = False) -> str:
    large = abs(kwh) >= rules.REBILL_KWH or abs(cents) >= rules.REBILL_CENTS
    return "REBILL-CANDIDATE" if large or crosses_tier else "WITHIN-TOLERANCE"


def true_up(account: Account) -> TrueUp:
    used = consumption(account)
    if used is None:
        return TrueUp(None, None, None, DEFECTIVE)
    tariff, cents, crosses_tier = account.tariff, 0, False
    for cycle, share in zip(account.gap, shares(used, [c.days for c in account.gap]), strict=True):
        summer = is_summer(tariff, cycle)
        cents += price(tariff, share, summer) - price(tariff, cycle.estimated, summer)
        crosses_tier |= tier(tariff, share) != tier(tariff, cycle.estimated)
    kwh = used - account.billed
    return TrueUp(kwh, cents, direction(kwh), rebill_status(kwh, cents, crosses_tier))
