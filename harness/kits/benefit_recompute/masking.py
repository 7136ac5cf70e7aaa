"""Stand-ins for versions, dates and ages, so that code compares them and a reader need not."""

import re
from collections.abc import Callable
from datetime import date

from harness.toolkit import FoundDate, month_end, replace_spans

from .workpaper import Prose, Workpaper

# A notice's months become these, in calendar order: "withdrawn in June" stays after "from March".
MONTHS = ("March", "June", "August", "October", "December")
VERSIONS = ("X", "Y", "Z")
# Ages are moved so that the county's elderly age is always this one.
ELDERLY = 60

_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NOT_YEARS = (
    r"(?![-\s]?(?:%|dollars|per\s?cent|hours?|days?|weeks?|months?|miles?|minutes?"
    r"|(?:a|per|each)\s(?:week|month)|years\s(?:ago|of\sservice)))"
)
_AGE = (
    r"(?<![$#\w.,/-])(?<!for\s)(?:(?P<digits>1?[0-9]{2})(?P<nth>st|nd|rd|th)?"
    rf"|(?P<tens>{'|'.join(_TENS)})(?:[-\s](?P<units>{'|'.join(_UNITS)}))?)"
    rf"(?!\w|[.,][0-9]|[-\s](?:{'|'.join(_UNITS)})\b){_NOT_YEARS}"
)
_BORN = r"\b(?:born|birth|dob|d\.o\.b)\b[^.;0-9]{0,12}$"
_YEAR = r"(?<![$\w.,/-])(?:19|20)[0-9]{2}(?!\w|[.,][0-9]|\sdollars)"


def versions_in(paper: Workpaper, text: str) -> tuple[list[str], str]:
    """The versions that a text names, in order, and the text with stand-ins for them."""
    named: dict[str, int] = {}

    def stand_in(match: re.Match[str]) -> str:
        said = (match[1] or f"v{match[2]}").lower()
        place = named.setdefault(paper.version_named(said) or said, len(named))
        return f"version {VERSIONS[min(place, len(VERSIONS) - 1)]}"

    names = "|".join(re.escape(name) for name in sorted(paper.versions, key=len, reverse=True))
    pattern = rf"\b(?:(?:version\s)?({names}|v[0-9]+)|version\s([0-9]+))\b"
    masked = re.sub(pattern, stand_in, text, flags=re.IGNORECASE)
    return list(named), masked[:1].upper() + masked[1:]


def mask_notice(prose: Prose) -> tuple[dict[str, date], str]:
    """The stand-ins that could be the first benefit month, with their months; and the text.

    A day other than the first of its month cannot be a first benefit month.
    """
    ranks = {
        m: n for n, m in enumerate(sorted({found.day.replace(day=1) for found in prose.dates}))
    }
    candidates: dict[str, date] = {}

    def stand_in(found: FoundDate) -> str:
        name = MONTHS[min(ranks[found.day.replace(day=1)], len(MONTHS) - 1)]
        if found.day.day > 1:
            return f"14 {name}"
        candidates.setdefault(name, found.day)
        return name if found.is_month else f"1 {name}"

    return candidates, _replace_dates(prose, stand_in)


def mask_narrative(paper: Workpaper) -> str:
    """Dates become before, during or after the review period, and birth dates become ages."""
    text, end = paper.narrative.text, month_end(paper.last_month)

    def when(first: date, last: date, before: str) -> str:
        if re.search(_BORN, before, re.IGNORECASE):
            age = end.year - first.year - ((end.month, end.day) < (first.month, first.day))
            return f"a year that makes them {max(age, 0)}"
        side = "before" if last < paper.first_month else "after" if first > end else "during"
        return f"a month {side} the review period"

    def dated(found: FoundDate) -> str:
        return when(found.day, found.last, text[max(0, found.start - 24) : found.start])

    def year(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - 24) : match.start()]
        return when(date(int(match[0]), 1, 1), date(int(match[0]), 12, 31), before)

    def age(match: re.Match[str]) -> str:
        stand_in = _age_stand_in(_years(match), paper.standards.elderly_age)
        return f"{stand_in}th" if match["nth"] else str(stand_in)

    masked = re.sub(_YEAR, year, _replace_dates(paper.narrative, dated))
    return re.sub(_AGE, age, masked, flags=re.IGNORECASE | re.ASCII)


def _years(match: re.Match[str]) -> int:
    if match["digits"]:
        return int(match["digits"])
    units = _UNITS.index(match["units"].casefold()) + 1 if match["units"] else 0
    return 20 + 10 * _TENS.index(match["tens"].casefold()) + units


def _age_stand_in(age: int, elderly: int) -> int:
    """The elderly age and the year before it keep their places, for "turns 60 next spring"."""
    if age > elderly:
        return 75
    if age >= elderly - 1:
        return ELDERLY + age - elderly
    return 40 if age >= 18 else 12


def _replace_dates(prose: Prose, stand_in: Callable[[FoundDate], str]) -> str:
    return replace_spans(prose.text, ((d.start, d.end, stand_in(d)) for d in prose.dates))
