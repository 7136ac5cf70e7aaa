"""Read dates and months, alone or in prose, in any usual spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

from harness.core.errors import InputError
from harness.core.words import shown
from harness.toolkit.months import MONTH_NAMES, month_end
from harness.toolkit.spelling import fold_hyphens, replace_spans

_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_UNITS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth"
_ORDINALS = (
    *f"{_UNITS} {_TEENS} nineteenth twentieth".split(),
    *(f"twenty-{unit}" for unit in _UNITS.split()),
    *("thirtieth", "thirty-first"),
)
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|2[01])[0-9]{2}"
_GAP = r"(?:[-/]|\.?,?\s+)"
_DAY_MONTH = rf"(?:{_DAY}(?:{_GAP})?|(?:{_DAY}|{'|'.join(_ORDINALS)})\s+(?:day\s+)?of\s+){_NAME}"
_MONTH_DAY = rf"{_NAME}(?:[-/]|\.?\s+(?:the\s+)?){_DAY}"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?\s+)?"
_MIDNIGHT = r"(?:(?:t|\s)(?:0?0:00(?::00(?:\.0{1,9})?)?(?:z|\+00:?00)?|12:00(?::00)?\s?am))?"
_FULL = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
    rf"|[0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2}}|{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}"
    rf"|{_DAY_MONTH}(?:(?:{_GAP})?{_YEAR}|-[0-9]{{2}})|{_MONTH_DAY}{_GAP}{_YEAR})"
)
_NAMED_MONTH = rf"{_NAME}{_GAP}(?:of\s+)?{_YEAR}"

# The shapes of a date and a month, for use inside a larger case-insensitive pattern.
DATE_PATTERN = rf"(?:{_WEEKDAY}(?:the\s+)?{_FULL}{_MIDNIGHT}|{_YEAR}[01][0-9][0-3][0-9])"
MONTH_PATTERN = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{4}"
    rf"|{_NAMED_MONTH}|{_YEAR}[- ]{_NAME})"
)
_IN_PROSE = (
    rf"\b(?=[0-9]|{'|'.join(sorted({word[:2].lower() for word in MONTH_NAMES + _ORDINALS}))})"
    r"(?<!\$)(?:(?<![a-z]-)|(?<=mid-))(?<![0-9][.,/])"
    rf"(?:(?P<day>{_FULL})(?:t[0-9:]{{5,8}}z?)?"
    rf"|(?P<month>{_NAMED_MONTH}|(?:{_YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{_YEAR})"
    rf"(?![-/][0-9]))|(?P<yearless>{_DAY_MONTH}|{_MONTH_DAY})|(?P<bare>{_NAME}))"
    r"(?!\w|[.,][0-9])"
)
_MONTH_LEAD = (
    r"\b(?:in|of|from|since|until|till|by|for|to|into|through|during|before|after|and"
    r"|last|next|early|late|mid)[\s-]+$"
)
_HAS_YEAR = re.compile(_YEAR)
_LIKE_A_DATE = re.compile(
    r"(?<![\w/-])(?:\d{1,4}[-/.]\w+[-/.]\d+|\d\w* \w+\.?,? \d{4}|\w+\.? \d\w*,? \d{4})(?![\w/-])"
)
_NO_SUCH_DAY = "is not on the calendar; check its day and month"
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTH_NAMES, 1)}


@dataclass(frozen=True, slots=True)
class FoundDate:
    """A day or a month in prose. For a month, `day` is its first day and `last` its last."""

    day: date
    start: int
    end: int
    is_month: bool = False
    has_year: bool = True

    @property
    def last(self) -> date:
        return month_end(self.day) if self.is_month else self.day


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _plain(text: str) -> str:
    return fold_hyphens(" ".join(text.split())[:80]).lower()


def _parts(text: str) -> tuple[int | None, list[str]]:
    """The month that a spelling names, if it does, and its numbers in order."""
    month, numbers = None, []
    for token in re.findall(r"[0-9]+|(?:twenty-|thirty-)?[a-z]+", text):
        if token.isdigit():
            numbers.append(token)
        elif token in _ORDINALS:
            numbers.append(str(_ORDINALS.index(token) + 1))
        else:
            month = _MONTH_NUMBERS.get(token[:3], month)
    return month, numbers


def _real(text: str, year: int, month: int, day: int) -> date:
    if not 1900 <= year <= 2199:
        raise InputError(f"{shown(text)} has a year outside 1900 to 2199; write it as YYYY-MM-DD")
    try:
        return date(year, month, day)
    except ValueError:
        raise InputError(f"{shown(text)} {_NO_SUCH_DAY}") from None


def parse_date(text: str) -> date:
    """One date. A spelling that could mean two days is an error, never a guess."""
    return _parse_date(text if len(text) <= 80 else _plain(text))


@lru_cache(maxsize=8192)
def _parse_date(text: str) -> date:
    plain = _plain(text)
    if not _compiled(DATE_PATTERN).fullmatch(plain):
        raise InputError(f"{shown(text)} is not a date; write it as YYYY-MM-DD")
    month, numbers = _parts(plain)
    if len(numbers[0]) == 8:
        return _real(text, int(plain[:4]), int(plain[4:6]), int(plain[6:]))
    first, second = int(numbers[0]), int(numbers[1])
    if month and len(numbers[0]) == 4:
        return _real(text, first, month, second)
    if month:
        century = 0 if len(numbers[1]) == 4 else 1900 if second >= 69 else 2000
        return _real(text, century + second, month, first)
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
    if _compiled(MONTH_PATTERN).fullmatch(plain):
        month, numbers = _parts(plain)
        numbers.sort(key=len)
        return _real(text, int(numbers[-1]), month or int(numbers[0]), 1)
    if _compiled(DATE_PATTERN).fullmatch(plain) and (day := parse_date(text)).day == 1:
        return day
    raise InputError(f"{shown(text)} is not a month; write it as YYYY-MM")


def _mentions(text: str) -> Iterator[re.Match[str]]:
    text = fold_hyphens(text)
    for match in _compiled(_IN_PROSE).finditer(text):
        said = match[0]
        if match["bare"]:
            led = _compiled(_MONTH_LEAD).search(text, max(0, match.start() - 24), match.start())
            named = said.title() in MONTH_NAMES
            # "May" and "march" are verbs too, and "Jan" is a name.
            if (said[0].isupper() and (led or (named and said.lower() != "may"))) or (
                led and named and said not in ("may", "march")
            ):
                yield match
        elif not (match["yearless"] and re.fullmatch(r"[0-9]+\W*may|may\W*[0-9]+", said)):
            yield match


def _with_year(text: str, reference: date) -> date:
    month, numbers = _parts(_plain(text))
    if not numbers:
        reference = reference.replace(day=1)
    days = []
    for year in range(reference.year - 8, reference.year + 9):  # Wide enough for 29 February.
        try:
            days.append(date(year, month or 0, int(numbers[0]) if numbers else 1))
        except ValueError:
            continue
    if not days:
        raise InputError(f"{shown(text)} {_NO_SUCH_DAY}")
    return min(days, key=lambda day: abs(day - reference))


def find_dates(
    text: str,
    reference: date | None = None,
    *,
    months: bool = True,
    strict: bool = True,
) -> list[FoundDate]:
    """Every day and month in prose, in order.

    "4 March" and "in May" take the year that puts them nearest to `reference`; with no
    reference they are left out. An ambiguous or impossible date raises InputError, or is left
    out when `strict` is false.
    """
    found = []
    for match in _mentions(text):
        is_month = bool(match["month"] or match["bare"])
        has_year = bool(match["day"] or match["month"])
        if is_month and not months:
            continue
        try:
            if has_year:
                day = parse_month(match[0]) if is_month else parse_date(match["day"])
            elif reference:
                day = _with_year(match[0], reference)
            else:
                continue
        except InputError:
            if strict:
                raise
            continue
        found.append(FoundDate(day, *match.span(), is_month, has_year))
    return found


def refuse_impossible_dates(text: str, line: int) -> None:
    """Refuse a date that names no day. One that could name either of two is left alone."""
    for said in _LIKE_A_DATE.findall(fold_hyphens(text[:1000])) if _HAS_YEAR.search(text) else ():
        try:
            parse_date(said)
        except InputError as error:
            if error.cause.endswith(_NO_SUCH_DAY):
                raise InputError(error.cause, line=line) from None


def mask_dates(text: str, replacement: str = "DATE") -> str:
    """Replace every day and month."""
    return replace_spans(text, ((*match.span(), replacement) for match in _mentions(text)))
