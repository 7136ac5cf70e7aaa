"""A value as anyone wrote it, respelled so that the field's type can check it."""

import re
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, is_dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from unicodedata import normalize

from harness.core.contract import NOT_A_CHOICE, field_for
from harness.core.errors import InputError
from harness.core.words import shown, suggestion
from harness.data.literals import parse_literal
from harness.data.moments import days_come_first as days_come_first
from harness.data.moments import iso_date, iso_moment
from harness.data.numbers import Marks, plain_number
from harness.values.names import bare_name
from harness.values.text import folded, undecorated, unwrapped

NUMBERS = (int, float, Decimal)
LISTS = (list, set, frozenset, tuple, Sequence, Set)
# What pandas and Excel write for a missing value.
MISSING = ("nan", "NaN", "NaT", "<NA>", "#N/A")
NOTHING = ("", "null", "none", "n/a", "-", "--", "–", "—", *map(str.lower, MISSING))
# A spreadsheet saves TRUE and FALSE in its own language.
_TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "1", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    "1.0": True,
    "0.0": False,
    **dict.fromkeys(("no", "n", "false", "0", "falsch", "faux", "falso", "onwaar"), False),
}
_SERIAL = re.compile(r"[0-9]{1,5}(?:[.,][0-9]+)?")
# A list or an object in one text, as JSON or as Python prints it.
ENCODED = re.compile(r"""\s*(?:[\[{]|\((?:['"].*,|.*, |.*,\)|\))|set\(\))""")


@dataclass(frozen=True)
class Writing:
    """How a value was written. In a cell everything is text; in JSON, text is meant as text."""

    marks: Marks
    in_cell: bool
    day_first: bool | None = None
    # Whether an object may have fields that its type does not declare.
    open_objects: bool = False
    # Whether a single value may stand in markdown, or in a list or an object of its own.
    wrapped: bool = False


class NeverFits(InputError):
    """A value that pydantic would take, and misread: true as 1, or 46095 as a second of 1970."""


class Respelled(dict[str, Any]):
    """A model's fields by their own names, among them any that it does not declare."""

    undeclared: tuple[str, ...] = ()


