"""The one sheet of a workbook that holds the table, with its cells as a person sees them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from harness.core.bounded import bounded
from harness.core.notices import Notice, note, warning
from harness.data.headings import TITLE_LINES, heading_rows
from harness.data.rows import Line, Rows
from harness.data.sheets import cell_text, sheet_rows
from harness.errors import InputError
from harness.values.table_locale import WORKBOOK
from harness.words import plural

MOST_CELLS = 20_000_000
_MOST_SECONDS = 20

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"')
# A formula that gave empty text has the type "str".
_NO_RESULT = re.compile(
    rb'<c r="(\w+)"(?![^>]* t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Grid = list[list[str]]
# The row and column of its first cell, and of its last.
Merged = tuple[tuple[int, int], tuple[int, int]]


def is_workbook(path: Path) -> bool:
    """Many an export that is named .xls is text, or a web page."""
    with path.open("rb") as stream:
        start = stream.read(100)
    is_text = path.suffix.lower() == ".xls" or b"<" in start
    return start.startswith((b"PK", b"\xd0\xcf")) or not is_text


def workbook_rows(path: Path, expect: Collection[str], notices: list[Notice]) -> Rows:
    """The rows of the first visible sheet among those that name most of the expected columns."""
    lines, found = bounded(_read, path.absolute(), tuple(expect), seconds=_MOST_SECONDS)
    notices += found
    return sheet_rows(iter(lines), WORKBOOK, expect, notices)


def _read(path: Path, expect: Collection[str]) -> tuple[list[Line], list[Notice]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    found, notices = [], []
    try:
        xml = _xlsx_sheets(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    _check_size(about.name, xml.get(about.name, b""))
                    sheet = book.get_sheet_by_name(about.name)
                    head = _grid(sheet, TITLE_LINES)
                    if header := min(heading_rows([*enumerate(head)], expect), default=None):
                        found.append((header, sheet))
    except (CalamineError, BadZipFile, ElementTree.ParseError) as error:
        cause = f"this workbook cannot be read ({error}); save it again, with no password"
        raise InputError(cause) from None
    if not found:
        raise InputError("the workbook is empty")
    header, sheet = min(found, key=lambda pair: pair[0].unknown)
    if len(found) > 1:
        text = f"{path.name} has {len(found)} sheets, and only {sheet.name!r} was read."
        notices.append(note("one-sheet-read", text, file=path.name, sheet=sheet.name))
    grid, merged = _grid(sheet), sheet.merged_cell_ranges or _ods_merged(path, sheet.name)
    above = _fill_merged(grid, merged, header.above)
    own = xml.get(sheet.name, b"")
    if formula := _NO_RESULT.search(own):
        raise InputError(
            f"the formula in {formula[1].decode()} has never been calculated; "
            "open the workbook in a spreadsheet, and save it"
        )
    notices += _error_cells(own, grid[above], path)
    # One empty row tells as much as a million.
    kept = (at for at in range(above, len(grid)) if any(grid[at]) or any(grid[at - 1]))
    return [Line(at + 1, at + 1, grid[at]) for at in kept], notices


def _grid(sheet: Any, rows: int | None = None) -> Grid:
    cells = sheet.to_python(skip_empty_area=False, nrows=rows)
    return [[cell if type(cell) is str else cell_text(cell) for cell in row] for row in cells]


def _fill_merged(grid: Grid, merged: list[Merged], above: int) -> int:
    """Give each merged cell its value. Returns the row of the headings, if they take several."""
    merged = [((r, c), end) for (r, c), end in merged if r < len(grid) and any(grid[r][c : c + 1])]
    above = max((end[0] for start, end in merged if start[0] == above), default=above)
    above = min(above, len(grid) - 1)
    # A row with no cell of its own only adds height, and one with a lone cell is a banner.
    own = [sum(map(bool, row)) for row in grid]
    for (top, left), (bottom, right) in merged:
        for at in range(max(top, above), min(bottom + 1, len(grid))):
            if at == above:
                grid[at][left] = grid[top][left]
            elif own[at] > (at == top):
                for column, heading in enumerate(grid[above][left : right + 1], left):
                    if heading:
                        grid[at][column] = grid[top][left]
    return above


def _error_cells(xml: bytes, headings: Sequence[str], path: Path) -> Iterator[Notice]:
    """calamine gives an error such as #REF! as an empty cell. The XML tells them apart."""
    columns = defaultdict(list)
    for letters, row in _ERROR_CELL.findall(xml):
        columns[dict(enumerate(headings, 1)).get(_number(letters))].append((letters + row).decode())
    for column, cells in columns.items():
        if column:
            text = (
                f"The column {column} of {path.name} has an error such as #N/A in "
                f"{plural(len(cells), 'cell')}, first at {cells[0]}. Each was read as empty."
            )
            yield warning("error-cells", text, file=path.name, column=column, first=cells[0])


def _xlsx_sheets(path: Path) -> dict[str, bytes]:
    """The XML of each sheet, by the sheet's name. Other kinds of workbook give none."""
    with suppress(KeyError, BadZipFile), ZipFile(path) as book:
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: link.attrib["Target"].removeprefix("/xl/") for link in links}
        return {
            sheet.attrib["name"]: book.read(f"xl/{targets[link]}")
            for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(
                ".//{*}sheet"
            )
            for name, link in sheet.items()
            if name.endswith("}id") and f"xl/{targets.get(link)}" in book.namelist()
        }
    return {}


def _check_size(sheet: str, xml: bytes) -> None:
    """calamine fills the whole rectangle that a sheet's cells span."""
    last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(xml)}
    if last_rows and max(map(_number, last_rows)) * max(map(int, last_rows.values())) > MOST_CELLS:
        raise InputError(
            f"the sheet {sheet!r} is too large: the limit is {MOST_CELLS:,} cells, empty ones "
            "included; delete any stray cell far below or beside its table"
        )


def _number(letters: bytes) -> int:
    """A column's number: 1 for A, and 27 for AA."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_merged(path: Path, sheet: str) -> list[Merged]:
    """The merged cells of an OpenDocument sheet, which calamine does not give."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    if path.suffix.lower() != ".ods" or not is_zipfile(path):
        return []
    with ZipFile(path) as book:
        tables = ElementTree.fromstring(book.read("content.xml")).iter(f"{_ODS}table")
    table = next(table for table in tables if table.get(f"{_ODS}name") == sheet)
    merged, top = [], 0
    for row in table.iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            end = top + count(cell, "rows-spanned") - 1, left + count(cell, "columns-spanned") - 1
            if end != (top, left):
                merged.append(((top, left), end))
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")
    return merged
