"""Find the fields of the final answer in a reply's text. The station gives them their types."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from harness.core.arms import Output
from harness.core.bare_replies import bare_value, label_in
from harness.core.contract import full_schema
from harness.core.json_text import parsed, repaired, spans
from harness.core.shapes import restored
from harness.errors import Unreadable
from harness.values.annotations import record_of
from harness.values.text import folded

if TYPE_CHECKING:
    from pydantic import BaseModel

Wanted = Callable[[str], object]
# How services say that a reply met its ceiling.
CUT_OFF = (
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
)

_THOUGHT = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratch_?pad|analysis)"
_REASONING = re.compile(
    rf"(?P<open>[<\[◁]{_THOUGHT}[>\]▷]|<\|(?:begin_of|start)_{_THOUGHT}\|>|\AThinking\.\.\.$"
    r"|<\|channel\|?>(?:analysis|thought)|\Aanalysis(?=\w)|\AHere is my thought process:)"
    rf"|(?P<close>[<\[◁]/{_THOUGHT}[>\]▷]|<\|end(?:_of)?_{_THOUGHT}\|>|\.\.\.done thinking\."
    r"|<\|channel\|>final|<channel\|>|assistantfinal|^Here is my response:)",
    re.IGNORECASE | re.MULTILINE,
)
_FENCED_REASONING = re.compile(rf"^```{_THOUGHT}\n.*?(?:^```$|\Z)", re.DOTALL | re.MULTILINE)
_WRAPPING = re.compile(r"```(?:[a-zA-Z]{1,12}(?=\n))?|<\|\w+\|>")
_SAYS_FINAL = re.compile(r"(?i)\b(?:answer|final|actually|correct|mean|instead|wait|revised)")
_WRAPPERS = ("answer", "label", "value", "result", "output", "response")
_NO_OBJECT = "the reply holds no JSON object with a field of the answer"
_CUT_OFF = "the reply is cut off before the end of its answer"


class Offered(dict[str, Any]):
    """A reply's fields as it wrote them, and the type that it was asked for."""

    contract: type[BaseModel]


class _NoObject(Unreadable):
    """A reply that is whole, and has no object with a wanted field."""


def read_reply(
    contract: type[BaseModel], text: str, tag: str = "answer", words: Sequence[Any] = ()
) -> Output:
    """The fields that a reply gives. Where the type has one field, a bare value will do.

    `words` are labels that the reply may use beside the type's own.
    """
    schema, record = full_schema(contract), record_of(contract)
    wanted = record.field_for
    shapes = {wanted(name): shape for name, shape in schema.get("properties", {}).items()}
    found: dict[str, Any]
    if text.strip() == "{}" and not schema.get("required"):
        found, mended = {}, False
    elif len(record.fields) == 1:
        [(name, kind)] = record.fields.items()
        taken = {folded(word) for word in words}
        labels = [*words, *(label for label in kind.choices if folded(label) not in taken)]
        found, mended = _one_field(text, wanted, name, labels, tag)
    else:
        found, mended = read_object(text, wanted, tag)
    fields, extras = Offered(), {}
    fields.contract = contract
    for given, value in found.items():
        field = wanted(given)
        if field is None or (field != given and field in found):
            extras[given] = value
        else:
            fields[field] = restored(shapes[field], value, schema) if field in shapes else value
    return Output(fields, extras, mended=int(mended))


def read_value(text: str, field: str, labels: Sequence[Any]) -> tuple[Any, bool]:
    """What a reply gives for a closed question's field, and whether it had to be mended."""

    def wanted(given: str) -> bool:
        return given.casefold() == field.casefold()

    found, mended = _one_field(text, wanted, field, labels, "answer")
    return found[field if field in found else next(filter(wanted, found))], mended


def _one_field(
    text: str, wanted: Wanted, field: str, labels: Sequence[Any], tag: str
) -> tuple[dict[str, Any], bool]:
    with suppress(_NoObject):
        return read_object(text, wanted, tag)
    text = _WRAPPING.sub("", _tagged(_tagged(_final(text, tag), tag), field)).strip()
    try:
        value = parsed(text)
    except ValueError:
        unclosed = text[:1] in '["' and text.count('"') % 2 + text.count("[") > text.count("]")
        value = None if unclosed or text[:1] == "{" else bare_value(text, field, labels)
    if isinstance(value, dict):
        named = [v for n, v in value.items() if n.lower() in _WRAPPERS] or list(value.values())
        fits = not value.keys().isdisjoint(_WRAPPERS) or label_in(named, labels) is not None
        value = named[0] if fits and len(named) == 1 else None
    if value is None and text != "null":
        raise Unreadable(_NO_OBJECT)
    # As it was written, so that a field of text keeps "12.50" whole.
    return {field: text if type(value) in (int, float) and not labels else value}, False


