"""A pack from its text alone, as a person pastes or edits it."""

import re
from collections.abc import Mapping
from typing import Any

from harness.core.kit import Kit
from harness.core.pack import KeyedPack
from harness.data.columns import TEXT
from harness.data.corpus import Corpus
from harness.errors import InputError
from harness.values.literals import parse_literal
from harness.values.text import clean

_ID = "your text"


def pasted_pack(kit: Kit, text: str, like: Corpus, *, inputs_named: bool) -> KeyedPack:
    """The text, read as a file or a row of that corpus would be. It has no key."""
    text = clean(text.encode("utf-8", "replace").decode())
    if not text.strip():
        raise InputError("there is no text to answer")
    if kit.parse is None and like.packs and like.inputs:
        first = like.packs[0]
        sample = dict.fromkeys(like.inputs, "") if first.document else first.doc
        return kit.read(_ID, text, doc={"id": _ID} | _cells(text, sample, inputs_named))
    try:
        return kit.read(_ID, text)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the parser raised {type(error).__name__}: {error}") from error


def _cells(text: str, sample: Mapping[str, Any], inputs_named: bool) -> dict[str, Any]:
    names = [name for name in sample if name != "id"]
    if names == [TEXT] or (len(names) == 1 and inputs_named):
        return {names[0]: text}
    before, *rest = re.split(rf"(?m)^({'|'.join(map(re.escape, names))}): ?", text)
    if before.strip() or sorted(rest[::2]) != sorted(names):
        raise InputError(f"write one 'name: value' line for each of {', '.join(names)}")
    given = dict(zip(rest[::2], rest[1::2], strict=True))
    return {name: _cell(name, given[name].rstrip("\n"), sample[name]) for name in names}


def _cell(name: str, text: str, sample: Any) -> Any:
    """A jsonl row can hold numbers and lists, which its text shows as Python or JSON does."""
    if isinstance(sample, str):
        return text
    try:
        return parse_literal(text)
    except InputError:
        if sample is None:
            return text
        raise InputError(f"{name} must be a value like {sample!r}") from None
