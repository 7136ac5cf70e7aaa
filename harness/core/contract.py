"""The answer contract: one pydantic model gives the schema, its prose and its validation."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

if TYPE_CHECKING:
    from pydantic import BaseModel, TypeAdapter

# The keywords that every provider's strict mode takes. Bounds are checked here instead.
_PORTABLE = ("type", "enum", "description", "items", "anyOf", "properties")
_PLAIN = frozenset({type(None), str, int, bool, float})


def jsonable(value: Any) -> Any:
    """Plain JSON values. Sets are sorted, so that no hash seed shows in a record."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, (list, tuple)):
        return [jsonable(item) for item in value]
    if isinstance(value, (dict, Mapping)):  # dict first: the abstract check is slow.
        return {str(name): jsonable(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((jsonable(item) for item in value), key=json.dumps)
    if hasattr(value, "model_dump"):
        return jsonable(dict(value))
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


@cache
def json_schema(contract: type[BaseModel]) -> dict[str, Any]:
    """The contract as a strict schema: no references, every field required, no other allowed."""
    full = contract.model_json_schema()

    def strict(node: Mapping[str, Any], inside: tuple[str, ...]) -> dict[str, Any]:
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name in inside:
                raise ValueError(f"the answer type {name} contains itself; flatten it")
            target = {**full["$defs"][name], "description": node.get("description")}
            return strict(target, (*inside, name))
        out = {word: node[word] for word in _PORTABLE if node.get(word) is not None}
        if "const" in node:
            out["enum"] = [node["const"]]
        if "items" in out:
            out["items"] = strict(out["items"], inside)
        if "anyOf" in out:
            out["anyOf"] = [strict(option, inside) for option in out["anyOf"]]
        if "properties" in out:
            fields = {name: strict(item, inside) for name, item in out["properties"].items()}
            out |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return out

    # A class's docstring is for its maintainer, and must not make replies stale.
    return strict({**full, "description": None}, ())


def describe(schema: Mapping[str, Any], indent: str = "") -> str:
    """A schema as the short outline that a model reads."""
    if "enum" in schema:
        return " | ".join(json.dumps(choice) for choice in schema["enum"])
    if "anyOf" in schema:
        return " | ".join(describe(option, indent) for option in schema["anyOf"])
    if "items" in schema:
        return f"[{describe(schema['items'], indent)}, ...]"
    if "properties" not in schema:
        return str(schema.get("type", "any"))
    lines = [
        f'{indent} "{name}": {describe(item, indent + " ")}'
        + (f"  // {item['description']}" if "description" in item else "")
        for name, item in schema["properties"].items()
    ]
    return "\n".join(["{", *lines, indent + "}"])


def field_names(schema: Mapping[str, Any]) -> Iterator[str]:
    """Every field's name, at any depth."""
    for name, item in schema.get("properties", {}).items():
        yield name
        yield from field_names(item)
    for inner in (*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())):
        yield from field_names(inner)


@cache
def _adapter(contract: type[BaseModel], name: str) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    info = contract.model_fields[name]
    kind: Any = Annotated[(info.annotation, *info.metadata)] if info.metadata else info.annotation
    return TypeAdapter(kind)


def typed(contract: type[BaseModel], name: str, value: Any) -> Any:
    """One field's value in the contract's type. Raises ValueError if it has no such reading."""
    return jsonable(_adapter(contract, name).validate_python(value))


def admit(
    contract: type[BaseModel], offered: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split a reply into the fields that fit the contract and the fields that it never offered.

    Each field stands alone: one that does not fit is left out, and so is wrong, but costs no other.
    """
    fields, extras = {}, {}
    for name, value in offered.items():
        if name not in contract.model_fields:
            extras[name] = value
            continue
        try:
            fields[name] = typed(contract, name, value)
        except ValueError:
            continue
    return fields, extras
