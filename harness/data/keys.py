"""The key: the right answers, one row a pack, each value in its field's type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from harness.core.accepted import UNSCORED
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.data.key_values import key_fields
from harness.data.rows import COMMENT, TableRow
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.blanks import is_missing
from harness.values.containers import DictOf, ListOf
from harness.values.names import field_named, unknown_name
from harness.values.numbers import looks_like_dollars
from harness.values.options import ParseOptions
from harness.values.scalars import Integer, Text
from harness.values.table_locale import options_for_rows
from harness.values.tree import ANYTHING, ValueType
from harness.words import plural

# What a key may say about a pack, beside its answer.
ABOUT_THE_PACK: dict[str, ValueType] = {
    "family": Text(),
    "decided_by": Text(),
    "slices": ListOf(Text()),
    "planted": ANYTHING,
    "readings": DictOf(Text(), Text()),
}
_EMPTY = ("", UNSCORED, None)
_REMEMBERED = 30_000


@dataclass(frozen=True)
class KeyColumn:
    """A column that a key may have."""

    name: str
    kind: ValueType = ANYTHING
    # Whether it is a field of the answer type or the key type.
    is_declared: bool = False
    is_answer: bool = True
    in_cents: bool = False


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
            kind = record_of(contract).fields[name]
            columns[name] = KeyColumn(name, kind, is_declared=True, in_cents=in_cents)
    return columns


def key_column_named(kit: Kit, heading: str) -> str | None:
    """The key's column that a heading stands for."""
    known = key_columns(kit)
    name = heading if heading in known else field_named(heading, list(known))
    name = name or record_of(kit.key or kit.answer).field_for(heading)
    return name or record_of(kit.answer).field_for(heading)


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
    kinds = {heading: column.kind for heading, column in columns.items()}
    separator = rows[0].separator if rows else ""
    options = options_for_rows(kinds, (row.values for row in rows), separator)
    answers = {heading: column for heading, column in columns.items() if column.is_answer}
    graded, doubts = {column.name for column in answers.values()}, []
    blank_is_unlabelled = options.in_cell and not all(kinds[h].can_be_empty for h in answers)
    # Labels repeat, and typing one is slow.
    remembered: dict[str, _Typed] = {}
    for row in rows:
        given = (_in_cell(column, row.values.get(heading)) for heading, column in answers.items())
        if blank_is_unlabelled and all(cell in _EMPTY for cell in given):
            row.values = {}
            continue
        cells = {heading: cell for heading, cell in row.values.items() if heading in columns}
        if (typed := remembered.get(spelled := repr(cells))) is None:
            typed = _typed(kit, [(columns[name], cell) for name, cell in cells.items()], options)
            if len(remembered) < _REMEMBERED:
                remembered[spelled] = typed
        doubts += [f"line {row.line}: {doubt}" for doubt in typed.doubts]
        errors += [InputError(fault, file=file, line=row.line) for fault in typed.faults]
        row.values = {} if graded.isdisjoint(typed.values) else {"id": row.id, **typed.values}
    if doubts:
        text = (
            f"The answer type's own rules refuse {plural(len(doubts), 'value')} of the key, "
            f"which no valid answer can match ({doubts[0]})."
        )
        notices.append(note("key-refused-by-type", text, values=len(doubts)))
    return errors


def _match_columns(
    kit: Kit, rows: Sequence[TableRow], file: Path | None
) -> tuple[dict[str, KeyColumn], list[InputError]]:
    """The column that each heading stands for. An unknown heading is reported once."""
    known = key_columns(kit)
    takes_any = record_of(kit.key or kit.answer).allows_extra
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


def _in_cell(column: KeyColumn, value: Any) -> Any:
    """A missing value is an empty cell, unless the field could hold it as text."""
    kind = column.kind
    if value is None:
        return ""
    if is_missing(value) and kind.known and not kind.is_text and value not in kind.choices:
        return ""
    return value


def _typed(kit: Kit, cells: list[tuple[KeyColumn, Any]], options: ParseOptions) -> _Typed:
    given, declared = {}, {}
    names = [column.name for column, _ in cells if column.is_answer]
    faults = [f"{name} is given twice" for name in dict.fromkeys(names) if names.count(name) > 1]
    for column, value in cells:
        if options.in_cell:
            value = _in_cell(column, value)
        if _says_nothing(column, value, options):
            continue
        try:
            if column.is_declared:
                given[column.name] = declared[column.name] = _checked_for_cents(column, value)
            else:
                given[column.name] = _undeclared(kit, column, value, options)
        except InputError as error:
            faults.append(f"{column.name}: {error.cause}")
    typed = key_fields(kit, declared, options)
    doubts = []
    for name, why in typed.misfits.items():
        if name in typed.fields:
            doubts.append(f"{name}: {why}")
        # Null, where the field cannot be null, is how JSON writes a missing label.
        elif given.pop(name, None) is not None:
            faults.append(f"{name}: {why}")
    return _Typed(given | typed.fields, faults, doubts)


def _says_nothing(column: KeyColumn, value: Any, options: ParseOptions) -> bool:
    if not column.is_answer and value is None:
        return True
    if not options.in_cell or value not in _EMPTY:
        return False
    return value == UNSCORED or not (column.is_answer and column.kind.can_be_empty)


def _checked_for_cents(column: KeyColumn, value: Any) -> Any:
    whole_cents = column.in_cents and Integer() in column.kind.members
    if whole_cents and isinstance(value, str) and looks_like_dollars(value):
        raise InputError("this is a count of cents; write it with no currency sign or decimals")
    return value


def _undeclared(kit: Kit, column: KeyColumn, value: Any, options: ParseOptions) -> Any:
    value = column.kind.coerce(value, options)
    if column.name in ("decided_by", "slices") and not column.is_answer:
        return [_slice(kit, v) for v in value] if isinstance(value, list) else _slice(kit, value)
    return value


def _slice(kit: Kit, name: str) -> str:
    """A slice as the kit spells it, so that "Sentence" does not drop a pack out of "sentence"."""
    declared = {*kit.slices, *(measure.where for measure in kit.scores if measure.where)}
    return name if name in declared else field_named(name, list(declared)) or name
