"""Build the type tree from Python's annotations. Nothing else looks inside one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import is_dataclass, replace
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from harness.values.containers import DictOf, ListOf, Record, TupleOf
from harness.values.scalars import SCALARS, Choice, DateTime, Opaque
from harness.values.tree import ANYTHING, Either, ValueType

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo

# The records and aliases that have been met, so that one may contain itself.
_Seen = dict[Any, ValueType]


@cache
def record_of(model: type[BaseModel]) -> Record:
    """The tree of an answer type."""
    return _record(model, {})


def _node(annotation: Any, seen: _Seen) -> ValueType:
    return replace(_bare_node(annotation, seen), declared=annotation)


def _bare_node(annotation: Any, seen: _Seen) -> ValueType:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Annotated, Required, NotRequired):
        return _bare_node(arguments[0], seen)
    alias = getattr(annotation, "__value__", None) or getattr(annotation, "__supertype__", None)
    if alias:
        if annotation not in seen:
            seen[annotation] = ANYTHING
            seen[annotation] = _bare_node(alias, seen)
        return seen[annotation]
    if origin in (Union, UnionType):
        kinds = [_node(argument, seen) for argument in arguments]
        members = tuple(member for kind in kinds for member in kind.members)
        return Either(members, nullable=any(kind.nullable for kind in kinds))
    if origin in (None, NoneType):
        return Either((), nullable=True)
    if origin is Literal:
        choice = Choice(tuple(label for label in arguments if label is not None))
        return Either((choice,), nullable=True) if None in arguments else choice
    if origin is Any or not isinstance(origin, type):
        return ANYTHING
    if hasattr(origin, "model_fields") or is_dataclass(origin) or hasattr(origin, "__total__"):
        return seen.get(origin) or _record(origin, seen)
    return _class_node(origin, [_node(a, seen) for a in arguments if a is not ...], arguments)


def _class_node(origin: type, inner: list[ValueType], arguments: tuple[Any, ...]) -> ValueType:
    for scalar in SCALARS:
        if origin is scalar.python_type:
            return scalar()
    if issubclass(origin, Enum):
        return Choice(tuple(origin))
    # pydantic's own datetime types, such as AwareDatetime, are no subclasses.
    if origin.__name__.lower().endswith("datetime"):
        return DateTime()
    first, second, *_ = *inner, ANYTHING, ANYTHING
    if origin is tuple and inner and ... not in arguments:
        return TupleOf(tuple(inner))
    if issubclass(origin, Mapping):
        return DictOf(first, second)
    is_list = issubclass(origin, Sequence | Set) and not issubclass(origin, str | bytes)
    if is_list and not hasattr(origin, "_fields"):  # A named tuple is left to pydantic.
        return ListOf(first, is_set=issubclass(origin, Set))
    return Opaque()


def _record(origin: Any, seen: _Seen) -> Record:
    fields: dict[str, ValueType] = {}
    if hasattr(origin, "model_fields"):
        if not getattr(origin, "__pydantic_fields_complete__", True):
            origin.model_rebuild(raise_errors=False)
        declared = origin.model_fields
        hints = {name: _with_constraints(info) for name, info in declared.items()}
        aliases = {alias: name for name, info in declared.items() for alias in _aliases(info)}
        allows_extra = origin.model_config.get("extra") == "allow"
    else:
        try:
            hints = get_type_hints(origin, include_extras=True)
        except NameError:
            hints = {}
        aliases, allows_extra = {}, not hints
    record = seen[origin] = Record(origin.__name__, fields, aliases, allows_extra, origin)
    for name, hint in hints.items():
        fields[name] = _node(hint, seen)
    return record


def _with_constraints(info: FieldInfo) -> Any:
    return Annotated[(info.annotation, *info.metadata)] if info.metadata else info.annotation


def _aliases(info: FieldInfo) -> list[str]:
    read_as = getattr(info.validation_alias, "choices", [info.validation_alias])
    return [alias for alias in (info.serialization_alias, *read_as) if isinstance(alias, str)]
