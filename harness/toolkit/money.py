"""Amounts as integers. No float is ever made."""

import re
from dataclasses import dataclass

from harness.core.errors import InputError
from harness.core.words import shown

MAX_DIGITS = 18

_CURRENCY = r"(?:US\$|USD|[$€£])"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) ?(?:{_CURRENCY} ?)?(?P<after>[-+(]?)"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9])?)(?: ?{_CURRENCY})?(?P<close>[-)]?)",
    re.IGNORECASE,
)
_SIGNS = {
    **dict.fromkeys([("", "", ""), ("+", "", ""), ("", "+", "")], 1),
    **dict.fromkeys([("-", "", ""), ("", "-", ""), ("", "", "-")], -1),
    **dict.fromkeys([("(", "", ")"), ("", "(", ")")], -1),
}
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\1[0-9]{3})*")
_FOLD = str.maketrans("−–‑’\u00a0\u202f", "---'  ")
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


def parse_scaled(text: str, places: int) -> int:
    """A printed number times 10**places: ("$1,240.5", 2) gives 124050.

    A lone point is a decimal point. A lone comma groups thousands when it stands where a
    thousands separator would, unless the value may have three places: that is ambiguous.
    """
    value = text.strip()
    if len(value) > 3 * MAX_DIGITS:
        raise InputError(f"{shown(text)} is too long to be a number")
    if value.isascii() and value.isdigit():
        sign, whole, fraction = 1, value, ""
    else:
        match = _NUMBER.fullmatch(value.translate(_FOLD))
        sign = _SIGNS.get((match["before"], match["after"], match["close"]), 0) if match else 0
        if not match or not sign:
            raise InputError(f"{shown(text)} is not a number")
        whole, fraction = _split(match["digits"], places)
    if fraction[places:].strip("0"):
        wanted = f"has more than {places} decimal places" if places else "is not a whole number"
        raise InputError(f"{shown(text)} {wanted}")
    if len(whole) > MAX_DIGITS:
        raise InputError(f"{shown(text)} has more than {MAX_DIGITS} digits")
    return sign * int((whole or "0") + fraction[:places].ljust(places, "0"))


def _split(digits: str, places: int) -> tuple[str, str]:
    """The digits before and after the decimal mark."""
    if grouped := _GROUPED.fullmatch(digits):
        mark = grouped[1]
        lone = digits.count(mark) == 1
        if lone and ((mark == "," and places >= 3) or (mark == "." and places < 3)):
            raise InputError(
                f"{shown(digits)} is ambiguous: write {digits.replace(mark, '')} for thousands, "
                f"or use a point and {places} decimal places"
            )
        if not (lone and mark == "."):
            return digits.replace(mark, ""), ""
    cut = max(digits.rfind("."), digits.rfind(","))
    whole, fraction = (digits, "0") if cut < 0 else (digits[:cut], digits[cut + 1 :])
    if (grouped := _GROUPED.fullmatch(whole)) and grouped[1] != digits[cut]:
        whole = whole.replace(grouped[1], "")
    if not fraction.isdigit() or not (whole.isdigit() or not whole):
        raise InputError(f"{shown(digits)} is not a number: check its separators")
    return whole, fraction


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


def format_scaled(value: int, places: int, *, thousands: bool = False) -> str:
    """The inverse of `parse_scaled`: (185, 4) gives "0.0185"."""
    whole, fraction = divmod(abs(value), 10**places)
    text = ("-" if value < 0 else "") + (f"{whole:,}" if thousands else str(whole))
    return f"{text}.{fraction:0{places}d}" if places else text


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
