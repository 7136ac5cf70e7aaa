"""A table's column that names each row's PDF or image."""

from collections.abc import Iterator
from itertools import chain, islice
from os.path import isfile
from pathlib import Path

from harness.core.documents import is_document
from harness.core.errors import InputError
from harness.data.columns import TEXT, names_in
from harness.data.dataset import Dataset
from harness.data.table_files import TableRow, find_column

Rows = Iterator[TableRow | InputError]
_LOOKED_AT = 100


def named_path(table: Path | None, cell: str) -> Path:
    """A name is relative to its table. One that was written on Windows is found anywhere."""
    return (table.parent if table else Path()) / cell.strip().replace("\\", "/")


def file_column(dataset: Dataset, rows: Rows, said: list[str]) -> tuple[str | None, Rows]:
    """The one that `file` names, or else the input that is seen to name files; and the rows."""
    if dataset.file_column or dataset.file is False:
        return dataset.file_column, rows
    first = list(islice(rows, _LOOKED_AT))
    cells: dict[str, list[str]] = {}
    for row in first:
        for name, cell in row.values.items() if isinstance(row, TableRow) else ():
            if isinstance(cell, str) and cell.strip():
                cells.setdefault(name, []).append(cell.strip())
    taken = {find_column(name, cells) for name in names_in(dataset)}
    chosen = {find_column(name, cells) for name in dataset.input_columns}
    alike = [
        name
        for name in cells
        if name in (chosen or cells.keys() - taken)
        and 2 * sum(map(is_document, cells[name])) > len(cells[name])
    ]
    there = [n for n in alike if any(isfile(named_path(dataset.path, c)) for c in cells[n])]  # noqa: PTH113 - it never raises.
    detects = dataset.file is None and (chosen or TEXT not in cells)
    column = there[0] if there and detects else None
    for name in (name for name in alike if name != column):
        if name not in there and detects:
            why = f"there is no file {named_path(dataset.path, cells[name][0])}"
            said.append(f"The column {name} is read as text, since {why}.")
        elif name in there:
            mend = "To read them, name it in `file`; to hear no more, set `file` to false."
            said.append(f"The column {name} names files, and is read as text. {mend}")
    return column, chain(first, rows)
