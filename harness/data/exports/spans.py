"""The spans of OTLP JSON, each with its attributes as nested objects."""

from collections.abc import Iterator
from typing import Any


def spans_in(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for resource in row.get("resourceSpans", [row]):
        for scope in resource.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                yield _nested(span.get("attributes", ())) | span


def _nested(attributes: Any) -> dict[str, Any]:
    """`llm.model_name` becomes {"llm": {"model_name": ...}}, where a dotted path finds it."""
    top: dict[str, Any] = {}
    for attribute in attributes:
        *steps, name = attribute["key"].split(".")
        place = top
        for step in steps:
            if not isinstance(place.get(step), dict):
                place[step] = {}
            place = place[step]
        place.setdefault(name, _value(attribute.get("value", {})))
    return top


def _value(typed: dict[str, Any]) -> Any:
    if "arrayValue" in typed:
        return [_value(item) for item in typed["arrayValue"].get("values", ())]
    if "kvlistValue" in typed:
        return _nested(typed["kvlistValue"].get("values", ()))
    return int(typed["intValue"]) if "intValue" in typed else next(iter(typed.values()), None)
