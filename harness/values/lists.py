"""Split a list that is written in one cell, in any script."""

import re
from collections.abc import Callable

from harness.errors import InputError
from harness.words import shown

COMMA = "[,，﹐、､﹑،፣၊]"
SEPARATOR = "[\n;；﹔؛፤|｜]"
# A label has at most this many parts between commas.
_MOST_PARTS = 8


def split_list(
    text: str,
    *,
    inner: str = "",
    ambiguous: str = "",
    is_label: Callable[[str], object] = lambda text: False,
) -> list[str]:
    """The items of a list. Commas part them only where nothing else does, and never part a label.

    `inner` and `ambiguous` are patterns: for a comma that is part of an item, and one that may be.
    """
    if is_label(text):
        return [text]
    if re.search(SEPARATOR, text):
        return [item.strip() for item in re.split(SEPARATOR, text) if item.strip()]
    if ambiguous and re.search(ambiguous, text):
        raise InputError(f"{shown(text)} is ambiguous; end each item with a semicolon")
    commas = re.finditer(f"(?!{inner}){COMMA}" if inner else COMMA, text)
    items, start, ends = [], 0, [*(comma.start() for comma in commas), len(text)]
    for place, end in enumerate(ends):
        if end >= start:
            later = ends[place + 1 : place + _MOST_PARTS]
            last = max((far for far in later if is_label(text[start:far])), default=end)
            items.append(text[start:last].strip())
            start = last + 1
    return list(filter(None, items))
