"""Amounts as integers. No float is ever made."""

import re
from dataclasses import dataclass

from harness.errors import InputError
from harness.values.numbers import format_scaled, parse_scaled

_IN_PROSE = re.compile(
    r"(?<![\w.,/-])(?P<sign>[-−])?(?P<currency>(?:US\$|USD|[$€£]) ?)?"
    r"(?P<digits>[0-9](?:[0-9.,]{0,30}[0-9])?)(?![\w%]|[-/.,:][0-9]| ?%)"
    r"(?P<unit> (?:dollars?|USD)\b)?"
)


@dataclass(frozen=True, slots=True)
class FoundAmount:
    """An amount in prose, with its character offsets."""

    cents: int
    start: int
    end: int


def parse_cents(text: str) -> int:
    """Dollars as printed, in cents."""
    return parse_scaled(text, 2)


def same_cents(got: object, expected: object) -> bool:
    """Whether two printed amounts are equal. None equals only None, and a non-number nothing."""
    if got is None or expected is None:
        return got is expected
    try:
        return parse_cents(str(got)) == parse_cents(str(expected))
    except InputError:
        return False


def parse_int(text: str) -> int:
    """A whole number as printed."""
    return parse_scaled(text, 0)


def format_cents(cents: int, *, thousands: bool = False) -> str:
    """Cents as dollars with two decimals and no currency sign."""
    return format_scaled(cents, 2, thousands=thousands)


def divide_half_away(a: int, b: int) -> int:
    """a / b to the nearest integer, halves away from zero."""
    size = (2 * abs(a) + abs(b)) // (2 * abs(b))
    return size if (a < 0) == (b < 0) else -size


def find_amounts(text: str) -> list[FoundAmount]:
    """Money in prose: a number with a currency, or with two decimals. Never an id or a date."""
    found = []
    for match in _IN_PROSE.finditer(text):
        digits = match["digits"]
        if match["currency"] or match["unit"] or digits[-3:-2] in (".", ","):
            try:
                cents = parse_cents(digits)
            except InputError:
                continue  # A rate, or a dotted date.
            found.append(FoundAmount(-cents if match["sign"] else cents, *match.span()))
    return found
