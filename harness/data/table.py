"""Any table as rows, with no kit: a file of one of several kinds, dicts, or a data frame."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from harness.core.errors import InputError
from harness.core.notices import Notice, note
from harness.data.frames import memory_rows, parquet_rows
from harness.data.json_rows import json_rows, jsonl_rows
from harness.data.sheets import csv_rows, workbook_rows
from harness.data.table_files import TableRow, column_name, find_column, no_such_column
from harness.toolkit.decoding import Encodings, read_lines, reading

JSON_LINES = (".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SHEETS = (".csv", ".tsv", *WORKBOOKS)
TABLES = (*SHEETS, *JSON_LINES, ".json", ".parquet")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|summ?e?:?", re.IGNORECASE)


@dataclass
class TableReader:
    """Reads tables, and keeps what a user should be told about how they were read."""

    encodings: Encodings = field(default_factory=Encodings)
    said: list[Notice] = field(default_factory=list)

    @property
    def notices(self) -> list[Notice]:
        return [*self.encodings.notices(), *self.said]

    def rows(
        self, source: Any, id: str | None = None, expect: Collection[str] = ()
    ) -> Iterator[TableRow | InputError]:
        """Each row, or what is wrong with it. One bad row costs no other.

        A row's id is in the column `id` if there is one, or else in one that is called "id".
        """
        path = path_of(source)
        try:
            if isinstance(source, Table):
                self.said += source.notices
                rows = source.copied_rows()
            else:
                rows = self._file(path, (*expect, id or "id")) if path else memory_rows(source)
            for row in _identified(rows, id):
                if isinstance(row, InputError):
                    yield row.in_file(path) if path else row
                    continue
                if row.in_cell and not row.id and _is_total(row):
                    self.said.append(
                        note(
                            "total-left-out",
                            f"Line {row.line} looks like a total, and was left out.",
                            line=row.line,
                        )
                    )
                    continue
                yield row
        except InputError as error:
            yield error.in_file(path) if path else error

    def _file(self, path: Path, expect: Collection[str]) -> Iterator[TableRow | InputError]:
        suffix = path.suffix.lower()
        with reading(path):
            if suffix == ".parquet":
                yield from parquet_rows(path)
            elif suffix in WORKBOOKS:
                yield from workbook_rows(path, expect, self.said)
            elif suffix in (*JSON_LINES, ".json"):
                lines = read_lines(path, self.encodings)
                first = next(lines, "")
                if suffix == ".json" or (first or "").startswith("["):
                    whole = read_lines(path, self.encodings, sys.maxsize - 1)
                    yield from json_rows("".join(filter(None, whole)))
                else:
                    yield from jsonl_rows(chain([first], lines))
            else:
                yield from csv_rows(read_lines(path, self.encodings), expect)


def _is_total(row: TableRow) -> bool:
    """A row that opens with a word for a sum, and then has only gaps and figures."""
    if not _TOTAL.fullmatch(str(next(iter(row.values.values()), ""))):
        return False
    rest = ["" if cell is None else str(cell) for cell in row.values.values()][1:]
    return "" in rest and any(rest) and not any(map(str.isalpha, "".join(rest)))


def path_of(source: Any) -> Path | None:
    if isinstance(source, Table):
        return source.file
    return Path(source) if isinstance(source, str | PathLike) else None


def _identified(
    rows: Iterable[TableRow | InputError], named: str | None
) -> Iterator[TableRow | InputError]:
    """The first row settles whether the table has ids."""
    seen: dict[str, int] = {}
    has_ids, names, column = None, None, None
    for row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        if names != (names := tuple(row.values)):
            column = named and find_column(named, names)
            column = column or next((n for n in ("id", *names) if _is_id(n, names)), None)
        has_ids = bool(column) if has_ids is None else has_ids
        try:
            if has_ids:
                row.id = _id(row.values[column] if column else None)
                if column and column != "id" and column_name(column) == "id":
                    row.values = {"id" if n == column else n: v for n, v in row.values.items()}
                row.values["id"] = row.id
                if (first := seen.get(row.id)) is not None:
                    raise InputError(
                        f"the id {row.id} is repeated; it first stands on line {first}"
                    )
                seen[row.id] = row.line
            elif column:
                raise InputError("this row has an id, and the first row has none")
        except InputError as error:
            yield InputError(error.cause, line=row.line)
        else:
            yield row


def _is_id(name: str, names: Collection[str]) -> bool:
    return name in names and column_name(name) == "id"


def _id(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise InputError("an id must be text or a whole number")
    if not (id := "" if value is None else " ".join(str(value).split())):
        raise InputError("this row has no id")
    return id


@dataclass(frozen=True)
class Table:
    """A whole table. The headings of a CSV or a workbook are in lower case, with underscores."""

    file: Path | None
    columns: tuple[str, ...]
    rows: tuple[TableRow, ...] = field(repr=False)
    errors: tuple[InputError, ...] = ()
    notices: tuple[Notice, ...] = ()

    def column(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if (found := find_column(name, self.columns)) is None:
            raise InputError(no_such_column(name, self.columns), file=self.file)
        return found

    def copied_rows(self) -> Iterator[TableRow | InputError]:
        """The rows and errors in the file's order. Whoever takes them may change them."""
        copies = (replace(row, values=dict(row.values)) for row in self.rows)
        both: Iterable[TableRow | InputError] = merge(
            copies, self.errors, key=lambda row: row.line or sys.maxsize
        )
        return iter(both)


def read_table(
    source: Any, *, id: str | None = None, encoding: str | None = None, expect: Collection[str] = ()
) -> Table:
    """`expect` names columns that help to find the headings. A table with no rows raises."""
    reader, file = TableReader(Encodings(encoding)), path_of(source)
    read = list(reader.rows(source, id, expect))
    rows = tuple(row for row in read if isinstance(row, TableRow))
    errors = tuple(row for row in read if isinstance(row, InputError))
    if not rows:
        raise errors[0] if errors else InputError("there are no rows here", file=file)
    columns = tuple({name: None for row in rows for name in row.values})
    table = Table(file, columns, rows, errors, tuple(reader.notices))
    if id:
        table.column(id)
    return table
