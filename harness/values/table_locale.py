"""Work out from a table's cells how it writes its numbers and dates."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from harness.errors import InputError
from harness.values.dates import days_come_first
from harness.values.numbers import decimal_marks
from harness.values.options import ParseOptions
from harness.values.tree import ValueType

Cells = Mapping[str, Any]
# This stands for the separator in the rows of a workbook.
WORKBOOK = "workbook"


def table_options(numbers: Iterable[str], dates: Iterable[str], separator: str) -> ParseOptions:
    """The options that these cells prove. A table of JSON rows has no `separator`."""
    marks = decimal_marks(numbers)
    if separator == WORKBOOK:
        # Its numeric cells come with a decimal point, whatever its text cells use.
        marks.add(".")
    if len(marks) > 1:
        proven, usual = "", ""
    else:
        # Spreadsheets put semicolons between cells where the comma is the decimal mark.
        proven, usual = "".join(marks), "," if separator == ";" else "."
    return ParseOptions(
        decimal_mark=proven,
        usual_mark=usual,
        day_first=days_come_first(dates),
        in_cell=bool(separator),
    )


def options_for_rows(
    kinds: Mapping[str, ValueType], rows: Iterable[Cells], separator: str
) -> ParseOptions:
    """The options that a table proves, where `kinds` gives the types of its columns."""
    numbers: set[str] = set()
    dates: set[str] = set()
    found = [(name, numbers) for name, kind in kinds.items() if kind.is_number]
    found += [(name, dates) for name, kind in kinds.items() if kind.is_date]
    for row in rows:
        for name, texts in found:
            if isinstance(cell := row.get(name), str):
                texts.add(cell)
    return table_options(numbers, dates, separator)


def disambiguate(
    kinds: Mapping[str, ValueType], rows: Mapping[str, Cells], separator: str
) -> dict[str, Cells]:
    """The rows by id, with each number and date in a spelling that has only one reading."""
    kinds = {name: kind for name, kind in kinds.items() if kind.is_number or kind.is_date}
    options = options_for_rows(kinds, rows.values(), separator or ",")

    def plain(name: str, cell: Any) -> Any:
        if isinstance(cell, str) and name in kinds:
            with suppress(InputError):
                return kinds[name].coerce(cell, options)
        return cell

    return {id: {name: plain(name, cell) for name, cell in row.items()} for id, row in rows.items()}
