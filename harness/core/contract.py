"""The answer contract: one pydantic model gives the schema, its prose and its validation."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any
from unicodedata import normalize

from harness.core.shapes import Schema, closed

if TYPE_CHECKING:
    from pydantic import BaseModel, TypeAdapter

# The keywords that every provider's strict mode takes. Bounds are checked here instead.
_PORTABLE = ("type", "enum", "description", "items", "anyOf", "properties")
_PLAIN = frozenset({type(None), str, int, bool})
_FORMATS = {
    "date": "YYYY-MM-DD",
    "date-time": "YYYY-MM-DDTHH:MM:SS",
    "time": "HH:MM:SS",
    "duration": "an ISO 8601 duration, such as P2DT3H",
}
_RULE = re.compile(r"str_|post_init$|custom_init$")
_SAYS_FORMAT = re.compile(r"yyyy|hh:mm|\biso\b", re.IGNORECASE)
# In a stored or learned answer, this name marks an object whose type's validators have run.
VALIDATED = "__validated__"
# The reason for a label that is not among its field's choices holds these words.
NOT_A_CHOICE = "is not one of"


def jsonable(value: Any) -> Any:
    """Plain JSON values. Sets are sorted, so that no hash seed shows in a record."""
    if type(value) in _PLAIN:
        return value
    if type(value) is float:
        # JSON has no NaN, which is pandas' missing value, and no infinity.
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, (list, tuple)):
        return [jsonable(item) for item in value]
    if isinstance(value, (dict, Mapping)):  # dict first: the abstract check is slow.
        return {_name(name): jsonable(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((jsonable(item) for item in value), key=json.dumps)
    if hasattr(value, "model_dump"):
        return jsonable(dict(value))
    if type(value).__module__.partition(".")[0] in ("numpy", "pandas"):
        return jsonable(_from_numpy(value))
    from pydantic_core import to_jsonable_python

    return jsonable(to_jsonable_python(value))


def _name(name: Any) -> str:
    return name if type(name) is str else str(name.value if isinstance(name, Enum) else name)


def _from_numpy(value: Any) -> Any:
    if getattr(value, "ndim", 0):
        return list(value)
    if str(value) in ("NaT", "<NA>"):
        return None
    kind = getattr(getattr(value, "dtype", None), "kind", "M")
    # By way of text, a float32 keeps the digits that it prints.
    return float(str(value)) if kind == "f" else str(value) if kind == "M" else value.item()


def storable(answer: Any) -> Any:
    """An answer as JSON that remembers whether its type's validators have run."""
    plain = jsonable(answer)
    validated = hasattr(answer, "model_dump") and has_own_rules(answer.__class__)
    return {**plain, VALIDATED: True} if validated else plain


def rules_in(schema: Any) -> set[str]:
    """The kinds of validator and setting that a pydantic core schema holds."""
    if isinstance(schema, list | tuple):
        return set().union(*map(rules_in, schema))
    if not isinstance(schema, dict):
        return set()
    own = {str(name) for name, on in schema.items() if _RULE.match(str(name)) and on}
    if isinstance(kind := schema.get("type"), str) and kind.startswith("function-"):
        own.add(kind)
    return own.union(*map(rules_in, schema.values()))


@cache
def has_own_rules(contract: type[BaseModel]) -> bool:
    """Whether validation can do more to a value than check its type and bounds."""
    contract.model_rebuild(raise_errors=False)
    return bool(rules_in(contract.__pydantic_core_schema__))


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
        node |= {"format": form} if form == "date" else {}
    for inner in _inner(node):
        _say_format(field, inner, written)


def _inner(node: Schema) -> list[dict[str, Any]]:
    return [*node.get("anyOf", ()), *([node["items"]] if node.get("items") else ())]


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
    for inner in _inner(schema):
        yield from field_names(inner)


def field_for(contract: type[BaseModel], given: str) -> str | None:
    """The field that a name stands for: its own or an alias, in any case and spacing."""
    if given in (names := _names(contract)):
        return names[given]
    found = {field for name, field in names.items() if _bare(name) == _bare(given)}
    return found.pop() if len(found) == 1 else None


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())


@cache
def _names(contract: type[BaseModel]) -> dict[str, str]:
    aliases = {
        alias: name
        for name, field in contract.model_fields.items()
        for alias in (
            field.serialization_alias,
            *getattr(field.validation_alias, "choices", [field.validation_alias]),
        )
        if isinstance(alias, str)
    }
    return aliases | {name: name for name in contract.model_fields}


@cache
def adapter(contract: type[BaseModel], name: str) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    info = contract.model_fields[name]
    kind: Any = Annotated[(info.annotation, *info.metadata)] if info.metadata else info.annotation
    return TypeAdapter(kind)


def typed(contract: type[BaseModel], name: str, value: Any) -> Any:
    """One field's value in the contract's type. Raises ValueError if it has no such reading."""
    return jsonable(adapter(contract, name).validate_python(value, by_name=True))
