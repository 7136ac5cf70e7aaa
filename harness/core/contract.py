"""An answer type as a model is shown it: a strict JSON schema, and that schema as an outline."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from harness.core.shapes import Schema, closed
from harness.values.validators import adapter

if TYPE_CHECKING:
    from pydantic import BaseModel

# The keywords that every provider's strict mode takes. Bounds are checked here instead.
_PORTABLE = ("type", "enum", "description", "items", "anyOf", "properties")
_FORMATS = {
    "date": "YYYY-MM-DD",
    "date-time": "YYYY-MM-DDTHH:MM:SS",
    "time": "HH:MM:SS",
    "duration": "an ISO 8601 duration, such as P2DT3H",
}
_SAYS_FORMAT = re.compile(r"yyyy|hh:mm|\biso\b", re.IGNORECASE)


@cache
def full_schema(contract: type[BaseModel]) -> dict[str, Any]:
    """The contract as pydantic describes it."""
    from pydantic import PydanticUserError

    try:
        return contract.model_json_schema()
    except PydanticUserError:
        for name in contract.model_fields:
            try:
                adapter(contract, name).json_schema()
            except PydanticUserError:
                raise ValueError(f"the answer field {name} has a type that JSON lacks") from None
        raise


@cache
def json_schema(contract: type[BaseModel], *, converted: bool = False) -> dict[str, Any]:
    """The contract as a strict schema: no references, every field required, no other allowed.

    Only the `converted` one suits every service. Stored replies are keyed by both.
    """
    full = full_schema(contract)

    def strict(node: Schema, inside: tuple[str, ...], field: str) -> dict[str, Any]:
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name in inside:
                raise ValueError(f"in the answer field {field}, {name} contains itself; flatten it")
            target = {**full["$defs"][name], "description": node.get("description")}
            return strict(target, (*inside, name), field)
        node = closed(node) if converted else node
        out = {word: node[word] for word in _PORTABLE if node.get(word) is not None}
        if converted and node.get("format") in _FORMATS:
            out["format"] = node["format"]
        if "const" in node:
            out["enum"] = [node["const"]]
        if "items" in out:
            out["items"] = strict(out["items"], inside, field)
        if "anyOf" in out:
            out["anyOf"] = [strict(option, inside, field) for option in out["anyOf"]]
        if "properties" in out:
            fields = {n: strict(item, inside, field or n) for n, item in out["properties"].items()}
            out |= {"properties": fields, "required": list(fields), "additionalProperties": False}
            for item in fields.values():
                _say_format(item, item, item.get("description", ""))
        return out

    # A class's docstring is for its maintainer, and must not make replies stale.
    return strict({**full, "description": None}, (), "")


def _say_format(field: dict[str, Any], node: dict[str, Any], written: str) -> None:
    """Add how to write a date or a time to a field's description, unless its author did."""
    if (form := node.pop("format", None)) and not _SAYS_FORMAT.search(written):
        field["description"] = "; ".join(filter(None, (field.get("description"), _FORMATS[form])))
        # As a keyword, a time's format would make the model invent a time zone.
        if form == "date":
            node["format"] = form
    for option in node.get("anyOf", ()):
        _say_format(field, option, written)
    if node.get("items"):
        _say_format(field, node["items"], written)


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
