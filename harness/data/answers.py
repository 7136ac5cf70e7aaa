"""The one way from a given value to the answer type: for every arm, and for the key."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache, partial
from types import NoneType
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from harness.core.contract import VALIDATED, field_for, has_own_rules, jsonable, typed
from harness.core.errors import InputError
from harness.core.lean import NO_ITEMS
from harness.core.replies import Offered
from harness.data.numbers import Marks
from harness.data.validation import LACKING, validated
from harness.data.values import Writing, choices_of, options
from harness.values.text import clean

# An arm has no file to settle 1,234, and JSON's decimal mark is the point.
_BY_AN_ARM = Writing(Marks("."), in_cell=False, open_objects=True, wrapped=True)
_PLAIN_DECIMAL = re.compile(r"(?:-?[1-9][0-9]*|0)(?:\.[0-9]{1,6})?")
_SINGLE = frozenset({NoneType, str, int, bool})
Test = Callable[[Any], bool]


@dataclass(slots=True)
class Fitted:
    """The values in their types, as plain JSON, and why each of the others does not fit."""

    fields: dict[str, Any]
    misfits: dict[str, str] = field(default_factory=dict)
    # The values that do not fit, as they came.
    as_given: dict[str, Any] = field(default_factory=dict)


def answer_fields(contract: type[BaseModel], given: Any, *, in_part: bool = False) -> Fitted:
    """An arm's answer in the kit's type. Names that the type does not declare pass untouched.

    With `in_part`, code may leave fields out of a nested object, for a station to work out.
    """
    if type(given) is dict and _is_as_typed(contract, given):
        return Fitted(given.copy(), NO_ITEMS, NO_ITEMS)
    if isinstance(given, Offered):
        return _reply_fields(contract, given)
    if not isinstance(given, Mapping | BaseModel):
        if not isinstance(plain := jsonable(given), dict):
            raise TypeError(f"an arm must return a dict or {contract.__name__}, not {given!r}")
        given = plain
    # A generator can be read only once.
    values = {n: list(v) if hasattr(v, "__next__") else v for n, v in dict(given).items()}
    if values.pop(VALIDATED, False) or isinstance(given, contract):
        fields = tidy(jsonable(values))
        if has_own_rules(contract) or _all_fit(contract, fields, values):
            return Fitted(fields)
    elif not has_own_rules(contract):
        with suppress(ValueError):
            if _all_fit(contract, plain := jsonable(values), values):
                return Fitted(plain)
    fitted = _fitted(contract, values)
    lacking = [name for name, why in fitted.misfits.items() if in_part and why.endswith(LACKING)]
    for name in lacking:
        del fitted.misfits[name]
        fitted.fields[name] = tidy(fitted.as_given.pop(name))
    return fitted


def _is_as_typed(contract: type[BaseModel], given: dict[Any, Any]) -> bool:
    """The commonest answer of all: each field once, as a single plain value that fits."""
    tests, _ = _tests(contract)
    if given.keys() != tests.keys() or not _SINGLE.issuperset(map(type, given.values())):
        return False
    return not has_own_rules(contract) and all(tests[n](value) for n, value in given.items())


def _fitted(contract: type[BaseModel], values: dict[Any, Any], *, keep: bool = True) -> Fitted:
    named, came = {}, {}
    for given, value in values.items():
        name = field_for(contract, str(given))
        name = str(given) if name is None or (name != given and name in values) else name
        named[name], came[name] = value, _shown(value)
    declared = {name: tidy(v) for name, v in named.items() if name in contract.model_fields}
    # To say nothing is to take the defaults only where the type asks for nothing.
    if not declared and any(info.is_required() for info in contract.model_fields.values()):
        return Fitted(jsonable(named))
    fields, misfits = validated(contract, declared, _BY_AN_ARM, keep=keep)
    for name, info in contract.model_fields.items() if fields or not misfits else ():
        if name not in named and name not in fields and not info.is_required():
            with suppress(KeyError):
                default = info.get_default(call_default_factory=True, validated_data=fields)
                fields[name] = jsonable(default)
    passed = {name: jsonable(value) for name, value in named.items() if name not in declared}
    fields = {n: fields[n] for n in named if n in fields} | passed | fields
    return Fitted(fields, misfits, {name: came[name] for name in misfits})


def _reply_fields(contract: type[BaseModel], reply: Offered) -> Fitted:
    """A reply answers to the type that it was asked for, and may add nothing to it."""
    asked = reply.contract
    first = _fitted(asked, reply, keep=False)
    # A related type shares the kit's validators, which have run.
    if issubclass(asked, contract) or issubclass(contract, asked):
        return first
    then = _fitted(contract, first.fields)
    fields = {name: value for name, value in then.fields.items() if name not in first.misfits}
    misfits, as_given = first.misfits | then.misfits, first.as_given | then.as_given
    return Fitted(fields, misfits, as_given)


def tidy(value: Any) -> Any:
    """Plain values, with text cleaned as a file's is. A validated instance stays one."""
    if type(value) is str:
        if value.isascii() and value.isprintable():
            return value
        value = value.encode(errors="replace").decode()
        with suppress(InputError):
            return clean(value)
        return value
    if isinstance(value, list | tuple):
        return list(map(tidy, value))
    if isinstance(value, dict):
        return {tidy(str(jsonable(name))): tidy(item) for name, item in value.items()}
    if isinstance(value, BaseModel) and has_own_rules(type(value)):
        return value
    try:
        plain = jsonable(value)
    except ValueError:
        return value
    return tidy(plain) if isinstance(plain, str | list | dict) else plain


