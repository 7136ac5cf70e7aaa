"""The key: the right answers, one row a pack, each value in its field's type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from harness.core.accepted import UNSCORED
from harness.core.contract import field_for, has_own_rules
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.core.words import plural
from harness.data.key_values import key_fields
from harness.data.numbers import looks_like_dollars
from harness.data.settling import writing_of
from harness.data.table_files import COMMENT, TableRow
from harness.data.values import Writing, can_be_empty, choices_of, is_missing, options, respell
from harness.values.names import field_named, unknown_name

# What a key may say about a pack, beside its answer.
ABOUT_THE_PACK: dict[str, Any] = {
    "family": str,
    "decided_by": str,
    "slices": list[str],
    "planted": Any,
    "readings": dict[str, str],
}
_EMPTY = ("", UNSCORED, None)
_AMOUNT = re.compile(r"(?:0|[1-9][0-9]{0,14})\.[0-9]{1,2}")
_REMEMBERED = 30_000


@dataclass(frozen=True)
class KeyColumn:
    """`contract` is the type that declares the column, if one does."""

    name: str
    kind: Any = Any
    contract: type[BaseModel] | None = None
    is_answer: bool = True
    in_cents: bool = False
    # Its type, if that has no bounds.
    unbounded: Any = None


@cache
def key_columns(kit: Kit) -> dict[str, KeyColumn]:
    """Every column that this kit's key may have, other than `id`."""
    columns = {
        name: KeyColumn(name, kind, is_answer=False) for name, kind in ABOUT_THE_PACK.items()
    }
    for graded in kit.graded:
        columns[graded.column] = KeyColumn(graded.column)
    for contract in filter(None, (kit.answer, kit.key)):
        for name, field in contract.model_fields.items():
            in_cents = bool(re.search(r"(?:\b|_)cents\b", f"{name} {field.description}"))
            unbounded = None if field.metadata else field.annotation
            columns[name] = KeyColumn(name, field.annotation, contract, True, in_cents, unbounded)
    return columns


def key_column_named(kit: Kit, heading: str) -> str | None:
    """The key's column that a heading stands for."""
    known = key_columns(kit)
    name = heading if heading in known else field_named(heading, list(known))
    return name or field_for(kit.key or kit.answer, heading) or field_for(kit.answer, heading)


class _Typed(NamedTuple):
    values: dict[str, Any]
    faults: list[str]
    # What a validator says against a value that is kept.
    doubts: list[str]


def type_keys(
    kit: Kit, rows: Sequence[TableRow], file: Path | None, notices: list[Notice]
) -> list[InputError]:
    """Turn each row's `values` into its key, in place, and say what is wrong with the rest.

    A cell that does not fit costs no other. A row that answers nothing gets an empty key.
    """
    columns, errors = _match_columns(kit, rows, file)
    separator = rows[0].separator if rows else ""
    writing = writing_of(lambda kinds: _written_as(kinds, rows, columns), separator)
    answers = {heading: column for heading, column in columns.items() if column.is_answer}
    graded, doubts = {column.name for column in answers.values()}, []
    may_be_blank = writing.in_cell and not all(can_be_empty(c.kind) for c in answers.values())
    # Labels repeat, so each is typed once. Validators may weigh one field against another.
    by_row = any(map(has_own_rules, filter(None, (kit.answer, kit.key))))
    known: dict[str, _Typed] = {}
    for row in rows:
        cells, key = (
            [cell for cell in row.values.items() if cell[0] in columns],
            dict[str, Any](id=row.id),
        )
        if may_be_blank and all(
            _in_cell(c, row.values.get(h)) in _EMPTY for h, c in answers.items()
        ):
            cells = []
        if len(graded) < len(answers):
            names = [columns[heading].name for heading, _ in cells]
            twice = (name for name in sorted(graded) if names.count(name) > 1)
            errors += [InputError(f"{n} is given twice", file=file, line=row.line) for n in twice]
        for part in [cells] if by_row else zip(cells):
            if not by_row:
                column = columns[part[0][0]]
                if (number := _evident_number(column.unbounded, part[0][1])) is not None:
                    key[column.name] = number
                    continue
            if (typed := known.get(spelled := repr(part))) is None:
                typed = _typed(kit, [(columns[name], value) for name, value in part], writing)
                if len(known) < _REMEMBERED:
                    known[spelled] = typed
            key |= typed.values
            if typed.faults or typed.doubts:
                errors += [InputError(fault, file=file, line=row.line) for fault in typed.faults]
                doubts += [f"line {row.line}: {doubt}" for doubt in typed.doubts]
        row.values = {} if graded.isdisjoint(key) else key
    if doubts:
        notices.append(
            note(
                "key-refused-by-type",
                f"The answer type's own rules refuse {plural(len(doubts), 'value')} of the key, "
                f"which no valid answer can match ({doubts[0]}).",
                values=len(doubts),
            )
        )
    return errors


