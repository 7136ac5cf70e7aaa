"""Bring an arm's answer into the kit's answer type."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from harness.core.replies import Offered
from harness.values.annotations import record_of
from harness.values.options import FROM_AN_ARM
from harness.values.plain import VALIDATED, jsonable, tidy
from harness.values.validation import TypedFields, validate
from harness.values.validators import has_own_rules, plain_validator


def answer_fields(contract: type[BaseModel], given: Any, *, in_part: bool = False) -> TypedFields:
    """An arm's answer in the kit's type. Names that the type does not declare pass untouched.

    With `in_part`, code may leave fields out of a nested object, for a station to work out.
    """
    if isinstance(given, Offered):
        return _reply_fields(contract, given)
    if not isinstance(given, (dict, BaseModel, Mapping)):  # The abstract check is slow.
        if not isinstance(converted := jsonable(given), dict):
            raise TypeError(f"an arm must return a dict or {contract.__name__}, not {given!r}")
        given = converted
    # A generator can be read only once.
    values = {n: list(v) if hasattr(v, "__next__") else v for n, v in dict(given).items()}
    was_validated = values.pop(VALIDATED, False)
    if has_own_rules(contract) and (was_validated or isinstance(given, contract)):
        return TypedFields(tidy(jsonable(values)))
    typed = _typed(contract, values, keep_undeclared=True)
    if in_part:
        for name in [n for n, fault in typed.faults.items() if fault.code == "missing-field"]:
            del typed.faults[name]
            typed.fields[name] = tidy(typed.as_given.pop(name))
    return typed


def _already_typed(contract: type[BaseModel], values: dict[Any, Any]) -> dict[str, Any] | None:
    """The values as JSON, if pydantic gives them back as they are. Most are, and this is quick."""
    if not (validator := plain_validator(contract)):
        return None
    try:
        plain: dict[str, Any] = jsonable(values)
        checked = validator.validate_python(plain, strict=False, by_name=True)
        given, typed = to_json(plain), to_json(plain | checked, by_alias=False)
    except Exception:  # A default's factory may raise anything.
        return None
    # Text that is not printable ASCII may need cleaning.
    if given != typed or not given.isascii() or b"\\" in given:
        return None
    if len(checked) < len(plain):
        # A name that it passed over may be a field's alias, or its name in another case.
        record = record_of(contract)
        if any(record.field_for(name) for name in plain if name not in checked):
            return None
    return plain


def _typed(
    contract: type[BaseModel], values: dict[Any, Any], *, keep_undeclared: bool
) -> TypedFields:
    if (plain := _already_typed(contract, values)) is not None:
        return TypedFields(plain)
    record, named = record_of(contract), {}
    for given, value in values.items():
        name = record.field_for(str(given))
        # A field's own name comes before any other spelling of it.
        if name is None or name in values:
            name = str(given)
        named[name] = value
    declared = {name: tidy(value) for name, value in named.items() if name in record.fields}
    # To say nothing is to take the defaults only where the type asks for nothing.
    if not declared and any(info.is_required() for info in contract.model_fields.values()):
        return TypedFields(jsonable(named))
    typed = validate(contract, declared, FROM_AN_ARM, keep_undeclared=keep_undeclared)
    fields = typed.fields
    if fields or not typed.faults:
        _add_defaults(contract, fields, named)
    in_order = {name: fields[name] for name in named if name in fields}
    undeclared = {name: jsonable(value) for name, value in named.items() if name not in declared}
    as_given = {name: _as_given(named[name]) for name in typed.faults}
    return TypedFields(in_order | undeclared | fields, typed.faults, as_given)


def _add_defaults(
    contract: type[BaseModel], fields: dict[str, Any], given: Mapping[str, Any]
) -> None:
    for name, info in contract.model_fields.items():
        if name not in given and name not in fields and not info.is_required():
            # A default may be worked out from a field that did not fit.
            with suppress(KeyError):
                default = info.get_default(call_default_factory=True, validated_data=fields)
                fields[name] = jsonable(default)


def _reply_fields(contract: type[BaseModel], reply: Offered) -> TypedFields:
    """A reply answers to the type that it was asked for, and may add nothing to it."""
    asked = reply.contract
    first = _typed(asked, reply, keep_undeclared=False)
    # A related type shares the kit's validators, which have run.
    if issubclass(asked, contract) or issubclass(contract, asked):
        return first
    then = _typed(contract, first.fields, keep_undeclared=True)
    fields = {name: value for name, value in then.fields.items() if name not in first.faults}
    return TypedFields(fields, first.faults | then.faults, first.as_given | then.as_given)


def _as_given(value: Any) -> Any:
    """A value that does not fit, in a form that a row can store."""
    try:
        plain = jsonable(value)
    except ValueError:
        return re.sub(r" at 0x\w+", "", repr(value))
    return str(value) if plain is None and value is not None else plain
