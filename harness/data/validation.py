"""Values through a type's own validation. A field that does not fit costs no other."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from pydantic import BaseModel, ValidationError, field_validator
from pydantic_core import PydanticUndefined

from harness.core.contract import NOT_A_CHOICE, adapter, has_own_rules, jsonable, rules_in, typed
from harness.core.errors import InputError
from harness.data.numbers import has_two_readings
from harness.data.values import NeverFits, Respelled, Writing, respell

# How the reason ends when all that is wrong is that a nested object lacks fields.
LACKING = "Field required"


class _Absent:
    """A field that was not given. A validator that would use it fails, and is skipped."""

    def _fail(self, *others: object) -> NoReturn:
        raise LookupError("a field was not given")

    __bool__ = __eq__ = __str__ = _fail


_ABSENT = _Absent()


@dataclass(frozen=True)
class _Refused:
    error: Exception


def reason(error: Exception) -> str:
    """Why a value was refused, in one line."""
    if not isinstance(error, ValidationError):
        return error.cause if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    first = min(error.errors(include_input=False), key=lambda one: one["type"] == "missing")
    steps = (f"item {step + 1}" if isinstance(step, int) else step for step in first["loc"])
    said = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if first["type"] in ("literal_error", "enum"):
        said = f"{NOT_A_CHOICE} {first['ctx']['expected']}"
    return ": ".join((*steps, said))


def validated(
    contract: type[BaseModel], given: Mapping[str, Any], writing: Writing, *, keep: bool = False
) -> tuple[dict[str, Any], dict[str, str]]:
    """The declared fields that fit, and the reason for each that does not.

    Validators are only ever given a value as it came or respelled, and never their own output.
    With `keep`, a nested object keeps the names that its type does not declare.
    """
    spellings: dict[str, list[Any]] = {}
    reasons, never = {}, set()
    for name, value in given.items():
        try:
            respelled = respell(contract.model_fields[name].annotation, value, writing)
        except InputError as error:
            # The type's own validators may still know the spelling.
            reasons[name], respelled = error.cause, value
            if isinstance(error, NeverFits) and not _reads_raw(contract, name):
                never.add(name)
                continue
        raw_first = _reads_raw(contract, name) and not has_two_readings(str(value))
        spellings[name] = [value, respelled] if raw_first else [respelled, value]

    values = {name: first for name, (first, _) in spellings.items()}
    whole = None if never else _whole(contract, values)
    if not isinstance(whole, dict):
        fields = _by_field(contract, values)
        refused = {name: one for name, one in fields.items() if isinstance(one, _Refused)}
        if again := {n: spellings[n][1] for n in refused if spellings[n][1] is not values[n]}:
            values |= again
            fields = _by_field(contract, values)
        misfits = {name: reasons[name] for name in given if name in never}
        for name in [name for name, one in fields.items() if isinstance(one, _Refused)]:
            misfits[name] = reasons.get(name) or reason(refused.get(name, fields[name]).error)
            del fields[name]
        required = {name for name, field in contract.model_fields.items() if field.is_required()}
        if misfits or not required <= values.keys():
            if has_own_rules(contract):
                ruled = _whole(_lenient(contract, whole=True), {n: values[n] for n in fields})
                if isinstance(ruled, dict):
                    fields |= {n: ruled[n] for n in fields if not isinstance(ruled[n], _Refused)}
            return _with_undeclared(fields, values if keep else {}), misfits
        whole = _whole(contract, values)
    if isinstance(whole, Exception):
        return {}, dict.fromkeys(given, reason(whole))
    return _with_undeclared(whole, values if keep else {}), {}


def _with_undeclared(fields: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _undeclared(jsonable(one), values.get(name)) for name, one in fields.items()}


def _undeclared(checked: Any, given: Any) -> Any:
    """A checked value, with the names inside it that its type does not declare put back."""
    if isinstance(checked, list) and isinstance(given, list) and len(checked) == len(given):
        return list(map(_undeclared, checked, given))
    if not (isinstance(checked, dict) and isinstance(given, dict)):
        return checked
    more = given.undeclared if isinstance(given, Respelled) else ()
    kept = {name: _undeclared(item, given.get(name)) for name, item in checked.items()}
    return kept | {name: jsonable(given[name]) for name in more if name not in kept}


def _validate(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    return dict(model.model_validate(dict(values), strict=False, by_name=True))


def _whole(contract: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any] | Exception:
    try:
        return _validate(contract, values)
    except Exception as error:  # A validator may raise anything.
        return error


def _by_field(contract: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Each value after its own field's validators, or its refusal."""
    fields, lacking = {}, False
    for name, one in _validate(_lenient(contract), values).items():
        if lacking and isinstance(one, _Refused) and not isinstance(one.error, ValueError):
            # Its validator looked for an earlier field that is not there.
            with suppress(ValueError):
                one = typed(contract, name, values[name])
        lacking = lacking or one is _ABSENT or isinstance(one, _Refused)
        if one is not _ABSENT:
            fields[name] = one
    return fields


@cache
def _lenient(contract: type[BaseModel], *, whole: bool = False) -> type[BaseModel]:
    """The type with no field that is required or can fail. Only `whole` has model validators."""

    def catch(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except Exception as error:
            return _Refused(error)

    body = {
        "__module__": contract.__module__,
        "__init__": BaseModel.__init__,
        "model_config": {"defer_build": True},
        "model_post_init": lambda self, context: None,
        "catch_refusal": field_validator("*", mode="wrap")(staticmethod(catch)),
    }
    model: type[BaseModel] = type(contract.__name__, (contract,), body)
    if not whole:
        model.__pydantic_decorators__.model_validators.clear()
        model.__pydantic_decorators__.root_validators.clear()
    for field in model.model_fields.values():
        if field.is_required() or not whole:
            field.default, field.default_factory = PydanticUndefined, lambda: _ABSENT
            field.validate_default = False
    model.model_rebuild(force=True)
    return model


@cache
def _reads_raw(contract: type[BaseModel], name: str) -> bool:
    """Whether a validator of this field expects the value before any typing."""
    if not has_own_rules(contract):
        return False
    declared = contract.__pydantic_decorators__
    validators: list[Any] = [*declared.field_validators.values(), *declared.validators.values()]
    kinds = {
        f"function-{one.info.mode}" for one in validators if {name, "*"} & set(one.info.fields)
    }
    with suppress(TypeError, RuntimeError):
        kinds |= rules_in(adapter(contract, name).core_schema)
    return not kinds.isdisjoint(("function-before", "function-wrap", "function-plain"))
