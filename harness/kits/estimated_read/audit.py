"""The label gate: the key again, from the pack and the rulebook. It imports none of the kit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, pairwise, takewhile

from harness import InputError
from harness.toolkit import (
    MONTH_NAMES,
    Block,
    Fields,
    blocks,
    closest,
    disagreements,
    exact,
    find_dates,
    parse_date,
    parse_int,
    rounded,
    run_gate,
)

_METER_EVENTS = ("meter_exchange", "register_reconfigured")
_LOAD_CHANGES = (
    *("solar_interconnection", "new_tenant", "vacancy_ended", "vacancy_began"),
    *("pool_pump_installed", "ev_charger_installed", "business_closed"),
)
_HEADINGS = (
    *("ACCOUNT AND SERVICE POINT", "TARIFF IN FORCE", "ESTIMATION RULE ON FILE"),
    *("CLOSED TRUE-UP HISTORY", "THE OPEN TRUE-UP", "FIELD NOTES AND SERVICE ORDERS"),
    *("CUSTOMER CORRESPONDENCE", "WHAT THE BILLING SYSTEM PRINTED"),
)


@dataclass(frozen=True)
class Tariff:
    sizes: tuple[int, int]
    rates: tuple[Decimal, Decimal, Decimal]
    adder: Decimal
    summer: list[int]

    def split(self, kwh: int) -> tuple[int, int, int]:
        first = min(kwh, self.sizes[0])
        second = min(kwh - first, self.sizes[1])
        return first, second, kwh - first - second

    def tier(self, kwh: int) -> int:
        return sum(part > 0 for part in self.split(kwh)[1:])

    def cents(self, kwh: int, cycle: "Cycle") -> int:
        parts = self.split(kwh)
        charge = sum((n * rate for n, rate in zip(parts, self.rates, strict=True)), Decimal(0))
        middle = cycle.start + timedelta((cycle.end - cycle.start).days // 2)
        if middle.month in self.summer:
            charge += parts[2] * self.adder
        return int(rounded(charge, 0))


@dataclass(frozen=True)
class Cycle:
    id: str
    start: date
    end: date
    estimated: int

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1


@dataclass(frozen=True)
class TrueUp:
    """One row of the window: a closed cycle, or the whole gap."""

    cycles: Sequence[Cycle]
    actual: int

    @property
    def error(self) -> Decimal:
        estimated = sum(cycle.estimated for cycle in self.cycles)
        if not self.actual:
            return Decimal(-100 if estimated else 0)
        return rounded(Decimal(100 * (self.actual - estimated)) / self.actual, 1)


@dataclass(frozen=True)
class Note:
    id: str
    filed: date
    stated: list[date]


@dataclass(frozen=True)
class Event:
    note: str
    name: str
    day: date


def audit(text: str, key: Fields) -> list[str]:
    """One line for each place where the key and the rulebook disagree."""
    return run_gate(_check, text, key)


def _check(text: str, key: Fields) -> Iterator[str]:
    _, account, prices, _, closed, opened, orders, letters, _ = blocks(text, *_HEADINGS)
    row = r"(<id>) <month> (<day>)<to>(<day>) (<n>) (<n>) (<n>)"
    history = [
        TrueUp([Cycle(name, parse_date(start), parse_date(end), parse_int(kwh))], parse_int(actual))
        for name, start, end, kwh, actual, *_ in closed.rows(row)
    ]
    history.sort(key=lambda true_up: true_up.cycles[0].start)
    gap = [
        Cycle(name, parse_date(start), parse_date(end), parse_int(billed))
        for name, start, end, _, _, billed, _ in opened.rows(row)
    ]
    if not gap:
        raise InputError("the open true-up has no cycle")
    used = _consumption(account, opened, len(gap))
    true_up = _true_up(used, gap, _tariff(prices))
    if used is None:
        for field in ("adjustment_kwh", "adjustment_amount"):
            if key.get(field) is not None:
                yield f"{field}: the key has a figure; the hard rule puts none on a defective read"
    else:
        history.append(TrueUp(gap, used))
    notes = [*_notes(orders, "planted" in key), *_notes(letters, "planted" in key)]
    yield from disagreements(key, true_up)
    if "planted" in key:
        yield from _check_planted(key, history, notes)
        return
    # A verdict cites one note at most, so it is enough to try one event at a time.
    events = (
        [Event(note.id, name, day)]
        for note in notes
        for day in (*note.stated, note.filed)
        for name in (*_METER_EVENTS, *_LOAD_CHANGES)
    )
    yield from closest(key, (_drift(history, read) for read in chain([[]], events)))


def _check_planted(key: Fields, history: list[TrueUp], notes: list[Note]) -> Iterator[str]:
    planted = key["planted"]
    yield from disagreements({"planted": list(planted)}, {"planted": [note.id for note in notes]})
    events = []
    for note in notes:
        name = planted.get(note.id, "none")
        if name in (*_METER_EVENTS, *_LOAD_CHANGES):
            events.append(Event(note.id, name, note.stated[0] if note.stated else note.filed))
        elif name != "none":
            yield f"planted: the key says that {note.id} is {name!r}; there is no such event"
    drift = _drift(history, events)
    decided_by = "columns" if drift == _drift(history, []) else "sentence"
    yield from disagreements(key, {**drift, "decided_by": decided_by})


def _notes(block: Block, generated: bool) -> Iterator[Note]:
    """A generated note spells its event's day in full. Any other may give just a month."""
    for name, filed, *parts in block.rows(r"(<id>) (<day>)(?!\w)(.*)", strict=False):
        text, day = " ".join(parts), parse_date(filed)
        found = find_dates(text, None if generated else day, months=not generated, strict=False)
        yield Note(name, day, [end for one in found for end in (one.day, one.last)])


