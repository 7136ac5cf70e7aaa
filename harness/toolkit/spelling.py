"""Changes to the characters of a text."""

from collections.abc import Iterable


def replace_spans(text: str, swaps: Iterable[tuple[int, int, str]]) -> str:
    """Put a stand-in at each (start, end, stand-in). Of two that overlap, the earlier wins."""
    pieces, position = [], 0
    for start, end, stand_in in sorted(swaps):
        if start >= position:
            pieces += [text[position:start], stand_in]
            position = end
    return "".join(pieces) + text[position:]
