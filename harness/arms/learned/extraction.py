"""Copy each value from where it stands in the text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from statistics import median
from typing import Any

import numpy as np

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.finders import Finder, Page, Span, page_text
from harness.arms.learned.goal import Goal
from harness.arms.learned.linear import Calibration
from harness.arms.learned.slots import Found, Origins, Part, Place, Slot
from harness.arms.learned.tagger import Lesson, Tagger, train
from harness.arms.learned.text import hashed
from harness.arms.learned.tokens import clues
from harness.arms.store import Array, Stored

# A guess raises F1 when its chance is over half of that F1. This suits an F1 of about 0.7.
_WORTH_GUESSING = 0.35
# Where an unasked entry costs nothing, this still keeps out those that are plainly not there.
_PLAUSIBLE = 0.002
# Fewer held-out rows say too little to be worth a second tagger.
_ENOUGH_TO_CALIBRATE = 15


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

    def is_right(self, page: Page, given: Any, expected: list[Any]) -> bool:
        def plain(item: Any) -> str:
            # An amount or a date is known by where it stands, however it is spelled.
            spans = self.finder.kind != "text" and self.finder.locate(page, item)
            return str(spans or item).casefold()

        items = given if isinstance(given, list) else [given]
        found = {plain(item) for item in items if item is not None}
        return found == set(map(plain, expected)) or (self.lenient and not expected)


@dataclass(frozen=True)
class Extraction(Part):
    columns: Columns
    copied: list[CopiedSlot]
    # The column of categories that says most about which slots a row has, and those by its hash.
    group: str
    slots: dict[str, list[int]]
    tagger: Tagger | None = None
    # By field.
    calibrations: dict[str, Calibration] = field(default_factory=dict)

    def lesson(self, page: Page, row: InputRow) -> Lesson:
        group = row.get(self.group, "")
        slots = self.slots.get(hashed(group)) or list(range(len(self.copied)))
        typed = {at: self.copied[n].finder for at, n in enumerate(slots)}
        typed = {at: finder for at, finder in typed.items() if finder.kind != "text"}
        allowed = {at: list(finder.readings(page)) for at, finder in typed.items()}
        finders = {finder.kind: finder for finder in typed.values()}
        return Lesson(clues(page, group, list(finders.values())), slots, allowed)

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        for name, found in self.by_field(Page(page_text(self.columns, row)), row).items():
            chance = prod(one.chance for one in found)
            if name in self.calibrations:
                chance = self.calibrations[name].chance(chance)
            # A field is calibrated as a whole, so its entries share the chance equally.
            yield from (one._replace(chance=chance ** (1 / len(found))) for one in found)

    def by_field(self, page: Page, row: InputRow) -> dict[str, list[Found]]:
        """What it finds, with the tagger's own chances."""
        if self.tagger and page.words:
            lesson = self.lesson(page, row)
            chances = self.tagger.chances(lesson)
            picks = [self.copied[n].pick(page, chances[..., i]) for i, n in enumerate(lesson.slots)]
        else:
            picks = [Found(one.place, None, 0.5) for one in self.copied]
        found = defaultdict(list)
        for one in picks:
            found[one.place[0]].append(one)
        return found

    def describe(self) -> Iterator[tuple[Place, str]]:
        return ((one.place, "a tagger that copies from the text") for one in self.copied)


def fit_extraction(
    slots: Sequence[tuple[Slot, Finder]],
    columns: Columns,
    rows: Sequence[InputRow],
    pages: Sequence[Page],
    origins: Origins,
    goal: Goal,
) -> Extraction:
    copied, rows, weights = [], rows[: len(pages)], slots[0][0].weights
    for slot, finder in slots:
        always, by_f1 = all(map(slot.items, slot.values)), "f1" in goal.metric(slot)
        lenient = goal.ignores_extras(slot)
        copied.append(CopiedSlot(slot.place, finder, slot.is_list, always, lenient, by_f1))
    groups = {name: _slots_by(name, slots, rows) for name in columns.named("category")}
    sizes = {n: sum(len(groups[n].get(hashed(row[n]), slots)) for row in rows) for n in groups}
    group = min(sizes, key=sizes.__getitem__, default="")
    untrained, lessons = Extraction(columns, copied, group, groups.get(group, {})), {}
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
            lessons[number] = Lesson(whole.clues, taught, allowed, values, float(weights[number]))
    # In a title, slots crowd each other. On a page, finding the one right place matters more.
    short = median(len(page.words) for page in pages) <= 60
    competing = (short and len(slots) > 4) or any(one.is_list for one in copied)
    if not lessons:
        return untrained
    calibrations = {}
    held = {n: (pages[n], row) for n, row in enumerate(rows) if origins.folds[n] == 0}
    rest = [lesson for number, lesson in lessons.items() if number not in held]
    labelled = {number: pair for number, pair in held.items() if origins.labelled[number]}
    # To agree with a log is not to be right, so labels calibrate where there are enough.
    held = labelled if len(labelled) >= _ENOUGH_TO_CALIBRATE else held
    if min(len(held), len(rest)) >= _ENOUGH_TO_CALIBRATE:
        trial = replace(untrained, tagger=train(rest, len(slots), competing))
        calibrations = _calibrations(trial, [slot for slot, _ in slots], held)
    tagger = train(list(lessons.values()), len(slots), competing)
    return replace(untrained, tagger=tagger, calibrations=calibrations)


def _calibrations(
    trial: Extraction, slots: Sequence[Slot], held: dict[int, tuple[Page, InputRow]]
) -> dict[str, Calibration]:
    """For each field, from rows that the trial's tagger did not see."""
    marks = defaultdict(list)
    for number, (page, row) in held.items():
        for name, found in trial.by_field(page, row).items():
            given = {str(one.place): one.value for one in found}
            right = [
                copied.is_right(page, given.get(str(slot.place)), slot.items(number))
                for slot, copied in zip(slots, trial.copied, strict=True)
                if slot.place[0] == name and number in slot.values
            ]
            if right:
                claimed = prod(one.chance for one in found)
                marks[name].append((claimed, all(right), slots[0].weights[number]))
    return {name: Calibration.of(*np.array(some).T) for name, some in marks.items()}


def _slots_by(
    column: str, slots: Sequence[tuple[Slot, Finder]], rows: Sequence[InputRow]
) -> dict[str, list[int]]:
    """The slots that rows of each category have, for those with enough rows to tell."""
    sizes, found = Counter(row[column] for row in rows), defaultdict(list)
    for number, (slot, _) in enumerate(slots):
        has = {rows[row][column] for row in slot.values if slot.items(row)}
        for name, size in sizes.items():
            if size >= 30 and (name in has or len(slot.place) == 1):
                found[hashed(name)].append(number)
    return found
