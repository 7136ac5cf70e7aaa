"""From a file's text to what it prints. No note is judged here."""

from datetime import date

from harness import InputError
from harness.toolkit import (
    AMOUNT,
    DATE,
    ID,
    INT,
    REST,
    TOP,
    WORD,
    Section,
    at_line,
    choice,
    find_dates,
    fold,
    labelled,
    or_dash,
    read_notes,
    read_rows,
    scaled,
    split_sections,
)

from .account import Account, Movement, Panel, plain_ref
from .rules import DISPOSITIONS, SIGNS, SOURCES, Source

HEADINGS = {
    "account": "ACCOUNT AS THE CAGE HOLDS IT",
    "cage": "CAGE WINDOW JOURNAL AS THE CAGE POSTS IT",
    "ledger": "ACCOUNTING LEDGER EXTRACT AS THE SYSTEM PRINTS IT",
    "notes": "PATRON ACCOUNT NOTES",
    "panel": "RECONCILIATION AS THE CAGE REPORTS IT",
}
_ROW = (ID, DATE, choice(*SIGNS), AMOUNT, WORD, "POSTED", REST)


def parse(text: str) -> Account:
    parts = split_sections(text, HEADINGS, headers=(TOP, "account"))
    head = parts["account"]
    start, end = labelled(head, "period start", DATE), labelled(head, "period end", DATE)
    if end.value < start.value:
        raise InputError(f"the period ends before its start, {start.value}", line=end.number)
    window = labelled(head, "dormancy window", scaled(0, money=False))
    if window.value < 0:
        raise InputError("the dormancy window cannot be negative", line=window.number)
    movements: list[Movement] = []
    for source in SOURCES:
        rows = _movements(source, parts[source])
        _check_count(source, rows, parts["panel"], end.value)
        movements += rows
    notes = read_notes(parts["notes"])
    for note in notes:
        _check_dates(note.text, end.value, note.number)
    return Account(
        opening=labelled(head, "opening balance", AMOUNT).value,
        window_days=window.value,
        de_minimis=labelled(head, "de-minimis floor", AMOUNT).value,
        start=start.value,
        end=end.value,
        movements=tuple(movements),
        notes=tuple(note.text for note in notes),
        panel=_panel(parts["panel"]),
    )


def _movements(source: Source, section: Section) -> list[Movement]:
    movements = []
    for position, row in enumerate(read_rows(section, *_ROW, uniform=True), 1):
        ref, day, type_, cents, desk, memo = row.values
        if cents < 0:
            cause = (
                f"the amount of {ref} is negative; its type gives the direction, so drop the sign"
            )
            raise InputError(cause, line=row.number)
        if "NOTE:" in memo:
            raise InputError(f"give the note on {ref} a line of its own", line=row.number)
        _check_dates(row.note, day, row.number)
        movements.append(
            Movement(
                source=source,
                row=position,
                ref=plain_ref(ref),
                day=day,
                type=type_,
                cents=cents,
                desk=desk,
                memo=memo,
                note=row.note,
                text=fold(row.text),
            )
        )
    return movements


def _check_dates(note: str, near: date, line: int) -> None:
    """A note's date can decide the answer, so one that could mean two days is refused."""
    if note:
        with at_line(line):
            find_dates(note, near)


def _check_count(source: Source, rows: list[Movement], panel: Section, end: date) -> None:
    """The count may leave out rows dated after the period. Any other gap means a lost row."""
    printed = labelled(panel, f"printed {source} movements", INT)
    if printed.value not in (len(rows), sum(row.day <= end for row in rows)):
        cause = f"{printed.value} {source} movements are reported, but its table has {len(rows)}"
        raise InputError(cause, line=printed.number)


def _panel(section: Section) -> Panel:
    return Panel(
        closing=labelled(section, "reconciled closing balance", AMOUNT).value,
        exceptions=labelled(section, "exceptions", INT).value,
        last_activity=labelled(section, "last activity", or_dash(DATE)).value,
        dormant=labelled(section, "dormant", choice("yes", "no")).value == "yes",
        disposition=labelled(section, "disposition", choice(*DISPOSITIONS)).value,
    )
