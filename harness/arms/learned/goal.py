"""What a fit aims at: the least cost if there are stakes, and else the kit's headline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.arms.learned.slots import Slot
from harness.arms.store import Array
from harness.core.contract import json_schema
from harness.core.kit import Kit
from harness.core.stakes import Stakes


@dataclass(frozen=True)
class Goal:
    kit: Kit
    stakes: Stakes | None

    @property
    def parsed(self) -> bool:
        """Whether a pack's `doc` is the kit's own making, and no row of a table."""
        return bool(self.kit.parse or self.kit.given)

    @property
    def terms(self) -> list[Any]:
        """All of the kit and the stakes that a fit depends on."""
        kit, headline = self.kit, self.kit.scores[0]
        return [
            [json_schema(kit.answer), kit.free_text, self.parsed],
            [headline.metric, headline.fields, headline.label],
            [(field.name, field.extra) for field in kit.graded],
            self.stakes and [self.stakes.ratios(name) for name in kit.answer.model_fields],
        ]

    def metric(self, slot: Slot) -> str:
        """What a slot's threshold is set by: "cost", "accuracy", or a kind of F1."""
        headline, field = self.kit.scores[0], slot.place[0]
        if self.stakes and self.stakes.most(field):
            return "cost" if len(slot.place) == 1 else "accuracy"
        return (
            headline.metric if "f1" in headline.metric and field in headline.fields else "accuracy"
        )

    def costs(self, slot: Slot) -> Array:
        """What each answer (a column) costs for each key value (a row)."""
        wrong = 1 - np.eye(len(slot.classes))
        if not self.stakes or self.metric(slot) != "cost":
            return wrong
        cost, field = self.stakes.cost, slot.place[0]
        priced: Array = wrong * [[cost(field, a, b) for b in slot.classes] for a in slot.classes]
        # Only ratios count, so one fit serves $5 a mistake as it does $50.
        return priced / self.stakes.most(field)

    def leanings(self, slot: Slot, steps: int) -> list[Array]:
        """Cost tables to choose among, the plain one first. Of two classes, each is a cut-off."""
        costs, counted = self.costs(slot), self._counted(slot)
        weights: list[Array] = []
        if len(costs) == 2 and self.metric(slot) != "accuracy":
            counted = np.array([0, 1])
        if 0 < counted.sum() < len(costs):
            weights = [odds**counted for odds in np.geomspace(1 / 8, 8, steps)]
        elif self.metric(slot) == "macro-f1":
            weights = [(slot.sizes / slot.sizes.mean()) ** -power for power in (0.25, 0.5, 1)]
        return [costs, *(costs * weight[:, None] for weight in weights)]

    def score(self, slot: Slot, truth: Array, given: Array) -> float:
        """Higher is better. `truth` has a row of class shares for each class number in `given`."""
        table = np.zeros((truth.shape[1],) * 2)
        np.add.at(table.T, given, truth)
        counted = self._counted(slot) > 0
        if not counted.any():
            return -float((table * self.costs(slot)).sum())
        right, sizes = table.diagonal()[counted], (table.sum(0) + table.sum(1))[counted] + 1e-9
        if self.metric(slot) == "macro-f1":
            return float((2 * right / sizes).mean())
        return float(2 * right.sum() / sizes.sum())

    def _counted(self, slot: Slot) -> Array:
        """1 for each class that the headline's F1 counts."""
        if "f1" not in self.metric(slot):
            return np.zeros(len(slot.classes))
        if isinstance(slot.place[-1], list):
            return np.array([value is True for value in slot.classes], float)
        if label := self.kit.scores[0].label.casefold():
            return np.array([str(value).casefold() == label for value in slot.classes], float)
        return np.array([value is not None for value in slot.classes], float)

    def ignores_extras(self, slot: Slot) -> bool:
        """Whether an entry goes unscored where the key does not name it."""
        lenient = [field.name for field in self.kit.graded if field.extra == "ignore"]
        return len(slot.place) > 1 and slot.place[0] in lenient
