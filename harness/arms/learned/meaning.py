"""Scores for classes from what a text means, as a sentence encoder's vectors give it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.arms.encoders.encoder import Encoder
from harness.arms.learned.columns import InputRow
from harness.arms.learned.linear import ENOUGH_TO_TUNE
from harness.arms.learned.slots import Origins, Slot
from harness.arms.learner import BATCH_SIZE
from harness.arms.store import Array, Stored

MOST_ROWS, MOST_POINTS = 10_000, 2000
MOST_COLUMNS = 4
# Vectors and kernels are rounded to whole numbers on this scale. Their sums are then exact, so a
# matrix product gives a row the same scores in any batch.
_ONE = 2048
_SHARPNESS, _RIDGE = 1.5, 0.1
# How many rows a point is a blend of.
_BLENDED = 10
_FEW_ROWS = 4


@dataclass(frozen=True)
class Ridge(Stored):
    """Kernel ridge regression, and each class's mean direction, which is steadier on few rows."""

    # The kernel is taken to these blends of rows, since a row's own vector gives its text away.
    points: Array
    # Both have a column for each class of each slot.
    weights: Array
    centres: Array
    # One less the mean cosine of two training rows, which differs by encoder and by job.
    spread: float

    @cached_property
    def _floats(self) -> tuple[Array, Array]:
        return self.points.astype(np.float32), self.weights.astype(float)

    def scores(self, vectors: Array) -> Array:
        """Tables of rows by classes: the kernel's scores, the centres', and closeness."""
        points, weights = self._floats
        found = np.zeros((3, len(vectors), weights.shape[1]), np.float32)
        for start in range(0, len(vectors), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            kernel = _kernel(vectors[batch], points, self.spread)
            found[0, batch] = _product(_rounded(kernel), weights) / _ONE
            found[1, batch] = _product(vectors[batch], self.centres) / (_ONE**2 * self.spread)
            # 1 on a point, and 0 as far from the nearest as two rows usually are from each other.
            nearness = 1 + np.log(kernel.max(1, keepdims=True, initial=1e-9)) / _SHARPNESS
            found[2, batch] = found[0, batch] + nearness
        return found


@dataclass(frozen=True)
class Meaning(Stored):
    encoder: Encoder
    # They are read as one text.
    columns: list[str]
    # That of the labels, and then one for each log.
    ridges: list[Ridge]

    def scores(self, rows: Sequence[InputRow]) -> Array:
        vectors = _vectors(self.encoder, self.columns, rows)
        return np.array([ridge.scores(vectors) for ridge in self.ridges])


def readings(columns: list[str]) -> list[list[str]]:
    """All the text columns together, and each alone, lest the others drown the one that tells."""
    if 1 < len(columns) <= MOST_COLUMNS:
        return [columns, *([name] for name in columns)]
    return [columns] if columns else []


def class_columns(slots: Sequence[Slot]) -> list[list[int]]:
    """Where each slot's classes stand among the scores."""
    ends = np.cumsum([len(slot.classes) for slot in slots]).tolist()
    return [list(range(end - len(s.classes), end)) for s, end in zip(slots, ends, strict=True)]


def fit_meaning(
    encoder: Encoder,
    columns: list[str],
    slots: Sequence[Slot],
    rows: Sequence[InputRow],
    origins: Origins,
    tested: Collection[int],
) -> tuple[Meaning, Array]:
    """The model, and scores for the labels of the `tested` folds by ridges that never saw them."""
    vectors = _vectors(encoder, columns, rows)
    spread = max(0.02, 1 - float(((vectors.mean(0, dtype=float) / _ONE) ** 2).sum()))
    names, truth, taught = _lessons(slots, len(rows))
    if names:
        vectors = np.vstack([vectors, _rounded(encoder.vectors(names))])
    weights = np.r_[slots[0].weights, np.ones(len(names))]
    # Where not all rows can be taken, the heaviest are.
    ranked = np.argsort(-slots[0].weights, kind="stable")

    def fit(some: Array) -> Ridge:
        at = np.r_[some, len(rows) : len(vectors)]
        return _ridge(vectors[at], truth[at], taught[at], weights[at], spread)

    folds, labelled, logs = origins
    own, *logged = (ranked[taken[ranked]] for taken in (labelled, *logs.values()))
    ridges = [fit(some[:MOST_ROWS]) for some in (own, *logged)]
    held = np.zeros((len(ridges), 3, len(rows), truth.shape[1]), np.float32)
    for fold in tested:
        out = np.flatnonzero(labelled & (folds == fold))
        held[0][:, out] = fit(own[folds[own] != fold][:ENOUGH_TO_TUNE]).scores(vectors[out])
    for scores, ridge in zip(held[1:], ridges[1:], strict=True):
        scores[:, own] = ridge.scores(vectors[own])
    return Meaning(encoder, columns, ridges), held


def _lessons(slots: Sequence[Slot], rows: int) -> tuple[list[str], Array, Array]:
    """Labels' names, then for each row and name: if it is of each class, and if that is known."""
    places = class_columns(slots)
    names = {
        column: name
        for slot, columns in zip(slots, places, strict=True)
        for column, value in zip(columns, slot.classes, strict=True)
        if (name := _name(slot, value))
    }
    truth, taught = np.zeros((2, rows + len(names), places[-1][-1] + 1), bool)
    for slot, columns in zip(slots, places, strict=True):
        truth[list(slot.labels), [columns[label] for label in slot.labels.values()]] = True
        taught[np.ix_(list(slot.labels), columns)] = True
    truth[range(rows, len(truth)), list(names)] = True
    # To other slots a name is of no class, which favours none and lets them share a solution.
    taught[rows:] = True
    return list(names.values()), truth, taught


def _name(slot: Slot, value: object) -> str:
    """A class in words, if it has any. That of a yes is its field's, or its label's in a set."""
    if value is True:
        last = slot.place[-1]
        value = last[0] if isinstance(last, list) else last
    if not (isinstance(value, str) and re.search(r"[^\W\d_]{3}", value)):
        return ""
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", value)


def _ridge(vectors: Array, truth: Array, taught: Array, weights: Array, spread: float) -> Ridge:
    from scipy.linalg import cho_factor, cho_solve

    points = _blends(vectors)
    # The last term keeps it solvable where points are nearly the same.
    penalty = _RIDGE * _kernel(points, points, spread) + 1e-3 * np.eye(len(points))
    solved = np.zeros((len(points), truth.shape[1]), np.float16)
    same_rows = defaultdict(list)
    for column, known in enumerate(taught.T):
        if known.any():
            same_rows[known.tobytes()].append(column)
    for columns in same_rows.values():
        at = np.flatnonzero(taught[:, columns[0]])
        roots = np.sqrt(weights[at])[:, None]
        kernel = _rounded(_kernel(vectors[at], points, spread)) * (roots / _ONE)
        factor = cho_factor(kernel.T @ kernel + penalty, overwrite_a=True, check_finite=False)
        solved[:, columns] = cho_solve(factor, kernel.T @ (truth[at][:, columns] * roots))
    sums = vectors.T @ (truth * weights[:, None])
    centres = _rounded(sums / (np.linalg.norm(sums, axis=0) + 1e-9))
    return Ridge(points.astype(np.int16), solved, centres.astype(np.int16), spread)


def _blends(vectors: Array) -> Array:
    """For some of the vectors, a mean of the distinct ones that are nearest, at random weights."""
    random, distinct = np.random.default_rng(0), np.unique(vectors, axis=0)
    # With only one blend a row, a floor of few labels is up to a point weaker than on its own rows.
    sums = np.zeros((min(2 * len(distinct), MOST_POINTS), vectors.shape[1]), np.float32)
    seeds = np.resize(random.permutation(distinct)[: len(sums)], sums.shape)
    for total, cosines in zip(sums, seeds @ distinct.T, strict=True):
        nearest = np.argpartition(-cosines, min(_BLENDED, len(distinct)) - 1)[:_BLENDED]
        total += random.uniform(0.5, 1.5, len(nearest)) @ distinct[nearest]
    return _rounded(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))


def _kernel(vectors: Array, points: Array, spread: float) -> Array:
    """A Gaussian kernel, made in place."""
    kernel = _product(vectors, points.T)
    kernel -= _ONE**2
    kernel *= _SHARPNESS / (spread * _ONE**2)
    np.exp(kernel, out=kernel)
    return kernel


def _product(rows: Array, matrix: Array) -> Array:
    """For a few rows, BLAS would spend longer spinning its threads than multiplying."""
    found: Array = np.einsum("ij,jk", rows, matrix) if len(rows) <= _FEW_ROWS else rows @ matrix
    return found


def _vectors(encoder: Encoder, columns: list[str], rows: Sequence[InputRow]) -> Array:
    texts = ["\n".join(row[name] for name in columns if row[name]) for row in rows]
    return _rounded(encoder.vectors(texts))


def _rounded(values: Array) -> Array:
    return np.round(values * _ONE)
