"""The stub: the least answer that fits a schema. It checks the wiring, and is never stored."""

import json
import math
from collections.abc import Mapping
from typing import Any

from harness.calls.cache import Reply, Usage, request_key
from harness.calls.settings import STUB
from harness.core.prompt import Prompt


def stub_reply(prompt: Prompt) -> Reply:
    schema = prompt.schema or {}
    return Reply(
        key=request_key(STUB, prompt),
        model=STUB.model,
        text=json.dumps(_least(schema, schema)),
        finish="stop",
        usage=Usage(),
        latency_ms=0,
        date="",
        usd=0.0,
        max_tokens=prompt.max_tokens,
    )


def _least(schema: Mapping[str, Any], root: Mapping[str, Any]) -> Any:
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _least(target, root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        # Null is the way out of a schema that refers to itself.
        nullable = any(choice.get("type") == "null" for choice in choices)
        return None if nullable else _least(choices[0], root)
    kind = schema.get("type", "object")
    if isinstance(kind, list):
        kind = "null" if "null" in kind else kind[0]
    if kind == "object":
        properties = schema.get("properties", {})
        return {name: _least(properties.get(name, {}), root) for name in schema.get("required", ())}
    if kind == "array":
        items = list(schema.get("prefixItems", ()))
        items += [schema.get("items", {})] * (schema.get("minItems", 0) - len(items))
        return [_least(item, root) for item in items]
    if kind in ("integer", "number"):
        return _least_number(schema)
    if kind == "string":
        if "HH:MM" in (said := schema.get("description", "")):
            return _FORMATS["date-time" if "YYYY" in said else "time"]
        return _FORMATS.get(schema.get("format", ""), "x" * schema.get("minLength", 0))
    return False if kind == "boolean" else None


_FORMATS = {"date": "2000-01-01", "time": "00:00:00", "date-time": "2000-01-01T00:00:00Z"}


def _least_number(schema: Mapping[str, Any]) -> float:
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    barred = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    candidates = (0, low, high, low + 1, high - 1, (low + high) / 2)
    fitting = (n for n in candidates if math.isfinite(n) and low <= n <= high and n not in barred)
    return next(fitting, 0)
