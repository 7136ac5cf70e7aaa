"""The typed cells from which a row or a labelled value is declared.

Patterns are matched, in any letter case, against a line in which every column gap has become
one tab and every other space is single.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

from harness.errors import InputError
from harness.values.dates import DATE_PATTERN, MONTH_PATTERN, parse_date, parse_month
from harness.values.numbers import parse_scaled
from harness.words import shown


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """What one column holds. Its pattern has no capturing group."""

    expected: str
    pattern: str
    read: Callable[[str], Any] = str
    loose: bool = False  # Prose fits it too, so it is no sign of a row.
    optional: bool = False
    spaced: str | None = None  # The pattern when thousands are set off by spaces.


def literal_pattern(text: str) -> str:
    """Fixed words, whatever spaces, commas, colons and dashes stand between them."""
    return r"[\s,:-]{1,4}".join(re.escape(word) for word in re.findall(r"[^\s,:-]+", text))


def _squeeze(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=256)
def _key(text: str) -> str:
    return re.sub(r"[\s,:-]+", " ", text).casefold()


def matching(pattern: str, expected: str, read: Callable[[str], Any] = str) -> Cell:
    """A cell of your own: `matching(r"TU-\\d+", "a TU id", str.upper)`."""
    return Cell(expected, pattern, read)


@lru_cache(maxsize=256)
def choice(*options: str) -> Cell:
    """One of some words or phrases. The value is the option as it is spelled here."""
    spelled = {_key(option): option for option in options}
    pattern = "|".join(literal_pattern(option) for option in sorted(options, key=len)[::-1])
    return Cell(" or ".join(options), pattern, lambda text: spelled.get(_key(text), text))


@lru_cache(maxsize=256)
def scaled(places: int, *units: str, money: bool = True) -> Cell:
    """A number times 10**places. Any of `units` ("%", "c/kWh") may follow, and is dropped.

    A currency mark may lead it, unless `money` is false.
    """
    unit = "|".join(re.escape(unit) for unit in sorted(units, key=len)[::-1])
    before = r"[-+(]?(?:(?:US\$|USD|[$€£])\s?)?[-+(]?" if money else r"[-+(]?"
    after = r"(?:-(?!%)|\))?" + (rf"(?:\s?(?:{unit}))?" if units else "")
    plain = (r"\.?" if places else "") + r"[0-9](?:[0-9.,'’]{0,60}[0-9])?"
    spaced = r"[0-9]{1,3}(?: [0-9]{3}){1,6}(?:[.,][0-9]{1,9})?"
    tail = re.compile(rf"(?:{unit})$", re.IGNORECASE)

    @lru_cache(maxsize=4096)
    def read(text: str) -> int:
        if places > 2 and re.fullmatch(r"0+[1-9][0-9]*%?", text):
            raise InputError(f"{shown(text)} starts with a zero, and has no decimal point")
        return parse_scaled(_squeeze(tail.sub("", text) if units else text), places)

    expected = "a number" if places else "a whole number"
    return Cell(
        expected, before + plain + after, read, spaced=f"{before}(?:{spaced}|{plain}){after}"
    )


@lru_cache(maxsize=256)
def or_dash(cell: Cell) -> Cell:
    """The cell, or None where a dash stands for no value."""
    blank = r"[-—]{1,3}|n/a|none"
    is_blank = re.compile(blank, re.IGNORECASE).fullmatch
    return Cell(
        f"{cell.expected} or a dash",
        f"{blank}|{cell.pattern}",
        lambda text: None if is_blank(text) else cell.read(text),
        spaced=cell.spaced and f"{blank}|{cell.spaced}",
    )


@lru_cache(maxsize=256)
def maybe(cell: Cell) -> Cell:
    """The cell, or None where it is left out. It cannot be the first of a row."""
    return Cell(cell.expected, cell.pattern, cell.read, True, True, cell.spaced)


def _span(end: str, read: Callable[[str], date], expected: str) -> Cell:
    between = r"(?:\s?(?:\.{2,3}|…|--?|—)\s?|\s(?:to|through|thru|until)\s)"

    @lru_cache(maxsize=4096)
    def read_both(text: str) -> tuple[date, date]:
        match = re.fullmatch(f"({end}){between}({end})", text, re.IGNORECASE)
        assert match  # The row's own pattern has matched the same text.
        first, last = read(match[1]), read(match[2])
        if last < first:
            raise InputError(f"{shown(text)} ends before it starts")
        return first, last

    return Cell(expected, end + between + end, read_both)


ID = Cell("an id", r"(?=[\w.-]{0,40}[0-9])[a-z][a-z0-9]{0,20}(?:[-._][a-z0-9]{1,20}){0,6}")
WORD = Cell("a word", r"\S{1,80}", loose=True)
DATE = Cell("a date", DATE_PATTERN, parse_date)
MONTH = Cell("a month", f"{DATE_PATTERN}|{MONTH_PATTERN}", lru_cache(maxsize=1024)(parse_month))
DATE_RANGE = _span(DATE_PATTERN, parse_date, "a range of dates")
MONTH_RANGE = _span(MONTH_PATTERN, parse_month, "a range of months")
INT = scaled(0)
AMOUNT = scaled(2)
# Words in the middle of a row. They never swallow a figure from the next column.
TEXT = Cell(
    "some words",
    r"\S(?:[^\t]|\t(?![-+($]?[0-9])){0,160}?"
    r"(?!(?:(?<= [0-9])|(?<= [0-9]{2})|(?<= [0-9]{3})) [0-9]{3}(?![0-9]))",
    _squeeze,
    loose=True,
)
# The last cell of a row, possibly empty. REST ends with its line; NOTE takes wrapped lines too.
REST = Cell("the rest of the line", r".+", _squeeze, loose=True, optional=True)
NOTE = Cell("a note", r".+", _squeeze, loose=True, optional=True)
