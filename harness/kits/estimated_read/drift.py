"""Whether the estimation rule is wrong for this meter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from harness.toolkit import divide_half_away

from . import rules
from .account import Account, Cycle
from .trueup import consumption

SHORT = "NO-DRIFT-SHORT-HISTORY"
BROKEN = "HISTORY-BROKEN"
EXPLAINED = "EXPLAINED-LOAD-CHANGE"
UNDER = "PERSISTENT-UNDER-ESTIMATE"
OVER = "PERSISTENT-OVER-ESTIMATE"
SEASONAL = "SEASONAL-SWING"
NO_DRIFT = "NO-DRIFT"
PERSISTENT = (UNDER, OVER)

Span = tuple[date, date]


@dataclass(frozen=True)
class Event:
    """A reading: this note records that this event took place here, on this day."""

    note_id: str
    name: str
    day: date


@dataclass(frozen=True)
class Call:
    verdict: str
    cause: str | None = None
    cites: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trend:
    """What the numbers alone say, and the days on which an event would change that."""

    call: Call
    errors: tuple[int, ...]
    meter_span: Span | None = None
    load_span: Span | None = None


@dataclass(frozen=True)
class _Row:
    cycles: tuple[Cycle, ...]
    error: int


def error(estimated: int, actual: int) -> int:
    """In tenths of a percent of actual use."""
    if not actual:
        return -1000 if estimated else 0
    return divide_half_away(1000 * (actual - estimated), actual)


def within(day: date, span: Span | None) -> bool:
    return span is not None and span[0] <= day <= span[1]


def trend(account: Account) -> Trend:
    # One row more than the window, for the cycle before a run that fills it.
    closed = account.history[-rules.WINDOW - 1 :]
    rows = [_Row((cycle,), error(cycle.estimated, cycle.actual)) for cycle in closed]
    if (used := consumption(account)) is not None:
        rows.append(_Row(account.gap, error(account.billed, used)))
    window = rows[-rules.WINDOW :]
    errors = tuple(row.error for row in window)
    if len(window) < rules.WINDOW:
        return Trend(Call(SHORT), errors)
    verdict = pattern(errors)
    days = (window[0].cycles[0].start, window[-1].cycles[-1].end)
    if verdict not in PERSISTENT:
        return Trend(Call(verdict, None, _ids(window if verdict == SEASONAL else ())), errors, days)
    length = next((n for n, e in enumerate(errors[::-1]) if e * errors[-1] <= 0), len(errors))
    run, lead_in = rows[-length:], rows[-length - 1 :]
    onset = (lead_in[0].cycles[0].start, run[0].cycles[0].end)
    return Trend(Call(verdict, None, _ids(run)), errors, days, onset)


def pattern(errors: Sequence[int]) -> str:
    """The verdict that a full window of errors gives, with no notes."""
    for sign, verdict in ((1, UNDER), (-1, OVER)):
        signed = [sign * value for value in errors]
        one_sided = signed[-1] > 0 and sum(v > 0 for v in signed) >= rules.PERSISTENT_ROWS
        if one_sided and _median_reaches(signed, rules.PERSISTENT_MEDIAN):
            return verdict
    changes = sum(a * b < 0 for a, b in pairwise(filter(None, errors)))
    cancels = changes >= rules.SWING_CHANGES and abs(sum(errors)) <= rules.SWING_SUM
    return SEASONAL if cancels and _median_reaches(map(abs, errors), rules.SWING_SIZE) else NO_DRIFT


def drift_call(numbers: Trend, events: Iterable[Event] = ()) -> Call:
    """Of events on one day, the first given is the earliest."""
    ordered = sorted(events, key=lambda event: event.day)
    for event in ordered:
        if event.name in rules.METER_EVENTS and within(event.day, numbers.meter_span):
            return Call(BROKEN, event.name, (event.note_id,))
    for event in ordered:
        if event.name in rules.LOAD_CHANGES and within(event.day, numbers.load_span):
            return Call(EXPLAINED, event.name, (event.note_id, *numbers.call.cites))
    return numbers.call


def _median_reaches(values: Iterable[int], limit: int) -> bool:
    ordered = sorted(values)
    return ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2] >= 2 * limit


def _ids(rows: Iterable[_Row]) -> tuple[str, ...]:
    return tuple(cycle.id for row in rows for cycle in row.cycles)
