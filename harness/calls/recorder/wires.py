"""Requests that someone else's code made, and their replies, in each wire shape."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

from harness.calls.streaming import MALFORMED, StreamedReply
from harness.core.files import digest
from harness.core.prompt import Part, Prompt, Speaker
from harness.words import written

CHAT, RESPONSES, MESSAGES, EMBEDDINGS = "chat/completions", "responses", "messages", "embeddings"
# Any other interface of a model. Its calls are stored and counted, and cannot be priced.
OTHER = "other"
_PAID_PATH = re.compile(
    r"(/(completions|v\d\w*/(responses|embeddings|decisions|rerank)|api/(chat|generate|embed))"
    r"|/images/(generations|edits|variations)|/audio/(speech|transcriptions|translations)"
    r"|/model/[^/]+/(invoke|converse)[\w-]*|:(\w*[gG]enerateContent|\w*[eE]mbedContents?"
    r"|\w*[rR]awPredict))$"
)
_FREE_PATH = re.compile(r"(count_?tokens|input_tokens|tokenize|moderations|api/show)$", re.I)
_INPUTS = {"messages", "input", "inputs", "prompt", "contents", "query", "texts"}
_EVENT_END = re.compile(r"(?<=\n\n)|(?<=\r\n\r\n)")
_DATA = re.compile(r"^data:(.*)$", re.M)
_BASE64 = re.compile(r'(;base64,|"(?:data|file_data)": ")([A-Za-z0-9+/=]{64,})')
_SPEAKERS: dict[str, Speaker] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
}


def is_paid_path(url: str) -> bool:
    """Whether a POST to this address is a model's call, whatever its body."""
    path = url.partition("?")[0]
    return bool(_PAID_PATH.search(path)) and not _FREE_PATH.search(path)


def model_call(url: str, content: bytes) -> tuple[str, dict[str, Any]] | None:
    """The wire and the body, if this is a call of a model. Other APIs have /messages too."""
    path = url.partition("?")[0]
    if not content or _FREE_PATH.search(path):
        return None
    body = None
    with suppress(ValueError):
        body = json.loads(content)
    if not isinstance(body, dict):
        # A form, as with audio. Its first line is a boundary, which is new each time.
        form = content.replace(content.partition(b"\r\n")[0], b"")
        return (OTHER, {"form": sha256(form).hexdigest()}) if is_paid_path(path) else None
    has_model = isinstance(body.get("model"), str)
    asks = not _INPUTS.isdisjoint(body)
    for wire in (CHAT, RESPONSES, MESSAGES, EMBEDDINGS):
        if path.endswith(f"/{wire}") and (has_model or (asks and wire != MESSAGES)):
            return wire, body
    return (OTHER, body) if is_paid_path(path) or (has_model and asks) else None


def model_id(url: str, body: dict[str, Any]) -> str:
    """The model that a call names: in its body or, as Azure's and Gemini's do, in its path."""
    if isinstance(body.get("model"), str):
        return str(body["model"])
    in_path = re.search(r"/(?:deployments|models?)/([^/:?]+)", url)
    return in_path[1] if in_path else "unnamed"


def unfinished_id(raw: bytes) -> str | None:
    """The id of a Response that runs in the background, while it has yet to end."""
    with suppress(*MALFORMED):
        if (response := json.loads(raw)).get("status") in ("queued", "in_progress"):
            return str(response["id"])
    return None


def without_files(body: dict[str, Any]) -> str:
    """The request as it is stored: a digest stands for each file."""
    text = json.dumps(body, ensure_ascii=False)
    return _BASE64.sub(lambda found: f"{found[1]}[file {digest(found[2])}]", text)


