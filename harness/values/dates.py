"""Dates, months and times, in any usual spelling. One that has two readings is never guessed."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache

from harness.errors import InputError
from harness.values.misfits import Misfit
from harness.values.text import fold_hyphens
from harness.words import shown

# Written out, because strftime follows the machine's locale.
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_UNITS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth"
ORDINALS = (
    *f"{_UNITS} {_TEENS} nineteenth twentieth".split(),
    *(f"twenty-{unit}" for unit in _UNITS.split()),
    *("thirtieth", "thirty-first"),
)
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
YEAR = r"(?:19|2[01])[0-9]{2}"
_GAP = r"(?:[-/]|\.?,?\s+)"
DAY_MONTH = rf"(?:{_DAY}(?:{_GAP})?|(?:{_DAY}|{'|'.join(ORDINALS)})\s+(?:day\s+)?of\s+){MONTH_NAME}"
MONTH_DAY = rf"{MONTH_NAME}(?:[-/]|\.?\s+(?:the\s+)?){_DAY}"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?\s+)?"
_MIDNIGHT = r"(?:(?:t|\s)(?:0?0:00(?::00(?:\.0{1,9})?)?(?:z|\+00:?00)?|12:00(?::00)?\s?am))?"
FULL_DATE = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
    rf"|[0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2}}|{YEAR}[-/ ]{MONTH_NAME}[-/ ]{_DAY}"
    rf"|{DAY_MONTH}(?:(?:{_GAP})?{YEAR}|-[0-9]{{2}})|{MONTH_DAY}{_GAP}{YEAR})"
)
NAMED_MONTH = rf"{MONTH_NAME}{_GAP}(?:of\s+)?{YEAR}"

# The shapes of a date and a month, for use inside a larger case-insensitive pattern.
DATE_PATTERN = rf"(?:{_WEEKDAY}(?:the\s+)?{FULL_DATE}{_MIDNIGHT}|{YEAR}[01][0-9][0-3][0-9])"
MONTH_PATTERN = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{4}"
    rf"|{NAMED_MONTH}|{YEAR}[- ]{MONTH_NAME})"
)
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTH_NAMES, 1)}
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})(?: .*)?")
_CLOCK = re.compile(
    r"(?:^|,? (?:at )?)([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?) ?(?:([ap])\.?m\.?)?$",
    re.IGNORECASE,
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _plain(text: str) -> str:
    return fold_hyphens(" ".join(text.split())[:80]).lower()


def date_parts(text: str) -> tuple[int | None, list[str]]:
    """The month that a spelling names, if it does, and its numbers in order."""
    month, numbers = None, []
    for token in re.findall(r"[0-9]+|(?:twenty-|thirty-)?[a-z]+", _plain(text)):
        if token.isdigit():
            numbers.append(token)
        elif token in ORDINALS:
            numbers.append(str(ORDINALS.index(token) + 1))
        else:
            month = _MONTH_NUMBERS.get(token[:3], month)
    return month, numbers


def _real(text: str, year: int, month: int, day: int) -> date:
    if not 1900 <= year <= 2199:
        raise InputError(f"{shown(text)} has a year outside 1900 to 2199; write it as YYYY-MM-DD")
    try:
        return date(year, month, day)
    except ValueError:
        raise no_such_day(text) from None


def no_such_day(text: str) -> Misfit:
    return Misfit(f"{shown(text)} is not on the calendar; check its day and month", "no-such-day")


def parse_date(text: str, day_first: bool | None = None) -> date:
    """One date. A spelling that could mean two days is an error, unless `day_first` says which."""
    if day_first is not None and (numeric := _NUMERIC_DATE.fullmatch(text)):
        first, second, year = numeric.groups()
        day = f"{year}-{second}-{first}" if day_first else f"{year}-{first}-{second}"
        text = day + text[numeric.end(3) :]
    if "00:00:00" in text:
        # pandas gives a date in a time zone as that zone's midnight.
        text = re.sub(r"(?<=00:00:00)[-+][0-9:]{5}$", "", text)
    return _parse_date(text if len(text) <= 80 else _plain(text))


@lru_cache(maxsize=8192)
def _parse_date(text: str) -> date:
    plain = _plain(text)
    if not compiled(DATE_PATTERN).fullmatch(plain):
        raise InputError(f"{shown(text)} is not a date; write it as YYYY-MM-DD")
    month, numbers = date_parts(text)
    if len(numbers[0]) == 8:
        return _real(text, int(plain[:4]), int(plain[4:6]), int(plain[6:]))
    first, second = int(numbers[0]), int(numbers[1])
    if month and len(numbers[0]) == 4:
        return _real(text, first, month, second)
    if month:
        year = second
        if len(numbers[1]) < 4:
            year += 1900 if year >= 69 else 2000
        return _real(text, year, month, first)
    third = int(numbers[2])
    if len(numbers[0]) == 4:
        return _real(text, first, second, third)
    if len(numbers[2]) < 4:
        raise InputError(f"{shown(text)} is ambiguous without its century; write it as YYYY-MM-DD")
    if first != second and max(first, second) <= 12:
        one, other = _real(text, third, first, second), _real(text, third, second, first)
        raise InputError(f"{shown(text)} is ambiguous; write {one} or {other}")
    return _real(text, third, min(first, second), max(first, second))


def parse_month(text: str) -> date:
    """One month, as its first day. That day is a spelling too: spreadsheets save months so."""
    plain = _plain(text)
    if compiled(MONTH_PATTERN).fullmatch(plain):
        month, numbers = date_parts(text)
        numbers.sort(key=len)
        return _real(text, int(numbers[-1]), month or int(numbers[0]), 1)
    if compiled(DATE_PATTERN).fullmatch(plain) and (day := parse_date(text)).day == 1:
        return day
    raise InputError(f"{shown(text)} is not a month; write it as YYYY-MM")


def days_come_first(dates: Iterable[str]) -> bool | None:
    """What a file's other dates prove about 03/04/2026, if they all agree."""
    pairs = [(int(m[1]), int(m[2])) for m in map(_NUMERIC_DATE.fullmatch, dates) if m]
    proofs = {first > 12 for first, second in pairs if max(first, second) > 12}
    return proofs.pop() if len(proofs) == 1 else None


def iso_time(text: str) -> str:
    """A time of day in ISO form. What is in no known form stays as it is."""
    day, clock = _split_clock(text)
    return clock if clock and not day else text


def iso_datetime(text: str, day_first: bool | None) -> str:
    """A date and a time in ISO form. What already opens in that form is left to pydantic."""
    day, clock = _split_clock(text)
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{9}", day):
        return f"{day}T{clock}" if clock else text
    return f"{parse_date(day, day_first)}T{clock or '00:00'}"


def _split_clock(text: str) -> tuple[str, str]:
    """What stands before the time of day, and that time on the 24-hour clock, if there is one."""
    if not (found := _CLOCK.search(text)):
        return text, ""
    hour, half = int(found[1]), (found[3] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    return text[: found.start()], f"{hour:02}{found[2]}"
