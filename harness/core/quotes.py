"""Find a quote in a pack, and judge whether it points at the right line."""

import re
from bisect import bisect_right
from functools import lru_cache
from math import ceil

from harness.values.text import DASHES

# One character for one, so that folding moves no offset.
_TYPOGRAPHY = str.maketrans("‘’‚‛′“”„‟″" + DASHES, "'''''" + '"""""' + "-" * len(DASHES))


def fold(text: str) -> str:
    """Text with single spaces, and plain quotes and dashes."""
    return " ".join((text if text.isascii() else text.translate(_TYPOGRAPHY)).split())


_folded_pack = lru_cache(maxsize=8)(fold)


@lru_cache(maxsize=8)
def _word_starts(text: str) -> list[int]:
    return [word.start() for word in re.finditer(r"\S+", text)]


def locate(text: str, quote: str) -> tuple[int, int] | None:
    """The start and end, in the original text, of the first place where the quote stands."""
    folded, wanted = _folded_pack(text), fold(quote)
    if not wanted or (start := folded.find(wanted)) < 0:
        return None

    def unfolded(offset: int) -> int:
        into_its_word = offset - (folded.rfind(" ", 0, offset) + 1)
        return _word_starts(text)[folded.count(" ", 0, offset)] + into_its_word

    return unfolded(start), unfolded(start + len(wanted) - 1) + 1


def _starts(text: str, part: str) -> list[int]:
    """Where the part stands. A long part is stepped over by halves, to keep the scan linear."""
    starts, step = [], 1 if len(part) < 64 else len(part) // 2
    start = text.find(part)
    while start >= 0:
        starts.append(start)
        start = text.find(part, start + step)
    return starts


def quote_earns_credit(
    text: str, quote: str, line: str, *, cover: float = 0.6, focus: float = 0.3
) -> bool:
    """Whether the quote covers `cover` of the line, and `focus` of the quote is that line.

    Both must stand in the pack. Every place where either stands is tried.
    """
    pack, said, right = _folded_pack(text), fold(quote), fold(line)
    needed = max(1, ceil(round(max(cover * len(right), focus * len(said)), 6)))
    if needed > min(len(said), len(right)):
        return False
    lines = _starts(pack, right)
    for start in _starts(pack, said):
        # The last copy of the line that starts early enough must also end late enough.
        index = bisect_right(lines, start + len(said) - needed) - 1
        if index >= 0 and lines[index] + len(right) - start >= needed:
            return True
    return False
