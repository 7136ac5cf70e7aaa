"""Find the JSON object in a reply, without changing a character of it."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from harness.core.errors import Unreadable

_FENCE = re.compile(r"```[a-zA-Z]{0,12}")
_STRUCTURE = re.compile(r'\\.|["{}]', re.DOTALL)
_DEEPEST = 50


def read_object(text: str, wanted: Collection[str], tag: str = "answer") -> dict[str, Any]:
    """The reply's object that has a wanted field. Tries strict JSON, tags, fences, then prose."""
    for candidate in _candidates(text, tag):
        try:
            value = json.loads(candidate, strict=False, parse_constant=_refuse)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict) and not value.keys().isdisjoint(wanted) and _shallow(value):
            return value
    raise Unreadable("the reply holds no JSON object with a field of the answer")


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _shallow(value: Any, room: int = _DEEPEST) -> bool:
    if not isinstance(value, dict | list):
        return True
    items = value.values() if isinstance(value, dict) else value
    return room > 0 and all(_shallow(item, room - 1) for item in items)


def _candidates(text: str, tag: str) -> Iterator[str]:
    yield text
    # Drafts inside a model's reasoning are not its answer.
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    # The closing tag may be the stop sequence, which servers strip.
    for tagged in reversed(text.split(f"<{tag}>")[1:]):
        yield tagged.partition(f"</{tag}>")[0]
    yield from reversed(_FENCE.split(text)[1::2])
    # A model that corrects itself means its last object.
    yield from reversed(list(_outermost_objects(text)))


def _outermost_objects(text: str) -> Iterator[str]:
    """Balanced braces, in one pass. The inside of a cut-off object is never offered as whole."""
    depth, start, quoted = 0, 0, False
    for match in _STRUCTURE.finditer(text):
        mark = match.group()
        if mark == '"':
            quoted = depth > 0 and not quoted
        elif mark == "{" and not quoted:
            start = start if depth else match.start()
            depth += 1
        elif mark == "}" and not quoted and depth:
            depth -= 1
            if not depth:
                yield text[start : match.end()]
