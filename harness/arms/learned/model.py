"""One fit of an automatic floor: a method for each slot, and the answer put together again."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from math import prod
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from harness.arms.learned.choices import Choices, fit_choices
from harness.arms.learned.columns import Columns, Row
from harness.arms.learned.cues import Cues, fit_cues
from harness.arms.learned.extraction import Extraction, fit_extraction
from harness.arms.learned.folds import Sample
from harness.arms.learned.goal import Goal
from harness.arms.learned.readers import LONGEST_PAGE, Page, Reader, reader_for
from harness.arms.learned.rules import Rules, fit_rules, shown
from harness.arms.learned.slots import Found, Place, Slot, put, slots_of
from harness.arms.learned.store import Stored
from harness.core.pack import Pack

MOST_RULES = 50
MOST_CHARACTERS = 2_500_000


@dataclass(frozen=True)
class Constants(Stored):
    values: list[Found]

    def answer(self, row: Row) -> Iterator[Found]:
        return (Found(place, deepcopy(value), chance) for place, value, chance in self.values)

    def describe(self) -> Iterator[tuple[Place, str]]:
        for place, value, _ in self.values:
            if len(place) == 1:
                yield place, f"always {shown(value)[:60]}"
            elif value:
                yield place, "the commonest value of an entry"


@dataclass(frozen=True)
class Model(Stored):
    columns: Columns
    parts: list[Constants | Choices | Extraction | Rules | Cues]
    blank: dict[str, Any]
    # Sets of labels that no key left empty.
    filled: list[Place]

    def answer(self, pack: Pack[Any]) -> tuple[dict[str, Any], float]:
        """The answer, and the chance that all of it is right."""
        row, answer = self.columns.row(pack), deepcopy(self.blank)
        found = [one for part in self.parts for one in part.answer(row)]
        for place in self.filled:
            labels = [one for one in found if one.place[:-1] == place]
            if labels and not any(one.value for one in labels):
                # A model gives its likeliest label. Rules give only what they show, and are unsure.
                likeliest = min(labels, key=lambda one: one.chance)
                guesses = any(isinstance(part, Choices) for part in self.parts)
                found.append(Found(likeliest.place, guesses, 1 - likeliest.chance))
        for place, value, _ in found:
            put(answer, place, value)
        return answer, prod(one.chance for one in found) if found else 0.0

    @property
    def about(self) -> str:
        fields: dict[str, dict[str, None]] = {}
        for place, method in (pair for part in self.parts for pair in part.describe()):
            fields.setdefault(method, {})[place[0]] = None
        said = [f"{', '.join(names)}: {method}" for method, names in fields.items()]
        return "; ".join(said[:6] + ["and more"] * (len(said) > 6))

    @property
    def rules(self) -> list[str]:
        return [line for p in self.parts if isinstance(p, Rules | Cues) for line in p.lines()]


def fit_models(method: str, samples: Sequence[Sample], goal: Goal) -> list[Model]:
    """Two at a time: scikit-learn solves one while Python makes the features of the next."""
    import sklearn.svm  # noqa: F401 - the limit below reaches only libraries that are loaded.

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"), ThreadPool(2) as pool:
        return pool.map(lambda sample: _fit_model(method, sample, goal), samples, 1)


def _fit_model(method: str, sample: Sample, goal: Goal) -> Model:
    slots, blank = slots_of(goal.kit, [pack.key or {} for pack in sample.packs])
    columns = Columns.of([pack.blind for pack in sample.packs], goal.parsed)
    if method == "commonest":
        return Model(columns, [_constants(slots, goal)], blank, [])
    rows = [columns.row(pack.blind) for pack in sample.packs]
    # Tokens take much memory. The rows are in no order, so the first are a fair sample.
    sizes = np.cumsum([min(len(pack.text), LONGEST_PAGE) for pack in sample.packs])
    pages = [Page(columns, row) for row in rows[: np.searchsorted(sizes, MOST_CHARACTERS)]]
    copied: list[tuple[Slot, Reader]] = []
    chosen: list[Slot] = []
    constant, filled = [], []
    for slot in slots:
        nested = any(isinstance(i, dict | list) for row in slot.values for i in slot.items(row))
        if len(slot.classes) < 2 or nested:
            constant.append(slot)
        elif reader := reader_for(some := slot.head(len(pages)), pages):
            copied.append((some, reader))
        elif not (slot.closed or slot.repeated > 0.2):
            constant.append(slot)
        elif slot.is_list:
            for member in slot.members():
                (chosen if len(member.classes) > 1 else constant).append(member)
            filled += [slot.place] * all(slot.values.values())
        else:
            chosen.append(slot)
    parts: list[Any] = [_constants(constant, goal)]
    if method == "learned":
        parts += (
            [fit_choices(chosen, columns, rows, np.array(sample.folds), goal)] if chosen else []
        )
        parts += [fit_extraction(copied, columns, rows, pages, goal)] if copied else []
    else:
        each = MOST_RULES / (len(chosen) + len(copied) or 1)
        cued = [(slot, reader, goal.ignores_extras(slot)) for slot, reader in copied]
        parts += [fit_rules(chosen, columns, rows, goal, max(1, int(each)))] if chosen else []
        parts += [fit_cues(cued, columns, pages, round(each * len(cued)))] if cued else []
    return Model(columns, parts, blank, filled)


def _constants(slots: Sequence[Slot], goal: Goal) -> Constants:
    found = []
    for slot in slots:
        sizes = np.bincount(list(slot.labels.values()))
        prices = sizes @ goal.costs(slot)
        if goal.ignores_extras(slot) and len(sizes) > 1 and None in slot.classes:
            prices[slot.classes.index(None)] = np.inf
        best = int(prices.argmin())
        found.append(Found(slot.place, slot.classes[best], float(sizes[best] / len(slot.values))))
    return Constants(found)
