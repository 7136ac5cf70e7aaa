"""A row as numbers: TF-IDF of its words, letters and categories, and its amounts and likeness."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack, vstack

from harness.arms.learned.cache import cached
from harness.arms.learned.columns import Columns, InputRow, are_sides
from harness.arms.learned.likeness import Likeness
from harness.arms.learned.text import hashes_of, pieces, words
from harness.arms.learner import BATCH_SIZE
from harness.arms.store import Array, Stored

# Each kind of term is scaled to this length, so that the many do not drown the few.
_LENGTHS = {"words": 0.6, "letters": 1.0, "near": 0.8, "cells": 1.0, "sides": 1.0}
MOST_TERMS = 200_000
MOST_WEIGHTS = 10_000_000


class Block(NamedTuple):
    """A row's terms of one kind, as hashes, and how often it has each."""

    length: float
    terms: Array
    counts: Array


def _block(kind: str, hashes: Iterable[bytes], column: str = "") -> Block:
    counts = Counter(hashes)
    terms = np.frombuffer(b"".join(counts), "<i8") ^ _salt(kind, column)
    return Block(_LENGTHS[kind], terms, np.fromiter(counts.values(), np.int32, len(counts)))


@lru_cache(maxsize=4096)
def _salt(kind: str, column: str) -> Array:
    """It keeps a term apart from the same one in another block."""
    return np.frombuffer(hashes_of([f"{kind} {column}"])[0], "<i8")


@lru_cache(maxsize=16384)
def _letters(word: str) -> list[bytes]:
    return hashes_of([*pieces(word, 3), *pieces(word, 4)])


def _text_blocks(text: str, column: str, short: bool) -> list[Block]:
    found = words(text)
    bigrams = map(" ".join, zip(("^", *found), (*found, "$"), strict=True))
    blocks = [_block("words", hashes_of([*found, *bigrams]), column)]
    if short:
        letters = chain.from_iterable(map(_letters, found[:120]))
        stems = [word[:5] for word in found[:32]]
        near = [
            f"{a} {b}" if a < b else f"{b} {a}"
            for at, a in enumerate(stems)
            for b in stems[at + 1 : at + 8]
        ]
        blocks += [_block("letters", letters, column), _block("near", hashes_of(near), column)]
    return blocks


