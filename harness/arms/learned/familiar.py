"""Whether a row is like those that a fit learned from, by its words and by its cells.

Whether it is like any known class is for `Choice` to say, which has the scores.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.slots import Slot
from harness.arms.learned.text import hashed, words
from harness.arms.store import Array, Stored

# The share of ordinary rows that the test of words, and that of each column, may mark.
_RARE = 0.01
# Fewer held-out rows do not show what is ordinary.
_FEWEST = 20


def least_familiar(held_out: Array, share: float, of_usual: float) -> float | None:
    """The limit under which a score is both in the lowest `share`, and well under the usual one.

    The second part spares a job whose rows are all much alike from marking some regardless.
    """
    if len(held_out) < _FEWEST or (usual := float(np.median(held_out))) <= 1e-3:
        return None
    return min(float(np.quantile(held_out, share, method="lower")), of_usual * usual)


@dataclass(frozen=True)
class Familiar(Stored):
    columns: Columns
    # The hashes of the words that two rows or more have, and the least share of them in a row.
    known: list[str]
    least_known: float | None
    # For the columns that bear on the answer: the hashes of the categories, or a range.
    categories: dict[str, list[str]]
    ranges: dict[str, list[float]]

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.known)

    def knows(self, row: InputRow) -> bool:
        if any(_category(row[name]) not in seen for name, seen in self.categories.items()):
            return False
        for name, (low, high) in self.ranges.items():
            if (value := self.columns.number(row, name)) is not None and not low <= value <= high:
                return False
        if self.least_known is None:
            return True
        return _share_known(_words(self.columns, row), self._known) >= self.least_known


def fit_familiar(
    columns: Columns, rows: Sequence[InputRow], read: int, folds: Array, chosen: Sequence[Slot]
) -> Familiar:
    """Words are taken from the first `read` rows."""
    by_row = [_words(columns, row) for row in rows[:read]]
    counts = Counter(word for found in by_row for word in found)
    shares = []
    for fold in np.unique(folds[:read]):
        held = [by_row[at] for at in np.flatnonzero(folds[:read] == fold)]
        known = _repeated(counts - Counter(word for found in held for word in found))
        shares += [_share_known(found, known) for found in held]
    categories, ranges = {}, {}
    for name in columns.named("category"):
        cells = [_category(row[name]) for row in rows]
        seen = Counter(cells)
        # Where many values come only once, a new one is nothing unusual.
        if [*seen.values()].count(1) <= _RARE * len(rows) and _bears_on(chosen, cells):
            categories[name] = sorted(seen)
    for name in columns.named("number"):
        values = np.array([columns.number(row, name) for row in rows], float)
        low, *cuts, high = np.nanquantile(values, np.linspace(0, 1, 6))
        if _bears_on(chosen, np.searchsorted(cuts, values, "right").tolist()):
            ranges[name] = _widened(float(low), float(high))
    least = least_familiar(np.array(shares), _RARE, 0.5)
    return Familiar(columns, sorted(_repeated(counts)), least, categories, ranges)


def _words(columns: Columns, row: InputRow) -> set[str]:
    found = (word for name in columns.named("text") for word in words(row[name]))
    return {hashed(word) for word in found if word[0].isalpha()}


def _repeated(counts: Counter[str]) -> set[str]:
    return {word for word, count in counts.items() if count > 1}


def _share_known(found: set[str], known: Collection[str]) -> float:
    return sum(word in known for word in found) / len(found) if found else 1.0


def _category(cell: str) -> str:
    return hashed(cell.casefold())


def _widened(low: float, high: float) -> list[float]:
    """A range with its own width added at each end, rounded so that it gives no cell away."""
    width = high - low
    digits = -int(np.floor(np.log10(width or 1)))
    return [round(low - width, digits), round(high + width, digits)]


def _bears_on(slots: Sequence[Slot], cells: Sequence[object]) -> bool:
    """By a chi-squared test. Else a serial number or a month would soon make every row new."""
    from scipy.special import chdtrc

    for slot in slots:
        values, places = np.unique([str(cells[row]) for row in slot.labels], return_inverse=True)
        table = np.zeros((len(values), len(slot.classes)))
        np.add.at(table, (places, np.array(list(slot.labels.values()))), 1)
        expected = np.outer(table.sum(1), table.sum(0)) / table.sum()
        freedom = (len(values) - 1) * (len(slot.classes) - 1)
        chi_squared = ((table - expected) ** 2 / expected).sum()
        if freedom and chdtrc(freedom, chi_squared) < 1e-3 / len(slots):
            return True
    return False
