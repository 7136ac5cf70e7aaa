"""What a declared type says about the plain JSON values that stand for it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import is_dataclass
from datetime import datetime, time
from decimal import Decimal
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints


def _members(kind: Any) -> Iterator[Any]:
    if get_origin(kind) is Annotated:
        yield from _members(get_args(kind)[0])
    elif get_origin(kind) in (Union, UnionType):
        yield from (inner for member in get_args(kind) for inner in _members(member))
    elif alias := getattr(kind, "__value__", None) or getattr(kind, "__supertype__", None):
        yield from _members(alias)
    else:
        yield kind


def _is(kind: Any, base: Any) -> bool:
    origin = get_origin(kind) or kind
    return isinstance(origin, type) and issubclass(origin, base)


def _declared(kind: Any) -> Mapping[str, Any]:
    if hasattr(kind, "model_fields"):
        return {name: info.annotation for name, info in kind.model_fields.items()}
    if is_dataclass(kind) or hasattr(kind, "__required_keys__"):
        try:
            return get_type_hints(kind)
        except NameError:
            return {}
    return {}


class ValueType:
    """The types that one place in an answer allows, null aside. With none, nothing is known."""

    def __init__(self, kinds: Iterable[Any] = (), *, as_set: bool = False) -> None:
        members = [member for kind in kinds for member in _members(kind)]
        self._kinds = [member for member in members if member not in (Any, NoneType)]
        self._nullable_text = NoneType in members and str in members
        self._inner: dict[str | int | None, ValueType] = {}
        self.known = bool(self._kinds)
        self.is_number = any(kind in (int, float, Decimal) for kind in self._kinds)
        self.is_decimal = Decimal in self._kinds
        self.is_text = str in self._kinds or not self.known
        self.is_set = as_set or any(_is(kind, Set) for kind in self._kinds)
        tuples = (get_args(kind) for kind in self._kinds if _is(kind, tuple))
        self.is_tuple = not as_set and any(inner and ... not in inner for inner in tuples)
        # pydantic's own datetime types, such as AwareDatetime, are no subclasses.
        moments = (
            k for k in self._kinds if getattr(k, "__name__", "").lower().endswith("datetime")
        )
        self.clock = datetime if any(moments) else time if time in self._kinds else None

    def is_null(self, value: Any) -> bool:
        """Where text may be null, a sheet can only spell that as an empty cell or as "null"."""
        spelled = self._nullable_text and isinstance(value, str)
        return value is None or (spelled and value.strip().lower() in ("", "null"))

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        found: list[Any] = []
        for kind in self._kinds:
            if get_origin(kind) is Literal:
                found += get_args(kind)
            elif kind is bool:
                found += (True, False)
            elif _is(kind, Enum):
                found += kind
        return tuple(c.value if isinstance(c, Enum) else c for c in found if c is not None)

    @cached_property
    def names(self) -> frozenset[str] | None:
        """The fields of an object. None where any name may be an entry."""
        declared = [_declared(kind) for kind in self._kinds]
        configs = (getattr(kind, "model_config", {}) for kind in self._kinds)
        if not (declared and all(declared)) or any(c.get("extra") == "allow" for c in configs):
            return None
        return frozenset().union(*declared)

    @cached_property
    def has_parts(self) -> bool:
        collections = (list, tuple, Set, Mapping)
        return any(
            _is(k, collections) or get_origin(k) is Sequence or _declared(k) for k in self._kinds
        )

    def entry(self, name: str) -> ValueType:
        """The type of an object's field, or of a dict's entry."""
        if name not in self._inner:
            fields = (found[name] for kind in self._kinds if name in (found := _declared(kind)))
            values = (v for kind in self._kinds if _is(kind, Mapping) for v in get_args(kind)[1:])
            self._inner[name] = ValueType([*fields, *values])
        return self._inner[name]

    def item(self, place: int = 0) -> ValueType:
        """The type of a member. Only in a tuple does its place matter."""
        place = place if self.is_tuple else 0
        if place not in self._inner:
            lists = (get_args(kind) for kind in self._kinds if _is(kind, (Sequence, Set)))
            self._inner[place] = ValueType(k for inner in lists for k in inner[place : place + 1])
        return self._inner[place]


UNKNOWN = ValueType()
