"""The one way to read a table: a file of one of several kinds, dicts, or a data frame."""

import sys
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import merge
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from harness.core.decoding import read_lines
from harness.core.files import naming
from harness.core.notices import Notice
from harness.data.exports.export_rows import export_rows
from harness.data.exports.formats import format_of
from harness.data.footers import without_totals
from harness.data.frames import memory_rows, parquet_rows
from harness.data.json_rows import json_file_rows
from harness.data.paths import with_paths
from harness.data.rows import Rows, TableRow, find_column, is_comment, no_such_column
from harness.data.sheets import csv_rows
from harness.data.workbooks import is_workbook, workbook_rows
from harness.errors import InputError
from harness.values.names import column_name

JSON = (".jsonl", ".ndjson", ".json")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SHEETS = (".csv", ".tsv", *WORKBOOKS)
TABLES = (*SHEETS, *JSON, ".parquet")


@dataclass(frozen=True)
class Table:
    """A table that has been read whole. It can stand wherever its file can.

    The headings of a CSV or a workbook are in lower case, with underscores.
    """

    file: Path | None
    columns: tuple[str, ...]
    rows: tuple[TableRow, ...] = field(repr=False)
    errors: tuple[InputError, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def is_export(self) -> bool:
        """Whether its rows are the calls of a log, as a tool exports it."""
        return any(notice.code == "export-read" for notice in self.notices)

    def column(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if (found := find_column(name, self.columns)) is None:
            raise InputError(no_such_column(name, self.columns), file=self.file)
        return found


def read_table(source: Any, *, id: str | None = None, **options: Any) -> Table:
    """All of `table_rows` as one value, with the same options. A table with no rows raises."""
    notices: list[Notice] = []
    file, read = path_of(source), list(table_rows(source, notices, id=id, **options))
    rows = tuple(row for row in read if isinstance(row, TableRow))
    errors = tuple(row for row in read if isinstance(row, InputError))
    if not rows:
        raise errors[0] if errors else InputError("there are no rows here", file=file)
    columns = tuple({name: None for row in rows for name in row.values})
    table = Table(file, columns, rows, errors, tuple(notices))
    if id:
        table.column(id)
    return table


def table_rows(
    source: Any,
    notices: list[Notice],
    *,
    id: str | None = None,
    encoding: str | None = None,
    expect: Collection[str] = (),
    hints: Collection[str] = (),
    required: Collection[str] = (),
    model: str = "",
    distinct_ids: bool = True,
) -> Rows:
    """Each row, or what is wrong with it. One bad row costs no other.

    A row's id is in the column `id` if there is one, or else in one that is called "id".
    `expect` names the columns that are asked for, and `required` those that must be there. Either
    may be a dotted path. `hints` only help to find the headings. `model` chooses among the
    models of an export.
    """
    path, asked = path_of(source), [*expect, *required, *filter(None, [id])]
    try:
        with naming(path) if path else nullcontext():
            rows = _rows(source, encoding, (*expect, *hints, id or "id"), notices)
            rows = without_totals(_flat_rows(rows, path, asked, model, notices), notices)
            for row in _with_columns(_with_ids(rows, id, distinct_ids), required):
                yield row.in_file(path) if isinstance(row, InputError) else row
    except InputError as error:  # A fault that ends the file is the last.
        yield error


def path_of(source: Any) -> Path | None:
    if isinstance(source, Table):
        return source.file
    return Path(source) if isinstance(source, str | PathLike) else None


def _rows(
    source: Any, encoding: str | None, expect: Collection[str], notices: list[Notice]
) -> Rows:
    """The rows as they stand, by the reader for their kind of table."""
    if isinstance(source, Table):
        notices += source.notices
        # The caller may change these.
        copies: Rows = (replace(row, values=dict(row.values)) for row in source.rows)
        return merge(copies, source.errors, key=lambda row: row.line or sys.maxsize)
    if not (path := path_of(source)):
        return _without_comments(memory_rows(source, expect), expect)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _without_comments(parquet_rows(path), expect)
    if suffix in WORKBOOKS and is_workbook(path):
        return workbook_rows(path, expect, notices)
    lines = read_lines(path, encoding, notices)
    if suffix in JSON:
        return _without_comments(json_file_rows(lines, by_line=suffix != ".json"), expect)
    return csv_rows(lines, expect, notices)


def _flat_rows(
    rows: Rows, path: Path | None, asked: list[str], model: str, notices: list[Notice]
) -> Rows:
    """The rows of an export's calls, or else the rows as they are, with the paths asked for."""
    for first in rows:
        if isinstance(first, InputError):
            yield first
        elif form := format_of(first.values):
            yield from export_rows(form, chain([first], rows), path, asked, model, notices)
        else:
            yield from with_paths(chain([first], rows), asked)


def _without_comments(rows: Rows, expect: Collection[str]) -> Rows:
    for row in rows:
        if isinstance(row, TableRow):
            row.values = {n: v for n, v in row.values.items() if not is_comment(n, expect)}
        yield row


def _with_columns(rows: Rows, required: Collection[str]) -> Rows:
    """The rows, once each required column has been seen. A JSON row may lack some."""
    missing, held = list(required), []
    seen: dict[str, Any] = {}
    for row in rows:
        held.append(row)
        if isinstance(row, TableRow) and not row.values.keys() <= seen.keys():
            seen |= row.values
            missing = [name for name in missing if not find_column(name, seen)]
            if missing and row.in_cell:
                raise InputError(no_such_column(missing[0], seen), line=row.header)
        if not missing:
            break
    if missing and seen:
        raise InputError(no_such_column(missing[0], seen))
    return chain(held, rows)


def _with_ids(rows: Rows, named: str | None, distinct: bool) -> Rows:
    """The rows with their ids. The first row settles whether the table has any."""
    first_lines: dict[str, int] = {}
    has_ids = None
    for row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        column = _id_column(tuple(row.values), named)
        if has_ids is None:
            has_ids = bool(column)
        if has_ids:
            yield _identified(row, column, first_lines if distinct else {})
        elif column:
            yield InputError("this row has an id, and the first row has none", line=row.line)
        else:
            yield row


@lru_cache
def _id_column(names: tuple[str, ...], named: str | None) -> str | None:
    if named and (column := find_column(named, names)):
        return column
    return "id" if "id" in names else next((n for n in names if column_name(n) == "id"), None)


def _identified(
    row: TableRow, column: str | None, first_lines: dict[str, int]
) -> TableRow | InputError:
    value = row.values[column] if column else None
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        return InputError("an id must be text or a whole number", line=row.line)
    row.id = "" if value is None else " ".join(str(value).split())
    if not row.id:
        return InputError("this row has no id", line=row.line)
    if row.id in first_lines:
        cause = f"the id {row.id} is repeated; it first stands on line {first_lines[row.id]}"
        return InputError(cause, line=row.line)
    first_lines[row.id] = row.line
    if column and column != "id" and column_name(column) == "id":
        row.values = {"id" if name == column else name: v for name, v in row.values.items()}
    if column != "id" and row.id_cell is None:
        row.id_cell = row.values.get("id")
    row.values["id"] = row.id
    return row
