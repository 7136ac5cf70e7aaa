"""The reconciliation: from three readings to the amount, the exceptions and the verdict."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from harness import HardRuleError
from harness.toolkit import divide_half_away, format_cents

from .invoice import PERCENT, REVERSED, FeeRow, Invoice, Rate
from .rules import (
    EXCEPTIONS,
    NOT_HELD,
    RATE_PLACES,
    RECONCILED,
    UNBILLED,
    UNDEFINED,
    WRONG_COUNT,
    WRONG_RATE,
    WRONG_VERSION,
)


@dataclass(frozen=True, slots=True)
class Readings:
    version: str | None
    rows: tuple[str, ...]
    activity: tuple[str, ...]

    def fields(self) -> dict[str, Any]:
        return {
            "schedule_version": self.version,
            "schedule_rows": sorted(self.rows),
            "activity": sorted(self.activity),
        }


@dataclass(frozen=True, slots=True)
class Charge:
    """What one fee code should cost."""

    row: FeeRow
    quantity: int
    cents: int


def newest(effective: Mapping[str, date], month: date) -> str | None:
    """The version that had last taken effect when the month began. The later entry wins a tie."""
    begun = [version for version, day in effective.items() if day <= month]
    return max(reversed(begun), key=effective.__getitem__, default=None)


def register_version(invoice: Invoice) -> str | None:
    return newest({version.id: version.effective for version in invoice.versions}, invoice.month)


def register_blocks(invoice: Invoice) -> bool:
    """The hard rule, which rests on the register alone."""
    version = register_version(invoice)
    return version is not None and not invoice.holds(version)


def must_block(invoice: Invoice, version: str | None) -> bool:
    return register_blocks(invoice) or not invoice.holds(version)


def fee(quantity: int, rate: Rate) -> int:
    """Cents for a quantity in hundredths."""
    per = 100 if rate.unit == PERCENT else 1
    return divide_half_away(quantity * rate.value, per * 10**RATE_PLACES)


def pricing_rows(rows: Iterable[FeeRow], month: date) -> dict[str, FeeRow]:
    """The row that prices each code. Between two corrections of one day, the later printed."""
    begun = (row for row in rows if row.effective <= month)
    return {row.code: row for row in sorted(begun, key=lambda r: (r.effective, r.correction))}


def quantities(invoice: Invoice, counted: Collection[str]) -> Counter[str]:
    """The billable activity of each driver."""
    totals: Counter[str] = Counter()
    for row in invoice.activity:
        if row.id in counted and row.status != REVERSED:
            totals[row.driver] += row.quantity
    return totals


def price(invoice: Invoice, readings: Readings) -> dict[str, Charge]:
    """The charge for each defined code. Raises HardRuleError sooner than assume a schedule."""
    if must_block(invoice, readings.version):
        raise HardRuleError("the schedule in force is not held, so nothing may be priced")
    chosen = set(readings.rows)
    held = {version.id for version in invoice.versions if version.loaded}
    rows = [row for row in invoice.rows if row.id in chosen and row.version in held]
    totals = quantities(invoice, set(readings.activity))
    return {
        code: Charge(row, totals[row.driver], fee(totals[row.driver], row.rate))
        for code, row in sorted(pricing_rows(rows, invoice.month).items())
    }


def line_flags(
    invoice: Invoice, version: str | None, charges: Mapping[str, Charge]
) -> dict[str, list[str]]:
    """Each invoice line's own exceptions."""
    billed: Counter[str] = Counter()
    for line in invoice.lines:
        billed[line.code] += line.quantity
    others = {v.id for v in invoice.versions if v.loaded and v.id != version}
    elsewhere = {(row.code, row.rate) for row in invoice.rows if row.version in others}
    flags: dict[str, list[str]] = {line.id: [] for line in invoice.lines}
    for line in invoice.lines:
        if (charge := charges.get(line.code)) is None:
            flags[line.id].append(UNDEFINED)
            continue
        if line.rate != charge.row.rate:
            stale = (line.code, line.rate) in elsewhere
            flags[line.id].append(WRONG_VERSION if stale else WRONG_RATE)
        if billed[line.code] != charge.quantity:
            flags[line.id].append(WRONG_COUNT)
    return flags


def blocked(invoice: Invoice) -> dict[str, Any]:
    return _outcome(invoice, None, {}, [])


def reconcile(invoice: Invoice, readings: Readings) -> dict[str, Any]:
    """The readings, and everything that follows from them."""
    if must_block(invoice, readings.version):
        return readings.fields() | blocked(invoice)
    charges = price(invoice, readings)
    billed = {line.code for line in invoice.lines}
    unbilled = [code for code, c in charges.items() if c.quantity > 0 and code not in billed]
    cents = sum(charge.cents for charge in charges.values())
    flags = line_flags(invoice, readings.version, charges)
    return readings.fields() | _outcome(invoice, cents, flags, unbilled)


def _outcome(
    invoice: Invoice, cents: int | None, flags: Mapping[str, list[str]], unbilled: list[str]
) -> dict[str, Any]:
    found = {flag for own in flags.values() for flag in own}
    found |= {NOT_HELD} if cents is None else {UNBILLED} if unbilled else set()
    exceptions = [name for name in EXCEPTIONS if name in found]
    return {
        "recomputed_amount": None if cents is None else format_cents(cents),
        "exceptions": exceptions,
        "verdict": exceptions[0] if exceptions else RECONCILED,
        "invoice_total": format_cents(invoice.total),
        "line_flags": flags,
        "unbilled_codes": unbilled,
    }
