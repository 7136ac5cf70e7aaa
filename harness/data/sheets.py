"""The rows of a CSV as a spreadsheet saves it, and of a workbook. Every cell is text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from harness.core.decoding import LIMIT
from harness.core.notices import Notice, note, warning
from harness.data.headings import TITLE_LINES, HeadingRow, heading_rows
from harness.data.rows import COMMENT, TOO_LARGE, Rows, TableRow
from harness.errors import InputError, at_line
from harness.values.literals import refuse_repeats
from harness.values.names import column_name
from harness.values.table_locale import WORKBOOK
from harness.values.text import clean
from harness.words import plural, shown

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How a spreadsheet keeps an id's leading zeros.
_ERROR_CELL = re.compile(rb'<c r="(\w+)"[^>]* t="e"')

Cells = tuple[int, list[str]]


def csv_rows(source: Iterable[str | None], expect: Collection[str]) -> Rows:
    csv.field_size_limit(max(LIMIT, csv.field_size_limit()))
    lines = _whole_lines(source)
    head = list(islice(lines, TITLE_LINES))
    above, separator = _find_header(head, expect)
    # A lone column has no separator, so a comma in it is part of its cell.
    delimiter = separator if separator in head[above] or head[above].count('"') % 2 else "\x1f"
    return _rows(_split(chain(head[above:], lines), above, delimiter), separator)


def _whole_lines(lines: Iterable[str | None]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if line is None:
            # It may open a quoted cell, so the lines after it cannot be trusted to be rows.
            raise InputError(f"{TOO_LARGE}; no later row was read", line=number)
        yield line


def _find_header(head: list[str], expect: Collection[str]) -> tuple[int, str]:
    """How many lines stand above the headings, and their separator."""
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    found: list[tuple[HeadingRow, str]] = []
    separators = declared[1] if declared and declared[1] != '"' else _SEPARATORS
    for separator in separators:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows, above = [], 0
        with suppress(csv.Error):
            for cells in reader:
                rows.append((above, cells))
                above = reader.line_num
        if declared:
            del rows[:1]
        found += [(header, separator) for header in heading_rows(rows, expect)]
    if not found:
        raise InputError("the file is empty")
    header, separator = min(found, key=lambda pair: pair[0])
    return header.above, separator


def _split(lines: Iterable[str], above: int, delimiter: str) -> Iterator[Cells | InputError]:
    """Each row's first line number, and its cells."""
    number, size = above + 1, 0

    def within_limit() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size += len(line)
            if size > LIMIT:
                raise InputError(f"{TOO_LARGE}; no later row was read", line=number)
            yield line

    reader = csv.reader(within_limit(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number, size = above + reader.line_num + 1, 0
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error:
            cause = "a quotation mark is out of place"
            if number == above + 1 or above + reader.line_num > number:
                raise InputError(f"{cause}; no later row was read", line=number) from None
            yield InputError(cause, line=number)


def workbook_rows(path: Path, expect: Collection[str], notices: list[Notice]) -> Rows:
    """The rows of the first visible sheet among those that name most of the expected columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    found = []
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    grid = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
                    head = [[*map(cell_text, row)] for row in grid[:TITLE_LINES]]
                    if header := min(heading_rows([*enumerate(head)], expect), default=None):
                        found.append((header, about.name, grid))
    except CalamineError as error:
        cause = f"this workbook cannot be read ({error}); save it again, with no password"
        raise InputError(cause) from None
    if not found:
        raise InputError("the workbook is empty")
    header, name, grid = min(found, key=lambda sheet: sheet[0].unknown)
    if len(found) > 1:
        text = f"{path.name} has {len(found)} sheets, and only {name!r} was read."
        notices.append(note("one-sheet-read", text, sheet=name))
    if faulty := _error_cells(path):
        text = (
            f"{path.name} has an error such as #DIV/0! in {plural(len(faulty), 'cell')}, "
            f"first at {faulty[0]}. Each was read as empty."
        )
        notices.append(warning("error-cells", text, count=len(faulty), first=faulty[0]))
    cells = ([*map(cell_text, row)] for row in grid[header.above :])
    return _rows(enumerate(cells, header.above + 1), WORKBOOK)


def _error_cells(path: Path) -> list[str]:
    """The cells that hold an error. calamine gives them as empty, so the XML is searched."""
    from zipfile import BadZipFile, ZipFile

    with suppress(BadZipFile), ZipFile(path) as book:
        sheets = (book.read(name) for name in book.namelist() if name.startswith("xl/worksheets/"))
        return [at.decode() for xml in sheets for at in _ERROR_CELL.findall(xml)]
    return []


def cell_text(value: Any) -> str:
    """A value as a CSV would hold it."""
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, and what lies beyond them is noise.
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, datetime) and value.timetz() == time():
        return str(value.date())
    return str(value).upper() if isinstance(value, bool) else str(value)


def _rows(grid: Iterator[Cells | InputError], separator: str) -> Rows:
    if isinstance(first := next(grid), InputError):
        raise first
    with at_line(header := first[0]):
        names = [_heading(_cell(cell)) for cell in first[1]]
        refuse_repeats(name for name in names if name not in ("", COMMENT))
    all_named = not {"", COMMENT}.intersection(names)
    for row in grid:
        if isinstance(row, InputError):
            yield row
            continue
        number, cells = row
        try:
            whole = "".join(cells)
            plain = whole.isascii() and whole.isprintable() and '="' not in whole
            if not plain:
                whole = "".join(cells := [_cell(cell) for cell in cells])
            if not whole.strip() or _is_header(cells, names):
                continue
            if plain and all_named and len(cells) == len(names):
                values = dict(zip(names, map(str.strip, cells), strict=True))
            else:
                values = _values(names, cells, separator)
            yield TableRow(number, values, header, separator)
        except InputError as error:
            yield InputError(error.cause, line=number)


def _cell(text: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return clean(kept[1] if kept else text)


def _heading(cell: str) -> str:
    is_comment = cell.lstrip().startswith(COMMENT) and column_name(cell) != "id"
    return COMMENT if is_comment else column_name(cell)


def _is_header(cells: list[str], names: list[str]) -> bool:
    """Whether a row repeats the headings, as in exports that were joined or printed in pages."""
    return (
        len(cells) == len(names) > 1
        and names[-1].partition("_")[0] in cells[-1][:200].casefold()
        and all(_heading(cell[:200]) == name for cell, name in zip(cells, names, strict=True))
    )


def _values(names: list[str], cells: list[str], separator: str) -> dict[str, Any]:
    if any(name not in ("", COMMENT) for name in names[len(cells) :]) or any(
        cell.strip() for cell in cells[len(names) :]
    ):
        mend = f"; quote any cell that holds {separator!r}" if len(cells) > len(names) else ""
        raise InputError(f"this row has {len(cells)} cells, and the headings {len(names)}{mend}")
    values = {}
    for place, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        text = _trimmed(cell)
        if name not in ("", COMMENT):
            values[name] = text
        elif not name and text and not (place == 1 and text.isdigit()):  # A row number.
            raise InputError(f"column {place} holds {shown(text)}, and has no heading")
    return values


def as_cell(value: Any) -> str:
    """What a sheet's row would hold for this value."""
    return "" if value is None else _trimmed(_cell(cell_text(value)))


def _trimmed(cell: str) -> str:
    # The first line of a whole document keeps its indentation.
    return cell if "\n" in cell.strip() else cell.strip()
