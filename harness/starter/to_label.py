"""The columns that a table has yet to be given, typed by the logged answers or stated choices."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.arms.log_rows import read_log
from harness.arms.recorded import LOG_COLUMNS
from harness.data.log_key import failed_rows
from harness.data.rows import TableRow, find_column
from harness.data.table import Table
from harness.errors import InputError
from harness.starter.compare_options import CompareOptions, recorded_answers
from harness.starter.label_columns import LabelColumn, field_name, stated_kind
from harness.starter.label_types import column_type
from harness.values.blanks import is_missing
from harness.values.lists import split_list
from harness.values.names import field_named, unknown_name
from harness.values.tree import optional

_USUAL_NAMES = ("label", "answer", "right_answer")


def columns_to_fill(asked: CompareOptions, table: Table) -> list[str]:
    if asked.labels:
        return list(dict.fromkeys(find_column(n, table.columns) or n for n in asked.labels))
    if not (asked.predicted or asked.recorded):
        raise InputError(
            "name the column to fill with --label, or that of a system's answers with --predicted"
        )
    names = [name for name in _USUAL_NAMES if not find_column(name, table.columns)]
    if asked.recorded or not names:
        raise InputError("name the column to fill with --label")
    return names[:1]


def filled_cells(rows: Sequence[TableRow], column: str | None) -> list[Any]:
    """A column's cells, less blanks and failed calls."""
    if column is None:
        return []
    failed = failed_rows(rows, [column])
    cells = (row.values.get(column) for place, row in enumerate(rows) if place not in failed)
    return [cell for cell in cells if not is_missing(cell)]


def lone_log(asked: CompareOptions, table: Table) -> str:
    """The column that names the answer where no --label does, as it would in `harness compare`."""
    return table.column(asked.predicted[0]) if len(asked.predicted) == 1 else ""


def labels_to_fill(asked: CompareOptions, table: Table, name: str = "") -> list[LabelColumn]:
    """With no choices and no answers to go by, a label is any text. `name` is a lone field's."""
    stated = dict(stated_kind(given, asked.labels) for given in asked.types)
    listed = dict(_choices(given, asked.labels) for given in asked.choices)
    labels: list[LabelColumn] = []
    for column in asked.labels:
        field = field_name(name or column, [label.field for label in labels])
        if column in listed:
            values, kind = listed[column], stated.get(column, "choice")
        else:
            values = _answers_so_far(asked, table, column)
            kind = stated.get(column, "" if len(set(map(str, values))) > 1 else "text")
        if kind in ("choice", "choices") and not values:
            raise InputError(f"list the choices of {column}, as in --choices {column}=a,b,c")
        found = column_type(values, f"{field}_labels", table.rows[0].separator, kind)
        # Of several fields, a document may lack any one.
        if len(asked.labels) > 1 and not found.can_be_empty:
            found = optional(found)
        labels.append(LabelColumn(column, field, found))
    return labels


def _answers_so_far(asked: CompareOptions, table: Table, column: str) -> list[Any]:
    values = filled_cells(table.rows, find_column(column, table.columns))
    for arm, source in recorded_answers(asked).items():
        if source not in asked.predicted:
            log = read_log(Path(source), LOG_COLUMNS, asked.labels, asked.id, arm)
            values += filled_cells(log.rows, find_column(column, log.columns))
        elif len(asked.labels) == 1:
            values += filled_cells(table.rows, table.column(source))
    words = dict(pair.rpartition("=")[::2] for pair in asked.map)
    return [words.get(value, value) if isinstance(value, str) else value for value in values]


def _choices(given: str, columns: Sequence[str]) -> tuple[str, list[Any]]:
    name, _, rest = given.partition("=")
    column = field_named(name, columns) if rest else None
    if column is None and len(columns) > 1:
        raise InputError(f"--choices takes COLUMN=A,B,C: {unknown_name(name, columns, 'column')}")
    choices = split_list(rest if column else given)
    if len(set(choices)) < 2:
        raise InputError(f"--choices needs two or more, as in a,b,c, and not {given!r}")
    return column or columns[0], choices
