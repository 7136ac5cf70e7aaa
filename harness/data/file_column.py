"""A table's column that names each row's PDF or image."""

from collections.abc import Iterator
from itertools import chain, islice
from os.path import isfile
from pathlib import Path

from harness.core.documents import is_document
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.data.columns import TEXT, arrange
from harness.data.dataset import Dataset
from harness.data.table_files import TableRow, find_column

Rows = Iterator[TableRow | InputError]
_LOOKED_AT = 100


def named_path(table: Path | None, cell: str) -> Path:
    """A name is relative to its table. One that was written on Windows is found anywhere."""
    return (table.parent if table else Path()) / cell.strip().replace("\\", "/")


def file_column(
    kit: Kit, dataset: Dataset, rows: Rows, said: list[Notice], *, if_alone: bool
) -> tuple[str | None, Rows]:
    """The one that `file` names, or else the input that is seen to name files; and the rows.

    With `if_alone`, a table's only input is taken even where the dataset would only point it out.
    """
    if dataset.file_column or dataset.file is False:
        return dataset.file_column, rows
    first = list(islice(rows, _LOOKED_AT))
    cells: dict[str, list[str]] = {}
    for row in first:
        for name, cell in row.values.items() if isinstance(row, TableRow) else ():
            cells.setdefault(name, []).extend(filter(None, [str(cell or "").strip()]))
    inputs = [name for name in arrange(kit, dataset, cells).inputs.values() if name != "id"]
    ids = [] if dataset.inputs else [find_column(dataset.id or "id", cells)]
    alike = [
        name
        for name in filter(None, dict.fromkeys([*inputs, *ids]))
        if 2 * sum(map(is_document, cells[name])) > len(cells[name])
    ]
    # Unlike Path.is_file, this never raises.
    there = [n for n in alike if any(map(isfile, (named_path(dataset.path, c) for c in cells[n])))]
    detects = dataset.file is None and (dataset.inputs or TEXT not in inputs)
    column = there[0] if there and (detects or (if_alone and inputs == there)) else None
    for name in (name for name in alike if name != column and name in inputs):
        if name in there:
            mend = "To read them, name it in `file`; to hear no more, set `file` to false."
            said.append(
                note(
                    "file-column-unnamed",
                    f"The column {name} names files, and is read as text. {mend}",
                    column=name,
                )
            )
        elif detects:
            why = f"there is no file {named_path(dataset.path, cells[name][0])}"
            said.append(
                note(
                    "file-column-broken",
                    f"The column {name} is read as text, since {why}.",
                    column=name,
                )
            )
    return column, chain(first, rows)
