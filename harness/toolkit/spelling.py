"""Changes to the characters of a text."""

import re
from collections.abc import Iterable

from harness.values.text import DASHES

_ID = re.compile(
    rf"\b(?P<kind>[A-Za-z]{{1,8}})(?P<dash> ?[-{DASHES}]{{1,2}} ?)(?P<number>[0-9]+)"
    r"(?P<cents>[.,][0-9]{2})?"
)
# Ids with more than letters and a number, such as WH-EAST and INV-26-001.
_OTHER_ID = re.compile(rf"\b[A-Z]{{1,8}}([{DASHES}])(?:[A-Z]|[0-9]{{1,8}}\1[0-9]+(?![.,]?[0-9]))")
_TYPED_DASH = re.compile(r"(?:--|- | -)[0-9]")


def hyphenate_ids(text: str) -> str:
    """The text with a plain hyphen in each id, whatever dash it was given. Prose keeps its own."""
    if text.isascii() and not _TYPED_DASH.search(text):
        return text
    text = _OTHER_ID.sub(lambda id: id[0].replace(id[1], "-"), text)
    printed = {
        (id["kind"], id["number"])
        for id in _ID.finditer(text)
        if id["kind"].isupper() and len(id["dash"]) == 1 and not id["cents"]
    }

    def plain(id: re.Match[str]) -> str:
        # Any other spelling could be prose or a slip, unless the id is printed elsewhere.
        is_id = (id["kind"].upper(), id["number"]) in printed
        return id[0].replace(id["dash"], "-", 1) if is_id else id[0]

    return _ID.sub(plain, text)


def replace_spans(text: str, swaps: Iterable[tuple[int, int, str]]) -> str:
    """Put a stand-in at each (start, end, stand-in). Of two that overlap, the earlier wins."""
    pieces, position = [], 0
    for start, end, stand_in in sorted(swaps):
        if start >= position:
            pieces += [text[position:start], stand_in]
            position = end
    return "".join(pieces) + text[position:]
