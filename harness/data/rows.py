"""What every kind of table shares: its rows, and how a column is found by name."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from harness.core.decoding import LIMIT
from harness.errors import InputError
from harness.values.names import bare_name, column_name
from harness.words import shown, suggestion

COMMENT = "#"
# Like WORKBOOK, it stands for the separator of a table that has cells and is no text file.
FRAME = "frame"
TOO_LARGE = f"this row is too large: the limit is {LIMIT:,} characters"


class Line(NamedTuple):
    """A row of a sheet, before its cells have names."""

    number: int
    # As a spreadsheet numbers it: a cell of several lines takes one row.
    row: int
    cells: list[str]
    # Whether a space follows each separator, as in prose, and as it does not in the headings.
    is_sentence: bool = False


@dataclass(slots=True)
class TableRow:
    """One row of any table. `header` is the line that names its columns."""

    line: int
    values: dict[str, Any]
    header: int | None
    # Empty in a row of JSON.
    separator: str = ""
    # Empty in a table that has no ids.
    id: str = ""
    # What the column called id held, before `values` took the row's id from another column.
    id_cell: Any = None
    # Where a person finds it, such as "row 12" or "line 3".
    place: str = ""

    @property
    def in_cell(self) -> bool:
        """Whether its text may stand for a list or a missing value, as it cannot in JSON."""
        return bool(self.separator)

    @property
    def as_written(self) -> dict[str, Any]:
        return self.values if self.id_cell is None else self.values | {"id": self.id_cell}


# Each row of a table, or what is wrong with it.
Rows = Iterator[TableRow | InputError]


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column of this name, or else one whose name differs only in case and spacing."""
    if name in columns:
        return name
    alike = [column for column in columns if bare_name(column) == bare_name(name) != ""]
    return min(alike, key=lambda column: column != column_name(name), default=None)


def is_comment(heading: str, expect: Collection[str]) -> bool:
    """Whether a column is passed over. One that is asked for is not, nor is "# of items"."""
    if not heading.startswith(COMMENT) or heading.lower().startswith(("# of ", "#of ")):
        return False
    asked = (bare_name(name) for name in expect if name.startswith(COMMENT))
    return bare_name(heading) not in asked


def no_such_column(name: str, columns: Collection[str]) -> str:
    return f"there is no column {shown(name)}; {suggestion(name, columns, 'the columns are')}"
