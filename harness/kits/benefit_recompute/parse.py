"""From a workpaper's text to what it prints. Nothing here judges a notice or the narrative."""

import re
from datetime import date
from functools import lru_cache

from harness import InputError
from harness.toolkit import (
    DATE,
    ID,
    INT,
    MONTH,
    MONTH_RANGE,
    NOTE,
    TOP,
    Row,
    Section,
    add_months,
    at_line,
    choice,
    find_dates,
    labelled,
    labelled_or_none,
    matching,
    months_between,
    or_dash,
    read_notes,
    read_rows,
    scaled,
    shown,
    split_sections,
    unique,
)

from .rules import DEFAULTS, Standards
from .workpaper import Figures, Month, Notice, Prose, Workpaper

HEADINGS = {
    "header": "WORKPAPER HEADER",
    "standards": "DECLARED COUNTY STANDARDS",
    "versions": "RULE VERSION FIGURES",
    "notices": "RULE AMENDMENT NOTICES",
    "narrative": "HOUSEHOLD NARRATIVE",
    "months": "BENEFIT MONTHS AS DETERMINED",
    "notes": "CASE NOTES",
    "sign-off": "SIGN-OFF",
}
LARGEST_SIZE = 5


@lru_cache(maxsize=64)
def _sizes(text: str) -> tuple[int, ...]:
    spans = re.findall(r"([0-9]+)(?:-([0-9]+))?", text)
    sizes = [size for low, high in spans for size in range(int(low), int(high or low) + 1)]
    if not sizes or sizes != sorted(set(sizes) - {0}):
        raise InputError(f"{shown(text)} must list household sizes from the smallest up")
    return tuple(sizes)


_PERCENT = scaled(0, "%", money=False)
_COUNT = scaled(0, money=False)
_SIZES = matching(
    r"[0-9](?:(?:\s?[,;/&]\s?|-|\s(?:and\s)?)[0-9]){0,9}", "household sizes, such as 1, 2", _sizes
)
_VERSION_ROW = (ID, *[INT] * 6, _PERCENT, _PERCENT, INT, _PERCENT, INT, or_dash(_SIZES))
_MONTH_ROW = (INT, MONTH, *[or_dash(INT)] * 4, INT, or_dash(ID), or_dash(choice("yes", "no")), NOTE)
_MONTH_COUNT = re.compile(r"\b([0-9]{1,6}) (?:benefit )?months?\b", re.IGNORECASE)


def parse(text: str) -> Workpaper:
    parts = split_sections(text, HEADINGS, optional=("sign-off",), headers=(TOP, "header"))
    period = labelled(parts["header"], "Review period", MONTH_RANGE)
    first, last = period.value
    rows = read_rows(parts["months"], *_MONTH_ROW, at_least=1, uniform=True)
    months = tuple(_month(row) for row in rows)
    _check_period(period, rows)
    narrative = parts["narrative"]
    return Workpaper(
        first_month=first,
        last_month=last,
        finding_recorded=labelled(parts["header"], "Finding recorded", DATE).value,
        dated=labelled(parts["header"], "Workpaper dated", DATE).value,
        standards=_standards(parts["standards"]),
        versions=_versions(parts["versions"]),
        notices=_notices(parts["notices"], first),
        narrative=_prose(
            narrative.text, (*narrative.lines, narrative.heading)[0].number, reference=first
        ),
        months=months,
        case_notes=tuple(note.text for note in read_notes(parts["notes"])),
    )


def _standards(section: Section) -> Standards:
    def figure(label: str, default: int) -> int:
        row = labelled_or_none(section, label, INT if "threshold" in label else _COUNT)
        if row is None:
            return default
        _check_not_negative(row)
        return int(row.value)

    return Standards(
        review_threshold=figure("Supervisor review threshold", DEFAULTS.review_threshold),
        timely_days=figure("Calculation timeliness", DEFAULTS.timely_days),
        elderly_age=figure("Elderly age", DEFAULTS.elderly_age),
    )


def _versions(section: Section) -> dict[str, Figures]:
    rows = read_rows(section, *_VERSION_ROW, at_least=1, uniform=True)
    unique(rows, "version")
    versions = {}
    for row in rows:
        _check_not_negative(row)
        name, *allowances, deduction, disregard, threshold, cap, rate, minimum, sizes = row.values
        versions[name.lower()] = Figures(
            tuple(allowances), deduction, disregard, threshold, cap, rate, minimum, sizes or ()
        )
    return versions


def _notices(section: Section, reference: date) -> tuple[Notice, ...]:
    rows = read_rows(section, ID, NOTE, uniform=True)
    unique(rows, "notice")
    return tuple(
        Notice(row[0], _prose(f"{row[1]} {row.note}".strip(), row.number, reference), row.whole)
        for row in rows
    )


def _prose(text: str, line: int, reference: date) -> Prose:
    """A date with no year is taken near the text's own first full date, if it has one."""
    with at_line(line):
        dates = find_dates(text, reference)
        full = [found for found in dates if found.has_year]
        if full and len(full) < len(dates):
            dates = find_dates(text, full[0].day)
    return Prose(text, tuple(dates))


def _month(row: Row) -> Month:
    _check_not_negative(row)
    period, month, *cells, issued, version, cap, note = row.values
    if cells[0] is not None and not 1 <= cells[0] <= LARGEST_SIZE:
        cause = f"the version table covers sizes 1 to {LARGEST_SIZE}, and this size is {cells[0]}"
        raise InputError(cause, line=row.number)
    return Month(
        period=period,
        month=month,
        cells=tuple(cells),
        issued=issued,
        version_used=version and version.lower(),
        cap_used=None if cap is None else cap == "yes",
        note=f"{note} {row.note}".strip(),
        line=row.text,
    )


def _check_not_negative(row: Row) -> None:
    for value in row.values:
        if isinstance(value, int) and value < 0:
            raise InputError(
                f"a figure here cannot be negative, and one is {value}", line=row.number
            )


def _check_period(period: Row, rows: list[Row]) -> None:
    """The header's review period is the total that the rows must add up to."""
    unique(rows, "row number")
    unique(rows, "month", cell=1)
    first, last = period.value
    for row in rows:
        if not first <= row[1] <= last:
            raise InputError(f"{row[1]:%Y-%m} is outside the review period", line=row.number)
    printed = _MONTH_COUNT.search(period.remark)
    if printed and int(printed[1]) != len(rows):
        cause = f"the review period says {printed[1]} benefit months, and the table has {len(rows)}"
        raise InputError(cause, line=period.number)
    listed = {row[1] for row in rows}
    for offset in range(months_between(first, last) + 1):
        if (month := add_months(first, offset)) not in listed:
            cause = f"{month:%Y-%m} is in the review period, and has no row"
            raise InputError(cause, line=period.number)
