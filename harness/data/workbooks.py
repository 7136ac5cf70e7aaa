"""The one sheet of a workbook that holds the table, with its cells as a person sees them."""

import re
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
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
_ERROR_CELL = re.compile(rb'<c r="(\w+)"[^>]* t="e"')
# A formula that gave empty text has the type "str".
_NO_RESULT = re.compile(
    rb'<c r="(\w+)"(?![^>]* t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Grid = list[list[str]]
# The row and column of its first cell, and of its last.
Merged = tuple[tuple[int, int], tuple[int, int]]


def workbook_rows(path: Path, expect: Collection[str], notices: list[Notice]) -> Rows:
    """The rows of the first visible sheet among those that name most of the expected columns."""
    lines, found = bounded(_read, path.absolute(), tuple(expect), seconds=_MOST_SECONDS)
    notices += found
    return sheet_rows(iter(lines), WORKBOOK, expect, notices)


def _read(path: Path, expect: Collection[str]) -> tuple[list[Line], list[Notice]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    found, notices = [], []
    try:
        parts = _xml_parts(path)
        xml = _xlsx_sheets(parts)
        vast = {name for name, part in xml.items() if _cells_spanned(parts[part]) > MOST_CELLS}
        stream = _cut_short(parts, [xml[n] for n in vast]) if vast else BytesIO(path.read_bytes())
        with CalamineWorkbook.from_filelike(stream) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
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
    if sheet.name in vast:
        raise InputError(
            f"the sheet {sheet.name!r} is too large: the limit is {MOST_CELLS:,} cells, empty ones "
            "included; delete any stray cell far below or beside the table"
        )
    if len(found) > 1:
        text = f"{path.name} has {len(found)} sheets, and only {sheet.name!r} was read."
        notices.append(note("one-sheet-read", text, sheet=sheet.name))
    if sheet.name in xml:
        notices += _check_formulas(parts[xml[sheet.name]], path)
    grid, merged = _grid(sheet), sheet.merged_cell_ranges or _ods_merged(path, sheet.name)
    above = _fill_merged(grid, merged, header.above)
    # One empty row tells as much as a million.
    kept = (at for at in range(above, len(grid)) if any(grid[at]) or any(grid[at - 1]))
    return [Line(at + 1, grid[at]) for at in kept], notices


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


def _check_formulas(xml: bytes, path: Path) -> list[Notice]:
    """calamine gives an error, and a formula with no result, as empty. The XML tells them apart."""
    if formula := _NO_RESULT.search(xml):
        raise InputError(
            f"the formula in {formula[1].decode()} has never been calculated; "
            "open the workbook in a spreadsheet, and save it"
        )
    if not (faulty := [at.decode() for at in _ERROR_CELL.findall(xml)]):
        return []
    text = (
        f"{path.name} has an error such as #DIV/0! in {plural(len(faulty), 'cell')}, "
        f"first at {faulty[0]}. Each was read as empty."
    )
    return [warning("error-cells", text, count=len(faulty), first=faulty[0])]


def _xml_parts(path: Path) -> dict[str, bytes]:
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist() if name.endswith(("xml", "rels"))}


def _xlsx_sheets(parts: dict[str, bytes]) -> dict[str, str]:
    """The part that holds each sheet, by the sheet's name. Other kinds of workbook give none."""
    with suppress(KeyError):
        links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
        targets = {link.attrib["Id"]: link.attrib["Target"].removeprefix("/xl/") for link in links}
        return {
            sheet.attrib["name"]: f"xl/{targets[link]}"
            for sheet in ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet")
            for name, link in sheet.items()
            if name.endswith("}id") and f"xl/{targets.get(link)}" in parts
        }
    return {}


def _cells_spanned(xml: bytes) -> int:
    """How many cells calamine would make of a sheet: it fills the whole rectangle."""
    letters, rows = set(), 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = int(cell[2])
    columns = (sum((c - 64) * 26**n for n, c in enumerate(reversed(name))) for name in letters)
    return rows * max(columns, default=0)


def _cut_short(parts: dict[str, bytes], sheets: list[str]) -> BytesIO:
    """The workbook with only the first rows of these sheets, which show if one is the table."""
    with ZipFile(stream := BytesIO(), "w") as book:
        for name, xml in parts.items():
            rows = re.finditer(rb'<(\w+:|)row r="(\d+)"', xml if name in sheets else b"")
            if cut := next((row for row in rows if int(row[2]) > TITLE_LINES), None):
                xml = xml[: cut.start()] + b"</%bsheetData></%bworksheet>" % (cut[1], cut[1])
            book.writestr(name, xml)
    stream.seek(0)
    return stream


def _ods_merged(path: Path, sheet: str) -> list[Merged]:
    """The merged cells of an OpenDocument sheet, which calamine does not give."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    if path.suffix.lower() != ".ods" or not (xml := _xml_parts(path).get("content.xml")):
        return []
    tables = ElementTree.fromstring(xml).iter(f"{_ODS}table")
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
