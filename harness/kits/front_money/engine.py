"""The seven rules. The engine is told what the notes mean, and reads none itself."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from harness import HardRuleError
from harness.toolkit import format_cents

from . import rules
from .account import Account, Movement, Place
from .rules import CAGE, LEDGER, Kind


@dataclass(frozen=True, kw_only=True)
class RowReading:
    """What the note under one row reports."""

    voided: bool = False
    # An undated void counts as one inside the period.
    voided_on: date | None = None
    fees: tuple[int, ...] = ()
    misposted: bool = False
    patron_absent: bool = False
    patron_authorised: bool = False


@dataclass(frozen=True, kw_only=True)
class DisputeEvent:
    """A dispute opens or ends. `case` is its id and `about` its references, where given."""

    opens: bool
    day: date | None = None
    case: str = ""
    about: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Readings:
    rows: Mapping[Place, RowReading] = field(default_factory=dict)
    disputes: Sequence[DisputeEvent] = ()

    def of(self, movement: Movement) -> RowReading:
        return self.rows.get(movement.place, _SAYS_NOTHING)


_SAYS_NOTHING = RowReading()


def reconcile(account: Account, readings: Readings) -> dict[str, Any]:
    """Every field of the answer but the free text."""
    dead = {
        row.place
        for rows in account.by_ref.values()
        for row in rows
        if readings.of(row).voided and _by_then(readings.of(row).voided_on, account.end)
    }
    exceptions, activity = [], []
    for ref, rows in account.by_ref.items():
        live = [row for row in rows if row.place not in dead]
        said = [readings.of(row) for row in live]
        activity += _patron_days(live, said)
        if kind := _exception(live, said):
            first = {row.source: row.text for row in reversed(live)}
            quotes = {"cage_line": first.get(CAGE), "ledger_line": first.get(LEDGER)}
            exceptions.append({"ref": ref, "kind": kind, **quotes})
    last = max(activity, default=None)
    disputed = dispute_in_force(readings.disputes, account.end)
    return conclude(account, exceptions, dead, last, disputed)


def conclude(
    account: Account,
    exceptions: Sequence[Mapping[str, Any]],
    dead: Collection[Place],
    last_activity: date | None,
    disputed: bool,
) -> dict[str, Any]:
    """The findings, with the balance, dormancy and disposition that follow from them."""
    balance = closing_balance(account, dead)
    idle = last_activity is None or (account.end - last_activity).days >= account.window_days
    dormant = idle and balance > account.de_minimis
    return {
        "dead_lines": _dead_lines(account, dead),
        "exceptions": list(exceptions),
        "last_patron_activity": last_activity.isoformat() if last_activity else None,
        "dispute_in_force": disputed,
        "closing_balance": format_cents(balance),
        "dormant": dormant,
        "disposition": disposition([found["kind"] for found in exceptions], dormant, disputed),
    }


def closing_balance(account: Account, dead: Collection[Place]) -> int:
    balance = account.opening
    for ref in account.by_ref:
        if live := [row for row in account.rows(CAGE, ref) if row.place not in dead]:
            balance += rules.SIGNS[live[0].type] * live[0].cents
    return balance


def dispute_in_force(events: Iterable[DisputeEvent], end: date) -> bool:
    counted = [event for event in events if _by_then(event.day, end)]
    # Notes may be printed newest first. With any undated, the printed order is all there is.
    if all(event.day for event in counted):
        counted.sort(key=lambda event: event.day or end)
    running: list[DisputeEvent] = []
    for event in counted:
        known = _spoken_of(event, running)
        if known:
            running.remove(known)
        if event.opens:
            known = known or event
            running.append(
                replace(event, case=event.case or known.case, about=event.about | known.about)
            )
    return bool(running)


def _spoken_of(event: DisputeEvent, running: Sequence[DisputeEvent]) -> DisputeEvent | None:
    """The dispute with the same id, else the same reference, else the latest that could be it."""
    latest_first = running[::-1]
    same_id = [one for one in latest_first if event.case and one.case == event.case]
    unnamed = [one for one in latest_first if not (event.case and one.case)]
    same_ref = [one for one in unnamed if one.about & event.about]
    possible = [one for one in unnamed if not (event.about and one.about)]
    return next(iter(same_id + same_ref + possible), None)


def disposition(kinds: Sequence[str], dormant: bool, disputed: bool) -> str:
    applies = {
        rules.HOLD: disputed,
        rules.ESCALATE: any(kind not in rules.ROUTINE_KINDS for kind in kinds),
        rules.QUEUE: bool(kinds),
        rules.REVIEW: dormant,
        rules.BALANCED: True,
    }
    chosen = next(name for name in rules.DISPOSITIONS if applies[name])
    # Checked apart from the order above, which whoever adapts the kit may change.
    if disputed and chosen == rules.QUEUE:
        raise HardRuleError(f"an account with a dispute in force cannot go to {rules.QUEUE}")
    return chosen


def _by_then(day: date | None, end: date) -> bool:
    return day is None or day <= end


def _exception(live: Sequence[Movement], said: Sequence[RowReading]) -> Kind | None:
    if not live:
        return None
    if len({row.source for row in live}) == 1:
        return "one-sided"
    if len(live) > 2:
        return "duplicate"
    gap = abs(live[0].cents - live[1].cents)
    if gap and not any(gap in reading.fees for reading in said):
        return "amount"
    return "misposted" if any(reading.misposted for reading in said) else None


def _patron_days(live: Sequence[Movement], said: Sequence[RowReading]) -> list[date]:
    """Both sources record one movement, so a note on either says who started it."""
    absent = any(reading.patron_absent for reading in said)
    authorised = any(reading.patron_authorised for reading in said)
    return [r.day for r in live if (not absent if r.type in rules.PATRON_TYPES else authorised)]


def _dead_lines(account: Account, dead: Collection[Place]) -> list[dict[str, Any]]:
    """Source and reference, and the row's position too where those fit more than one row."""
    return [
        {"source": source, "ref": ref, **({"row": row.row} if len(rows) > 1 else {})}
        for source in rules.SOURCES
        for ref in account.by_ref
        for rows in [account.rows(source, ref)]
        for row in rows
        if row.place in dead
    ]
