"""Copy each value from where it stands in the text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.finders import Finder, Page, Span, page_text
from harness.arms.learned.goal import Goal
from harness.arms.learned.slots import Found, Part, Place, Slot
from harness.arms.learned.tagger import Lesson, Tagger, train
from harness.arms.learned.tokens import clues
from harness.arms.store import Array, Stored

# A guess raises F1 when its chance is over half of that F1. This suits an F1 of about 0.7.
_WORTH_GUESSING = 0.35
# Where an unasked entry costs nothing, this still keeps out those that are plainly not there.
_PLAUSIBLE = 0.002


@dataclass(frozen=True)
class CopiedSlot(Stored):
    """Picks a slot's value from the tagger's chances for each span."""

    place: Place
    finder: Finder
    is_list: bool
    # Whether every key has a value for it, and whether it is graded only where the key has one.
    always: bool
    lenient: bool
    by_f1: bool

    def pick(self, page: Page, table: Array) -> Found:
        chances: dict[Any, float] = defaultdict(float)
        flat, present = table.ravel(), float(table.sum())
        likely = np.flatnonzero(flat > max(flat.max() / 50, 1e-20))
        for at in likely[np.argsort(-flat[likely], kind="stable")[: 30 if self.is_list else 6]]:
            first, more = divmod(int(at), table.shape[1])
            chances[self.finder.value(page, (first, first + more))] += float(flat[at])
        if self.is_list:
            sure = np.prod([max(p, 1 - p) for p in chances.values() if p < 1])
            values = [value for value, chance in chances.items() if chance > 0.5]
            return Found(
                self.place, sorted(values, key=lambda v: page.text.find(str(v))), float(sure)
            )
        absent = max(0.0, 1 - present)
        if not chances:
            return Found(self.place, None, 0.0 if self.always else 1.0)
        value, chance = max(chances.items(), key=lambda pair: pair[1])
        # Its chance, if the page has such a value at all.
        share = chance / present
        if self.always:
            return Found(self.place, value, min(chance, share))
        if self.lenient:
            if present > _PLAUSIBLE and share > (_WORTH_GUESSING if self.by_f1 else 0):
                return Found(self.place, value, absent + (1 - absent) * share)
            return Found(self.place, None, absent)
        if chance > (_WORTH_GUESSING if self.by_f1 else absent):
            return Found(self.place, value, min(chance, share))
        return Found(self.place, None, absent)


@dataclass(frozen=True)
class Extraction(Part):
    columns: Columns
    copied: list[CopiedSlot]
    # The column of categories that says most about which slots a row has, and the slots of each.
    group: str
    slots: dict[str, list[int]]
    tagger: Tagger | None = None

    def lesson(self, page: Page, row: InputRow) -> Lesson:
        group = row.get(self.group, "")
        slots = self.slots.get(group) or list(range(len(self.copied)))
        typed = {at: self.copied[n].finder for at, n in enumerate(slots)}
        typed = {at: finder for at, finder in typed.items() if finder.kind != "text"}
        allowed = {at: list(finder.readings(page)) for at, finder in typed.items()}
        finders = {finder.kind: finder for finder in typed.values()}
        return Lesson(clues(page, group, list(finders.values())), slots, allowed)

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        if not (self.tagger and (page := Page(page_text(self.columns, row))).words):
            yield from (Found(one.place, None, 0.5) for one in self.copied)
            return
        lesson = self.lesson(page, row)
        chances = self.tagger.chances(lesson)
        for at, number in enumerate(lesson.slots):
            yield self.copied[number].pick(page, chances[..., at])

    def describe(self) -> Iterator[tuple[Place, str]]:
        return ((one.place, "a tagger that copies from the text") for one in self.copied)


def fit_extraction(
    slots: Sequence[tuple[Slot, Finder]],
    columns: Columns,
    rows: Sequence[InputRow],
    pages: Sequence[Page],
    goal: Goal,
) -> Extraction:
    copied, rows, weights = [], rows[: len(pages)], slots[0][0].weights
    for slot, finder in slots:
        always, by_f1 = all(map(slot.items, slot.values)), "f1" in goal.metric(slot)
        lenient = goal.ignores_extras(slot)
        copied.append(CopiedSlot(slot.place, finder, slot.is_list, always, lenient, by_f1))
    groups = {name: _slots_by(name, slots, rows) for name in columns.named("category")}
    sizes = {n: sum(len(groups[n].get(row[n], slots)) for row in rows) for n in groups}
    group = min(sizes, key=sizes.__getitem__, default="")
    untrained, lessons = Extraction(columns, copied, group, groups.get(group, {})), []
    for number, (page, row) in enumerate(zip(pages, rows, strict=True)):
        if not page.words:
            continue
        whole = untrained.lesson(page, row)
        taught: list[int] = []
        allowed: dict[int, list[Span]] = {}
        values = []
        for at, (slot, finder) in enumerate(slots[n] for n in whole.slots):
            if number not in slot.values:
                continue
            spans = [finder.locate(page, item) for item in slot.items(number)]
            # A value that cannot be found says nothing about where values stand.
            if all(spans):
                values += [(len(taught), found) for found in spans]
                if at in whole.allowed:
                    allowed[len(taught)] = whole.allowed[at]
                taught.append(whole.slots[at])
        if taught:
            lessons.append(Lesson(whole.clues, taught, allowed, values, float(weights[number])))
    # In a title, slots crowd each other. On a page, finding the one right place matters more.
    short = median(len(page.words) for page in pages) <= 60
    competing = (short and len(slots) > 4) or any(one.is_list for one in copied)
    return replace(untrained, tagger=train(lessons, len(slots), competing) if lessons else None)


def _slots_by(
    column: str, slots: Sequence[tuple[Slot, Finder]], rows: Sequence[InputRow]
) -> dict[str, list[int]]:
    """The slots that rows of each category have, for those with enough rows to tell."""
    sizes, found = Counter(row[column] for row in rows), defaultdict(list)
    for number, (slot, _) in enumerate(slots):
        has = {rows[row][column] for row in slot.values if slot.items(row)}
        for name, size in sizes.items():
            if size >= 30 and (name in has or len(slot.place) == 1):
                found[name].append(number)
    return found