@dataclass(frozen=True)
class Terms(Stored):
    """Which terms and amounts are taken from a row."""

    columns: Columns
    likeness: Likeness
    # The columns that are read as text, and whether each is short enough to read closely.
    texts: dict[str, bool]
    # The deciles of each column of numbers, rounded so that none is an account number, say.
    cuts: dict[str, list[float]]

    @classmethod
    def of(cls, columns: Columns, rows: Sequence[InputRow], paired: bool) -> Terms:
        cuts = {}
        for name in columns.named("number"):
            values = (columns.number(row, name) for row in rows)
            found = sorted(value for value in values if value is not None)
            deciles = (found[len(found) * tenth // 10] for tenth in range(1, 10))
            cuts[name] = sorted({float(f"{decile:.4g}") for decile in deciles})
        pairs = columns.pairs(rows) if paired else []
        # A subject and a body may look like a pair, and must still be read for what they say.
        sides = {name for pair in pairs if are_sides(*pair) for name in pair}
        texts = {
            name: median(len(words(row[name])) for row in rows[:200]) <= 80
            for name in columns.named("text")
            if name not in sides
        }
        return cls(columns, Likeness.of(pairs, columns, rows), texts, cuts)

    def categories(self, row: InputRow) -> list[str]:
        return [f"{name}={row[name].casefold()}" for name in self.columns.named("category")]

    def blocks(self, row: InputRow) -> list[Block]:
        blocks = []
        for name, short in self.texts.items():
            blocks += cached(_text_blocks, row[name], name, short)
        cells = self.categories(row)
        for name, cuts in self.cuts.items():
            value = self.columns.number(row, name)
            cells.append(f"{name}#{'' if value is None else bisect(cuts, value)}")
        if cells or not blocks:
            blocks.append(_block("cells", hashes_of(cells)))
        if self.likeness.pairs:
            blocks.append(_block("sides", hashes_of(self.likeness.terms(row))))
        return blocks

    def dense(self, row: InputRow) -> list[float]:
        found = self.likeness.measures(row)
        for name, cuts in self.cuts.items():
            value = self.columns.number(row, name)
            found += [cuts[len(cuts) // 2] if value is None else value, value is None]
        return found


@dataclass(frozen=True)
class Features(Stored):
    """Turns rows into a matrix, by the vocabulary and the scales of one fit's examples."""

    terms: Terms
    # The hashes of the terms that have a column, in order.
    known: Array
    idf: Array
    # Where training rows had no unknown terms, a new row's must dilute it as rare ones did those.
    unknown: float
    mean: Array
    spread: Array

    @classmethod
    def of(cls, terms: Terms, rows: Sequence[InputRow], classes: int) -> Features:
        sampled = rows[:: 1 + len(rows) // 30_000]
        hashes, counts = _rows_with_each_term(terms, sampled)
        least = 1 if len(rows) < 500 else 2
        most = min(MOST_TERMS, MOST_WEIGHTS // classes, int((counts >= least).sum()))
        kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        idf = 1 + np.log((len(sampled) + 1) / (1 + counts[kept]))
        dense = np.array([terms.dense(row) for row in rows[:2000]], float)
        unknown = float(idf.max(initial=0)) if least == 1 else 0.0
        return cls(
            terms, hashes[kept], idf.astype(np.float32), unknown, dense.mean(0), dense.std(0) + 1e-9
        )

    def matrices(self, rows: Sequence[InputRow]) -> tuple[Any, Array]:
        """The rows as a sparse matrix, and their amounts and likeness as they are, for trees."""
        starts = range(0, len(rows), BATCH_SIZE)
        terms = vstack([self._tf_idf(rows[at : at + BATCH_SIZE]) for at in starts], "csr")
        dense = np.array([self.terms.dense(row) for row in rows], float)
        scaled = 0.2 * ((dense - self.mean) / self.spread).clip(-5, 5)
        # The last column is always 1, and stands for the intercept.
        last = csr_matrix(np.c_[scaled, np.ones(len(rows))], dtype=np.float32)
        return hstack([terms, last], "csr"), dense

    def category_columns(self, rows: Sequence[InputRow]) -> Array:
        """The columns of the hundred commonest categories."""
        counts = Counter(term for row in rows for term in self.terms.categories(row))
        ranked = sorted(counts, key=lambda term: (-counts[term], term))
        columns, is_known = self._columns(_block("cells", hashes_of(ranked)).terms)
        commonest: Array = columns[is_known][:100]
        return commonest

    def _tf_idf(self, rows: Sequence[InputRow]) -> Any:
        by_row = [self.terms.blocks(row) for row in rows]
        blocks = [block for found in by_row for block in found]
        row_of_block = np.repeat(np.arange(len(rows)), [len(found) for found in by_row])
        block_of = np.repeat(np.arange(len(blocks)), [len(block.terms) for block in blocks])
        counts = np.concatenate([block.counts for block in blocks])
        columns, is_known = self._columns(np.concatenate([block.terms for block in blocks]))
        unknown = np.bincount(block_of[~is_known], counts[~is_known], len(blocks))
        columns, block_of = columns[is_known], block_of[is_known]
        values = (1 + np.log(counts[is_known])) * self.idf[columns]
        squares = np.bincount(block_of, values**2, len(blocks)) + unknown * self.unknown**2
        lengths = np.array([block.length for block in blocks])
        values = values * lengths[block_of] / np.sqrt(squares[block_of])
        shape = len(rows), len(self.known)
        return csr_matrix((values, (row_of_block[block_of], columns)), shape, np.float32)

    def _columns(self, hashes: Array) -> tuple[Array, Array]:
        """Each term's column, and whether it has one."""
        # Looking them up in order spares the processor's cache, and repays the sort.
        order, columns = np.argsort(hashes), np.empty(len(hashes), np.intp)
        columns[order] = np.searchsorted(self.known, hashes[order])
        is_known = columns < len(self.known)
        is_known[is_known] = self.known[columns[is_known]] == hashes[is_known]
        return columns, is_known


def _rows_with_each_term(terms: Terms, rows: Sequence[InputRow]) -> tuple[Array, Array]:
    """The hashes of the rows' terms, in order, and the number of rows that have each."""
    hashes, rare = np.zeros(0, np.int64), 0
    counts: Array = np.zeros(0)
    for start in range(0, len(rows), 1000):
        new = [b.terms for row in rows[start : start + 1000] for b in terms.blocks(row)]
        found, times = np.unique(np.concatenate(new), return_counts=True)
        hashes, counts = np.r_[hashes, found], np.r_[counts, times]
        order = np.argsort(hashes, kind="stable")  # It merges two sorted runs in one pass.
        hashes, starts = np.unique(hashes[order], return_index=True)
        counts = np.add.reduceat(counts[order], starts)
        if len(hashes) > 1_500_000:  # Long pages would fill the memory.
            rare += 1
            hashes, counts = hashes[counts > rare], counts[counts > rare]
    return hashes, counts
