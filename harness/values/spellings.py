"""How a column writes its numbers or dates, so that new rows can be written the same way."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Any, NamedTuple

from harness.errors import InputError
from harness.values.blanks import is_blank
from harness.values.dates import MONTH_NAMES, YEAR, days_come_first, iso_datetime
from harness.values.numbers import decimal_marks, plain_number
from harness.values.options import ParseOptions
from harness.words import shown

_SHORT_YEAR = re.compile(r"^([0-9]{1,2}[-/.][0-9]{1,2}[-/.])([0-9]{2})(?![0-9])")
_COMPACT_DAY = re.compile(rf"{YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])")
_NUMERIC = ("{Y} {m} {d}", "{d} {m} {Y}", "{m} {d} {Y}", "{d} {m} {y}", "{m} {d} {y}")
_NAMED = (
    "{d} {B} {Y}",
    "{d} {b} {Y}",
    "{B} {d}, {Y}",
    "{b} {d}, {Y}",
    "{d}-{b}-{Y}",
    "{d}-{b}-{y}",
)
_CLOCKS = ("", " {t:%H:%M}", " {t:%H:%M:%S}", "T{t:%H:%M}", "T{t:%H:%M:%S}", "T{t:%H:%M:%S}Z")
_SAMPLE = 200


class Spelling(NamedTuple):
    """A column of dates has a `template`. Any other is one of numbers."""

    template: str = ""
    day_first: bool | None = None
    # Empty where every number is whole.
    decimal_mark: str = ""
    # All that its numbers hold beside digits.
    signs: str = ""


def spelling_of(column: Collection[Any]) -> Spelling | None:
    """The spelling of a column, if nearly all its cells are dates, or numbers."""
    cells = sorted({str(cell) for cell in column if not is_blank(cell)})
    sample = cells[:: 1 + len(cells) // _SAMPLE]
    enough = max(1, 0.95 * len(sample))
    if sum(len(cell) <= 60 and any(map(str.isdigit, cell)) for cell in sample) < enough:
        return None
    if all(map(_COMPACT_DAY.fullmatch, cells)):
        return Spelling("{Y}{m:02}{d:02}")
    marks = decimal_marks(cells)
    mark = "," if marks == {","} else "."
    if sum(_number(cell.removesuffix("%"), mark) is not None for cell in sample) >= enough:
        signs = "".join(sorted(set("".join(cells)) - set("0123456789")))
        return Spelling(decimal_mark=mark if marks or mark in signs else "", signs=signs)
    day_first, times = _day_first(cells), {}
    for cell in sample:
        with suppress(InputError):
            times[cell] = _time(cell, bool(day_first))
    if len(times) < enough:
        return None
    template = max(_templates(), key=lambda t: sum(_written(times[c], t) == c for c in times))
    return Spelling(template, day_first)


def proven_by(column: Collection[Any], usual_mark: str = "") -> ParseOptions:
    """What a new file's column shows of its own way to write."""
    cells = [cell for cell in column if isinstance(cell, str)]
    marks = decimal_marks(cells)
    mark = marks.pop() if len(marks) == 1 else usual_mark
    return ParseOptions(decimal_mark=mark, day_first=_day_first(cells))


def respelled(
    cells: Mapping[str, Any], spellings: Mapping[str, Spelling], proven: Mapping[str, ParseOptions]
) -> dict[str, Any]:
    """A new row as the training rows would have it. What its file leaves open, they settle."""
    row = dict(cells)
    for name, spelling in spellings.items():
        if isinstance(cell := row.get(name), float) and spelling.decimal_mark == ",":
            row[name] = str(cell).replace(".", ",")
        if not isinstance(cell, str) or not any(map(str.isdigit, cell)):
            continue
        respell = _respelled_date if spelling.template else _respelled_number
        try:
            row[name] = respell(cell, spelling, proven.get(name) or proven_by([cell]))
        except InputError as error:
            raise InputError(f"{name}: {error.cause}") from None
    return row


def _respelled_number(cell: str, like: Spelling, proven: ParseOptions) -> str:
    if "%" in cell and "%" not in like.signs:
        raise InputError(f"{shown(cell)} is ambiguous; write the number without a percent sign")
    bare = cell.removesuffix("%")
    # Among whole numbers, a mark before three digits groups thousands.
    mark = proven.decimal_mark or like.decimal_mark or ("," if "." in cell else ".")
    is_alike = set(cell) <= set(f"0123456789{like.signs}") and like.decimal_mark in ("", mark)
    if is_alike:
        return cell
    if (number := _number(bare, mark)) is None:
        # Whole numbers may be codes, such as postcodes, and those can have letters.
        if like.decimal_mark:
            raise InputError(f"{shown(cell)} is not a number")
        return cell
    return number.replace(".", like.decimal_mark or ".") + cell[len(bare) :]


def _respelled_date(cell: str, like: Spelling, proven: ParseOptions) -> str:
    if proven.day_first is None and like.day_first is None and like.template[:2] in ("{d", "{m"):
        # Neither side shows its order, so a date that is written like theirs stays as it is.
        with suppress(InputError):
            if _written(_time(cell, like.template[1] == "d"), like.template) == cell:
                return cell
    day_first = like.day_first if proven.day_first is None else proven.day_first
    time = _time(cell, day_first)
    is_own_form = like.template.startswith("{Y}-") and re.match(r"[0-9]{4}-.{5}[T ].{9}", cell)
    return cell if is_own_form and "{t" in like.template else _written(time, like.template)


def _number(cell: str, mark: str) -> str | None:
    with suppress(InputError):
        return plain_number(cell, ParseOptions(decimal_mark=mark), float)
    return None


def _with_century(cell: str) -> str:
    return _SHORT_YEAR.sub(lambda m: f"{m[1]}{19 if m[2] >= '69' else 20}{m[2]}", cell)


def _day_first(cells: Collection[str]) -> bool | None:
    return days_come_first(map(_with_century, cells))


def _time(cell: str, day_first: bool | None) -> datetime:
    try:
        return datetime.fromisoformat(iso_datetime(_with_century(cell), day_first))
    except ValueError:
        raise InputError(f"{shown(cell)} is not a date; write it as YYYY-MM-DD") from None


def _templates() -> Iterator[str]:
    days = [*(day.replace(" ", gap) for day in _NUMERIC for gap in "-/."), *_NAMED]
    for day, clock in product(days, _CLOCKS):
        yield day.replace("{d}", "{d:02}").replace("{m}", "{m:02}") + clock
        yield day + clock


def _written(time: datetime, template: str) -> str:
    month, year = MONTH_NAMES[time.month - 1], str(time.year)
    return template.format(
        Y=year, y=year[2:], m=time.month, d=time.day, B=month, b=month[:3], t=time
    )