def read_object(text: str, wanted: Wanted, tag: str = "answer") -> tuple[dict[str, Any], bool]:
    """The reply's final object that has a wanted field, and whether it had to be mended."""
    with suppress(ValueError):
        if found := _inside(parsed(text), wanted):
            return found, False
    final = _final(text, tag)
    if (tagged := _tagged(final, tag)) != final:
        with suppress(_NoObject):
            return _last_object(tagged, wanted)
    with suppress(_NoObject):
        return _last_object(final, wanted)
    # An object that was escaped as if it stood inside a string.
    unescaped = re.sub(r'\\(["\\n])', lambda match: match[1].replace("n", "\n"), final)
    return _last_object(unescaped, wanted)[0], True


def _last_object(text: str, wanted: Wanted) -> tuple[dict[str, Any], bool]:
    """The last object, since a model may correct itself, but not one that prose only mentions."""
    best, best_is_firm, position = None, False, 0
    for start, end in spans(text):
        if end is None:
            unquoted = re.match(r"[\[{\s]*(\w[\w ]*):", text[start:])
            if unquoted and not wanted(unquoted[1]):
                break
            raise Unreadable(_CUT_OFF)
        try:
            value, mended = parsed(text[start:end]), False
        except ValueError:
            value, mended = repaired(text[start:end]), True
        if found := _inside(value, wanted):
            before = text[position:start]
            on_its_own = not before.rpartition("\n")[2].strip().removeprefix("```json").strip("`")
            firm = on_its_own or bool(_SAYS_FINAL.search(before))
            if firm or not best_is_firm:
                best, best_is_firm = (found, mended), firm
        position = end
    if best is None:
        raise _NoObject(_NO_OBJECT)
    return best


def _inside(value: Any, wanted: Wanted, room: int = 3) -> dict[str, Any] | None:
    """The object itself, or the only one that it wraps or encodes."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError):
            return _inside(parsed(value), wanted, room)
    if isinstance(value, dict) and any(map(wanted, value)):
        # A field may share its name with the wrapper: {"answer": {"answer": 1, "why": ""}}.
        [inner, *others] = value.values()
        wraps = not others and isinstance(inner, dict) and value.keys() < inner.keys()
        return inner if wraps and sum(map(bool, map(wanted, inner))) > 1 else value
    if not (room and isinstance(value, dict | list)):
        return None
    items = value.values() if isinstance(value, dict) else value
    found = [one for item in items if (one := _inside(item, wanted, room - 1))]
    return found[0] if found and found.count(found[0]) == len(found) else None


def _final(text: str, tag: str) -> str:
    """The text without its reasoning. A server may have dropped the mark that opens it."""
    text = _FENCED_REASONING.sub("", text.strip(" \t\r\n\ufeff"))
    marks = [mark for mark in _REASONING.finditer(text) if mark[0].strip("</>") != tag]
    if not marks:
        return text
    # A mark inside a JSON string is only text.
    quoted = []
    for start, end in spans(text):
        with suppress(ValueError):
            parsed(text[start:end])
            quoted.append(range(start, end or 0))
    kept, position, depth = "", 0, 0
    for mark in marks:
        if any(mark.start() in inside for inside in quoted):
            continue
        if not depth:
            # A closing mark with no opening one ends reasoning that began with the reply.
            kept = kept + text[position : mark.start()] if mark["open"] else ""
        if mark["open"]:
            depth += 1
        elif depth:
            depth -= 1
        position = mark.end()
    if depth and not kept.strip():
        raise Unreadable("the reply is cut off inside its reasoning")
    return kept if depth else kept + text[position:]


def _tagged(text: str, tag: str) -> str:
    """What the last such tag holds. Its end may be the stop sequence, which servers strip."""
    return text.rpartition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
