"""A prompt as an HTTP request, in either wire shape."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import groupby
from typing import Any

from harness.calls.cache import reply_settings
from harness.calls.services import reasoning_off
from harness.calls.settings import Model
from harness.core.prompt import Prompt

# The later version refuses any temperature.
_ANTHROPIC_VERSION = "2023-06-01"
_ANTHROPIC_REFUSES = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
)


def server_root(model: Model) -> str:
    return (model.base_url or "").removesuffix("/v1")


def request_url(model: Model) -> str:
    if model.provider == "anthropic":
        return f"{server_root(model)}/v1/messages"
    base = f"{server_root(model)}/v1" if model.service == "ollama" else model.base_url
    return f"{base}/chat/completions"


def request_headers(model: Model) -> dict[str, str]:
    headers = {"content-type": "application/json"}
    if model.provider == "anthropic":
        headers["anthropic-version"] = _ANTHROPIC_VERSION
    if model.api_key and model.provider == "anthropic":
        headers["x-api-key"] = model.api_key.get_secret_value()
    elif model.api_key:
        headers["authorization"] = f"Bearer {model.api_key.get_secret_value()}"
    return headers


def request_body(model: Model, prompt: Prompt) -> dict[str, Any]:
    # Built from what the cache key covers, so that the two cannot drift apart.
    settings = reply_settings(model, prompt)
    shape = _anthropic_fields if model.provider == "anthropic" else _openai_fields
    body = {"model": model.model, "stream": True, **shape(model, prompt, settings)}
    if model.temperature is not None:
        body["temperature"] = model.temperature
    if model.reasoning == "off":
        body = _merged(body, reasoning_off(model.service, model.provider, model.model))
    return _merged(body, model.extra_body)


def _openai_fields(model: Model, prompt: Prompt, settings: Mapping[str, Any]) -> dict[str, Any]:
    fields = {
        "messages": prompt.messages(),
        model.cap_field: settings["max_tokens"],
        "stream_options": {"include_usage": True},
    }
    if model.seed is not None:
        fields["seed"] = model.seed
    if settings["stop"]:
        fields["stop"] = settings["stop"]
    if settings["schema_mode"] == "json_schema":
        schema = dict(prompt.schema or {})
        named = {"name": "answer", "schema": schema, "strict": _is_strict(schema)}
        fields["response_format"] = {"type": "json_schema", "json_schema": named}
    elif settings["schema_mode"] and any("json" in part.text.lower() for part in prompt.parts):
        # This mode is refused unless the prompt itself asks for JSON.
        fields["response_format"] = {"type": "json_object"}
    return fields


def _anthropic_fields(model: Model, prompt: Prompt, settings: Mapping[str, Any]) -> dict[str, Any]:
    system: list[dict[str, Any]] = []
    messages, last_fixed = [], None
    for speaker, parts in groupby(prompt.parts, key=lambda part: part.speaker):
        blocks: list[dict[str, Any]] = []
        for fixed, run in groupby(parts, key=lambda part: part.fixed):
            if blocks:
                blocks[-1]["text"] += "\n\n"
            blocks.append({"type": "text", "text": "\n\n".join(part.text for part in run)})
            last_fixed = blocks[-1] if fixed else last_fixed
        if speaker == "system":
            system += blocks
        else:
            messages.append({"role": speaker, "content": blocks})
    if last_fixed:
        last_fixed["cache_control"] = {"type": "ephemeral"}
    fields = {"messages": messages, "max_tokens": settings["max_tokens"]}
    if system:
        fields["system"] = system
    if stop := [text for text in settings["stop"] if text.strip()]:
        fields["stop_sequences"] = stop
    if settings["schema_mode"] == "json_schema":
        schema = _for_anthropic(prompt.schema or {})
        fields["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return fields


def _is_strict(schema: dict[str, Any]) -> bool:
    """OpenAI's strict mode refuses a schema with an open object or an optional field."""
    return schema.get("type") == "object" and all(
        node.get("additionalProperties") is False
        and set(node.get("required", ())) == set(node.get("properties", ()))
        for node in _nodes(schema)
        if node.get("type") == "object"
    )


def _for_anthropic(schema: Mapping[str, Any]) -> dict[str, Any]:
    copy = deepcopy(dict(schema))
    for node in _nodes(copy):
        for keyword in _ANTHROPIC_REFUSES:
            node.pop(keyword, None)
        if "properties" in node:
            node["additionalProperties"] = False
    return copy


def _nodes(schema: Any) -> Iterator[dict[str, Any]]:
    """A schema and all those inside it. A field that is named `minimum` is no keyword."""
    if isinstance(schema, dict):
        yield schema
        inner = [schema.get("items"), schema.get("additionalProperties")]
        for keyword in ("properties", "$defs", "definitions"):
            inner += schema.get(keyword, {}).values()
        for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            inner += schema.get(keyword, ())
        for child in inner:
            yield from _nodes(child)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_tables else value
    return merged
