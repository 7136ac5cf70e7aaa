"""The dates, ids and amounts in a note. Code handles these, so a question never shows them."""

import re
from collections.abc import Collection
from datetime import date
from functools import lru_cache

from harness.toolkit import find_amounts, find_dates, fold, mask_dates, replace_spans, words

# The stand-in for the amount that a question is about, and for any other.
AMOUNT = "$35"
OTHER_AMOUNT = "$80"

_ID = re.compile(r"\b([A-Za-z]{1,8}-?)[0-9]{2,20}(?:-[0-9]{1,20})?\b")
_CASE = re.compile(rf"\b(?:dispute|case)\W{{1,3}}(?:(?:no|ref)\W{{1,3}})?({_ID.pattern})", re.I)
_WHOLE_DOLLARS = re.compile(r"(?<![\w$.,/:-])[0-9]{1,9}(?![\w%]|[-.,/:][0-9])")
_CLAUSE_END = re.compile(r"[.;,](?=\s)|\s(?:and|but|then)\s")

# The rulebook's verbs, with their nearest kin. They only choose among a note's several dates.
VOIDS = words("void*", "revers*", "backed out", "cancel*", "struck", "annul*", "rescind*")
OPENS = words("open*", "reopen*", "filed", "lodged", "raised", "logged", "registered")
ENDS = words("resolved", "withdrawn", "withdrew", "closed", "settled", "ended")


@lru_cache(maxsize=4096)
def dated(note: str, near: date, verbs: re.Pattern[str]) -> tuple[date, ...]:
    """The note's dates that could be those of the event, in order of time.

    Days beat bare months, and a date in a clause with one of the verbs beats the others.
    """
    found = find_dates(note, near, strict=False)
    found = [mention for mention in found if not mention.is_month] or found
    if len(found) > 1:
        beside = [m for m in found if verbs.search(_clause(note, m.start, m.end))]
        found = beside or found
    return tuple(sorted(mention.day for mention in found))


def _clause(note: str, start: int, end: int, reach: int = 200) -> str:
    before = _CLAUSE_END.split(note[max(0, start - reach) : start])[-1]
    return f"{before} {_CLAUSE_END.split(note[end : end + reach])[0]}"


def dispute_ids(note: str, refs: Collection[str]) -> tuple[str, frozenset[str]]:
    """The id that a note gives its dispute, or nothing; and which of `refs` the note names."""
    note = mask_dates(note)  # The tail of 05-May-2026 looks like an id.
    found = [match[1] for match in _CASE.finditer(note)] + [m[0] for m in _ID.finditer(note)]
    named = [name.upper() for name in found]
    case = next((name for name in named if name not in refs), "")
    return case, frozenset(name for name in named if name in refs)


@lru_cache(maxsize=4096)
def amounts(note: str) -> tuple[tuple[int, int, int], ...]:
    """Each amount's cents, start and end. A bare whole number is read as dollars."""
    found = [(abs(amount.cents), amount.start, amount.end) for amount in find_amounts(note)]
    spans = [(start, end) for _, start, end in found]
    spans += [(day.start, day.end) for day in find_dates(note, date(2000, 7, 1), strict=False)]
    taken = {place for start, end in spans for place in range(start, end)}
    bare = (match for match in _WHOLE_DOLLARS.finditer(note) if match.start() not in taken)
    return (*found, *((100 * int(match[0]), *match.span()) for match in bare))


@lru_cache(maxsize=4096)
def masked(note: str, own_ref: str = "", about: tuple[int, ...] = ()) -> str:
    """The note with fixed stand-ins, so that notes which differ only in figures are one question.

    With `about`, only those amounts become `AMOUNT`.
    """
    swaps = [
        (day.start, day.end, "June" if day.is_month else "that day")
        for day in find_dates(note, date(2000, 7, 1), strict=False)
    ]
    swaps += [(amount.start, amount.end, AMOUNT) for amount in find_amounts(note) if not about]
    swaps += [
        (start, end, AMOUNT if cents in about else OTHER_AMOUNT)
        for cents, start, end in (amounts(note) if about else ())
    ]
    series = own_ref.rstrip("0123456789")

    def name(match: re.Match[str]) -> str:
        if match[0].upper() == own_ref:
            return "this line"
        return "a different line" if match[1].upper() == series else f"{match[1].upper()}1"

    return _ID.sub(name, fold(replace_spans(note, swaps)))
