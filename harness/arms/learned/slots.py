"""An answer taken apart into single values, each of which is learned in the way that suits it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from harness.arms.learned.columns import InputRow
from harness.arms.learner import Example
from harness.arms.store import Array, Stored
from harness.core.accepted import UNSCORED, first_accepted
from harness.core.kit import Kit
from harness.values.annotations import record_of
from harness.values.containers import Record
from harness.values.tree import ValueType

# The way to a value: a field, then entries. A last step in a list is a member of a set of labels.
Place = list[Any]
MOST_ENTRIES = 150
MOST_CLASSES = 500


class Found(NamedTuple):
    place: Place
    value: Any
    # How likely it is to be right.
    chance: float
    # The row is like none of the slot's classes.
    unfamiliar: bool = False


class Origins(NamedTuple):
    """Each training row's fold, whether it has a label, and the rows of each teacher's log."""

    folds: Array
    labelled: Array
    logs: dict[str, Array]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Origins":
        labelled = np.array([example.source == "label" for example in examples], bool)
        teachers = np.array([example.teacher for example in examples])
        names = sorted(set(teachers[~labelled].tolist()))
        logs = {name: ~labelled & (teachers == name) for name in names}
        return cls(np.array([example.fold for example in examples]), labelled, logs)


class Part(Stored):
    """What one method learned of some slots."""

    def answer(self, rows: Sequence[InputRow]) -> list[list[Found]]:
        return [list(self.answer_row(row)) for row in rows]

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        """For a method that gains nothing from a batch."""
        raise NotImplementedError

    def describe(self) -> Iterator[tuple[Place, str]]:
        """Each slot's method, in a few words."""
        raise NotImplementedError

    def lines(self) -> Iterator[str]:
        """What it learned, where a person can read that."""
        return iter(())


@dataclass(frozen=True)
class Slot:
    place: Place
    # By the number of each training row whose target says. None is "there is none".
    values: dict[int, Any]
    # Whether the answer type lists the choices.
    closed: bool
    # Of every training row.
    weights: Array

    def weight_of(self, rows: Iterable[int]) -> float:
        return float(self.weights[list(rows)].sum())

    @cached_property
    def sizes(self) -> Array:
        """The weight of each class."""
        return np.bincount(list(self.labels.values()), self.weights[list(self.labels)])

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each value comes, as JSON."""
        return Counter(json.dumps(value, sort_keys=True) for value in self.values.values())

    @cached_property
    def classes(self) -> list[Any]:
        return [json.loads(name) for name in self._numbers]

    @cached_property
    def labels(self) -> dict[int, int]:
        """Each row's place in `classes`."""
        named = {row: json.dumps(value, sort_keys=True) for row, value in self.values.items()}
        return {row: self._numbers[name] for row, name in named.items() if name in self._numbers}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        ranked = sorted(self.counts, key=lambda name: (-self.counts[name], name))
        return {name: at for at, name in enumerate(ranked[:MOST_CLASSES])}

    @cached_property
    def is_list(self) -> bool:
        return any(isinstance(value, list) for value in self.values.values())

    @property
    def is_vector(self) -> bool:
        """Whether its lists of labels say more than a set could, as [0, 1, 0] or a ranking does."""
        lists = [value for value in self.classes if isinstance(value, list)]
        if not (self.closed and len(set(map(len, lists))) == 1):
            return False
        repeats = any(len(set(map(str, value))) < len(value) for value in lists)
        return len(lists) > 1 and (repeats or len(self.item_counts) == len(lists[0]))

    def items(self, row: int) -> list[Any]:
        value = self.values[row]
        if isinstance(value, list):
            return value
        return [] if value in (None, "") else [value]

    @cached_property
    def item_counts(self) -> Counter[str]:
        return Counter(json.dumps(item) for row in self.values for item in self.items(row))

    @property
    def repeated(self) -> float:
        """The share of values that another row has too: the most that choosing can get right."""
        counts = self.item_counts
        return sum(count for count in counts.values() if count > 1) / (counts.total() or 1)

    def head(self, rows: int) -> "Slot":
        return replace(self, values={row: v for row, v in self.values.items() if row < rows})

    def members(self) -> Iterator["Slot"]:
        """A list as one yes or no for each label."""
        for name, count in self.item_counts.most_common(MOST_ENTRIES):
            if count > 1:
                label = json.loads(name)
                has = {row: label in self.items(row) for row in self.values}
                yield Slot([*self.place, [label]], has, True, self.weights)


def title(place: Place) -> str:
    return " ".join(f"has {step[0]}" if isinstance(step, list) else step for step in place)


def slots_of(kit: Kit, examples: Sequence[Example]) -> tuple[list[Slot], dict[str, Any]]:
    """The slots, and the empty answer that their values are put into."""
    slots: list[Slot] = []
    blank: dict[str, Any] = {}
    weights = np.array([example.weight for example in examples])

    def visit(place: Place, kind: ValueType, values: dict[int, Any], optional: bool) -> None:
        if not any(isinstance(value, dict) for value in values.values()):
            slot = Slot(place, values, bool(kind.choices or kind.item().choices), weights)
            slots.append(slot)
            if not optional:
                _holder(blank, place)[place[-1]] = [] if slot.is_list else None
            return
        _holder(blank, place)[place[-1]] = {}
        entries = {row: value if isinstance(value, dict) else {} for row, value in values.items()}
        names = Counter(name for entry in entries.values() for name in entry)
        declared = {name for m in kind.members if isinstance(m, Record) for name in m.fields}
        for name, _ in names.most_common(MOST_ENTRIES):
            found = {row: entry.get(name) for row, entry in entries.items()}
            visit([*place, name], kind.entry(name), found, name not in declared)

    for name, kind in record_of(kit.answer).fields.items():
        values = {
            row: first_accepted(example.target[name])
            for row, example in enumerate(examples)
            if name in example.target
        }
        if UNSCORED not in kind.choices:
            values = {row: value for row, value in values.items() if value != UNSCORED}
        if values and name not in kit.free_text:
            visit([name], kind, values, False)
    return slots, blank


def _holder(answer: dict[str, Any], place: Place) -> dict[str, Any]:
    for step in place[:-1]:
        answer = answer[step]
    return answer


def put(answer: dict[str, Any], place: Place, value: Any) -> None:
    if isinstance(place[-1], list):
        if value:
            _holder(answer, place[:-1]).setdefault(place[-2], []).extend(place[-1])
    elif value is not None:
        _holder(answer, place)[place[-1]] = value
