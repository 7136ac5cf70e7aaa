"""Split a list that is written in one cell."""

import re

from harness.errors import InputError
from harness.words import shown

_SEPARATOR = r"[\n;|]"


def split_list(text: str, *, inner: str = "", ambiguous: str = "") -> list[str]:
    """The items of a list. Commas part them only where nothing else does.

    Both options are patterns: for a comma that is part of an item, and for one that may be.
    """
    separator = _SEPARATOR
    if not re.search(_SEPARATOR, text):
        if ambiguous and re.search(ambiguous, text):
            raise InputError(f"{shown(text)} is ambiguous; end each item with a semicolon")
        separator = f"(?!{inner})," if inner else ","
    return [item.strip() for item in re.split(separator, text) if item.strip()]
