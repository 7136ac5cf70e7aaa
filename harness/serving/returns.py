"""Audited rows go out as a sheet, and answers or labels come back into the log."""

import csv
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.core.files import naming
from harness.core.kit import Kit
from harness.data.rows import TableRow, find_column
from harness.data.sheets import kept_as_text
from harness.data.table import Table, read_table
from harness.errors import InputError
from harness.serving.log import Against, Entry, Log, Returned, append, owner_only
from harness.values.annotations import record_of
from harness.values.blanks import is_missing
from harness.values.containers import ListOf
from harness.values.options import FROM_AN_ARM, ParseOptions
from harness.values.plain import jsonable
from harness.values.scalars import Text
from harness.values.table_locale import options_for_rows
from harness.values.tree import ANYTHING, ValueType
from harness.words import written

KEY = "log_row"


def write_sheet(kit: Kit, entries: Sequence[Entry], file: Path) -> int:
    """Gives its number of rows. It does not show the free answer, which would sway a person."""
    if file.suffix.lower() != ".csv":
        raise InputError("the sheet is a CSV; end its name with .csv", file=file)
    if os.path.lexists(file):
        raise InputError("this exists, and may hold labels; name a new file", file=file)
    rows = {entry.key: entry.inputs for entry in entries}
    inputs = list({name: None for row in rows.values() for name in row})
    # Without the mark, Excel does not take the file for UTF-8.
    with open(file, "x", -1, "utf-8-sig", "backslashreplace", "", opener=owner_only) as stream:
        sheet = csv.writer(stream)
        sheet.writerow(map(kept_as_text, [KEY, *inputs, *kit.answer.model_fields]))
        for key, row in rows.items():
            cells = [kept_as_text(_cell(row.get(name))) for name in inputs]
            sheet.writerow([key, *cells, *[""] * len(kit.answer.model_fields)])
    return len(rows)


def take_back(kit: Kit, log: Log, file: Path, against: Against) -> tuple[int, int]:
    """Add a table's answers to the log. Gives the rows that were matched, and the others."""
    kinds = record_of(kit.answer).fields
    table = read_table(file, hints=[KEY, *kinds])
    if table.errors:
        raise table.errors[0]
    columns = {name: column for name in kinds if (column := find_column(name, table.columns))}
    if not columns:
        table.column(next(iter(kinds)))
    by_heading = {column: kinds[name] for name, column in columns.items()}
    options = options_for_rows(by_heading, (r.values for r in table.rows), table.rows[0].separator)
    filled = [r for r in table.rows if not all(is_missing(r.values.get(c)) for c in by_heading)]
    found: dict[str, Returned] = {}
    with naming(file):
        keys = _keys(log, table, filled)
        for row, key in zip(filled, keys, strict=True):
            cells = {name: row.values[c] for name, c in columns.items() if c in row.values}
            try:
                values = typed(kinds, cells, options)
            except InputError as error:
                raise InputError(error.cause, line=row.line) from None
            if key:
                found[key] = Returned(key=key, against=against, values=values)
        if not found:
            raise InputError("none of its rows both has an answer and is in the log")
    if new := [r for key, r in found.items() if log.returned.get((key, against)) != r.values]:
        append(log.file, new)
    log.returned |= {(key, against): one.values for key, one in found.items()}
    return len(keys) - keys.count(None), keys.count(None)


def typed(
    kinds: Mapping[str, ValueType], cells: Mapping[str, Any], options: ParseOptions
) -> dict[str, Any]:
    """Cells as the answer's values. A label that its type does not list is a new class."""
    values = {}
    for name, cell in cells.items():
        kind = kinds[name]
        if options.in_cell and is_missing(cell) and not kind.can_be_empty:
            continue
        is_listed = any(node.choices and node.python_type is not bool for node in kind.walk())
        if is_listed and not kind.fits(cell, options):
            kind = _opened(kind)
        try:
            values[name] = jsonable(kind.coerce(cell, options))
        except InputError as error:
            raise InputError(f"{name}: {error.cause}") from None
    return values


def typed_answer(kit: Kit, given: Any) -> dict[str, Any]:
    """A user's `then` may give anything: a model, other spellings, or one bare value."""
    record, plain = record_of(kit.answer), jsonable(given)
    if not isinstance(plain, dict) and len(record.fields) == 1:
        [(name, kind)] = record.fields.items()
        if is_missing(plain) and not kind.can_be_empty:
            raise InputError(f"{name} cannot be empty")
        plain = {name: plain}
    named = plain if isinstance(plain, dict) else {}
    cells = {field: cell for name, cell in named.items() if (field := record.field_for(name))}
    if not cells:
        raise InputError(f"it has none of the fields {', '.join(record.fields)}")
    return typed(record.fields, cells, FROM_AN_ARM)


def _opened(kind: ValueType) -> ValueType:
    """A type of the same shape that takes any label."""
    if kind.names is not None:
        return ANYTHING
    return ListOf(Text(), is_set=kind.is_set) if kind.has_parts else Text()


def _keys(log: Log, table: Table, rows: Sequence[TableRow]) -> list[str | None]:
    """The logged row that each is about: by the sheet's own column, its inputs, or its id."""
    if column := find_column(KEY, table.columns):
        known = {entry.key for entry in log.entries}
        return [key if (key := _cell(row.values.get(column))) in known else None for row in rows]
    names = list({name: None for entry in log.entries for name in entry.inputs})
    columns = [column for name in names if (column := find_column(name, table.columns))]
    has_ids = table.rows[0].id and any(entry.id for entry in log.entries)
    if not has_ids and len(columns) < len(names):
        raise InputError(f"it needs the column {KEY}, the rows' own id, or {', '.join(names)}")

    def said(values: Mapping[str, Any], among: Sequence[str]) -> tuple[str, ...]:
        return tuple(" ".join(_cell(values.get(name)).split()) for name in among)

    by_id, by_inputs = defaultdict(set), {}
    for entry in log.entries:
        by_id[entry.id].add(key := entry.key)
        by_inputs[said(entry.inputs, names)] = key
    keys = []
    for row in rows:
        found = by_inputs.get(said(row.values, columns))
        if not found and has_ids:
            # A data frame with a gap in a column of whole numbers writes 7 as 7.0.
            with_id = by_id[row.id] or by_id[row.id.removesuffix(".0")]
            if len(with_id) > 1:
                cause = f"several logged rows have the id {row.id}; give {', '.join(names)} too"
                raise InputError(cause, line=row.line)
            found = min(with_id, default=None)
        keys.append(found)
    return keys


def _cell(value: Any) -> str:
    return "" if value is None else written(value)