def as_prompt(sent: str) -> Prompt:
    """A stored request as parts to read. The model's id comes first."""
    body = json.loads(sent)
    turns = body.get("messages") or body.get("input") or []
    turns = turns if isinstance(turns, list) else [turns]
    if system := body.get("system") or body.get("instructions"):
        turns = [{"role": "system", "content": system}, *turns]
    parts = [Part("model", written(body.get("model")), "system", fixed=False)]
    for turn in turns:
        role = turn.get("role", "") if isinstance(turn, dict) else ""
        said = [turn.get("content"), turn.get("tool_calls")] if role else turn
        parts.append(Part("message", _words(said), _SPEAKERS.get(role, "user"), fixed=False))
    if parts[-1].speaker != "user":
        parts.append(Part("message", "", "user", fixed=False))
    return Prompt(parts=tuple(parts))


def _words(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(_words(item) for item in content if item)
    return written(content.get("text", content) if isinstance(content, dict) else content)


def is_stream(raw: str) -> bool:
    return not raw.lstrip().startswith("{")


def _event(block: str) -> dict[str, Any]:
    data = "\n".join(_DATA.findall(block)).strip()
    return dict(json.loads(data)) if data not in ("", "[DONE]") else {}


def without_usage_chunk(raw: str) -> str:
    """A stream less its usage, for code that reads `chunk.choices[0]`, which that chunk lacks."""
    blocks = ((block, _event(block)) for block in _EVENT_END.split(raw))
    return "".join(block for block, e in blocks if e.get("choices") or not e.get("usage"))


def read_body(wire: str, raw: str) -> StreamedReply:
    """What a body says, with its tool calls as text. A broken reply has no finish."""
    reply = StreamedReply()
    try:
        events = map(_event, _EVENT_END.split(raw)) if is_stream(raw) else [json.loads(raw)]
        for event in events:
            if wire == MESSAGES:
                reply.read_anthropic(event)
            else:
                reply.read_openai(event if wire == CHAT else _as_chat(wire, event))
            reply.pieces += _tool_calls(event)
    except MALFORMED:
        reply.finish = None
    return reply


def _as_chat(wire: str, event: dict[str, Any]) -> dict[str, Any]:
    if wire == EMBEDDINGS:
        said = {"content": f"[vectors: {len(event['data'])}]"}
        usage = event.get("usage") and event["usage"] | {"completion_tokens": 0}
        return event | {"choices": [{"message": said, "finish_reason": "stop"}], "usage": usage}
    # The event that ends a stream holds the whole response.
    response: dict[str, Any] = event.get("response", event)
    status = response.get("status")
    if "output" not in response or status in ("queued", "in_progress"):
        return {}
    content: list[Any] = []
    for item in response["output"]:
        if item["type"] == "message":
            content += item["content"]
        elif item["type"] == "function_call":
            content.append(f"\n{item['name']} {item['arguments']}")
    why = (response.get("incomplete_details") or {}).get("reason") or status or "completed"
    finish = {"completed": "stop", "max_output_tokens": "length", "failed": "error"}.get(why, why)
    counts = response.get("usage") or {}
    usage = counts | {
        "prompt_tokens": counts.get("input_tokens"),
        "prompt_tokens_details": counts.get("input_tokens_details"),
        "completion_tokens": counts.get("output_tokens"),
    }
    choice = {"message": {"content": content}, "finish_reason": finish}
    return response | {"choices": [choice], "usage": usage}


def _tool_calls(event: dict[str, Any]) -> Iterator[str]:
    if choices := event.get("choices"):
        said = choices[0].get("delta") or choices[0].get("message") or {}
        for call in said.get("tool_calls") or ():
            function = call.get("function") or {}
            name = f"\n{function['name']} " if function.get("name") else ""
            yield f"{name}{function.get('arguments') or ''}"
    for block in event.get("content") or [event.get("content_block") or {}]:
        if block.get("type") == "tool_use":
            yield f"\n{block['name']} {json.dumps(block['input']) if block['input'] else ''}"
    if event.get("type") == "content_block_delta":
        yield event["delta"].get("partial_json", "")
