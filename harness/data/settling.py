"""1,234 and 03/04/2026 have two readings each. In a table, the other cells say which is meant."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel

from harness.core.errors import InputError
from harness.data.moments import days_come_first
from harness.data.numbers import marks_of
from harness.data.values import NUMBERS, Writing, options, respell

Cells = Mapping[str, Any]
DATES = (date, datetime)


def settled(contract: type[BaseModel], rows: Mapping[str, Cells]) -> dict[str, Cells]:
    """The rows, with each such value in a spelling that has one reading."""
    numbers, dates = (_fields_of(contract, kinds) for kinds in (NUMBERS, DATES))
    writing = Writing(
        marks=marks_of(_texts(rows.values(), numbers), ""),
        in_cell=True,
        day_first=days_come_first(_texts(rows.values(), dates)),
    )

    def one(name: str, cell: Any) -> Any:
        if isinstance(cell, str) and (name in dates or name in numbers):
            with suppress(InputError):
                return respell((dates | numbers)[name], cell, writing)
        return cell

    return {id: {name: one(name, cell) for name, cell in row.items()} for id, row in rows.items()}


def _fields_of(contract: type[BaseModel], kinds: tuple[type, ...]) -> dict[str, Any]:
    declared: dict[str, Any] = {n: field.annotation for n, field in contract.model_fields.items()}
    return {n: kind for n, kind in declared.items() if any(o in kinds for o in options(kind))}


def _texts(rows: Iterable[Cells], names: Iterable[str]) -> set[str]:
    return {cell for row in rows for name in names if isinstance(cell := row.get(name), str)}
