"""The learner of the automatic floors: a method for each slot, and the answer put together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np

from harness.arms.encoders.encoder import Encoder
from harness.arms.folds import Sample
from harness.arms.learned.cache import cached
from harness.arms.learned.choices import Choices, fit_choices
from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.cues import fit_cues
from harness.arms.learned.extraction import fit_extraction
from harness.arms.learned.familiar import Familiar, fit_familiar
from harness.arms.learned.finders import LONGEST_PAGE, Finder, Page, finder_for, page_text
from harness.arms.learned.goal import Goal
from harness.arms.learned.rules import fit_rules, shown
from harness.arms.learned.slots import Found, Origins, Part, Place, Slot, put, slots_of
from harness.arms.learned.trial import worth_learning
from harness.arms.learner import Example
from harness.arms.store import Stored
from harness.core.arms import Confident
from harness.core.pack import Pack
from harness.values.plain import VALIDATED

MOST_RULES = 50
MOST_CHARACTERS = 2_500_000
# Fewer labels can neither judge a log nor calibrate, and are pooled with it.
ENOUGH_TO_JUDGE = 30


@dataclass(frozen=True)
class Constants(Part):
    values: list[Found]

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        return (Found(place, deepcopy(value), chance) for place, value, chance, _ in self.values)

    def describe(self) -> Iterator[tuple[Place, str]]:
        for place, value, *_ in self.values:
            if len(place) == 1:
                yield place, f"always {shown(value)[:60]}"
            elif value:
                yield place, "the commonest value of an entry"


@dataclass(frozen=True)
class AutoFitted(Stored):
    """A fitted automatic floor. It can be saved, loaded and pickled, and needs nothing else."""

    columns: Columns
    parts: list[Part]
    blank: dict[str, Any]
    # Sets of labels that no target left empty.
    filled: list[Place]
    familiar: Familiar | None = None
    # By teacher, the number of logged answers that it learned from.
    taught: dict[str, int] = field(default_factory=dict)

    def answer(self, packs: Sequence[Pack[Any]]) -> list[Confident]:
        """Each pack's answer, and the chances that all of it, and each field, is right."""
        rows = [self.columns.row(pack) for pack in packs]
        by_row = zip(*(part.answer(rows) for part in self.parts), strict=True)
        found = ([one for some in parts for one in some] for parts in by_row)
        return list(map(self._assembled, rows, found))

    def _assembled(self, row: InputRow, found: list[Found]) -> Confident:
        answer = deepcopy(self.blank)
        for place in self.filled:
            labels = [one for one in found if one.place[:-1] == place]
            if labels and not any(one.value for one in labels):
                # A model gives its likeliest label. Rules give only what they show, and are unsure.
                likeliest = min(labels, key=lambda one: one.chance)
                guesses = any(isinstance(part, Choices) for part in self.parts)
                found.append(Found(likeliest.place, guesses, 1 - likeliest.chance))
        chances: dict[str, float] = {}
        for place, value, chance, _ in found:
            put(answer, place, value)
            chances[place[0]] = chances.get(place[0], 1.0) * chance
        if answer:
            # Its values are those of targets, which the answer type's validators have been over.
            answer[VALIDATED] = True
        whole = prod(chances.values()) if chances else 0.0
        by_field = {name: float(f"{chance:.6g}") for name, chance in chances.items()}
        known = self.familiar is None or self.familiar.knows(row)
        unfamiliar = not known or any(one.unfamiliar for one in found)
        return Confident(answer, float(f"{whole:.6g}"), by_field, unfamiliar)

    @property
    def about(self) -> str:
        fields: dict[str, dict[str, None]] = {}
        for part in self.parts:
            for place, method in part.describe():
                fields.setdefault(method, {})[place[0]] = None
        said = [f"{', '.join(names)}: {method}" for method, names in fields.items()]
        return "; ".join(said if len(said) <= 6 else [*said[:6], "and more"])

    @property
    def rules(self) -> list[str]:
        return [line for part in self.parts for line in part.lines()]


