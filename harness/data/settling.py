"""1,234 and 03/04/2026 have two readings each. In a table, the other cells say which is meant."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from itertools import chain
from typing import Any

from pydantic import BaseModel

from harness.core.errors import InputError
from harness.data.moments import days_come_first
from harness.data.numbers import marks_of
from harness.data.values import NUMBERS, Writing, options, respell
from harness.values.table_locale import WORKBOOK

Cells = Mapping[str, Any]
_DATES = (date, datetime)
_SHAPE = str.maketrans("23456789", "11111111")


def writing_of(texts: Callable[[tuple[type, ...]], Iterable[str]], separator: str) -> Writing:
    """How a table writes its values. `texts` gives its text cells in fields of some types."""
    # A workbook's numeric cells come with a decimal point, whatever its text cells use.
    numbers = chain(texts(NUMBERS), ["0.5"] * (separator == WORKBOOK))
    return Writing(
        marks=marks_of({number.translate(_SHAPE) for number in numbers}, separator),
        in_cell=bool(separator),
        day_first=days_come_first(texts(_DATES)),
    )


def settled(contract: type[BaseModel], rows: Mapping[str, Cells]) -> dict[str, Cells]:
    """The rows, with each such value in a spelling that has one reading."""
    kinds = _fields_of(contract, (*NUMBERS, *_DATES))
    writing = writing_of(lambda of: _texts(rows.values(), _fields_of(contract, of)), ",")

    def one(name: str, cell: Any) -> Any:
        if isinstance(cell, str) and name in kinds:
            with suppress(InputError):
                return respell(kinds[name], cell, writing)
        return cell

    return {id: {name: one(name, cell) for name, cell in row.items()} for id, row in rows.items()}


def _fields_of(contract: type[BaseModel], kinds: tuple[type, ...]) -> dict[str, Any]:
    declared: dict[str, Any] = {n: field.annotation for n, field in contract.model_fields.items()}
    return {n: kind for n, kind in declared.items() if any(o in kinds for o in options(kind))}


def _texts(rows: Iterable[Cells], names: Iterable[str]) -> set[str]:
    return {cell for row in rows for name in names if isinstance(cell := row.get(name), str)}
