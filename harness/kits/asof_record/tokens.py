"""The checkable tokens of a text, and the cut at the length limit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from harness.toolkit import find_amounts, find_dates

from .rules import LIMIT, RULEBOOK_WORDS

_HYPHENS = str.maketrans("‐‑‒–−", "-----")
_ID = r"[a-z]{1,20}[-_]?[0-9]+|WH-[a-z]+"
# What is shaped like a date, whether or not the calendar has it.
_NUMERIC_DATE = r"[0-9]{1,4}([-/])[0-9]{1,2}\1[0-9]{1,4}"
_WORDS = "|".join(sorted(RULEBOOK_WORDS, key=len, reverse=True))
_LONGEST_TOKEN = 160


@dataclass(frozen=True, slots=True)
class Token:
    """`value` is the same for every spelling: cents, a date, or a name in upper case."""

    value: int | date | str
    start: int
    end: int


def plain_hyphens(text: str) -> str:
    return text if text.isascii() else text.translate(_HYPHENS)


@lru_cache(maxsize=256)
def _names(odd_anchors: tuple[str, ...]) -> re.Pattern[str]:
    options = [*map(re.escape, odd_anchors), _NUMERIC_DATE, f"(?-i:{_WORDS})", _ID]
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(options)})(?![a-z0-9])", re.IGNORECASE)


def tokens(text: str, as_of: date, anchors: tuple[str, ...]) -> Iterator[Token]:
    """Every date, amount, id, line token and upper-case rulebook word."""
    text = plain_hyphens(text)
    taken: set[int] = set()
    for day in find_dates(text, as_of, months=False, strict=False):
        taken.update(range(day.start, day.end))
        yield Token(day.day, day.start, day.end)
    for amount in find_amounts(text):
        taken.update(range(amount.start, amount.end))
        yield Token(abs(amount.cents), amount.start, amount.end)
    odd = (anchor for anchor in anchors if not re.fullmatch(_ID, anchor, re.IGNORECASE))
    for name in _names(tuple(sorted(odd, key=len, reverse=True))).finditer(text):
        if name.end() - 1 not in taken:
            yield Token(name[0].upper(), *name.span())


def cut(text: str, as_of: date, anchors: tuple[str, ...]) -> str:
    """The text up to the limit, less a token that the limit would split."""
    if len(text) <= LIMIT:
        return text
    found = tokens(text[: LIMIT + _LONGEST_TOKEN], as_of, anchors)
    return text[: min((t.start for t in found if t.start < LIMIT < t.end), default=LIMIT)].rstrip()
