"""Bring a key row's values into their types, by the same validation as an arm's answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model

from harness.core.accepted import UNSCORED, alternatives
from harness.core.kit import Kit
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.containers import DictOf, ListOf, Record, TupleOf
from harness.values.literals import parse_literal
from harness.values.misfits import as_misfit
from harness.values.names import unknown_name
from harness.values.options import ParseOptions
from harness.values.plain import jsonable, tidy
from harness.values.tree import ValueType
from harness.values.validation import TypedFields, validate
from harness.values.validators import adapter, has_own_rules


def key_fields(kit: Kit, cells: Mapping[str, Any], options: ParseOptions) -> TypedFields:
    """One row's declared fields. One that only a validator refuses is kept, and is a misfit too."""
    values = {name: tidy(cell) for name, cell in cells.items()}
    if kit.key is None:
        return _KeyReader(options, defaults=True).row(kit.answer, values)
    own = {name: value for name, value in values.items() if name in kit.key.model_fields}
    borrowed = {name: value for name, value in values.items() if name not in own}
    # Where a key type leaves an answer's field out, the kit's graders may read more in it.
    lenient = replace(options, open_objects=True)
    parts = [
        _KeyReader(lenient, defaults=True).row(kit.answer, borrowed),
        _KeyReader(options, defaults=False).row(kit.key, own),
    ]
    fields = {name: part.fields[name] for name in cells for part in parts if name in part.fields}
    return TypedFields(fields, {name: why for part in parts for name, why in part.faults.items()})


@dataclass(frozen=True)
class _KeyReader:
    """Reads values in which a mark, `{"any_of": [...]}` or "?", may stand at any depth."""

    options: ParseOptions
    # An answer gets its type's defaults, so a key of that same type must get them too.
    defaults: bool

    def row(self, model: type[BaseModel], cells: Mapping[str, Any]) -> TypedFields:
        kinds, fields, faults = record_of(model).fields, {}, {}
        # The cells that the model's own validators have yet to see.
        unruled = {}
        for name, cell in cells.items():
            try:
                if _has_marks(value := self._decoded(kinds[name], cell)):
                    # What was decoded from a cell is JSON, in which text is meant as text.
                    options = replace(self.options, in_cell=self.options.in_cell and value is cell)
                    fields[name] = replace(self, options=options)._field(model, name, value)
                    continue
                unruled[name] = cell
                if type(cell) in (str, int, bool) and type(cell) is kinds[name].annotation:
                    fields[name] = cell  # It is of just that type, which has no bounds.
                    continue
                coerced = kinds[name].coerce(cell, self.options)
                checked = jsonable(adapter(model, name).validate_python(coerced, by_name=True))
            except Exception as error:  # A validator may raise anything.
                faults[name] = as_misfit(error)
                continue
            if self.options.open_objects and isinstance(coerced, list | dict):
                fields[name] = jsonable(coerced)
                del unruled[name]
            else:
                fields[name] = self._kept(checked, coerced)
        if unruled and has_own_rules(model):
            ruled = validate(model, unruled, self.options)
            for name in unruled.keys() & ruled.fields.keys():
                fields[name] = self._kept(ruled.fields[name], fields.get(name))
                faults.pop(name, None)
            faults = ruled.faults | faults
        return TypedFields(fields, faults)

    def _kept(self, checked: Any, given: Any) -> Any:
        return checked if self.defaults else _without_defaults(checked, given)

    def _decoded(self, kind: ValueType, cell: Any) -> Any:
        """A cell's JSON, if it may hold a mark."""
        is_json = self.options.in_cell and isinstance(cell, str) and cell.startswith(("[", "{"))
        if is_json and ("any_of" in cell or UNSCORED in cell):
            with suppress(InputError):
                value = parse_literal(cell)
                # In a field of text, any other JSON is text.
                if _is_any_of(value) or not kind.is_text:
                    return value
        return cell

    def _field(self, model: type[BaseModel], name: str, value: Any) -> Any:
        """One field's value, with each mark left where it stands."""
        if value == UNSCORED:
            return value
        if not _has_marks(value):
            typed = self.row(model, {name: value})
            if name not in typed.fields:
                raise typed.faults[name]
            return typed.fields[name]
        if _is_any_of(value):
            if not (accepted := alternatives(value)):
                raise InputError('any_of takes one or more values, as in {"any_of": ["a", "b"]}')
            return {"any_of": [v if v is None else self._field(model, name, v) for v in accepted]}
        members, faults = record_of(model).fields[name].members, []
        for kind in members:
            try:
                if isinstance(value, list) and isinstance(kind, ListOf | TupleOf):
                    return [self._part(kind.item(at), item) for at, item in enumerate(value)]
                if isinstance(value, dict) and isinstance(kind, Record):
                    return self._record(kind, value)
                if isinstance(value, dict) and isinstance(kind, DictOf):
                    return {key: self._part(kind.values, item) for key, item in value.items()}
            except InputError as error:
                faults.append(error)
        if not all(kind.known for kind in members):
            return value
        raise faults[0] if faults else InputError("this field does not hold a list or an object")

    def _part(self, kind: ValueType, value: Any) -> Any:
        return self._field(_holder(kind.annotation), "value", value)

    def _record(self, kind: Record, value: dict[str, Any]) -> dict[str, Any]:
        declared, fields = getattr(kind.origin, "model_fields", {}), {}
        for given, item in value.items():
            name = kind.field_for(given)
            if name and name in declared:
                fields[name] = self._field(kind.origin, name, item)
            elif name:
                fields[name] = self._part(kind.fields[name], item)
            elif self.options.open_objects or kind.allows_extra:
                fields[given] = item
            else:
                raise InputError(unknown_name(given, list(kind.fields), "field"))
        for name, info in declared.items():
            if name not in fields and info.is_required():
                raise InputError(f"{name}: Field required")
            if name not in fields and self.defaults:
                fields[name] = jsonable(info.get_default(call_default_factory=True))
        return fields


def _is_any_of(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["any_of"]


def _has_marks(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_any_of(value) or any(map(_has_marks, value.values()))
    return any(map(_has_marks, value)) if isinstance(value, list) else value == UNSCORED


@cache
def _holder(annotation: Any) -> type[BaseModel]:
    """A model with one field, so that a list's member can be read as a field is."""
    return create_model("Member", value=(annotation, ...))


def _without_defaults(checked: Any, given: Any) -> Any:
    """A checked value, without the fields that validation added to it."""
    if isinstance(checked, dict) and isinstance(given, dict):
        kept = {
            name: _without_defaults(checked[name], given[name]) for name in given if name in checked
        }
        return kept or checked
    if isinstance(checked, list) and isinstance(given, list) and len(checked) == len(given):
        return list(map(_without_defaults, checked, given))
    return checked
