"""The key: the right answers, one row a pack."""

from pathlib import Path

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.project.tables import TableRow, read_rows


def read_key(kit: Kit, path: Path) -> tuple[dict[str, TableRow], list[InputError]]:
    """The rows by pack id, and what is wrong with the others."""
    rows: dict[str, TableRow] = {}
    errors = []
    for row in read_rows(path):
        if isinstance(row, InputError):
            errors.append(row)
        elif row.id in rows:
            errors.append(InputError(f"the id {row.id} is repeated", file=path, line=row.line))
        else:
            rows[row.id] = row
    return rows, errors
