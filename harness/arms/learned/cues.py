"""Rules that a person can read, for values that are copied from the text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.finders import Finder, Page, Span, page_text
from harness.arms.learned.goal import Goal
from harness.arms.learned.slots import Found, Part, Place, Slot, title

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


def _follow(cue: Cue, page: Page, finder: Finder) -> Any:
    way, words, n = cue
    found = page.find(words) if words else [(0, -1)]
    if not found:
        return None
    first, last = found[-1 if way == "last" else 0]
    if finder.kind != "text":
        span = min((span for span in finder.readings(page) if span[0] > last), default=None)
        return finder.value(page, span) if span else None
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
    return finder.value(page, (first, last)) if 0 <= first <= last < len(page.words) else None


def _suggested(page: Page, span: Span, finder: Finder) -> Iterator[Cue]:
    first, last = span
    size = last - first + 1
    before = next((at for at in range(first - 1, -1, -1) if page.words[at][0].isalpha()), None)
    leads = [] if before is None else [page.quote((max(0, before - n), before)) for n in (0, 1)]
    leads = [lead.casefold() for lead in leads]
    if finder.kind != "text":
        yield from (
            ("first", "", 0),
            *((way, lead, 0) for lead in leads for way in ("next", "last")),
        )
        return
    yield from (("line", "", page.lines[first] + 1), ("start", "", size))
    yield from (cue for lead in leads for cue in (("rest", lead, 0), ("after", lead, size)))
    yield from (("is", page.quote(span).casefold(), 0), ("ending", page.words[last], size))


@dataclass(frozen=True)
class Cues(Part):
    columns: Columns
    # For each slot: its finder, whether it is a list, how often none is right, and its rules.
    lists: list[tuple[Place, Finder, bool, float, list[tuple[Cue, float]]]]

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        page = Page(page_text(self.columns, row))
        for place, finder, is_list, absent, rules in self.lists:
            found = ((_follow(cue, page, finder), chance) for cue, chance in rules)
            value, chance = next((pair for pair in found if pair[0] is not None), (None, absent))
            yield Found(place, [value] if is_list and value is not None else value, chance)

    def describe(self) -> Iterator[tuple[Place, str]]:
        return ((place, "rules that copy from the text") for place, *_ in self.lists)

    def lines(self) -> Iterator[str]:
        for place, finder, _, _, rules in self.lists:
            for (way, words, n), _ in rules:
                yield f"{title(place)}: {_WORDING[way].format(words=words, n=n, kind=finder.kind)}"


def fit_cues(
    slots: Sequence[tuple[Slot, Finder]],
    columns: Columns,
    pages: Sequence[Page],
    goal: Goal,
    most: int,
) -> Cues:
    """Of all the slots' rules, the `most` that get the most rows right are kept."""
    learned = [_learn(slot, finder, pages, goal.ignores_extras(slot)) for slot, finder in slots]
    gains = {(n, cue): gain for n, (rules, _) in enumerate(learned) for cue, _, gain in rules}
    kept = sorted(gains, key=lambda rule: -gains[rule])[:most]
    lists = []
    for n, (slot, finder) in enumerate(slots):
        rules, absent = learned[n]
        listed = [(cue, chance) for cue, chance, _ in rules if (n, cue) in kept]
        lists.append((slot.place, finder, slot.is_list, absent, listed))
    return Cues(columns, lists)


def _learn(
    slot: Slot, finder: Finder, pages: Sequence[Page], lenient: bool
) -> tuple[list[tuple[Cue, float, float]], float]:
    """Rules, each with its chance and what it gets right, and the chance that there is no value.

    A `lenient` slot is graded only where its key has a value.
    """
    left = {row for row in list(slot.values)[:3000] if slot.items(row) or not lenient}
    seen = Counter(
        cue
        for row in sorted(left)
        for item in slot.items(row)
        for span in finder.locate(pages[row], item)[:3]
        for cue in _suggested(pages[row], span, finder)
    )
    answered, right = {}, {}
    for cue, _ in seen.most_common(30):
        given = {row: _follow(cue, pages[row], finder) for row in left}
        answered[cue] = {row for row, value in given.items() if value is not None}
        right[cue] = {row for row in answered[cue] if given[row] in slot.items(row)}
    rules = []
    while True:
        gains = {cue: slot.weight_of(rows & left) for cue, rows in right.items()}
        chances = {
            cue: gain / (slot.weight_of(answered[cue] & left) + 4)
            for cue, gain in gains.items()
            if gain > 1
        }
        if max(chances.values(), default=0) < 0.3:
            break
        best = max(chances, key=chances.__getitem__)
        rules.append((best, chances[best], gains[best]))
        left -= answered[best]
    if lenient:
        return rules, 1 - slot.weight_of(left) / (slot.weight_of(slot.values) + 1)
    empty = slot.weight_of(row for row in left if not slot.items(row))
    return rules, (empty + 0.5) / (slot.weight_of(left) + 1)
