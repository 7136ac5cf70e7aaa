"""The rows of a sheet, and of a CSV as a spreadsheet saves one. Every cell is text."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, count, islice
from typing import Any

from harness.core.decoding import LIMIT
from harness.core.notices import Notice
from harness.data.footers import without_small_print
from harness.data.headings import TITLE_LINES, HeadingRow, column_names, heading_rows
from harness.data.rows import TOO_LARGE, Line, Rows, TableRow
from harness.errors import InputError, at_line
from harness.values.names import column_name
from harness.values.text import clean
from harness.words import shown

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# How a CSV tells a spreadsheet that a cell is text, such as an id with leading zeros.
_KEPT_AS_TEXT = re.compile(r'="((?:[^"]|"")*+)"')
# A cell that a spreadsheet may run. A plain negative number is none.
FORMULA = re.compile(r"(?!-[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?\Z)\s*[-=+@－＝＋＠]")
_MARKUP = re.compile(r"\s*(?:<(?:!doctype|\?xml|html|head|meta|style|body|table)\b|MIME-V)", re.I)
_NO_SEPARATOR = "\x1f"


def csv_rows(lines: Iterator[str], expect: Collection[str], notices: list[Notice]) -> Rows:
    csv.field_size_limit(max(LIMIT, csv.field_size_limit()))
    head = list(islice(lines, TITLE_LINES))
    if _MARKUP.match("".join(head)):
        cause = "this is a web page (HTML) or XML, whatever its name"
        raise InputError(f"{cause}; open it in a spreadsheet, and save it as .xlsx or CSV")
    above, separator = _find_header(head, expect)
    # A lone column has no separator, so a comma in it is part of its cell.
    is_lone = separator not in head[above] and not head[above].count('"') % 2
    # A spreadsheet obeys a line that names the separator, and does not show it.
    titles = head[1:above] if _SEP_LINE.fullmatch(head[0]) else head[:above]
    title_rows = len(list(csv.reader(titles, delimiter=separator, skipinitialspace=True)))
    delimiter = _NO_SEPARATOR if is_lone else separator
    split = _split(chain(head[above:], lines), above, title_rows, delimiter)
    return sheet_rows(split, separator, expect, notices)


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


def _split(
    lines: Iterator[str], above: int, title_rows: int, delimiter: str
) -> Iterator[Line | InputError]:
    """The cells of each row. Where quoting fails or swallows rows, a TSV's quotes are text."""
    number, width, is_spaced = above + 1, 0, False
    taken: list[str] = []
    again: deque[str] = deque()

    def row_lines() -> Iterator[str]:
        size = 0
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            if (size := size + len(line)) > LIMIT:
                raise InputError(f"{TOO_LARGE}; no later row was read", line=number)
            yield line

    for row in count(title_rows + 1):
        number += len(taken)
        taken.clear()
        reader = csv.reader(row_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
        cells, fault = [], None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            later = "; no later row was read" if not width or len(taken) > 1 else ""
            fault = InputError(f"a quotation mark is out of place{later}", line=number)
        except InputError as error:
            fault = error
        if taken and '"' in taken[0] and _is_unquoted(taken, cells, width, delimiter):
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\n").split(delimiter)
        elif fault and width and len(taken) == 1:
            yield fault
            continue
        elif fault:
            raise fault
        spaced = taken[0].count(f"{delimiter} ") >= len(cells) - 1 > 0 and '"' not in taken[0]
        if not width:
            width, is_spaced = len(cells), spaced
        yield Line(number, row, cells, spaced and not is_spaced)


def _is_unquoted(lines: list[str], cells: list[str], width: int, delimiter: str) -> bool:
    """Whether these lines, which quoting would make into `cells`, are each a row as they stand."""
    is_row = [line.count(delimiter) == width - 1 for line in lines if line.strip()]
    if delimiter not in ("\t", "|", _NO_SEPARATOR) or not is_row[0]:
        return False
    if len(cells) != width:
        return True
    return width > 1 and len(lines) > 1 and is_row[-1] and sum(is_row) > 0.8 * len(is_row)


def cell_text(value: Any) -> str:
    """A value as a CSV would hold it."""
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, and what lies beyond them is noise.
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, datetime) and value.timetz() == time():
        return str(value.date())
    return str(value).upper() if isinstance(value, bool) else str(value)


def sheet_rows(
    lines: Iterator[Line | InputError],
    separator: str,
    expect: Collection[str],
    notices: list[Notice],
) -> Rows:
    """The rows below the first line, which holds the headings."""
    if isinstance(first := next(lines), InputError):
        raise first
    with at_line(header := first.number):
        headings = [_cell(cell) for cell in first.cells]
        names = column_names(headings, expect)
    plain_headings = [column_name(heading) for heading in headings]
    width = max((place for place, name in enumerate(names, 1) if name), default=0)
    for row in without_small_print(lines, width, notices):
        if isinstance(row, InputError):
            yield row
            continue
        number, cells = row.number, row.cells
        try:
            whole = "".join(cells)
            if not (whole.isascii() and whole.isprintable()) or '="' in whole:
                whole = "".join(cells := [_cell(cell) for cell in cells])
            if not whole.strip() or _is_header(cells, plain_headings):
                continue
            values = _values(names, cells, separator)
            yield TableRow(number, values, header, separator, place=f"row {row.row}")
        except InputError as error:
            yield InputError(error.cause, line=number)


def _cell(text: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return clean(kept[1].replace('""', '"') if kept else text)


def kept_as_text(cell: str) -> str:
    """A cell for a CSV, which reads back the same and which no spreadsheet takes for a formula."""
    if not FORMULA.match(cell):
        return cell
    return '="{}"'.format(cell.replace('"', '""'))


def _is_header(cells: list[str], names: list[str]) -> bool:
    """Whether a row repeats the headings, as in exports that were joined or printed in pages."""
    return (
        len(cells) == len(names) > 1
        and names[-1].partition("_")[0] in cells[-1][:200].casefold()
        and all(column_name(cell[:200]) == name for cell, name in zip(cells, names, strict=True))
    )


def _values(names: list[str | None], cells: list[str], separator: str) -> dict[str, Any]:
    if any(names[len(cells) :]) or any(cell.strip() for cell in cells[len(names) :]):
        mend = f"; quote any cell that holds {separator!r}" if len(cells) > len(names) else ""
        raise InputError(f"this row has {len(cells)} cells, and the headings {len(names)}{mend}")
    values = {}
    for place, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        text = _trimmed(cell)
        if name:
            values[name] = text
        elif name == "" and text and not (place == 1 and text.isdigit()):  # A row number.
            raise InputError(f"column {place} holds {shown(text)}, and has no heading")
    return values


def as_cell(value: Any) -> str:
    """What a sheet's row would hold for this value."""
    return "" if value is None else _trimmed(_cell(cell_text(value)))


def _trimmed(cell: str) -> str:
    # The first line of a whole document keeps its indentation.
    return cell if "\n" in cell.strip() else cell.strip()