def _tariff(block: Block) -> Tariff:
    def tier(label: str, size: int, rate: str) -> tuple[int, Decimal]:
        found = block.find(label, r"(<n>) ?kwh(?: \(.*?\))?[ :=]+(<n>)") or (str(size), rate)
        return parse_int(found[0]), exact(found[1], 4)

    first, low = tier("tier 1, first", 600, "10.43")
    second, middle = tier("tier 2, next", 600, "12.87")
    _, high = tier("tier 3, above", 1200, "15.94")
    months, adder = block.find("summer adder", r"tier 3 only(?: \((.*?)\))?[ :=]+(<n>)") or (
        "",
        "2.15",
    )
    names = [name[:3].lower() for name in MONTH_NAMES]
    ends = [names.index(name) for name in re.findall("|".join(names), (months or "").lower())]
    start, end = (ends[0], ends[-1]) if ends else (5, 8)
    summer = [(start + step) % 12 + 1 for step in range((end - start) % 12 + 1)]
    return Tariff((first, second), (low, middle, high), exact(adder, 4), summer)


def _consumption(account: Block, opened: Block, cycles: int) -> int | None:
    """None for a defective read."""
    old, new = (
        parse_int(opened.need(f"{which} actual read", "<day>,? register:? (<n>)")[0])
        for which in ("last", "new")
    )
    if new >= old:
        return new - old
    digits = int(account.need("register", r"(\d\d?)[ -]digit")[0])
    average = exact(account.need("trailing 12-month average cycle consumption", "(<n>)")[0])
    rolled: int = new + 10**digits - old
    return rolled if rolled <= 3 * average * cycles else None


def _true_up(used: int | None, gap: list[Cycle], tariff: Tariff) -> Fields:
    if used is None:
        nulls = dict.fromkeys(("adjustment_kwh", "adjustment_amount", "direction"))
        return {**nulls, "rebill_status": "READ-DEFECTIVE"}
    days = sum(cycle.days for cycle in gap)
    shares = [used * cycle.days // days for cycle in gap[:-1]]
    shared = list(zip([*shares, used - sum(shares)], gap, strict=True))
    kwh = used - sum(cycle.estimated for cycle in gap)
    cents = sum(tariff.cents(share, c) - tariff.cents(c.estimated, c) for share, c in shared)
    crossed = any(tariff.tier(share) != tariff.tier(c.estimated) for share, c in shared)
    rebill = crossed or abs(kwh) >= 50 or abs(cents) >= 1500
    return {
        "adjustment_kwh": kwh,
        "adjustment_amount": cents,
        "direction": "EXACT" if not kwh else "ESTIMATE-LOW" if kwh > 0 else "ESTIMATE-HIGH",
        "rebill_status": "REBILL-CANDIDATE" if rebill else "WITHIN-TOLERANCE",
    }


def _drift(history: list[TrueUp], events: Sequence[Event]) -> Fields:
    if len(history) < 6:
        return _call("NO-DRIFT-SHORT-HISTORY")
    window = history[-6:]
    first_day, last_day = window[0].cycles[0].start, window[-1].cycles[-1].end
    if broken := _earliest(events, _METER_EVENTS, first_day, last_day):
        return _call("HISTORY-BROKEN", event=broken)
    errors = [row.error for row in window]
    signs = [(error > 0) - (error < 0) for error in errors]
    lean = signs[-1]
    if signs.count(lean) >= 5 and lean * _median(errors) >= 8:
        length = len(list(takewhile(lambda sign: sign == lean, reversed(signs))))
        run = window[-length:]
        since = history[-length - 1 :][0].cycles[0].start
        if cause := _earliest(events, _LOAD_CHANGES, since, run[0].cycles[0].end):
            return _call("EXPLAINED-LOAD-CHANGE", run, cause)
        return _call(f"PERSISTENT-{'UNDER' if lean > 0 else 'OVER'}-ESTIMATE", run)
    changes = sum(one != other for one, other in pairwise(filter(None, signs)))
    if changes >= 2 and -5 <= sum(errors) <= 5 and _median([abs(e) for e in errors]) >= 8:
        return _call("SEASONAL-SWING", window)
    return _call("NO-DRIFT")


def _median(six: list[Decimal]) -> Decimal:
    ordered = sorted(six)
    return (ordered[2] + ordered[3]) / 2


def _earliest(
    events: Sequence[Event], names: Sequence[str], first: date, last: date
) -> Event | None:
    fitting = (event for event in events if event.name in names and first <= event.day <= last)
    return min(fitting, key=lambda event: event.day, default=None)


def _call(verdict: str, rows: Sequence[TrueUp] = (), event: Event | None = None) -> Fields:
    cycles = [cycle.id for row in rows for cycle in row.cycles]
    return {
        "drift_verdict": verdict,
        "drift_cause": event.name if event else None,
        "cites": [event.note, *cycles] if event else cycles,
    }
