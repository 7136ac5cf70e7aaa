"""Convert the JSON schemas that a service's strict mode refuses, and convert its replies back."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Schema = Mapping[str, Any]

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_JSON_TEXT = {"type": "string", "description": "a list or an object, as JSON text"}
_ANY = [
    *({"type": name} for name in ("string", "number", "boolean", "null")),
    {"type": "object", "properties": {"json": _JSON_TEXT}},
]


def _is_any(node: Schema) -> bool:
    return node.keys().isdisjoint(("type", "enum", "const", "anyOf", "oneOf"))


def _values_of(node: Schema) -> Schema | None:
    """The schema of a dict's values, or None if this is no dict."""
    if node.get("type") != "object" or "properties" in node:
        return None
    inner = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
    return inner if isinstance(inner, dict) else {}


def _places(node: Schema) -> dict[str, Schema]:
    return {f"item_{n}": item for n, item in enumerate(node.get("prefixItems", ()), 1)}


def closed(node: Schema) -> Schema:
    """One node with a type, and with no open object. Most come back as they are."""
    if "oneOf" in node:
        return {**node, "anyOf": node["oneOf"]}
    if _is_any(node):
        return {**node, "anyOf": _ANY}
    if "enum" in node and "type" not in node:
        mixed = [{"type": _TYPES.get(type(one), "string"), "enum": [one]} for one in node["enum"]]
        return {"description": node.get("description"), "anyOf": mixed}
    if (values := _values_of(node)) is not None:
        key = node.get("propertyNames", {})
        entry = {"key": {"type": "string", **key}, "value": values}
        return {**node, "type": "array", "items": {"type": "object", "properties": entry}}
    if places := _places(node):
        return {"description": node.get("description"), "type": "object", "properties": places}
    return {"items": {}, **node} if node.get("type") == "array" else node


def _resolved(node: Schema, root: Schema) -> Schema:
    named: Mapping[str, Schema] = root.get("$defs", {})
    return named[node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def restored(node: Schema, value: Any, root: Schema) -> Any:
    """A value written to the closed shapes, in the type's own. Any other stays as it is."""
    if not isinstance(value, dict | list):
        return value
    node = _resolved(node, root)
    if _is_any(node) and isinstance(value, dict) and list(value) == ["json"]:
        with suppress(TypeError, ValueError, RecursionError):
            return json.loads(value["json"])
    for option in node.get("anyOf") or node.get("oneOf") or ():
        value = restored(option, value, root)
    if isinstance(value, list):
        if (values := _values_of(node)) is None:
            items = node.get("items")
            return value if items is None else [restored(items, item, root) for item in value]
        if all(isinstance(entry, dict) and entry.keys() == {"key", "value"} for entry in value):
            return {str(entry["key"]): restored(values, entry["value"], root) for entry in value}
    elif isinstance(value, dict):
        if (places := _places(node)) and places.keys() == value.keys():
            return [restored(item, value[name], root) for name, item in places.items()]
        fields = node.get("properties", {})
        # In a tagged union, only the member whose tag this is.
        if all(value.get(n, f["const"]) == f["const"] for n, f in fields.items() if "const" in f):
            return {n: restored(fields[n], v, root) if n in fields else v for n, v in value.items()}
    return value
