"""Find a key's value in a page, however the page spells it, and spell a page's value as keys do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property
from sys import intern
from typing import Any

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.slots import Slot
from harness.arms.learned.text import TOKEN, clipped, hashed
from harness.arms.store import Stored
from harness.errors import InputError
from harness.values.dates import MONTH_NAMES
from harness.values.numbers import parse_number
from harness.values.options import ParseOptions

# The first token and the last.
Span = tuple[int, int]
LONGEST = 48
LONGEST_PAGE = 20_000

_MONTHS = [name[:3].lower() for name in MONTH_NAMES]
_NAME, _DAY, _YEAR = r"([^\W\d_]{3,})", r"(\d{1,2})(?:st|nd|rd|th|er)?", r"(\d{4}|\d\d)"
_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d|:\d)", re.IGNORECASE)
    for pattern in (
        r"(\d{1,4}) ?[-/.年년] ?(\d{1,2}) ?[-/.月월] ?(\d{1,4})",
        rf"{_DAY}[-/. ]*(?:of |de )?{_NAME}[-/., ]*(?:de )?{_YEAR}",
        rf"\b{_NAME}[-/. ]+{_DAY}[-/., ]+{_YEAR}",
    )
]
_NUMBERS = {
    mark: re.compile(
        rf"(?:(?<!\w)-)?(?<!\d)(?:\d{{1,3}}(?:[{groups}]\d\d)*(?:[{groups}]\d{{3}})+|\d{{1,18}})"
        rf"(?:[{mark}]\d{{1,9}})?(?!\d)"
    )
    for mark, groups in ((".", ",'"), (",", ". \u00a0\u202f"))
}
# An amount in brackets is also read as a whole, which accountants mean as less than nothing.
_BRACKETED = re.compile(r"\([^\s()]{1,24}[.,]\d\d\)")
_CASES: dict[str, Any] = {"": str.strip, "upper": str.upper, "lower": str.lower, "title": str.title}


def page_text(columns: Columns, row: InputRow) -> str:
    names = columns.named("text", "number") or columns.kinds
    return clipped("\n".join(row[name] for name in names), LONGEST_PAGE)


class Page:
    """The text of a row, in tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Its dates or numbers, by the way in which they were read.
        self.read: dict[Hashable, dict[Span, Any]] = {}

    @cached_property
    def bounds(self) -> list[tuple[int, int]]:
        return [match.span() for match in TOKEN.finditer(self.text)]

    @cached_property
    def words(self) -> list[str]:
        return [intern(self.text[start:end].casefold()) for start, end in self.bounds]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, word in enumerate(self.words):
            found.setdefault(word, []).append(at)
        return found

    @cached_property
    def lines(self) -> list[int]:
        """Each token's line, not counting empty ones."""
        found, line, last = [], 0, 0
        for start, end in self.bounds:
            line += bool(last) and "\n" in self.text[last:start]
            found.append(line)
            last = end
        return found

    @cached_property
    def edges(self) -> tuple[dict[int, int], ...]:
        return tuple({ends[side]: at for at, ends in enumerate(self.bounds)} for side in (0, 1))

    def quote(self, span: Span) -> str:
        return " ".join(self.text[self.bounds[span[0]][0] : self.bounds[span[1]][1]].split())

    def find(self, text: str) -> list[Span]:
        wanted = [word.casefold() for word in TOKEN.findall(text)]
        starts = self.places.get(wanted[0], []) if 0 < len(wanted) <= LONGEST else []
        return [
            (a, a + len(wanted) - 1) for a in starts if self.words[a : a + len(wanted)] == wanted
        ]


