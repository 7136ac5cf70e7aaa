"""Draw the numbers of an account, and draw again until they are what the recipe asks for."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from harness import InputError
from harness.toolkit import divide_half_away

from . import rules
from .account import Account, ClosedCycle, Cycle, Panel
from .drift import NO_DRIFT, OVER, SEASONAL, SHORT, UNDER, trend
from .families import Recipe
from .rules import DEFAULT_TARIFF, Tariff
from .trueup import DEFECTIVE, rebill_status, tier, true_up

DIGITS = 5
_TURN: int = 10**DIGITS
_TRIES = 5000
_FIRST_DAY = date(2025, 3, 1)
_OTHER_TARIFF = Tariff((500, 750), (9_8750, 13_1250, 16_4000), 1_9000)
_KWH = {
    "exact": 0,
    "kwh-met": rules.REBILL_KWH,
    "kwh-met-below": -rules.REBILL_KWH,
    "kwh-missed": rules.REBILL_KWH - 1,
}
_CENTS = {"cents-met": rules.REBILL_CENTS, "cents-missed": rules.REBILL_CENTS - 1}
_MEDIANS = {"median-met": rules.PERSISTENT_MEDIAN, "median-missed": rules.PERSISTENT_MEDIAN - 1}
_DEFECTIVE = ("backwards", "roll-missed")


def draw_account(rng: Random, recipe: Recipe, sign: int) -> Account:
    """An account with no notes. `sign` is the way that a persistent error leans."""
    for _ in range(_TRIES):
        account = _draw(rng, recipe, sign)
        if _gap_fits(account, recipe) and _errors_fit(account, recipe, sign):
            return account
    raise InputError(f"no account fits {recipe} under these rules; change the mix in families.py")


def _errors(rng: Random, kind: str, sign: int) -> list[int]:
    """A window's errors, in tenths of a percent."""
    if kind == "quiet":
        return [rng.randint(-70, 70) for _ in range(rules.WINDOW)]
    if kind == "swing":
        sizes = [rng.randint(rules.SWING_SIZE, 2 * rules.SWING_SIZE) for _ in range(rules.WINDOW)]
        return [sign * size * (-1) ** ((index + 1) // 2) for index, size in enumerate(sizes)]
    if median := _MEDIANS.get(kind):
        spread = [rng.randint(5, 40) for _ in range(rules.WINDOW // 2 - 1)]
        sizes = [median, median, *(median + side * step for step in spread for side in (1, -1))]
        rng.shuffle(sizes)
    else:
        sizes = [rules.PERSISTENT_MEDIAN + rng.randint(-20, 130) for _ in range(rules.WINDOW)]
        if rng.randrange(4):
            sizes[rng.choice((0, 0, 1, 2))] = -rng.randint(0, 40)
    return [sign * size for size in sizes]


def _estimate(actual: int, error: int) -> int:
    return divide_half_away(actual * (1000 - error), 1000)


def _periods(rng: Random, count: int) -> list[tuple[date, date]]:
    periods, start = [], _FIRST_DAY + timedelta(rng.randrange(365))
    for _ in range(count):
        end = start + timedelta(rng.randint(27, 32))
        periods.append((start, end))
        start = end + timedelta(1)
    return periods


def _gap_cycles(rng: Random, kind: str) -> int:
    if kind == "several":
        return rng.randint(2, 3)
    return rng.choice((1, 1, 2)) if kind in ("plain", "roll", *_DEFECTIVE) else 1


def _draw(rng: Random, recipe: Recipe, sign: int) -> Account:
    kind = recipe.gap
    tariff = DEFAULT_TARIFF if rng.randrange(6) else _OTHER_TARIFF
    average = rng.randint(420, 1500)
    adjustment = _KWH.get(kind)
    if kind == "tier":
        average = rng.choice((tariff.sizes[0], sum(tariff.sizes))) + rng.randint(-30, 30)
        adjustment = sign * rng.randint(1, rules.REBILL_KWH - 1)
    elif kind in _CENTS:
        # Only a dear tariff reaches the money threshold before the kWh one.
        adjustment = sign * (rules.REBILL_KWH - rng.randint(1, 8))
        rate = _CENTS[kind] * 10**rules.RATE_PLACES // abs(adjustment) // 100 * 100
        tariff = replace(DEFAULT_TARIFF, rates=(rate, rate + 2_4000, rate + 5_5000))
        average = rng.randint(400, 520)

    def usage() -> int:
        return average * rng.randint(88, 112) // 100

    in_window = rules.WINDOW - (kind not in _DEFECTIVE)
    closed = in_window + rng.randint(0, 2)
    if recipe.errors == "short":
        closed = in_window - rng.choice((1, 1, 2, 3))
    errors = _errors(rng, recipe.errors, sign)
    closed_errors = [*(rng.randint(-40, 40) for _ in range(2)), *errors[:in_window]][-closed:]
    periods = _periods(rng, closed + _gap_cycles(rng, kind))
    history = []
    for number, (period, error) in enumerate(zip(periods, closed_errors, strict=False), 1):
        actual = usage()
        history.append(ClosedCycle(f"TU-{number:02d}", *period, _estimate(actual, error), actual))
    actuals = [usage() for _ in periods[closed:]]
    billed = [_estimate(actual, errors[-1]) for actual in actuals]
    gap = [
        Cycle(f"GC-{number:02d}", *period, kwh)
        for number, (period, kwh) in enumerate(zip(periods[closed:], billed, strict=True), 1)
    ]
    used = sum(actuals) if adjustment is None else sum(billed) + adjustment
    if kind in ("roll-met", "roll-missed"):
        used = rules.ROLL_LIMIT * average * len(gap) + (kind == "roll-missed")
    elif kind == "backwards":
        used = -rng.randint(20, 900)
    old = _TURN - rng.randint(1, used) if kind.startswith("roll") else rng.randint(1000, 90_000)
    new = (old + used) % _TURN
    leans = [cycle.actual - cycle.estimated for cycle in history[-3:]]
    return Account(
        digits=DIGITS,
        average=average,
        tariff=tariff,
        history=tuple(history),
        old_register=old,
        gap=tuple(gap),
        new_register=new,
        notes=(),
        panel=Panel(new - old - sum(billed), len(leans) == 3 and min(leans) * max(leans) > 0),
    )


def _gap_fits(account: Account, recipe: Recipe) -> bool:
    result, kind = true_up(account), recipe.gap
    if result.adjustment_kwh is None or result.adjustment_amount is None:
        return kind in _DEFECTIVE
    kwh, cents = result.adjustment_kwh, result.adjustment_amount
    crosses = tier(account.tariff, account.billed) != tier(account.tariff, account.billed + kwh)
    if kind == "tier":
        return crosses and rebill_status(kwh, cents) == "WITHIN-TOLERANCE"
    if kind in _CENTS:
        return abs(cents) == _CENTS[kind] and not crosses
    if kind in _KWH:
        return not crosses
    return (result.rebill_status == DEFECTIVE) == (kind in _DEFECTIVE)


def _errors_fit(account: Account, recipe: Recipe, sign: int) -> bool:
    numbers = trend(account)
    if median := _MEDIANS.get(recipe.errors):
        middle = sorted(map(abs, numbers.errors))[rules.WINDOW // 2 - 1 :][:2]
        return middle == [median, median]
    wanted = {"quiet": NO_DRIFT, "short": SHORT, "swing": SEASONAL}
    return numbers.call.verdict == wanted.get(recipe.errors, UNDER if sign > 0 else OVER)
