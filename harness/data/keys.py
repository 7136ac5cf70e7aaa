"""The key: the right answers, one row a pack, each value in its field's type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

from pydantic import BaseModel, ValidationError

from harness.core.contract import field_for, typed
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.data.numbers import looks_like_dollars, marks_of
from harness.data.table_files import COMMENT, WORKBOOK, TableRow
from harness.data.values import (
    NUMBERS,
    Writing,
    can_be_empty,
    days_come_first,
    field_named,
    options,
    respell,
    unknown_name,
)

# What a key may say about a pack, beside its answer.
ABOUT_THE_PACK: dict[str, Any] = {
    "family": str,
    "decided_by": str,
    "slices": list[str],
    "planted": Any,
    "readings": dict[str, str],
}
NOT_KEYED = "?"
_REMEMBERED = 20_000


@dataclass(frozen=True)
class Column:
    """`contract` is the type that declares the column, if one does."""

    name: str
    kind: Any = Any
    contract: type[BaseModel] | None = None
    is_answer: bool = True
    in_cents: bool = False


@cache
def key_columns(kit: Kit) -> dict[str, Column]:
    """Every column that this kit's key may have, other than `id`."""
    columns = {name: Column(name, kind, is_answer=False) for name, kind in ABOUT_THE_PACK.items()}
    for graded in kit.graded:
        columns[graded.needs or graded.name] = Column(graded.needs or graded.name)
    for contract in filter(None, (kit.answer, kit.key)):
        for name, field in contract.model_fields.items():
            in_cents = bool(re.search(r"(?:\b|_)cents\b", f"{name} {field.description}"))
            columns[name] = Column(name, field.annotation, contract, in_cents=in_cents)
    return columns


def key_column_named(kit: Kit, heading: str) -> str | None:
    """The key's column that a heading stands for."""
    known = key_columns(kit)
    name = heading if heading in known else field_named(heading, list(known))
    return name or field_for(kit.key or kit.answer, heading) or field_for(kit.answer, heading)


def type_keys(
    kit: Kit, rows: Sequence[TableRow], file: Path | None, *, null_is_empty: bool = False
) -> list[InputError]:
    """Turn each row's `values` into its key, in place, and say what is wrong with the rest.

    A cell that does not fit costs no other. A row that answers nothing gets an empty key.
    """
    columns, errors = _match_columns(kit, rows, file)
    separator = rows[0].separator if rows else ""
    # A workbook's numeric cells come with a decimal point, whatever its text cells use.
    numbers = chain(_written_as(NUMBERS, rows, columns), ["0.5"] * (separator == WORKBOOK))
    writing = Writing(
        marks=marks_of(numbers, separator),
        in_cell=bool(separator),
        day_first=days_come_first(_written_as((date,), rows, columns)),
    )
    # Labels repeat, so each distinct row of them is typed once.
    known: dict[str, tuple[dict[str, Any], list[str]]] = {}
    for row in rows:
        row.values.pop("id", None)
        if (read := known.get(spelled := repr(row.values))) is None:
            cells = [(columns[n], value) for n, value in row.values.items() if n in columns]
            read = _typed_row(kit, cells, writing, null_is_empty)
            if len(known) < _REMEMBERED:
                known[spelled] = read
        values, faults = read
        errors += [InputError(fault, file=file, line=row.line) for fault in faults]
        row.values = {"id": row.id, **values} if values else {}
    return errors


def _match_columns(
    kit: Kit, rows: Sequence[TableRow], file: Path | None
) -> tuple[dict[str, Column], list[InputError]]:
    """The column that each heading stands for. An unknown heading is reported once."""
    known = key_columns(kit)
    takes_any = (kit.key or kit.answer).model_config.get("extra") == "allow"
    first_lines = {name: row.header for row in reversed(rows) for name in row.values}
    columns, errors = {}, []
    for given, line in first_lines.items():
        if given == "id":
            continue
        if name := key_column_named(kit, given):
            columns[given] = known[name]
        elif takes_any:
            columns[given] = Column(given)
        else:
            cause = unknown_name(given, list(known), "key column")
            cause = f"{cause} (a comment's name starts with {COMMENT})"
            errors.append(InputError(cause, file=file, line=line))
    return columns, errors