def _shown(value: Any) -> Any:
    try:
        plain = jsonable(value)
    except ValueError:
        return re.sub(r" at 0x\w+", "", repr(value))
    return str(value) if plain is None and value is not None else plain


def _all_fit(contract: type[BaseModel], plain: dict[str, Any], values: dict[str, Any]) -> bool:
    """Whether validation would change nothing. Most answers end here, and cost next to nothing."""
    tests, optional = _tests(contract)
    for name, value in plain.items():
        if (fits := tests.get(name)) is None:
            if len(tests) > len(plain.keys() & tests) and field_for(contract, name):
                return False
        elif not fits(value) or (value is None and values.get(name) is not None):
            return False
    return optional <= plain.keys()


@cache
def _tests(contract: type[BaseModel]) -> tuple[dict[str, Test], set[str]]:
    """A test for each field, and the names of those that have a default."""
    declared = contract.model_fields
    tests = {name: _test(info.annotation) for name, info in declared.items()}
    tests |= {
        n: partial(_in_bounds, contract, n, tests[n]) for n in declared if declared[n].metadata
    }
    return tests, {name for name, info in declared.items() if not info.is_required()}


def _in_bounds(contract: type[BaseModel], name: str, test: Test, value: Any) -> bool:
    with suppress(ValueError):
        return test(value) and bool(typed(contract, name, value) == value)
    return False


def _never(value: Any) -> bool:
    return False


def _is_date(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        return bool(date.fromisoformat(value).isoformat() == value)
    return False


def _test(kind: Any) -> Test:
    """Tells that a plain value is already just as this type would leave it. False is safe."""
    allowed = [option for option in options(kind) if option is not NoneType]
    if NoneType in options(kind) and len(allowed) == 1 and allowed[0] in get_args(kind):
        inner = _test(allowed[0])
        return lambda value: value is None or inner(value)
    if labels := {label for label in choices_of(kind) if type(label) is str}:
        return lambda value: type(value) is str and value in labels
    if kind is str:
        return lambda value: type(value) is str and value.isascii() and value.isprintable()
    if kind is date:
        return _is_date
    if kind in (int, bool, float):
        return lambda value: type(value) is kind
    if kind is Decimal:
        return lambda value: type(value) is str and bool(_PLAIN_DECIMAL.fullmatch(value))
    if get_origin(kind) is list and get_args(kind):
        item = _test(get_args(kind)[0])
        return lambda value: type(value) is list and all(map(item, value))
    if hasattr(kind, "model_fields"):
        names = kind.model_fields.keys()
        return lambda v: type(v) is dict and names <= v.keys() and _all_fit(kind, v, v)
    return _never
