"""Find and mask dates and months in prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from harness.errors import InputError
from harness.toolkit.months import month_end
from harness.toolkit.spelling import replace_spans
from harness.values.dates import (
    DAY_MONTH,
    FULL_DATE,
    MONTH_DAY,
    MONTH_NAME,
    MONTH_NAMES,
    NAMED_MONTH,
    ORDINALS,
    YEAR,
    compiled,
    date_parts,
    no_such_day,
    parse_date,
    parse_month,
)
from harness.values.misfits import Misfit
from harness.values.text import fold_hyphens

_IN_PROSE = (
    rf"\b(?=[0-9]|{'|'.join(sorted({word[:2].lower() for word in MONTH_NAMES + ORDINALS}))})"
    r"(?<!\$)(?:(?<![a-z]-)|(?<=mid-))(?<![0-9][.,/])"
    rf"(?:(?P<day>{FULL_DATE})(?:t[0-9:]{{5,8}}z?)?"
    rf"|(?P<month>{NAMED_MONTH}|(?:{YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{YEAR})"
    rf"(?![-/][0-9]))|(?P<yearless>{DAY_MONTH}|{MONTH_DAY})|(?P<bare>{MONTH_NAME}))"
    r"(?!\w|[.,][0-9])"
)
_MONTH_LEAD = (
    r"\b(?:in|of|from|since|until|till|by|for|to|into|through|during|before|after|and"
    r"|last|next|early|late|mid)[\s-]+$"
)
_HAS_YEAR = re.compile(YEAR)
_LIKE_A_DATE = re.compile(
    r"(?<![\w/-])(?:\d{1,4}[-/.]\w+[-/.]\d+|\d\w* \w+\.?,? \d{4}|\w+\.? \d\w*,? \d{4})(?![\w/-])"
)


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


def _mentions(text: str) -> Iterator[re.Match[str]]:
    text = fold_hyphens(text)
    for match in compiled(_IN_PROSE).finditer(text):
        said = match[0]
        if match["bare"]:
            led = compiled(_MONTH_LEAD).search(text, max(0, match.start() - 24), match.start())
            named = said.title() in MONTH_NAMES
            # "May" and "march" are verbs too, and "Jan" is a name.
            if (said[0].isupper() and (led or (named and said.lower() != "may"))) or (
                led and named and said not in ("may", "march")
            ):
                yield match
        elif not (match["yearless"] and re.fullmatch(r"[0-9]+\W*may|may\W*[0-9]+", said)):
            yield match


def _with_year(text: str, reference: date) -> date:
    month, numbers = date_parts(text)
    if not numbers:
        reference = reference.replace(day=1)
    days = []
    for year in range(reference.year - 8, reference.year + 9):  # Wide enough for 29 February.
        try:
            days.append(date(year, month or 0, int(numbers[0]) if numbers else 1))
        except ValueError:
            continue
    if not days:
        raise no_such_day(text)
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
    if not _HAS_YEAR.search(text):
        return
    for said in _LIKE_A_DATE.findall(fold_hyphens(text[:1000])):
        try:
            parse_date(said)
        except InputError as error:
            if isinstance(error, Misfit) and error.code == "no-such-day":
                raise InputError(error.cause, line=line) from None


def mask_dates(text: str, replacement: str = "DATE") -> str:
    """Replace every day and month."""
    return replace_spans(text, ((*match.span(), replacement) for match in _mentions(text)))
