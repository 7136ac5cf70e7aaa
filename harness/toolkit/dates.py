"""Dates and months: finding them in prose, spelling them, and counting months."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from harness.errors import InputError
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
_DATE_FORMS = {
    "iso": "{y:04d}-{m:02d}-{d:02d}",
    "slashes": "{y:04d}/{m:02d}/{d:02d}",
    "day-first": "{d} {name} {y}",
    "month-first": "{name} {d}, {y}",
    "ordinal": "{name} {d}{th}, {y}",
    "short": "{d} {name:.3} {y}",
    "dashed": "{d:02d}-{name:.3}-{y}",
}
_MONTH_FORMS = {"iso": "{y:04d}-{m:02d}", "long": "{name} {y}", "short": "{name:.3} {y}"}
DATE_STYLES = tuple(_DATE_FORMS)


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
    text: str, reference: date | None = None, *, months: bool = True, strict: bool = True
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


def replace_spans(text: str, swaps: Iterable[tuple[int, int, str]]) -> str:
    """Put a stand-in at each (start, end, stand-in). Of two that overlap, the earlier wins."""
    pieces, position = [], 0
    for start, end, stand_in in sorted(swaps):
        if start >= position:
            pieces += [text[position:start], stand_in]
            position = end
    return "".join(pieces) + text[position:]


def spell_date(day: date, style: str = "iso") -> str:
    """A date in one of `DATE_STYLES`. None of them is ambiguous."""
    return _spell(_DATE_FORMS[style], day)


def spell_month(month: date, style: str = "iso") -> str:
    """A month in the style "iso", "long" or "short"."""
    return _spell(_MONTH_FORMS[style], month)


def _spell(form: str, day: date) -> str:
    th = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    return form.format(y=day.year, m=day.month, d=day.day, th=th, name=MONTH_NAMES[day.month - 1])


def month_end(day: date) -> date:
    """The last day of this day's month."""
    return day.replace(day=monthrange(day.year, day.month)[1])


def add_months(day: date, count: int) -> date:
    """The same day `count` months on, or the last day of a month too short for it."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def months_between(first: date, second: date) -> int:
    """Calendar months from the first day's month to the second's."""
    return (second.year - first.year) * 12 + second.month - first.month
