"""An answer type as JSON values, and back. Only a type that has no code of its own can be."""

from collections.abc import Mapping
from dataclasses import asdict, is_dataclass, replace
from enum import Enum
from typing import Annotated, Any, get_origin

from pydantic import BaseModel, Field, create_model
from pydantic.fields import FieldInfo

from harness.values.containers import DictOf, ListOf, Record
from harness.values.names import bare_name
from harness.values.scalars import SCALARS, Choice, Scalar
from harness.values.tree import ANYTHING, Either, ValueType

_SCALARS = {scalar.python_type.__name__: scalar for scalar in SCALARS}
_BOUNDS = {"gt", "ge", "lt", "le", "min_length", "max_length"}
_PLAIN = (str, int, float, bool, type(None))


class HasCode(Exception):
    """A type has a validator, or something else that data cannot say."""


def type_as_data(kind: ValueType) -> dict[str, Any]:
    if get_origin(kind.declared) is Annotated:
        raise HasCode
    match kind:
        case Scalar():
            return {"type": kind.python_type.__name__}
        case Choice(labels):
            return {"type": "choice", "labels": list(map(_label, labels))}
        case Either(members, nullable):
            return {"type": "either", "of": list(map(type_as_data, members)), "nullable": nullable}
        case ListOf(member, is_set):
            return {"type": "set" if is_set else "list", "of": [type_as_data(member)]}
        case DictOf(keys, values):
            return {"type": "dict", "of": [type_as_data(keys), type_as_data(values)]}
        case Record(name, fields) if _is_plain_model(kind.origin) and not kind.aliases:
            infos = kind.origin.model_fields
            stored = {field: _field_as_data(fields[field], infos[field]) for field in fields}
            return {"type": "record", "name": name, "fields": stored}
    if kind.known:
        raise HasCode
    return {"type": "any"}


def type_from_data(data: Mapping[str, Any]) -> ValueType:
    inner = tuple(map(type_from_data, data.get("of", ())))
    match data["type"]:
        case "any":
            return ANYTHING
        case "choice":
            return Choice(tuple(data["labels"]))
        case "either":
            return Either(inner, data["nullable"])
        case "list" | "set":
            return ListOf(inner[0], data["type"] == "set")
        case "dict":
            return DictOf(inner[0], inner[1])
        case "record":
            kinds = {name: type_from_data(field) for name, field in data["fields"].items()}
            fields: dict[str, Any] = {
                name: (kinds[name].annotation, Field(**field.get("settings", {})))
                for name, field in data["fields"].items()
            }
            return Record(data["name"], kinds, origin=create_model(data["name"], **fields))
    return _SCALARS[data["type"]]()


def _label(label: Any) -> Any:
    if isinstance(label, Enum):
        # A member is also known by its name, which would be lost if it said something else.
        if bare_name(label.name) != bare_name(str(label.value)):
            raise HasCode
        label = label.value
    return _plain(label)


def _plain(value: Any) -> Any:
    if type(value) not in _PLAIN and value not in ([], {}):
        raise HasCode
    return value


def _is_plain_model(origin: Any) -> bool:
    if not (isinstance(origin, type) and issubclass(origin, BaseModel)):
        return False
    declared = origin.__pydantic_decorators__
    hooks = [getattr(declared, name) for name in declared.__dataclass_fields__]
    settings = origin.model_config.keys() - {"frozen", "title"}
    return not (any(hooks) or settings or origin.__pydantic_post_init__)


def _field_as_data(kind: ValueType, info: FieldInfo) -> dict[str, Any]:
    settings: dict[str, Any] = {"description": info.description} if info.description else {}
    if info.default_factory not in (None, list, dict):
        raise HasCode
    if not info.is_required():
        settings["default"] = _label(info.get_default(call_default_factory=True))
    for bound in info.metadata:
        given = asdict(bound) if is_dataclass(bound) and not isinstance(bound, type) else {}
        if not (given and given.keys() <= _BOUNDS):
            raise HasCode
        settings |= {name: _plain(value) for name, value in given.items()}
    stored = type_as_data(replace(kind, declared=None))
    return {**stored, "settings": settings} if settings else stored
