"""A row as numbers: TF-IDF of its words, letters and categories, and its amounts and likeness."""

from __future__ import annotations

from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from harness.arms.learned.columns import Columns, Row, are_sides
from harness.arms.learned.likeness import Likeness
from harness.arms.learned.store import Array, Stored
from harness.arms.learned.text import number, pieces, words

# Each kind of term is scaled to this length, so that the many do not drown the few.
_LENGTHS = {"words": 0.6, "letters": 1.0, "near": 0.8, "cells": 1.0, "sides": 1.0}
MOST_TERMS = 200_000
MOST_WEIGHTS = 10_000_000
_AT_ONCE = 500


class Vector(NamedTuple):
    at: Array
    values: Array
    # Amounts and likeness as they are, for trees.
    dense: list[float]


@dataclass(frozen=True)
class Terms(Stored):
    columns: Columns
    likeness: Likeness
    # The columns that are read as text, and whether each is short enough to read closely.
    texts: dict[str, bool]
    # The deciles of each column of numbers.
    cuts: dict[str, list[float]]

    @classmethod
    def of(cls, columns: Columns, rows: Sequence[Row], paired: bool) -> Terms:
        cuts = {}
        for name in columns.named("number"):
            found = sorted(value for row in rows if (value := number(row[name])) is not None)
            cuts[name] = sorted({found[len(found) * tenth // 10] for tenth in range(1, 10)})
        pairs = columns.pairs(rows) if paired else []
        # A subject and a body may look like a pair, and must still be read for what they say.
        sides = {name for pair in pairs if are_sides(*pair) for name in pair}
        texts = {
            name: median(len(words(row[name])) for row in rows[:200]) <= 80
            for name in columns.named("text")
            if name not in sides
        }
        return cls(columns, Likeness.of(pairs, columns.kinds, rows), texts, cuts)

    def blocks(self, row: Row) -> Iterator[tuple[str, list[str]]]:
        for name, short in self.texts.items():
            found = words(row[name])
            bigrams = map(" ".join, zip(("^", *found), (*found, "$"), strict=True))
            yield f"words {name}", [*found, *bigrams]
            if not short:
                continue
            yield f"letters {name}", [p for w in found[:120] for n in (3, 4) for p in pieces(w, n)]
            stems = [word[:5] for word in found[:32]]
            near = ((a, b) for at, a in enumerate(stems) for b in stems[at + 1 : at + 8])
            yield f"near {name}", [f"{a} {b}" if a < b else f"{b} {a}" for a, b in near]
        cells = [f"{name}={row[name].casefold()}" for name in self.columns.named("category")]
        for name, cuts in self.cuts.items():
            value = number(row[name])
            cells.append(f"{name}#{'' if value is None else bisect(cuts, value)}")
        yield "cells", cells
        if self.likeness.pairs:
            yield "sides", self.likeness.terms(row)

    def dense(self, row: Row) -> list[float]:
        found = self.likeness.measures(row)
        for name, cuts in self.cuts.items():
            value = number(row[name])
            found += [cuts[len(cuts) // 2] if value is None else value, value is None]
        return found


@dataclass(frozen=True)
class Features(Stored):
    terms: Terms
    # Each block's terms, by their place in a vector.
    places: dict[str, dict[str, int]]
    idf: Array
    # Where training rows had no unknown terms, a new row's must dilute it as rare ones did those.
    unknown: float
    mean: Array
    spread: Array

    @classmethod
    def of(cls, terms: Terms, rows: Sequence[Row], classes: int) -> Features:
        seen: dict[str, Counter[str]] = {}
        step, rare = 1 + len(rows) // 30_000, 0
        for row in rows[::step]:
            for block, found in terms.blocks(row):
                seen.setdefault(block, Counter()).update(set(found))
            if sum(map(len, seen.values())) > 1_500_000:  # Long pages would fill the memory.
                rare += 1
                seen = {b: Counter({t: n for t, n in seen[b].items() if n > rare}) for b in seen}
        least = 1 if len(rows) < 500 else 2
        ranked = sorted((-n, b, t) for b in seen for t, n in seen[b].items() if n >= least)
        ranked = ranked[: min(MOST_TERMS, MOST_WEIGHTS // classes)]
        places: dict[str, dict[str, int]] = {block: {} for block in seen}
        for at, (_, block, term) in enumerate(ranked):
            places[block][term] = at
        idf = 1 + np.log((len(rows[::step]) + 1) / (1 - np.array([n for n, _, _ in ranked])))
        dense = np.array([terms.dense(row) for row in rows[:2000]], float)
        unknown = float(idf.max(initial=0)) if least == 1 else 0.0
        return cls(
            terms, places, idf.astype(np.float32), unknown, dense.mean(0), dense.std(0) + 1e-9
        )

    def vector(self, row: Row) -> Vector:
        places, values = [], []
        for block, found in self.terms.blocks(row):
            counts = Counter(map(self.places[block].get, found))
            unknown = counts.pop(None, 0)
            at = np.fromiter(counts, np.int32, len(counts))
            weights = (1 + np.log(np.fromiter(counts.values(), float, len(at)))) * self.idf[at]
            length = np.sqrt((weights**2).sum() + unknown * self.unknown**2)
            places.append(at)
            values.append(weights * _LENGTHS[block.split()[0]] / (length or 1))
        dense = self.terms.dense(row)
        # The last place is always 1, and stands for the intercept.
        places.append(np.arange(len(self.idf), len(self.idf) + len(dense) + 1, dtype=np.int32))
        values += [self._scaled(dense), np.ones(1)]
        return Vector(np.concatenate(places), np.concatenate(values).astype(np.float32), dense)

    def matrices(self, rows: Sequence[Row]) -> tuple[Any, Array]:
        """Every row's vector as a sparse matrix, and its dense part."""
        from scipy.sparse import csr_matrix, hstack, vstack

        if len(rows) > _AT_ONCE:
            parts = [self.matrices(rows[n : n + _AT_ONCE]) for n in range(0, len(rows), _AT_ONCE)]
            return vstack([part[0] for part in parts], "csr"), np.vstack([p[1] for p in parts])
        # As `vector`, with a matrix row for each block of each row. Unknown terms share one place.
        width, at, ends, owners, lengths = len(self.idf), array("i"), [0], [], []
        for place, row in enumerate(rows):
            for block, found in self.terms.blocks(row):
                at.extend(map(self.places[block].get, found, repeat(width)))
                ends.append(len(at))
                owners.append(place)
                lengths.append(_LENGTHS[block.split()[0]])
        counts = csr_matrix((np.ones(len(at)), at, ends), (len(owners), width + 1))
        counts.sum_duplicates()
        weights, unknown = counts[:, :width].tocoo(), counts[:, width].toarray()[:, 0]
        values = (1 + np.log(weights.data)) * self.idf[weights.col]
        squares = np.bincount(weights.row, values**2, len(owners)) + unknown * self.unknown**2
        values = values * np.array(lengths)[weights.row] / np.sqrt(squares)[weights.row]
        terms = csr_matrix(
            (values, (np.array(owners)[weights.row], weights.col)), (len(rows), width)
        )
        dense = np.array([self.terms.dense(row) for row in rows], float)
        last = np.c_[self._scaled(dense), np.ones(len(rows))]
        return hstack([terms, csr_matrix(last)], "csr", np.float32), dense.astype(np.float32)

    def _scaled(self, dense: Array | list[float]) -> Array:
        scaled: Array = 0.2 * ((dense - self.mean) / self.spread).clip(-5, 5)
        return scaled