def is_missing(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip() in MISSING


@cache
def options(kind: Any) -> tuple[Any, ...]:
    """The plain types that an annotation allows."""
    if get_origin(kind) is Annotated:
        return options(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return tuple(option for member in get_args(kind) for option in options(member))
    return options(kind.__value__) if hasattr(kind, "__value__") else (kind,)


def can_be_empty(kind: Any) -> bool:
    """Whether a field of this type can be null, or hold nothing."""
    origins = (get_origin(option) or option for option in options(kind))
    return any(origin in (NoneType, dict, Mapping, *LISTS) for origin in origins)


def unknown_name(name: str, known: Sequence[str], what: str) -> str:
    return f"unknown {what} {shown(name)}; {suggestion(name, known, f'the {what}s are')}"


def respell(kind: Any, value: Any, writing: Writing) -> Any:
    """The value in the spelling that `kind` takes. Raises InputError where it would be a guess."""
    allowed = options(kind)
    if value is None or (type(value) in (bool, int, float) and type(value) is allowed[0]):
        return value
    if hasattr(value, "model_dump") or (type(value) is bool and bool in allowed):
        return value
    if isinstance(value, str):
        if any(value in choices_of(option) for option in allowed):
            return value
        said = value.strip().lower()
        if writing.in_cell and NoneType in allowed and (said in ("", "null") or is_missing(value)):
            return None
        if _holds_structure(allowed, value.strip(), writing):
            try:
                return respell(kind, parse_literal(value.strip()), replace(writing, in_cell=False))
            except InputError:
                if writing.in_cell and said.startswith(("[", "{")):
                    raise
        if str in allowed:
            return value
        is_choice = any(_matching(value, choices_of(option)) for option in allowed)
        if NoneType in allowed and said in NOTHING and not is_choice:
            return None
    faults = []
    # Of several models, one that declares every name comes before one that merely allows them.
    several = writing.open_objects and sum(hasattr(o, "model_fields") for o in allowed) > 1
    for way in (replace(writing, open_objects=False), writing) if several else (writing,):
        for option in allowed:
            try:
                if option is not NoneType:
                    return _respell_as(option, value, way)
            except InputError as error:
                faults.append(error)
    if writing.wrapped:
        inner = undecorated(value) if isinstance(value, str) else unwrapped(value)
        # Taking marks off must not leave a null, nor turn "- 5" into 5.
        if inner not in (value, "") and not str(value).lstrip().startswith(("-", "•")):
            with suppress(InputError):
                return respell(kind, inner, writing)
    raise faults[0] if faults else InputError(f"{_quoted(value)} is not null")


def _holds_structure(allowed: tuple[Any, ...], text: str, writing: Writing) -> bool:
    if writing.in_cell and text.startswith(("[", "{")):
        return bool(set(allowed) - {str, NoneType})
    return bool(ENCODED.match(text)) and str not in allowed and any(map(_is_container, allowed))


def _is_container(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (dict, Mapping, *LISTS) or hasattr(kind, "model_fields")


def _quoted(value: Any) -> str:
    return shown(value) if isinstance(value, str) else shown(str(value))[1:-1]


@cache
def choices_of(kind: Any) -> tuple[Any, ...]:
    if isinstance(kind, type) and issubclass(kind, Enum):
        return tuple(member.value for member in kind)
    return get_args(kind) if get_origin(kind) is Literal else ()


def _matching(value: Any, choices: tuple[Any, ...]) -> list[Any]:
    def key(label: Any) -> str:
        return folded(normalize("NFKC", str(label)))

    # pandas writes 3 as 3.0 in a column that has a gap.
    other = re.sub(r"(?<=[0-9])\.0$", "", str(value))
    for said in (value, ("no", "yes")[value] if isinstance(value, bool) else other):
        if found := [choice for choice in choices if key(choice) == key(said)]:
            return found
    return []


def _respell_as(kind: Any, value: Any, writing: Writing) -> Any:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if choices := choices_of(kind):
        if len(found := _matching(value, choices)) != 1:
            listed = ", ".join(map(str, found or choices))
            if writing.wrapped and len(found or choices) > 8:
                listed = f"the {len(choices)} choices"
            raise InputError(f"{_quoted(value)} {'could be' if found else NOT_A_CHOICE} {listed}")
        return found[0]
    if kind is bool:
        if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
            raise InputError(f"{_quoted(value)} is not yes or no")
        return truth
    if kind in NUMBERS:
        return _number(kind, value, writing.marks)
    if kind in (date, datetime) and _SERIAL.fullmatch(str(value)):
        raise NeverFits(
            f"{_quoted(value)} is not a date; format the cell as one, or write YYYY-MM-DD"
        )
    if kind is date:
        return iso_date(str(value), writing.day_first)
    if kind in (datetime, time) and isinstance(value, str):
        return iso_moment(kind, value.strip(), writing.day_first)
    if kind is str:
        if type(value) not in (str, int):
            raise InputError(f"{_quoted(value)} is not text; put it in quotation marks")
        return str(value)
    if origin in LISTS:
        if len(inner) == 1 or (len(inner) == 2 and inner[1] is ...):
            return _items(inner[0], value, writing)
        items = _items(Any, value, writing)
        if len(items) != len(inner):
            return items
        return [respell(one, item, writing) for one, item in zip(inner, items, strict=True)]
    if origin in (dict, Mapping) or hasattr(kind, "model_fields"):
        return _object(kind, value, writing)
    if isinstance(value, dict) and (hints := _hints(kind)):
        return {name: respell(hints.get(name, Any), item, writing) for name, item in value.items()}
    return value


@cache
def _hints(kind: Any) -> dict[str, Any]:
    """The fields of a dataclass or a TypedDict."""
    with suppress(NameError):
        if is_dataclass(kind) or hasattr(kind, "__total__"):
            return get_type_hints(kind)
    return {}


def _number(kind: Any, value: Any, marks: Marks) -> Any:
    if type(value) in (int, float):
        return value
    if not isinstance(value, str) or value.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        raise NeverFits(f"{_quoted(value)} is not a number")
    return plain_number(value.strip(), marks, kind)


def _items(kind: Any, value: Any, writing: Writing) -> list[Any]:
    if isinstance(value, str):
        value = _split(kind, value.strip())
    elif writing.wrapped and isinstance(value, list | dict) and len(value) == 1:
        [(name, inner)] = value.items() if isinstance(value, dict) else [("", *value)]
        if isinstance(inner, list) and not any(_can_hold(o, name) for o in options(kind)):
            value = inner
    if not isinstance(value, list):
        value = [value]
    return [respell(kind, item, writing) for item in value]


def _can_hold(kind: Any, name: str) -> bool:
    """Whether an item of this type could itself be a list under this name."""
    if hasattr(kind, "model_fields"):
        return field_for(kind, name) is not None
    return kind is Any or _is_container(kind) or name in _hints(kind)


def _split(kind: Any, text: str) -> list[str]:
    """The items of a list in one cell. Commas part them only where nothing else does."""
    allowed = options(kind)
    if text.lower() in NOTHING and not any(_matching(text, choices_of(o)) for o in allowed):
        return []
    separator = r"[\n;|]"
    if not re.search(separator, text):
        # A comma before a year is part of a date.
        separator = r",(?!\s[0-9]{4}(?![-/.0-9]))" if date in allowed else ","
        decimals = float in allowed or Decimal in allowed
        if (decimals and re.search(r"[0-9],[0-9]", text)) or (
            int in allowed and re.search(r"[0-9],[0-9]{3}(?![0-9])", text)
        ):
            raise InputError(f"{shown(text)} is ambiguous; end each item with a semicolon")
    return [item.strip() for item in re.split(separator, text) if item.strip()]


def _object(kind: Any, value: Any, writing: Writing) -> dict[str, Any]:
    fields = getattr(kind, "model_fields", None)
    if fields is None and isinstance(value, str) and value.strip().lower() in NOTHING:
        return {}
    if writing.wrapped and fields and isinstance(value, list) and len(value) == 1:
        [value] = value
    if not isinstance(value, dict):
        raise InputError(f'{_quoted(value)} is not a JSON object, such as {{"name": "value"}}')
    if fields is None:
        names, inner = (*get_args(kind), Any, Any)[:2]
        entries = {respell(names, n, writing): respell(inner, v, writing) for n, v in value.items()}
        if len(entries) < len(value):
            raise InputError("two of its names are spellings of one")
        return entries
    respelled = Respelled()
    for given, item in value.items():
        name = given if given in fields else field_for(kind, given)
        if name is None and (writing.open_objects or kind.model_config.get("extra") == "allow"):
            respelled[given] = item
            respelled.undeclared += (given,)
            continue
        if name is None:
            raise InputError(unknown_name(given, list(fields), "field"))
        if name in respelled:
            raise InputError(f"{name} is given twice")
        try:
            respelled[name] = respell(fields[name].annotation, item, writing)
        except InputError as error:
            raise type(error)(f"{name}: {error.cause}") from None
    return respelled


def field_named(given: str, names: Sequence[str]) -> str | None:
    """The one name that differs from this only in case and spacing."""
    found = [name for name in names if bare_name(name) == bare_name(given)]
    return found[0] if len(found) == 1 else None
