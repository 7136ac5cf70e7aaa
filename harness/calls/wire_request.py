"""A prompt as an HTTP request, in either wire shape."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import groupby
from typing import Any
from urllib.parse import quote, urlsplit

from harness.calls.cache import reasoning_fields, reply_settings
from harness.calls.config import HEADER_VARIABLE
from harness.calls.families import bills_cache_writes, family
from harness.calls.settings import Model
from harness.core.documents import PDF, Document
from harness.core.prompt import Prompt

# The later version refuses any temperature.
_ANTHROPIC_VERSION = "2023-06-01"
_ANTHROPIC_MOST_UNIONS = 16
_ANTHROPIC_REFUSES = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
)


_EPHEMERAL = {"cache_control": {"type": "ephemeral"}}


def server_root(model: Model) -> str:
    return (model.base_url or "").partition("?")[0].rstrip("/").removesuffix("/v1")


def endpoint(model: Model, path: str) -> str:
    """The address of a path of the API, such as `files`."""
    base, mark, query = (model.base_url or "").partition("?")
    base = base.rstrip("/")
    if model.provider == "anthropic" or model.service in ("ollama", "llama-cpp"):
        base = f"{server_root(model)}/v1"
    elif model.service == "azure" and not urlsplit(base).path:
        dated = query.removeprefix("api-version=")[:4].isdigit()
        base += f"/openai/deployments/{quote(model.model)}" if dated else "/openai/v1"
    return f"{base}/{path}{mark}{query}"


def request_url(model: Model) -> str:
    return endpoint(model, "messages" if model.provider == "anthropic" else "chat/completions")


def request_headers(model: Model) -> dict[str, str]:
    headers = {"anthropic-version": _ANTHROPIC_VERSION} if model.provider == "anthropic" else {}
    if model.api_key:
        key = model.api_key.get_secret_value()
        if model.provider == "anthropic":
            headers["x-api-key"] = key
        elif model.service == "azure":
            headers["api-key"] = key
        else:
            headers["authorization"] = f"Bearer {key}"
    for name, value in model.headers.items():
        headers[name.lower()] = HEADER_VARIABLE.sub(
            lambda variable: model.header_secrets[variable[1]].get_secret_value(), value.strip()
        )
    return headers


def request_body(model: Model, prompt: Prompt, *, stream: bool = True) -> dict[str, Any]:
    # Built from what the cache key covers, so that the two cannot drift apart.
    settings = reply_settings(model, prompt)
    shape = _anthropic_fields if model.provider == "anthropic" else _openai_fields
    body = {"model": model.model, **shape(model, prompt, settings)}
    if stream:
        body["stream"] = True
    if stream and model.provider == "openai":
        body["stream_options"] = {"include_usage": True}
    if model.temperature is not None:
        body["temperature"] = model.temperature
    body = _merged(_merged(body, reasoning_fields(model)), model.extra_body)
    if not stream:
        body.pop("stream_options", None)
    return body


def _file_block(model: Model, document: Document) -> dict[str, Any]:
    kind, data = document.media_type, b64encode(document.data()).decode()
    if model.provider == "anthropic":
        source = {"type": "base64", "media_type": kind, "data": data}
        return {"type": "document" if kind == PDF else "image", "source": source}
    url = f"data:{kind};base64,{data}"
    if kind != PDF or model.service == "gemini":
        return {"type": "image_url", "image_url": {"url": url}}
    # The file's own name is no part of the key, and may give the answer away.
    return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}}


def _messages(model: Model, prompt: Prompt, mark: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Messages whose content is blocks, with `mark` on the block that ends the fixed parts."""
    messages, last_fixed = [], None
    for speaker, parts in groupby(prompt.parts, key=lambda part: part.speaker):
        blocks: list[dict[str, Any]] = []
        for part in parts:
            if part.document:
                blocks.append(_file_block(model, part.document))
            follows_text = bool(blocks) and "text" in blocks[-1]
            if follows_text:
                blocks[-1]["text"] += "\n\n"
            if follows_text and part.fixed == (blocks[-1] is last_fixed):
                blocks[-1]["text"] += part.text
            elif part.text or not part.document:
                blocks.append({"type": "text", "text": part.text})
            last_fixed = blocks[-1] if part.fixed else last_fixed
        messages.append({"role": speaker, "content": blocks})
    if last_fixed:
        last_fixed.update(mark)
    return messages


def _openai_messages(model: Model, prompt: Prompt) -> dict[str, Any]:
    """Plain text, which every server takes, except where a breakpoint saves money."""
    fields: dict[str, Any] = {}
    mark: Mapping[str, Any] = {}
    if model.cache_breakpoint and bills_cache_writes(model.model):
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        fields["prompt_cache_options"] = {"mode": "explicit"}
    elif model.cache_breakpoint and model.service == "openrouter":
        mark = _EPHEMERAL if family(model.model).startswith("claude") else {}
    messages = _messages(model, prompt, mark)
    for message in messages:
        if all(block.keys() == {"type", "text"} for block in message["content"]):
            message["content"] = "".join(block["text"] for block in message["content"])
    return {"messages": messages, **fields}


def _openai_fields(model: Model, prompt: Prompt, settings: Mapping[str, Any]) -> dict[str, Any]:
    fields = {**_openai_messages(model, prompt), model.cap_field: settings["max_tokens"]}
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
    marked = _messages(model, prompt, _EPHEMERAL if model.cache_breakpoint else {})
    messages = [message for message in marked if message["role"] != "system"]
    fields = {"messages": messages, "max_tokens": settings["max_tokens"]}
    if system := [block for m in marked if m["role"] == "system" for block in m["content"]]:
        fields["system"] = system
    if stop := [text for text in settings["stop"] if text.strip()]:
        fields["stop_sequences"] = stop
    unions = sum("anyOf" in n or isinstance(n.get("type"), list) for n in _nodes(prompt.schema))
    # With more unions than it takes, the prompt's own outline has to give the shape.
    if settings["schema_mode"] == "json_schema" and unions <= _ANTHROPIC_MOST_UNIONS:
        schema = _for_anthropic(prompt.schema or {})
        fields["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return fields


def _is_strict(schema: dict[str, Any]) -> bool:
    """Whether OpenAI's strict mode takes a schema: no open object, and no optional field."""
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