def _evident_number(kind: Any, value: Any) -> int | str | None:
    """Figures seldom repeat, and most need no reading. None is for every other value."""
    if type(value) is not str:
        return value if type(value) is kind is int else None
    if kind is int:
        return int(value) if len(value) < 19 and value.isascii() and value.isdigit() else None
    return value if kind is Decimal and _AMOUNT.fullmatch(value) else None


def _match_columns(
    kit: Kit, rows: Sequence[TableRow], file: Path | None
) -> tuple[dict[str, KeyColumn], list[InputError]]:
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
            columns[given] = KeyColumn(given)
        else:
            cause = unknown_name(given, list(known), "key column")
            cause = f"{cause} (a comment's name starts with {COMMENT})"
            errors.append(InputError(cause, file=file, line=line))
    return columns, errors


def _written_as(
    kinds: tuple[type, ...], rows: Sequence[TableRow], columns: dict[str, KeyColumn]
) -> Iterator[str]:
    for name, column in columns.items():
        if any(option in kinds for option in options(column.kind)):
            yield from {cell for row in rows if isinstance(cell := row.values.get(name), str)}


def _in_cell(column: KeyColumn, value: Any) -> Any:
    """A missing value is an empty cell, unless the field could hold it as text."""
    if is_missing(value):
        allowed = options(column.kind)
        return value if any(o in (str, Any) or value in choices_of(o) for o in allowed) else ""
    return "" if value is None else value


def _typed(kit: Kit, cells: list[tuple[KeyColumn, Any]], writing: Writing) -> _Typed:
    given, declared, faults = {}, {}, []
    for column, value in cells:
        if writing.in_cell:
            value = _in_cell(column, value)
        if _says_nothing(column, value, writing):
            continue
        try:
            if column.contract:
                given[column.name] = declared[column.name] = _checked_for_cents(column, value)
            else:
                given[column.name] = _undeclared(kit, column, value, writing)
        except InputError as error:
            faults.append(f"{column.name}: {error.cause}")
    fitted = key_fields(kit, declared, writing)
    doubts = []
    for name, why in fitted.misfits.items():
        if name in fitted.fields:
            doubts.append(f"{name}: {why}")
        # Null, where the field cannot be null, is how JSON writes a missing label.
        elif given.pop(name, None) is not None:
            faults.append(f"{name}: {why}")
    return _Typed(given | fitted.fields, faults, doubts)


def _says_nothing(column: KeyColumn, value: Any, writing: Writing) -> bool:
    if not column.is_answer and value is None:
        return True
    if not writing.in_cell or value not in _EMPTY:
        return False
    return value == UNSCORED or not (column.is_answer and can_be_empty(column.kind))


def _checked_for_cents(column: KeyColumn, value: Any) -> Any:
    whole_cents = column.in_cents and int in options(column.kind)
    if whole_cents and isinstance(value, str) and looks_like_dollars(value):
        raise InputError("this is a count of cents; write it with no currency sign or decimals")
    return value


def _undeclared(kit: Kit, column: KeyColumn, value: Any, writing: Writing) -> Any:
    value = respell(column.kind, value, writing)
    if column.name in ("decided_by", "slices") and not column.is_answer:
        return [_slice(kit, v) for v in value] if isinstance(value, list) else _slice(kit, value)
    return value


def _slice(kit: Kit, name: str) -> str:
    """A slice as the kit spells it, so that "Sentence" does not drop a pack out of "sentence"."""
    declared = {*kit.slices, *(measure.where for measure in kit.scores if measure.where)}
    return name if name in declared else field_named(name, list(declared)) or name
