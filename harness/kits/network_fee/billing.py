"""For the generator: the network's invoice with its faults, and the desk's check of it."""

from dataclasses import replace

from .books import Books
from .engine import Readings, fee, price, reconcile
from .floors import DESK_EXCEPTIONS
from .invoice import Desk, Invoice, InvoiceLine
from .readings import readings_after
from .rules import RECONCILED, UNBILLED, WRONG_RATE, WRONG_VERSION


def loaded_only(invoice: Invoice) -> Invoice:
    """The pack as a system sees it that knows only the schedules that it has loaded."""
    return replace(invoice, versions=tuple(v for v in invoice.versions if v.loaded))


def bill(books: Books, basis: Readings, faults: tuple[str, ...]) -> tuple[InvoiceLine, ...]:
    """The right lines for `basis`, and then each fault on a line of its own."""
    rng = books.rng
    lines = [
        InvoiceLine(
            "", code, books.catalogue[code].description, c.row.driver, c.quantity, c.row.rate, 0
        )
        for code, c in price(loaded_only(books.invoice()), basis).items()
    ]
    rng.shuffle(lines)
    spoiled = [new for fault in faults for new in _spoil(books, lines, fault)]
    return tuple(
        replace(line, id=f"L{number}", cents=fee(line.quantity, line.rate))
        for number, line in enumerate(sorted(lines + spoiled, key=lambda line: line.code), 1)
    )


def _spoil(books: Books, lines: list[InvoiceLine], fault: str) -> list[InvoiceLine]:
    """Take one line out of `lines`, and return what the network billed in its place."""
    rng = books.rng
    if fault == "missed-correction":
        code = next(r.code for r in books.rows if r.correction and r.effective <= books.month)
        lines.sort(key=lambda line: line.code == code)
    line = lines.pop()
    scheduled = {r.version: r.rate for r in books.rows if r.code == line.code and not r.correction}
    if fault == "undefined-code":
        code = rng.choice([code for code in books.catalogue if code not in books.codes])
        stray = books.catalogue[code]
        quantity, rate = (
            stray.typical_quantity * rng.randint(40, 99) // 100 * 100,
            books.fresh_rate(code),
        )
        return [line, InvoiceLine("", code, stray.description, stray.driver, quantity, rate, 0)]
    if fault == "split-lines":
        part = line.quantity // 300 * 100
        return [replace(line, quantity=part), replace(line, quantity=line.quantity - part)]
    if fault == "count-variance":
        gap = rng.choice((100, line.quantity // 2000 * 100 + 100)) * rng.choice((1, -1))
        return [replace(line, quantity=line.quantity + gap)]
    if fault == "unbilled":
        return []
    rates = {
        "old-version": scheduled[books.prior.id],
        "missed-correction": scheduled[books.current.id],
        "rate-variance": books.fresh_rate(line.code),
    }
    return [replace(line, rate=rates[fault])]


def desk_check(invoice: Invoice) -> Desk:
    """The desk tests billed lines against what is loaded. It reads no note, and never blocks."""
    seen = loaded_only(invoice)
    found = [e for e in reconcile(seen, readings_after(seen))["exceptions"] if e != UNBILLED]
    tested = {WRONG_RATE if name == WRONG_VERSION else name for name in found}
    failed = tuple(check for check, name in DESK_EXCEPTIONS.items() if name in tested)
    return Desk(failed, found[0] if found else RECONCILED)
