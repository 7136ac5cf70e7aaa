"""The label columns of a table, as the fields of an answer."""

import keyword
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from pydantic import BaseModel

from harness.core.accepted import UNSCORED, alternatives
from harness.data.keys import ABOUT_THE_PACK
from harness.data.rows import TableRow
from harness.errors import InputError
from harness.starter.label_types import KINDS, cell_text, column_type
from harness.values.blanks import is_missing
from harness.values.literals import looks_like_literal, parse_literal
from harness.values.names import bare_name, field_named, unknown_name
from harness.values.scalars import Choice
from harness.values.text import folded
from harness.values.tree import ValueType, optional
from harness.words import plural

# These would hide a type that the class names, or mean something else in a key.
_TAKEN = {"id", "bool", "int", "str", "set", "list", "dict", "float", *ABOUT_THE_PACK}


@dataclass(frozen=True)
class LabelColumn:
    """One label column, as a field of the answer."""

    column: str
    field: str
    type: ValueType
    # How many blank cells were read as an empty list.
    blanks: int = 0

    @property
    def words(self) -> str:
        if self.blanks:
            return f"{self.type.description}; {plural(self.blanks, 'blank')} read as none"
        return self.type.description

    @property
    def choice(self) -> Choice | None:
        """Its listed labels, whether a row has one of them or several."""
        return next((node for node in self.type.walk() if isinstance(node, Choice)), None)


def infer(
    columns: Sequence[str], rows: Sequence[TableRow], types: Sequence[str] = ()
) -> list[LabelColumn]:
    """Each label column with its type. `types` states some of them, each as COLUMN=KIND.

    A row whose label cells are all blank has no key. In any other, a blank cell means none.
    """
    stated = dict(stated_kind(given, columns) for given in types)
    labelled = [row for row in rows if not all(is_missing(row.values.get(c)) for c in columns)]
    labels: list[LabelColumn] = []
    for column in columns:
        cells = [(row, row.values.get(column, UNSCORED)) for row in labelled]
        given = [(row, cell) for row, cell in cells if not is_missing(cell) and cell != UNSCORED]
        if not given:
            raise InputError(f"the column {column} has no label in any row")
        blanks = sum(is_missing(row.values.get(column, UNSCORED)) for row in rows)
        if len({folded(cell_text(cell)) for _, cell in given}) == 1 and len(given) == len(cells):
            mend = "; if a blank means no, fill it in" if blanks else ""
            raise InputError(f"the column {column} has only one label, so there is no job{mend}")
        field = field_name(column, [label.field for label in labels])
        values = [value for row, cell in given for value in _accepted(row, cell)]
        kind = column_type(values, f"{field}_labels", given[0][0].separator, stated.get(column, ""))
        if not kind.can_be_empty and any(is_missing(cell) for _, cell in cells):
            kind = optional(kind)
        empty_lists = blanks if kind.has_parts and rows[0].in_cell else 0
        labels.append(LabelColumn(column, field, kind, empty_lists))
    return labels


def stated_kind(given: str, columns: Sequence[str]) -> tuple[str, str]:
    name, _, kind = given.rpartition("=")
    if not name:
        raise InputError(f"--type takes COLUMN=KIND, and not {given!r}")
    if (column := name if name in columns else field_named(name, columns)) is None:
        raise InputError(f"--type: {unknown_name(name, columns, 'label column')}")
    if (known := field_named(kind, KINDS)) is None:
        raise InputError(f"--type: {unknown_name(kind, KINDS, 'kind')}")
    return column, known


def field_name(column: str, others: Sequence[str]) -> str:
    """A name for any heading that Python, pydantic and a key all take, and no other field has."""
    # Python reads a name in source in this normal form.
    legal = "".join(c if f"a{c}".isidentifier() else " " for c in normalize("NFKC", column))
    name = re.sub(r"\W+", "_", legal).strip("_")
    taken = keyword.iskeyword(name) or hasattr(BaseModel, name) or name in _TAKEN
    if taken or not name.isidentifier():
        name = f"answer_{name}".rstrip("_")
    while bare_name(name) in map(bare_name, others):
        name += f"_{len(others) + 1}"
    return name


def _accepted(row: TableRow, cell: Any) -> list[Any]:
    """Each right answer that a cell gives, with any list or object in it decoded."""
    if row.in_cell and isinstance(cell, str) and looks_like_literal(cell):
        with suppress(InputError):
            cell = parse_literal(cell)
    return [value for value in alternatives(cell) or [cell] if value is not None]