def _written_as(
    kinds: tuple[type, ...], rows: Sequence[TableRow], columns: dict[str, Column]
) -> Iterator[str]:
    for name, column in columns.items():
        if any(option in kinds for option in options(column.kind)):
            yield from {cell for row in rows if isinstance(cell := row.values.get(name), str)}


def _typed_row(
    kit: Kit, cells: list[tuple[Column, Any]], writing: Writing, null_is_empty: bool
) -> tuple[dict[str, Any], list[str]]:
    """A row's values and its faults."""
    if writing.in_cell:
        cells = [(column, "" if value is None else value) for column, value in cells]
    elif null_is_empty:
        cells = [(c, v) for c, v in cells if v is not None or NoneType in options(c.kind)]
    answers = [(column, value) for column, value in cells if column.is_answer]
    blank = writing.in_cell and all(value in ("", NOT_KEYED) for _, value in answers)
    if blank and not all(can_be_empty(column.kind) for column, _ in answers):
        return {}, []
    values: dict[str, Any] = {}
    faults, keyed = [], False
    for column, value in cells:
        if _says_nothing(column, value, writing):
            continue
        if column.name in values:
            faults.append(f"{column.name} is given twice")
            continue
        try:
            values[column.name] = _typed(kit, column, value, writing)
            keyed = keyed or column.is_answer
        except InputError as error:
            faults.append(f"{column.name}: {error.cause}")
    return values if keyed else {}, faults


def _says_nothing(column: Column, value: Any, writing: Writing) -> bool:
    if not column.is_answer and value is None:
        return True
    if not writing.in_cell or value not in ("", NOT_KEYED):
        return False
    return value == NOT_KEYED or not (column.is_answer and can_be_empty(column.kind))


def _typed(kit: Kit, column: Column, value: Any, writing: Writing) -> Any:
    whole_cents = column.in_cents and int in options(column.kind)
    if whole_cents and isinstance(value, str) and looks_like_dollars(value):
        raise InputError("this is a count of cents; write it with no currency sign or decimals")
    # Where a key type leaves an answer's field out, the kit's graders may read more in it.
    borrowed = kit.key is not None and column.contract is kit.answer
    value = respell(
        column.kind, value, replace(writing, open_objects=True) if borrowed else writing
    )
    if column.name in ("decided_by", "slices") and not column.is_answer:
        return [_slice(kit, v) for v in value] if isinstance(value, list) else _slice(kit, value)
    if column.contract is None:
        return value
    try:
        checked = typed(column.contract, column.name, value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        steps = (f"item {step + 1}" if isinstance(step, int) else step for step in first["loc"])
        raise InputError(
            ": ".join((*steps, first["msg"].replace("Input should", "must")))
        ) from None
    if borrowed and isinstance(value, list | dict):
        return value
    # An answer gets its type's defaults, so a key of that same type must get them too.
    return checked if column.contract is kit.answer else _without_defaults(checked, value)


def _slice(kit: Kit, name: str) -> str:
    """A slice as the kit spells it, so that "Sentence" does not drop a pack out of "sentence"."""
    declared = {*kit.slices, *(measure.where for measure in kit.scores if measure.where)}
    return name if name in declared else field_named(name, list(declared)) or name


def _without_defaults(checked: Any, given: Any) -> Any:
    if isinstance(checked, dict) and isinstance(given, dict):
        return {
            n: _without_defaults(checked[n], given[n]) for n in given if n in checked
        } or checked
    if isinstance(checked, list) and isinstance(given, list) and len(checked) == len(given):
        return list(map(_without_defaults, checked, given))
    return checked
