"""From a pack's text to an `Invoice`. Nothing is judged here."""

import re
from datetime import date

from harness import InputError
from harness.toolkit import (
    AMOUNT,
    DATE,
    DATE_RANGE,
    ID,
    MONTH,
    REST,
    TEXT,
    TOP,
    WORD,
    Section,
    at_line,
    choice,
    find_dates,
    fold_hyphens,
    format_cents,
    labelled,
    matching,
    maybe,
    or_dash,
    read_notes,
    read_rows,
    scaled,
    shown,
    split_sections,
    unique,
)

from .claims import ids_in
from .invoice import (
    DESK_CHECKS,
    HELD,
    PER_ITEM,
    PERCENT,
    POSTED,
    REVERSED,
    Activity,
    Desk,
    FeeRow,
    Invoice,
    InvoiceLine,
    Rate,
    Version,
)
from .rules import RATE_PLACES

HEADINGS = {
    "register": "FEE SCHEDULE REGISTER",
    "rows": "FEE SCHEDULE ROWS",
    "activity": "ACQUIRER BILLABLE ACTIVITY",
    "lines": "INVOICE LINES",
    "desk": "ACQUIRER INVOICE CHECK",
    "notes": "NETWORK BULLETINS, CLEARING, BILLING AND TREASURY NOTES",
}
# Each id in a note is a question about the whole of that note.
MOST_IDS_IN_A_NOTE = 100
_ID = matching(ID.pattern, ID.expected, str.upper)
_DRIVER = matching(r"[a-z][a-z0-9_-]{0,40}", "a driver", str.upper)
# Notes name a correction by its bulletin, so a broken id would cut it off from them.
_BROKEN_BULLETIN = re.compile(
    rf"bulletin (?!(?i:{ID.pattern}|#?[0-9][-0-9/.]*),? correction)[^a-z]{{1,12}} correction"
)
_UNIT = choice(PER_ITEM, PERCENT)
_RATE = scaled(RATE_PLACES, "%")


def parse(text: str) -> Invoice:
    parts = split_sections(text, HEADINGS, headers=(TOP,))
    as_at = labelled(parts[TOP], "AS AT", DATE).value
    versions = _register(parts["register"])
    return Invoice(
        month=labelled(parts[TOP], "BILLING MONTH", MONTH).value,
        as_at=as_at,
        versions=versions,
        rows=_fee_rows(parts["rows"], versions),
        activity=_activity(parts["activity"]),
        lines=_lines(parts["lines"]),
        desk=_desk(parts["desk"]),
        notes=_notes(parts["notes"], as_at),
    )


def _register(section: Section) -> tuple[Version, ...]:
    status = choice("LOADED", "NOT LOADED")
    rows = read_rows(
        section, _ID, DATE, status, maybe(or_dash(DATE)), REST, at_least=1, uniform=True
    )
    unique(rows, "version")
    return tuple(Version(r[0], r[1], r[2] == "LOADED", r.text) for r in rows)


def _fee_rows(section: Section, versions: tuple[Version, ...]) -> tuple[FeeRow, ...]:
    rows = read_rows(section, _ID, _ID, _ID, _DRIVER, _UNIT, _RATE, DATE, REST, uniform=True)
    unique(rows, "row")
    registered = {version.id for version in versions}
    for row in rows:
        if row[1] not in registered:
            raise InputError(f"the version {row[1]} is not in the register", line=row.number)
        if _BROKEN_BULLETIN.match(fold_hyphens(row[7])):
            raise InputError(f"cannot read the bulletin's id in {shown(row[7])}", line=row.number)
    return tuple(FeeRow(r[0], r[1], r[2], r[3], Rate(r[4], r[5]), r[6], r[7], r.text) for r in rows)


def _activity(section: Section) -> tuple[Activity, ...]:
    status = choice(POSTED, HELD, REVERSED)
    rows = read_rows(
        section, _ID, _DRIVER, _ID, DATE_RANGE, TEXT, AMOUNT, status, REST, uniform=True
    )
    unique(rows, "row")
    return tuple(Activity(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r.text) for r in rows)


def _lines(section: Section) -> tuple[InvoiceLine, ...]:
    rows = read_rows(
        section, _ID, _ID, TEXT, _DRIVER, _UNIT, AMOUNT, _RATE, AMOUNT, REST, uniform=True
    )
    unique(rows, "line")
    lines = tuple(
        InvoiceLine(r[0], r[1], r[2], r[3], r[5], Rate(r[4], r[6]), r[7], r.text) for r in rows
    )
    total, added = labelled(section, "INVOICE TOTAL", AMOUNT), sum(line.cents for line in lines)
    if total.value != added:
        printed, summed = format_cents(total.value), format_cents(added)
        cause = f"INVOICE TOTAL is {printed}, but the lines add up to {summed}"
        raise InputError(cause, line=total.number)
    return lines


def _desk(section: Section) -> Desk:
    results = {name: labelled(section, name, WORD).value.upper() for name in DESK_CHECKS}
    failed = tuple(name for name, result in results.items() if result.startswith("FAIL"))
    return Desk(failed, labelled(section, "STATUS", WORD).value.upper().rstrip(".,;"))


def _notes(section: Section, as_at: date) -> tuple[str, ...]:
    notes = read_notes(section)
    for note in notes:
        if len(ids_in(note.text)) > MOST_IDS_IN_A_NOTE:
            cause = f"this note names more than {MOST_IDS_IN_A_NOTE} ids; split it"
            raise InputError(cause, line=note.number)
        # A date that could mean two days could fall on either side of AS AT.
        with at_line(note.number):
            find_dates(note.text, as_at)
    return tuple(note.text for note in notes)
