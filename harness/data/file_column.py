"""A table's column that names each row's PDF or image."""

from collections.abc import Iterable
from os.path import isfile  # Unlike Path.is_file, it never raises.
from pathlib import Path

from harness.core.documents import is_document
from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.data.columns import TEXT, arrange
from harness.data.dataset import Dataset
from harness.data.rows import TableRow, find_column
from harness.errors import InputError

ROWS_LOOKED_AT = 100


def named_path(table: Path | None, cell: str) -> Path:
    """The file that a cell names, relative to its table. It may have been written on Windows."""
    return (table.parent if table else Path()) / cell.strip().replace("\\", "/")


def detect_file_column(
    kit: Kit,
    dataset: Dataset,
    rows: Iterable[TableRow | InputError],
    notices: list[Notice],
    *,
    if_alone: bool,
) -> str | None:
    """The input that names files in these rows. Any other that seems to gets a warning.

    With `if_alone`, a table's only input is taken even where the dataset would only point it out.
    """
    cells = _filled_cells(row for row in rows if isinstance(row, TableRow))
    inputs = [name for name in arrange(kit, dataset, cells).inputs.values() if name != "id"]
    ids = [] if dataset.inputs else [find_column(dataset.id or "id", cells)]
    paths = {
        name: [named_path(dataset.path, cell) for cell in cells[name]]
        for name in (*inputs, *ids)
        if name and 2 * sum(map(is_document, cells[name])) > len(cells[name])
    }
    existing = [name for name in paths if any(map(isfile, paths[name]))]
    detects = dataset.file is None and (dataset.inputs or TEXT not in inputs)
    column = existing[0] if existing and (detects or (if_alone and inputs == existing)) else None
    for name in paths:
        if name == column or name not in inputs:
            continue
        if name in existing:
            text = (
                f"The column {name} names files, and is read as text. "
                "To read them, name it in `file`; to hear no more, set `file` to false."
            )
            notices.append(warning("file-column-unnamed", text, column=name))
        elif detects:
            text = f"The column {name} is read as text, since there is no file {paths[name][0]}."
            notices.append(warning("file-column-broken", text, column=name))
    return column


def _filled_cells(rows: Iterable[TableRow]) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = {}
    for row in rows:
        for name, cell in row.values.items():
            filled = cells.setdefault(name, [])
            if text := str(cell or "").strip():
                filled.append(text)
    return cells
