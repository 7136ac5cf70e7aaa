"""Rules that a person can read, for values that are copied from the text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from harness.arms.learned.columns import Columns, Row
from harness.arms.learned.readers import Page, Reader, Span
from harness.arms.learned.slots import Found, Place, Slot, title
from harness.arms.learned.store import Stored

# The way to find a value, the words that it goes by, and a number of tokens or of a line.
Cue = tuple[str, str, int]
_WORDING = {
    "is": '"{words}" if the text has it',
    "line": "line {n}",
    "start": "the first {n} word(s)",
    "after": 'the {n} word(s) after "{words}"',
    "ending": 'the {n} word(s) that end in "{words}"',
    "rest": 'the rest of the line after "{words}"',
    "first": "the first {kind}",
    "next": 'the {kind} after the first "{words}"',
    "last": 'the {kind} after the last "{words}"',
}


def _follow(cue: Cue, page: Page, reader: Reader) -> Any:
    way, words, n = cue
    found = page.find(words) if words else [(0, -1)]
    if not found:
        return None
    first, last = found[-1 if way == "last" else 0]
    if reader.kind != "text":
        span = min((span for span in reader.readings(page) if span[0] > last), default=None)
        return reader.value(page, span) if span else None
    start = last + 1
    while start < len(page.words) and not page.words[start][0].isalnum():
        start += 1
    if way == "ending":
        first = last - n + 1
    elif way == "line":
        first, last = bisect_left(page.lines, n - 1), bisect_left(page.lines, n) - 1
    elif way == "rest" and start < len(page.words):
        first, last = start, bisect_right(page.lines, page.lines[start]) - 1
    elif way != "is":
        first, last = start, start + n - 1
    return reader.value(page, (first, last)) if 0 <= first <= last < len(page.words) else None


def _suggested(page: Page, span: Span, reader: Reader) -> Iterator[Cue]:
    first, last = span
    size = last - first + 1
    before = next((at for at in range(first - 1, -1, -1) if page.words[at][0].isalpha()), None)
    leads = [] if before is None else [page.quote((max(0, before - n), before)) for n in (0, 1)]
    leads = [lead.casefold() for lead in leads]
    if reader.kind != "text":
        yield from (
            ("first", "", 0),
            *((way, lead, 0) for lead in leads for way in ("next", "last")),
        )
        return
    yield from (("line", "", page.lines[first] + 1), ("start", "", size))
    yield from (cue for lead in leads for cue in (("rest", lead, 0), ("after", lead, size)))
    yield from (("is", page.quote(span).casefold(), 0), ("ending", page.words[last], size))


@dataclass(frozen=True)
class Cues(Stored):
    columns: Columns
    # For each slot: its reader, whether it is a list, how often none is right, and its rules.
    lists: list[tuple[Place, Reader, bool, float, list[tuple[Cue, float]]]]

    def answer(self, row: Row) -> Iterator[Found]:
        page = Page(self.columns, row)
        for place, reader, is_list, absent, rules in self.lists:
            found = ((_follow(cue, page, reader), chance) for cue, chance in rules)
            value, chance = next((pair for pair in found if pair[0] is not None), (None, absent))
            yield Found(place, [value] if is_list and value is not None else value, chance)

    def describe(self) -> Iterator[tuple[Place, str]]:
        return ((place, "rules that copy from the text") for place, *_ in self.lists)

    def lines(self) -> Iterator[str]:
        for place, reader, _, _, rules in self.lists:
            for (way, words, n), _ in rules:
                yield f"{title(place)}: {_WORDING[way].format(words=words, n=n, kind=reader.kind)}"


def fit_cues(
    slots: Sequence[tuple[Slot, Reader, bool]], columns: Columns, pages: Sequence[Page], most: int
) -> Cues:
    """Each slot comes with its reader, and whether it is graded only where its key has a value."""
    lists, gains = [], []
    for slot, reader, lenient in slots:
        left = {row for row in list(slot.values)[:3000] if slot.items(row) or not lenient}
        seen = Counter(
            cue
            for row in sorted(left)
            for item in slot.items(row)
            for span in reader.locate(pages[row], item)[:3]
            for cue in _suggested(pages[row], span, reader)
        )
        outcomes = {}
        for cue, _ in seen.most_common(30):
            given = {row: _follow(cue, pages[row], reader) for row in left}
            outcomes[cue] = {r: v in slot.items(r) for r, v in given.items() if v is not None}
        rules: list[tuple[Cue, float]] = []
        while outcomes:
            marks = {c: [ok for row, ok in outcomes[c].items() if row in left] for c in outcomes}
            chances = {cue: sum(oks) / (len(oks) + 4) for cue, oks in marks.items() if sum(oks) > 1}
            if not chances or chances[cue := max(chances, key=chances.__getitem__)] < 0.3:
                break
            gains.append((sum(marks[cue]), slot.place, cue))
            rules.append((cue, chances[cue]))
            left -= outcomes.pop(cue).keys()
        absent = (sum(not slot.items(row) for row in left) + 0.5) / (len(left) + 1)
        absent = 1 - len(left) / (len(slot.values) + 1) if lenient else absent
        lists.append((slot.place, reader, slot.is_list, absent, rules))
    for _, place, cue in sorted(gains, key=lambda gain: -gain[0])[most:]:
        rules = next(one[4] for one in lists if one[0] == place)
        rules[:] = [rule for rule in rules if rule[0] != cue]
    return Cues(columns, lists)
