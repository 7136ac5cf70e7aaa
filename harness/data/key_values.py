"""A key row's values in their types, by the same validation as an arm's answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel, create_model

from harness.core.accepted import UNSCORED
from harness.core.contract import field_for, has_own_rules, jsonable, typed
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.data.answers import Fitted, tidy
from harness.data.literals import parse_literal
from harness.data.validation import reason, validated
from harness.data.values import LISTS, Writing, options, respell
from harness.values.names import unknown_name


def key_fields(kit: Kit, cells: Mapping[str, Any], writing: Writing) -> Fitted:
    """One row's declared fields. One that only a validator refuses is kept, and is a misfit too."""
    own = kit.key.model_fields.keys() if kit.key else ()
    parts = []
    for contract in filter(None, (kit.answer, kit.key)):
        # Where a key type leaves an answer's field out, the kit's graders may read more in it.
        borrowed = kit.key is not None and contract is kit.answer
        mine = {n: tidy(v) for n, v in cells.items() if (n in own) == (contract is kit.key)}
        way = replace(writing, open_objects=True) if borrowed else writing
        # An answer gets its type's defaults, so a key of that same type must get them too.
        parts.append(_row(contract, mine, way, defaults=contract is kit.answer))
    fields = {name: part.fields[name] for name in cells for part in parts if name in part.fields}
    misfits = {name: why for part in parts for name, why in part.misfits.items()}
    return Fitted(fields, misfits)


def _row(
    contract: type[BaseModel], cells: Mapping[str, Any], writing: Writing, *, defaults: bool
) -> Fitted:
    fields, misfits, plain = {}, {}, {}
    for name, cell in cells.items():
        kind = contract.model_fields[name].annotation
        try:
            if _has_marks(value := _decoded(kind, cell, writing)):
                way = writing if value is cell else replace(writing, in_cell=False)
                fields[name] = _marked(contract, name, value, way, defaults)
                continue
            plain[name] = cell
            respelled = respell(kind, cell, writing)
            checked = typed(contract, name, respelled)
        except Exception as error:  # A validator may raise anything.
            misfits[name] = reason(error)
            continue
        as_written = writing.open_objects and isinstance(respelled, list | dict)
        fields[name] = jsonable(respelled) if as_written else checked
        if as_written:
            del plain[name]
        elif not defaults:
            fields[name] = _without_defaults(checked, respelled)
    if plain and has_own_rules(contract):
        ruled, refused = validated(contract, plain, writing)
        for name in plain.keys() & ruled.keys():
            value = ruled[name] if defaults else _without_defaults(ruled[name], fields.get(name))
            fields[name] = value
            misfits.pop(name, None)
        misfits = refused | misfits
    return Fitted(fields, misfits)


def _decoded(kind: Any, cell: Any, writing: Writing) -> Any:
    """A cell's JSON, if it may hold a mark."""
    if writing.in_cell and isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(InputError):
            value = parse_literal(cell) if "any_of" in cell or UNSCORED in cell else cell
            # In a field of text, any other JSON is text.
            return value if _is_any_of(value) or str not in options(kind) else cell
    return cell


def _is_any_of(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["any_of"]


def _has_marks(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_any_of(value) or any(map(_has_marks, value.values()))
    return any(map(_has_marks, value)) if isinstance(value, list) else value == UNSCORED


def _marked(model: type[BaseModel], name: str, value: Any, writing: Writing, defaults: bool) -> Any:
    """A value in which `{"any_of": [...]}` or "?" stands at some depth. Each stays where it is."""
    declared: Any = model.model_fields[name].annotation
    allowed = options(declared)

    def inside(model: type[BaseModel], name: str, item: Any) -> Any:
        return _marked(model, name, item, writing, defaults)

    if value == UNSCORED:
        return value
    if not _has_marks(value):
        one = _row(model, {name: value}, writing, defaults=defaults)
        if name not in one.fields:
            raise InputError(one.misfits[name])
        return one.fields[name]
    if _is_any_of(value):
        if not (isinstance(value["any_of"], list) and value["any_of"]):
            raise InputError('any_of takes a list of one or more values: {"any_of": ["a", "b"]}')
        return {"any_of": [v if v is None else inside(model, name, v) for v in value["any_of"]]}
    faults = []
    for kind in allowed:
        origin, inner = get_origin(kind) or kind, (*get_args(kind), Any, Any)
        try:
            if isinstance(value, list) and origin in LISTS:
                placed = origin is tuple and ... not in inner and len(inner) == len(value) + 2
                kinds = inner if placed else inner[:1] * len(value)
                return [inside(_holder(k), "v", v) for k, v in zip(kinds, value, strict=False)]
            if isinstance(value, dict) and origin in (dict, Mapping):
                return {n: inside(_holder(inner[1]), "v", item) for n, item in value.items()}
            if isinstance(value, dict) and hasattr(kind, "model_fields"):
                return _marked_object(kind, value, writing, defaults)
        except InputError as error:
            faults.append(error)
    if Any in allowed:
        return value
    raise faults[0] if faults else InputError("this field does not hold a list or an object")


def _marked_object(
    model: type[BaseModel], value: dict[str, Any], writing: Writing, defaults: bool
) -> dict[str, Any]:
    fields = {}
    for given, item in value.items():
        if name := field_for(model, given):
            fields[name] = _marked(model, name, item, writing, defaults)
        elif writing.open_objects or model.model_config.get("extra") == "allow":
            fields[given] = item
        else:
            raise InputError(unknown_name(given, list(model.model_fields), "field"))
    for name, info in model.model_fields.items():
        if name not in fields and info.is_required():
            raise InputError(f"{name}: Field required")
        if name not in fields and defaults:
            fields[name] = jsonable(info.get_default(call_default_factory=True))
    return fields


@cache
def _holder(kind: Any) -> type[BaseModel]:
    return create_model("Member", v=(kind, ...))


def _without_defaults(checked: Any, given: Any) -> Any:
    if isinstance(checked, dict) and isinstance(given, dict):
        return {
            n: _without_defaults(checked[n], given[n]) for n in given if n in checked
        } or checked
    if isinstance(checked, list) and isinstance(given, list) and len(checked) == len(given):
        return list(map(_without_defaults, checked, given))
    return checked