@dataclass(frozen=True)
class AutoLearner:
    """`method` is the name of one of `auto_floors()`."""

    method: str
    goal: Goal
    encoder: Encoder | None = None

    def fit(self, examples: Sequence[Example]) -> AutoFitted:
        if any(example.fold is None for example in examples):
            examples = Sample.of(examples).examples
        labels = [example for example in examples if example.source == "label"]
        log = [example for example in examples if example.source == "log"]
        if not log or (labels and self.method == "commonest"):
            return self._fit(labels)
        if len(labels) < ENOUGH_TO_JUDGE:
            pooled = self._fit([replace(e, source="label") for e in (*labels, *log)])
            return replace(pooled, taught=_by_teacher(log))
        # No label could judge what a log says of another field.
        fields = {name for example in labels for name in example.target}
        log = [replace(e, target={n: e.target[n] for n in e.target if n in fields}) for e in log]
        alone = self._fit(labels)
        if [type(part) for part in alone.parts] == [Constants, Choices]:
            # Choices weigh each teacher against the labels themselves, in one fit.
            both = self._fit([*labels, *log])
            used = {
                c.linear.teacher for p in both.parts if isinstance(p, Choices) for c in p.choices
            }
            log = [example for example in log if example.teacher in used]
        else:
            log = worth_learning(labels, log, self._fit)
            both = self._fit([*labels, *log]) if log else alone
        return replace(both, taught=_by_teacher(log)) if log else alone

    def _fit(self, examples: Sequence[Example]) -> AutoFitted:
        goal = self.goal
        slots, blank = slots_of(goal.kit, examples)
        columns = Columns.of([example.pack for example in examples], goal.parsed)
        if self.method == "commonest":
            return AutoFitted(columns, [_constants(slots, goal)], blank, [])
        rows = [columns.row(example.pack) for example in examples]
        # Tokens take much memory. The rows are in no order, so the first are a fair sample.
        sizes = np.cumsum([min(len(example.pack.shown), LONGEST_PAGE) for example in examples])
        sampled = rows[: np.searchsorted(sizes, MOST_CHARACTERS)]
        pages = [cached(Page, page_text(columns, row)) for row in sampled]
        constant, chosen, copied, filled = _by_method(slots, pages)
        parts: list[Part] = [_constants(constant, goal)]
        origins = Origins.of(examples)
        if self.method == "learned":
            if chosen:
                parts.append(fit_choices(chosen, columns, rows, origins, goal, self.encoder))
            if copied:
                parts.append(fit_extraction(copied, columns, rows, pages, origins, goal))
        else:
            each = MOST_RULES / (len(chosen) + len(copied) or 1)
            if chosen:
                parts.append(fit_rules(chosen, columns, rows, goal, max(1, int(each))))
            if copied:
                parts.append(fit_cues(copied, columns, pages, goal, round(each * len(copied))))
        familiar = fit_familiar(columns, rows, len(sampled), origins.folds, chosen)
        return AutoFitted(columns, parts, blank, filled, familiar)


def _by_teacher(log: Sequence[Example]) -> dict[str, int]:
    return dict(sorted(Counter(example.teacher for example in log).items()))


def _by_method(
    slots: Sequence[Slot], pages: Sequence[Page]
) -> tuple[list[Slot], list[Slot], list[tuple[Slot, Finder]], list[Place]]:
    """The slots to hold constant, to choose and to copy, and the sets that are never empty."""
    constant, chosen, copied, filled = [], [], [], []
    for slot in slots:
        nested = any(isinstance(i, dict | list) for row in slot.values for i in slot.items(row))
        if len(slot.classes) < 2 or nested:
            constant.append(slot)
        elif slot.is_vector:
            chosen.append(slot)
        elif finder := finder_for(some := slot.head(len(pages)), pages):
            copied.append((some, finder))
        elif not (slot.closed or slot.repeated > 0.2):
            constant.append(slot)
        elif slot.is_list:
            members = list(slot.members())
            chosen += [member for member in members if len(member.classes) > 1]
            constant += [member for member in members if len(member.classes) <= 1]
            if all(slot.values.values()):
                filled.append(slot.place)
        else:
            chosen.append(slot)
    return constant, chosen, copied, filled


def _constants(slots: Sequence[Slot], goal: Goal) -> Constants:
    found = []
    for slot in slots:
        prices = slot.sizes @ goal.costs(slot)
        if goal.ignores_extras(slot) and len(slot.classes) > 1 and None in slot.classes:
            prices[slot.classes.index(None)] = np.inf
        best = int(prices.argmin())
        chance = float(slot.sizes[best]) / slot.weight_of(slot.values)
        found.append(Found(slot.place, slot.classes[best], chance))
    return Constants(found)
