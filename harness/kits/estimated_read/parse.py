"""Read an account file. Figures that are printed twice are checked against each other."""

import re
from collections.abc import Sequence
from itertools import pairwise

from harness import InputError
from harness.toolkit import (
    DATE,
    DATE_RANGE,
    ID,
    INT,
    MONTH,
    MONTH_NAMES,
    NOTE,
    REST,
    TOP,
    Row,
    Section,
    at_line,
    choice,
    find_dates,
    format_scaled,
    labelled,
    labelled_or_none,
    or_dash,
    read_rows,
    scaled,
    split_sections,
    unique,
)

from .account import Account, ClosedCycle, Cycle, Note, Panel
from .drift import error
from .rules import DEFAULT_TARIFF, RATE_PLACES, Tariff

HEADINGS = {
    "account": "SECTION 1 -- ACCOUNT AND SERVICE POINT",
    "tariff": "SECTION 2 -- TARIFF IN FORCE",
    "rule": "SECTION 3 -- ESTIMATION RULE ON FILE",
    "history": "SECTION 4 -- CLOSED TRUE-UP HISTORY",
    "gap": "SECTION 5 -- THE OPEN TRUE-UP",
    "orders": "SECTION 6 -- FIELD NOTES AND SERVICE ORDERS",
    "letters": "SECTION 7 -- CUSTOMER CORRESPONDENCE",
    "panel": "SECTION 8 -- WHAT THE BILLING SYSTEM PRINTED",
}

_KWH = scaled(0, "kWh", money=False)
_RATE = scaled(RATE_PLACES, "c/kWh", "¢/kWh")
_PERCENT = or_dash(scaled(1, "%"))
_FLAG = choice("SET", "NOT SET", "CLEAR", "UNSET")
_PRINTED_RATE = re.compile(r"[0-9]\s?[c¢]/kwh", re.IGNORECASE)
_IN_DOLLARS = re.compile(r"[$€£]|USD", re.IGNORECASE)
_MONTHS = [name[:3].lower() for name in MONTH_NAMES]
_MONTH_NAME = re.compile(rf"\b({'|'.join(_MONTHS)})")
_THROUGH = re.compile(r"[-‐‑‒–—―−]|\.\.|\b(?:to|through|thru)\b")
# Two months with no mark of a list between them: a range that has lost its dash.
_RUN_ON = re.compile(rf"[a-z]{{3}}[^,/&]?(?:{'|'.join(_MONTHS)})")
_MOST_DIGITS = 12
# Each date in a note is weighed against the whole of its sentence.
_MOST_DATES = 50


def parse(text: str) -> Account:
    parts = split_sections(text, HEADINGS, headers=(TOP, "account", "tariff", "rule"))
    closed = read_rows(
        parts["history"], ID, MONTH, DATE_RANGE, INT, INT, INT, _PERCENT, REST, uniform=True
    )
    open_ = read_rows(
        parts["gap"], ID, MONTH, DATE_RANGE, INT, INT, INT, REST, at_least=1, uniform=True
    )
    notes = [
        row
        for name in ("orders", "letters")
        for row in read_rows(parts[name], ID, DATE, NOTE, uniform=True)
    ]
    unique([*closed, *open_, *notes])
    _check_order([*closed, *open_])
    digits = _digits(parts["account"])
    average = labelled(parts["account"], "Trailing 12-month average cycle consumption", _KWH)
    _refuse_negative(average, *average.values)
    account = Account(
        digits=digits,
        average=average.value,
        tariff=_tariff(parts["tariff"]),
        history=tuple(map(_closed_cycle, closed)),
        old_register=_register(parts["gap"], "Last actual read", digits),
        gap=tuple(map(_gap_cycle, open_)),
        new_register=_register(parts["gap"], "New actual read", digits),
        notes=tuple(map(_note, notes)),
        panel=_panel(parts["panel"]),
        lines={row[0].upper(): row.whole for row in (*closed, *open_, *notes)},
    )
    total = labelled(parts["gap"], "Billed on estimates over the gap, total", _KWH)
    _agree(total, "the total billed", total.value, "its rows add up to", account.billed)
    return account


def _agree(row: Row, what: str, printed: object, source: str, derived: object) -> None:
    if printed != derived:
        raise InputError(f"{what} is printed as {printed}, but {source} {derived}", line=row.number)


def _refuse_negative(row: Row, *figures: int) -> None:
    if min(figures) < 0:
        raise InputError("a figure on this line cannot be negative", line=row.number)


