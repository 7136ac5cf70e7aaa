"""What a model's own validators are, and how to run them on part of an answer.

Where a validator refuses a value, what it raised stands in the value's place, and the rest go on.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn

from harness.values.annotations import record_of

if TYPE_CHECKING:
    from pydantic import BaseModel, TypeAdapter
    from pydantic_core import SchemaValidator

_RULE = re.compile(r"str_|post_init$|custom_init$")
_BEFORE_TYPING = ("function-before", "function-wrap", "function-plain")


class _Absent:
    """A field that was not given. A validator that would use it fails, and is skipped."""

    def _fail(self, *others: object) -> NoReturn:
        raise LookupError("a field was not given")

    __bool__ = __eq__ = __str__ = _fail


@cache
def has_own_rules(model: type[BaseModel]) -> bool:
    """Whether validation can do more to a value than check its type and bounds."""
    model.model_rebuild(raise_errors=False)
    return bool(_rules_in(model.__pydantic_core_schema__))


@cache
def reads_raw(model: type[BaseModel], name: str) -> bool:
    """Whether a validator of this field expects the value before any typing."""
    if not has_own_rules(model):
        return False
    rules = _rules_in(_inner_schema(model)[0]["fields"][name])
    # The field's own schema only refers to a type that the model uses twice.
    with suppress(TypeError, RuntimeError):
        rules |= _rules_in(adapter(model, name).core_schema)
    return not rules.isdisjoint(_BEFORE_TYPING)


@cache
def adapter(model: type[BaseModel], name: str) -> TypeAdapter[Any]:
    """One field's type and bounds, without the validators that the model declares."""
    from pydantic import TypeAdapter

    return TypeAdapter(record_of(model).fields[name].annotation)


@cache
def plain_validator(model: type[BaseModel]) -> SchemaValidator | None:
    """What checks the fields of a model that has no rules of its own, and no set to sort."""
    if has_own_rules(model) or any(kind.is_set for kind in record_of(model).walk()):
        return None
    return _validator(model, catch=False)


def run_all(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any] | Exception:
    """The values after all of the model's validation."""
    try:
        return dict(model.model_validate(dict(values), strict=False, by_name=True))
    except Exception as error:  # A validator may raise anything.
        return error


def run_by_field(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Each value after its own field's validators, or an error. No model validator runs."""
    results = _validator(model, catch=True).validate_python(values, strict=False, by_name=True)
    follows_a_gap = False
    for name in record_of(model).fields:
        result = results.get(name)
        crashed = isinstance(result, Exception) and not isinstance(result, ValueError)
        if crashed and follows_a_gap:
            # Its validator looked for an earlier field that is not there.
            with suppress(ValueError):
                results[name] = adapter(model, name).validate_python(values[name], by_name=True)
        if name not in results or isinstance(results[name], Exception):
            follows_a_gap = True
    return dict(results)


def run_on_part(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Some fields after the model's validators too. Empty if those need a field that is absent."""
    results = run_all(_without_required(model), values)
    if isinstance(results, Exception):
        return {}
    return {name: results[name] for name in values if not isinstance(results[name], Exception)}


def _rules_in(schema: Any) -> set[str]:
    """The kinds of validator and setting that a pydantic core schema holds."""
    if isinstance(schema, list | tuple):
        return set().union(*map(_rules_in, schema))
    if not isinstance(schema, dict):
        return set()
    own = {str(name) for name, on in schema.items() if _RULE.match(str(name)) and on}
    if isinstance(kind := schema.get("type"), str) and kind.startswith("function-"):
        own.add(kind)
    return own.union(*map(_rules_in, schema.values()))


def _catch(value: Any, handler: Callable[[Any], Any]) -> Any:
    try:
        return handler(value)
    except Exception as error:
        return error


def _inner_schema(model: type[BaseModel]) -> tuple[Any, Any, list[Any]]:
    """The core schema inside the model's validators, its config, and the types it refers to."""
    model.model_rebuild(raise_errors=False)
    schema: Any = model.__pydantic_core_schema__
    definitions, config = schema.get("definitions", []), None
    while schema["type"] != "model-fields":
        config = schema.get("config", config)
        if schema["type"] == "definition-ref":
            schema = next(one for one in definitions if one["ref"] == schema["schema_ref"])
        elif schema.get("root_model"):
            schema = {"type": "model-fields", "fields": {"root": {"schema": schema["schema"]}}}
        else:
            schema = schema["schema"]
    return schema, config, definitions


@cache
def _validator(model: type[BaseModel], *, catch: bool) -> SchemaValidator:
    """Checks any of the model's fields in a dict. Without `catch`, it adds defaults, and raises."""
    from pydantic_core import SchemaValidator, core_schema

    inner, config, definitions = _inner_schema(model)
    fields = {}
    for name, field in inner["fields"].items():
        own = field["schema"]
        if catch:
            own = core_schema.no_info_wrap_validator_function(_catch, own)
        fields[name] = core_schema.typed_dict_field(own, required=False)
    schema = core_schema.typed_dict_schema(fields, config=config)
    return SchemaValidator(core_schema.definitions_schema(schema, definitions), config)


@cache
def _without_required(model: type[BaseModel]) -> type[BaseModel]:
    """A subclass with the same validators, in which no field is required or can fail."""
    from pydantic import BaseModel, field_validator

    body = {
        "__module__": model.__module__,
        "__init__": BaseModel.__init__,
        "model_config": {"defer_build": True},
        "model_post_init": lambda self, context: None,
        "catch_refusal": field_validator("*", mode="wrap")(staticmethod(_catch)),
    }
    subclass: type[BaseModel] = type(model.__name__, (model,), body)
    for field in subclass.model_fields.values():
        if field.is_required():
            field.default_factory, field.validate_default = _Absent, False
    subclass.model_rebuild(force=True)
    return subclass
