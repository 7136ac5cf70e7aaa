"""The text of requests and replies, in any of the shapes that tools give a message."""

import json
import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

from harness.data.paths import at_path, unpacked

_HOLDERS = ("message", "message_content", "content", "contents", "parts", "text", "refusal")
_REASONING = ("reasoning", "thinking")
_REDACTED = ("redacted-by-litellm", "__REDACTED__")
# A template's own words end, and start again, at a line's end, a colon, a tag or a quote.
_OPENING = re.compile(r'.*(?:\n|: |[>"])', re.DOTALL)
_CLOSING = re.compile(r'[\n<"].*', re.DOTALL)


class Message(NamedTuple):
    role: str
    text: str


def request_of(system: Any, given: Any) -> tuple[Message, ...]:
    """A request's messages. What is no list of messages is taken for the user's one."""
    items = _listed(unpacked(given))
    roles = [at_path(item, "role") or at_path(item, "message.role") for item in items]
    if any(roles):
        found = [Message(str(role), _text(item)) for role, item in zip(roles, items, strict=True)]
    else:
        found = [Message("user", as_text(given))]
    found.insert(0, Message("system", _text(unpacked(system))))
    return tuple(Message(role.replace("developer", "system"), text) for role, text in found)


def last_turn(request: Sequence[Message]) -> str:
    """What the user said last. Earlier turns are examples, or the conversation so far."""
    said: list[str] = []
    for role, text in reversed(request):
        if role == "user":
            said.insert(0, text)
        elif said:
            break
    return "\n".join(said).strip()


def system_prompt(request: Sequence[Message]) -> str:
    return "\n".join(text for role, text in request if role == "system").strip()


def reply_of(output: Any) -> Any:
    """A tool call's arguments, or else the text. JSON is given as its value."""
    output = unpacked(output)
    items = _listed(output)
    if not any(map(_is_from_a_model, items)):
        return None if output in _REDACTED else output
    if calls := list(_tool_calls(items)):
        return calls[0] if len(calls) == 1 else calls
    text = _text(items).strip()
    fenced = re.fullmatch(r"```(?:json)?(.*)```", text, re.DOTALL)
    return unpacked(fenced[1].strip() if fenced else text) if text else None


def without_template(texts: Sequence[str]) -> list[str]:
    """Each text without the opening and the closing that all of them share."""
    if len(set(texts)) < 2:
        return list(texts)
    opening = _OPENING.match(commonprefix(texts))  # noqa: RUF071 - these are no paths.
    rests = [text[opening.end() if opening else 0 :] for text in texts]
    closing = _CLOSING.search(commonprefix([text[::-1] for text in rests])[::-1])  # noqa: RUF071
    return [text.removesuffix(closing[0] if closing else "").strip() for text in rests]


def as_text(value: Any) -> str:
    if value is None or value in _REDACTED:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _is_from_a_model(item: Any) -> bool:
    """Whether it is a message or a part of one. A team may also log the answer's own object."""
    return (
        (at_path(item, "role") or at_path(item, "message.role")) in ("assistant", "model")
        or at_path(item, "type") in ("function_call", "tool_use", *_REASONING)
        or bool(at_path(item, "tool_calls"))
    )


def _listed(value: Any) -> list[Any]:
    """A span writes a list as attributes that are numbered."""
    if isinstance(value, dict) and value and all(map(str.isdigit, value)):
        return [value[place] for place in sorted(value, key=int)]
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    texts = []
    for item in _listed(value):
        if isinstance(item, dict):
            held = next((item[name] for name in _HOLDERS if item.get(name)), None)
            texts.append("" if item.get("type") in _REASONING else _text(held))
        else:
            texts.append(as_text(item))
    return "\n".join(filter(None, texts))


def _tool_calls(value: Any) -> Iterator[Any]:
    for item in _listed(value):
        if isinstance(item, dict) and ("arguments" in item or item.get("type") == "tool_use"):
            # A tool that takes no arguments answers by its name.
            yield unpacked(item.get("arguments") or item.get("input")) or item.get("name")
        elif isinstance(item, dict):
            for part in item.values():
                yield from _tool_calls(part)