def _check_order(rows: Sequence[Row]) -> None:
    for earlier, row in pairwise(rows):
        # Some systems start a period on the day that the last one ended.
        if row[2][0] < earlier[2][1]:
            cause = f"{row[0]} starts before {earlier[0]} ends; periods must run oldest first"
            raise InputError(cause, line=row.number)


def _digits(section: Section) -> int:
    row = labelled(section, "Register", scaled(0, "digits", "digit", "-digit"))
    digits: int = row.value
    if not 1 <= digits <= _MOST_DIGITS:
        raise InputError(f"a register has 1 to {_MOST_DIGITS} digits", line=row.number)
    if top := re.search(r"rolls at ([0-9][0-9,.' ]{0,20})", row.text, re.IGNORECASE):
        printed = int(re.sub(r"[^0-9]", "", top[1]))
        if printed != 10**digits:
            _agree(row, "the roll point", printed, f"{digits} digits give", 10**digits - 1)
    return digits


def _register(section: Section, label: str, digits: int) -> int:
    row = labelled(section, label, DATE, "register", _KWH)
    reading: int = row[1]
    if not 0 <= reading < 10**digits:
        raise InputError(f"{reading} does not fit a register of {digits} digits", line=row.number)
    return reading


def _tariff(section: Section) -> Tariff:
    """The printed tariff. One that prints no rate at all leaves the rulebook's in force."""
    if not any(_PRINTED_RATE.search(line.text) for line in section.lines) and not any(
        re.match(r"\s*tier\s+[0-9]", line.text, re.IGNORECASE) for line in section.lines
    ):
        return DEFAULT_TARIFF
    first, second, top = (
        labelled(section, label, INT, "kWh", _RATE)
        for label in ("Tier 1, first", "Tier 2, next", "Tier 3, above")
    )
    adder = labelled(section, "Summer adder, Tier 3 only", _RATE)
    for row in (first, second, top, adder):
        _refuse_negative(row, *row.values)
        if _IN_DOLLARS.search(" ".join(row.text.split()).removesuffix(row.remark)):
            raise InputError("write this rate in cents, as in 10.43 c/kWh", line=row.number)
    _agree(top, "the start of tier 3", top[0], "tiers 1 and 2 add up to", first[0] + second[0])
    rates = (first[1], second[1], top[1])
    return Tariff((first[0], second[0]), rates, adder.value, _summer(adder))


def _summer(adder: Row) -> tuple[int, ...]:
    """The months in the label's brackets: a range, or a list."""
    brackets = re.search(r"only\s+\(([^()]*)\)", adder.text.lower())
    season = brackets[1] if brackets else ""
    months = [_MONTHS.index(name) for name in _MONTH_NAME.findall(season)]
    if months and (_THROUGH.search(season) or _RUN_ON.fullmatch(season)):
        if len(months) != 2 or not _THROUGH.search(season):
            raise InputError("cannot read the summer months; write (Jun-Sep)", line=adder.number)
        months = [(months[0] + step) % 12 for step in range((months[1] - months[0]) % 12 + 1)]
    return tuple(month + 1 for month in months) or DEFAULT_TARIFF.summer


def _closed_cycle(row: Row) -> ClosedCycle:
    id, _, (start, end), estimated, actual, signed, percent, _ = row.values
    _refuse_negative(row, estimated, actual)
    _agree(row, "the signed kWh", signed, "actual less estimated is", actual - estimated)
    derived = error(estimated, actual)
    # A system that rounds halves another way is a tenth out, and has misprinted nothing.
    if actual and percent is not None and abs(percent - derived) > 1:
        printed, right = format_scaled(percent, 1), format_scaled(derived, 1)
        _agree(row, "the percent", printed, "the kWh give", right)
    return ClosedCycle(id.upper(), start, end, estimated, actual)


def _gap_cycle(row: Row) -> Cycle:
    id, _, (start, end), days, _, billed, _ = row.values
    _refuse_negative(row, billed)
    cycle = Cycle(id.upper(), start, end, billed)
    _agree(row, "the number of days", days, "the period has", cycle.days)
    return cycle


def _note(row: Row) -> Note:
    id, day, text = row.values
    note = Note(id.upper(), day, f"{text} {row.note}".strip())
    with at_line(row.number):
        # An ambiguous date is refused here, where its line is known.
        if len(find_dates(note.text, day)) > _MOST_DATES:
            raise InputError(f"this note has more than {_MOST_DATES} dates; split it")
    return note


def _panel(section: Section) -> Panel:
    kwh = labelled_or_none(section, "System adjustment, uncorrected", or_dash(_KWH), anywhere=True)
    flag = labelled_or_none(section, "System estimation-drift flag", _FLAG, anywhere=True)
    return Panel(kwh.value if kwh else None, flag is not None and flag.value == "SET")