@dataclass(frozen=True)
class Finder(Stored):
    """Finds one kind of value in running text, and spells it as the keys do."""

    # "text"; "date", whose style is the order of its parts; or "number", by its decimal mark.
    kind: str
    style: str = ""
    # The keys' own spelling of months, and of texts by their hash, where the pages have another.
    spellings: dict[str, Any] = field(default_factory=dict)
    # For numbers that keys write as text, a format.
    written: str | None = None

    def readings(self, page: Page) -> dict[Span, Any]:
        """Every date or number on the page."""
        if (name := (self.style, *self.spellings.items())) not in page.read:
            starts, ends = page.edges
            found = self._dates(page.text) if self.kind == "date" else self._numbers(page.text)
            page.read[name] = {
                (starts[m.start()], ends[m.end()]): value
                for m, value in found
                if m.start() in starts and m.end() in ends
            }
        return page.read[name]

    def locate(self, page: Page, value: Any) -> list[Span]:
        if self.kind == "text":
            return (page.find(value) or _nearly(page, value)) if isinstance(value, str) else []
        with suppress(InvalidOperation):
            wanted = Decimal(str(value)) if self.kind == "number" else value
            return [span for span, found in self.readings(page).items() if found == wanted]
        return []

    def value(self, page: Page, span: Span) -> Any:
        if self.kind == "text":
            quote = page.quote(span)
            return self.spellings.get(hashed(quote), _CASES[self.style](quote))
        found = self.readings(page)[span]
        if self.kind == "date":
            return found
        if self.written is not None:
            return format(found, self.written)
        return int(found) if found == int(found) else float(found)

    def _numbers(self, text: str) -> Iterator[tuple[re.Match[str], Decimal]]:
        options = ParseOptions(decimal_mark=self.style)
        for match in (*_NUMBERS[self.style].finditer(text), *_BRACKETED.finditer(text)):
            with suppress(InputError):
                yield match, parse_number(match[0], options)

    def _dates(self, text: str) -> Iterator[tuple[re.Match[str], str]]:
        for pattern, order in zip(_DATES, (self.style, "dmy", "mdy"), strict=True):
            for match in pattern.finditer(text):
                year_first = pattern is _DATES[0] and len(match[1]) == 4
                parts = dict(zip("ymd" if year_first else order, match.groups(), strict=True))
                name, year = parts["m"].casefold(), int(parts["y"])
                with suppress(ValueError):
                    month = int(name) if name.isdigit() else self.spellings.get(name)
                    month = month or _MONTHS.index(name[:3]) + 1
                    if year < 100:
                        year += 2000 if year < 69 else 1900
                    yield match, date(year, month, int(parts["d"])).isoformat()


def _nearly(page: Page, value: str) -> list[Span]:
    """Where a long value stands, but for a slip of the scanner or the typist."""
    from rapidfuzz.fuzz import partial_ratio_alignment

    if not 12 <= len(value) <= min(300, len(page.text)):
        return []
    found = partial_ratio_alignment(value.lower(), page.text.lower(), score_cutoff=88)
    inside = [
        at
        for at, (a, b) in enumerate(page.bounds)
        if found and found.dest_start < b and a < found.dest_end
    ]
    return [(inside[0], inside[-1])] if 0 < len(inside) <= LONGEST else []


def finder_for(slot: Slot, pages: Sequence[Page]) -> Finder | None:
    """The finder that finds most of the keys' values, if copying suits them more than choosing."""
    known = [(pages[row], item) for row in slot.values for item in slot.items(row)]
    if slot.closed or not known:
        return None
    some, finders = known[:200], [Finder("text")]
    texts = [value for _, value in some if isinstance(value, str)]
    if all(re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) for _, value in some):
        finders[:0] = [Finder("date", order, _months(known)) for order in ("dmy", "mdy", "ymd")]
    elif all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", str(value)) for _, value in some):
        places = {len(text.partition(".")[2]) for text in texts}
        written = None
        if texts:
            written = f".{places.pop()}f" if len(places) == 1 else "f"
        finders[:0] = [Finder("number", mark, written=written) for mark in ".,"]
    shares = [sum(bool(r.locate(*pair)) for pair in some) / len(some) for r in finders]
    best, share = finders[shares.index(max(shares))], max(shares)
    few_codes = best.kind == "number" and len(slot.item_counts) <= 10 and slot.repeated > 0.9
    if share < max(0.1, min(slot.repeated, 0.85)) or (few_codes and share < 1):
        return None
    return _spelling(best, known) if best.kind == "text" else best


def _months(known: Sequence[tuple[Page, Any]]) -> dict[str, Any]:
    """The names of the months in the pages' language, as far as the keys show them."""
    seen: Counter[tuple[str, int]] = Counter()
    for page, value in known:
        for pattern, place in ((_DATES[1], 1), (_DATES[2], 0)):
            for parts in pattern.findall(page.text):
                if re.fullmatch(rf"\d*{parts[2]}-\d\d-{int(parts[1 - place]):02}", str(value)):
                    seen[parts[place].casefold(), int(value[5:7])] += 1
    return dict(pair for pair, _ in reversed(seen.most_common()))


def _spelling(finder: Finder, known: Sequence[tuple[Page, Any]]) -> Finder:
    seen: Counter[tuple[str, str]] = Counter()
    for page, value in known:
        quotes = [page.quote(span) for span in finder.locate(page, value)]
        seen.update((value if value in quotes else quote, value) for quote in quotes[:1])
    case = max(_CASES, key=lambda c: sum(n for (a, b), n in seen.items() if _CASES[c](a) == b))
    usual = dict(pair for pair, _ in reversed(seen.most_common()))
    # A value that only one row has may be a person's name, and is unlikely to come again.
    rows = Counter(value for _, value in seen.elements())
    odd = {hashed(q): v for q, v in usual.items() if _CASES[case](q) != v and rows[v] > 1}
    return replace(finder, style=case, spellings=odd)
