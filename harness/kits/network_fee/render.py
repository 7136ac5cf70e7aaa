"""From an `Invoice` to the text of its pack."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from harness.toolkit import format_cents, format_scaled, month_end, spell_month

from .invoice import DESK_CHECKS, PERCENT, Invoice, Rate
from .parse import HEADINGS
from .rules import RATE_PLACES

DISPUTE_DAYS = 45
# Notes may date an event after AS AT, but never after the pack was compiled.
COMPILED_AFTER_DAYS = 6
_RULE = "=" * 80


@dataclass(frozen=True, slots=True)
class Letterhead:
    """The header's names, which enter no calculation."""

    file: str
    network: str
    acquirer: str
    member: int


def render(invoice: Invoice, head: Letterhead) -> str:
    sections = {
        "register": _register(invoice),
        "rows": _fee_rows(invoice),
        "activity": _activity(invoice),
        "lines": _lines(invoice),
        "desk": _desk(invoice),
        "notes": [f"NOTE: {note}" for note in invoice.notes],
    }
    lines = [_RULE, "NETWORK FEE INVOICE RECONCILIATION", _RULE, *_header(invoice, head)]
    for name, body in sections.items():
        lines += ["", f"-- {HEADINGS[name]} ".ljust(80, "-"), *body]
    return "\n".join(lines) + "\n"


def _header(invoice: Invoice, head: Letterhead) -> list[str]:
    month, last = invoice.month, month_end(invoice.month)
    labels = {
        "FILE": head.file,
        "NETWORK": head.network,
        "ACQUIRER": head.acquirer,
        "MEMBER ID": f"MBR-{head.member}",
        "INVOICE": f"INV-{month.month:02d}-{head.member}",
        "INVOICE DATE": last + timedelta(2),
        "BILLING MONTH": f"{spell_month(month)} ({month} to {last})",
        "AS AT": invoice.as_at,
        "PACK COMPILED": invoice.as_at + timedelta(COMPILED_AFTER_DAYS),
        "PAYMENT DUE": last + timedelta(26),
        "DISPUTE WINDOW": f"{DISPUTE_DAYS} days from the invoice date",
        "CURRENCY": "USD",
    }
    return [f"{label:<18}{value}" for label, value in labels.items()]


def _table(heading: str, rows: Iterable[Iterable[object]]) -> list[str]:
    """Columns two spaces apart. A heading that starts with > is set to the right."""
    names = heading.split("|")
    cells = [[name.lstrip(">") for name in names], *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if name[0] == ">" else cell.ljust(width)
            for cell, width, name in zip(row, widths, names, strict=True)
        ).rstrip()
        for row in cells
    ]


def _rate(rate: Rate) -> str:
    return format_scaled(rate.value, RATE_PLACES) + ("%" if rate.unit == PERCENT else "")


def _quantity(hundredths: int, volume: bool) -> str:
    printed = format_cents(hundredths, thousands=True)
    return printed if volume else printed.removesuffix(".00")


def _register(invoice: Invoice) -> list[str]:
    rows = [
        (v.id, v.effective, "LOADED", v.effective - timedelta(17))
        if v.loaded
        else (v.id, v.effective, "NOT LOADED", "--")
        for v in invoice.versions
    ]
    return _table("VERSION|EFFECTIVE|STATUS|LOADED ON", rows)


def _fee_rows(invoice: Invoice) -> list[str]:
    rows = [
        (r.id, r.version, r.code, r.driver, r.rate.unit, _rate(r.rate), r.effective, r.source)
        for r in invoice.rows
    ]
    return _table("ROW|VERSION|CODE|DRIVER|UNIT|>RATE|EFFECTIVE|SOURCE", rows)


def _activity(invoice: Invoice) -> list[str]:
    volumes = {row.driver for row in invoice.rows if row.rate.unit == PERCENT}
    rows = [
        (
            *(r.id, r.driver, r.batch, f"{r.dates[0]} to {r.dates[1]}", r.source),
            *(_quantity(r.quantity, r.driver in volumes), r.status),
        )
        for r in invoice.activity
    ]
    return _table("ROW|DRIVER|BATCH|BUSINESS DATES|SOURCE|>QUANTITY|STATUS", rows)


def _lines(invoice: Invoice) -> list[str]:
    rows = [
        (
            *(line.id, line.code, line.description, line.driver, line.rate.unit),
            _quantity(line.quantity, line.rate.unit == PERCENT),
            *(_rate(line.rate), format_cents(line.cents, thousands=True)),
        )
        for line in invoice.lines
    ]
    table = _table("LN|CODE|DESCRIPTION|DRIVER|UNIT|>QUANTITY|>RATE|>AMOUNT", rows)
    total = format_cents(invoice.total, thousands=True)
    return [*table, "INVOICE TOTAL  " + total.rjust(len(table[0]) - 15)]


def _desk(invoice: Invoice) -> list[str]:
    results = {name: "FAIL" if name in invoice.desk.failed else "PASS" for name in DESK_CHECKS}
    return [
        f"{name:<18}{said}" for name, said in (results | {"STATUS": invoice.desk.status}).items()
    ]
