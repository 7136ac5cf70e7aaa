"""A key's value as a person wrote it, respelled so that the field's type can check it."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from harness.core.errors import InputError
from harness.data.numbers import Marks, plain_number
from harness.data.table_files import bare_name, parse_json
from harness.toolkit.dates import parse_date
from harness.toolkit.messages import shown

NUMBERS = (int, float, Decimal)
_LISTS = (list, set, frozenset, tuple, Sequence, Set)
_NOTHING = ("", "null", "none", "n/a", "-", "--", "–", "—")
# A spreadsheet saves TRUE and FALSE in its own language.
_TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "1", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    **dict.fromkeys(("no", "n", "false", "0", "falsch", "faux", "falso", "onwaar"), False),
}
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")


@dataclass(frozen=True)
class Writing:
    """How a value was written. In a cell everything is text; in JSON, text is meant as text."""

    marks: Marks
    in_cell: bool
    day_first: bool | None = None
    # Whether an object may have fields that its type does not declare.
    open_objects: bool = False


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
    return any(origin in (NoneType, dict, Mapping, *_LISTS) for origin in origins)


def unknown_name(name: str, known: Sequence[str], what: str) -> str:
    close = get_close_matches(name[:80].lower(), known, 1)
    mend = f"did you mean {close[0]}?" if close else f"the {what}s are {', '.join(known)}"
    return f"unknown {what} {shown(name)}; {mend}"


def respell(kind: Any, value: Any, writing: Writing) -> Any:
    """The value in the spelling that `kind` takes. Raises InputError where it would be a guess."""
    allowed = options(kind)
    if value is None or (type(value) in (bool, int, float) and type(value) is allowed[0]):
        return value
    if isinstance(value, str):
        if any(value in _choices(option) for option in allowed):
            return value
        said = value.strip().lower()
        if writing.in_cell and NoneType in allowed and said in ("", "null"):
            return None
        if writing.in_cell and said.startswith(("[", "{")) and set(allowed) - {str, NoneType}:
            return respell(kind, parse_json(value), replace(writing, in_cell=False))
        if str in allowed:
            return value
        is_choice = any(_matching(value, _choices(option)) for option in allowed)
        if NoneType in allowed and said in _NOTHING and not is_choice:
            return None
    faults = []
    for option in allowed:
        try:
            if option is not NoneType:
                return _respell_as(option, value, writing)
        except InputError as error:
            faults.append(error)
    raise faults[0] if faults else InputError(f"{_quoted(value)} is not null")


def _quoted(value: Any) -> str:
    return shown(value) if isinstance(value, str) else shown(str(value))[1:-1]


@cache
def _choices(kind: Any) -> tuple[Any, ...]:
    if isinstance(kind, type) and issubclass(kind, Enum):
        return tuple(member.value for member in kind)
    return get_args(kind) if get_origin(kind) is Literal else ()


def _matching(value: Any, choices: tuple[Any, ...]) -> list[Any]:
    def folded(text: Any) -> str:
        return re.sub(r"[\s_–—-]+", " ", str(text).strip().casefold())

    return [choice for choice in choices if folded(choice) == folded(value)]


def _respell_as(kind: Any, value: Any, writing: Writing) -> Any:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if choices := _choices(kind):
        if len(found := _matching(value, choices)) != 1:
            listed = ", ".join(map(str, found or choices))
            raise InputError(
                f"{_quoted(value)} {'could be' if found else 'is not one of'} {listed}"
            )
        return found[0]
    if kind is bool:
        if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
            raise InputError(f"{_quoted(value)} is not yes or no")
        return truth
    if kind in NUMBERS:
        return _number(kind, value, writing.marks)
    if kind is date:
        return _date(str(value), writing.day_first)
    if kind is str:
        if type(value) not in (str, int):
            raise InputError(f"{_quoted(value)} is not text; put it in quotation marks")
        return str(value)
    if origin in _LISTS:
        alike = len(inner) == 1 or (len(inner) == 2 and inner[1] is ...)
        return _items(inner[0] if alike else Any, value, writing)
    if origin in (dict, Mapping) or hasattr(kind, "model_fields"):
        return _object(kind, value, writing)
    return value


def _number(kind: Any, value: Any, marks: Marks) -> Any:
    if type(value) in (int, float):
        return value
    if not isinstance(value, str):
        raise InputError(f"{_quoted(value)} is not a number")
    return plain_number(value, marks, kind)


def days_come_first(dates: Iterable[str]) -> bool | None:
    """What a file's other dates prove about 03/04/2026, if they all agree."""
    pairs = [(int(m[1]), int(m[2])) for m in map(_NUMERIC_DATE.fullmatch, dates) if m]
    proofs = {first > 12 for first, second in pairs if max(first, second) > 12}
    return proofs.pop() if len(proofs) == 1 else None


def _date(text: str, day_first: bool | None) -> str:
    if day_first is not None and (numeric := _NUMERIC_DATE.fullmatch(text)):
        first, second, year = numeric.groups()
        text = f"{year}-{second}-{first}" if day_first else f"{year}-{first}-{second}"
    return parse_date(text).isoformat()


def _items(kind: Any, value: Any, writing: Writing) -> list[Any]:
    if isinstance(value, str):
        value = _split(kind, value.strip())
    if not isinstance(value, list):
        value = [value]
    return [respell(kind, item, writing) for item in value]


def _split(kind: Any, text: str) -> list[str]:
    """The items of a list in one cell. Commas part them only where nothing else does."""
    allowed = options(kind)
    if text.lower() in _NOTHING and not any(_matching(text, _choices(o)) for o in allowed):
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
    if fields is None and isinstance(value, str) and value.strip().lower() in _NOTHING:
        return {}
    if not isinstance(value, dict):
        raise InputError(f'{_quoted(value)} is not a JSON object, such as {{"name": "value"}}')
    if fields is None:
        inner = (*get_args(kind), Any, Any)[1]
        return {name: respell(inner, item, writing) for name, item in value.items()}
    respelled = {}
    for given, item in value.items():
        name = given if given in fields else field_named(given, tuple(fields))
        if name is None and (writing.open_objects or kind.model_config.get("extra") == "allow"):
            respelled[given] = item
            continue
        if name is None:
            raise InputError(unknown_name(given, list(fields), "field"))
        if name in respelled:
            raise InputError(f"{name} is given twice")
        try:
            respelled[name] = respell(fields[name].annotation, item, writing)
        except InputError as error:
            raise InputError(f"{name}: {error.cause}") from None
    return respelled


def field_named(given: str, names: Sequence[str]) -> str | None:
    """The one name that differs from this only in case and spacing."""
    found = [name for name in names if bare_name(name) == bare_name(given)]
    return found[0] if len(found) == 1 else None
