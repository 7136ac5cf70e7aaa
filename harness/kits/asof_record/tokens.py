"""The checkable tokens of a text, and the cut at the length limit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from harness.toolkit import ID, find_amounts, find_dates, fold_hyphens

from .rules import LIMIT, RULEBOOK_WORDS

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


def tokens(text: str, as_of: date, anchors: tuple[str, ...]) -> Iterator[Token]:
    """All that an answer could invent: dates, amounts, ids, lines and capitalised terms."""
    taken: set[int] = set()
    for token in _candidates(fold_hyphens(text), as_of, set(anchors)):
        span = range(token.start, token.end)
        if taken.isdisjoint(span):
            taken.update(span)
            yield token


def _candidates(text: str, as_of: date, anchors: set[str]) -> Iterator[Token]:
    """In order of precedence. Anchors come first, since a user's ids may have any shape."""
    for word in re.finditer(rf"\b{ID.pattern}\b", text, re.IGNORECASE):
        if word[0].upper() in anchors:
            yield Token(word[0].upper(), *word.span())
    for day in find_dates(text, as_of, months=False, strict=False):
        yield Token(day.day, day.start, day.end)
    for amount in find_amounts(text):
        yield Token(abs(amount.cents), amount.start, amount.end)
    for pattern in (_NUMERIC_DATE, f"(?-i:{_WORDS})|{_ID}"):
        for name in re.finditer(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", text, re.IGNORECASE):
            yield Token(name[0].upper(), *name.span())


def cut(text: str, as_of: date, anchors: tuple[str, ...]) -> str:
    """The text up to the limit, less a token that the limit would split."""
    if len(text) <= LIMIT:
        return text
    found = tokens(text[: LIMIT + _LONGEST_TOKEN], as_of, anchors)
    return text[: min((t.start for t in found if t.start < LIMIT < t.end), default=LIMIT)].rstrip()
