"""A linear SVM whose scores are turned into chances on rows that it did not see."""

from __future__ import annotations

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from harness.arms.learned.features import Vector
from harness.arms.learned.store import Array, Stored

# It has one random generator for the process, so two fits at once would not repeat.
_LIBLINEAR = Lock()


@dataclass(frozen=True)
class Linear(Stored):
    weights: Array
    scale: float
    offsets: Array

    def chances(self, vector: Vector) -> Array:
        # No matrix product: its sums could vary with the number of threads.
        scores = (self.weights[vector.at] * vector.values[:, None]).sum(0, dtype=float)
        return _softmax(self.scale * scores + self.offsets)


def fit_linear(
    rows: Any, labels: Array, folds: Array, *, thorough: bool, every_row: bool
) -> tuple[Linear, Array, Array]:
    """The model, the numbers of the rows that were held out, and their chances when they were."""
    count = labels.max() + 1
    tested = [fold for fold in np.unique(folds) if (folds != fold).any()]
    while not every_row and np.isin(folds, tested[:-1]).sum() >= 800:
        tested.pop()
    held, tried = np.flatnonzero(np.isin(folds, tested)), []
    for strength in (1.0, 0.3, 0.1) if thorough else (1.0 if count > 5 else 0.3,):
        scores = np.zeros((len(labels), count))
        for out in (folds == fold for fold in tested):
            # Where only the scale is wanted, a few thousand rows show it.
            rest = np.flatnonzero(~out)[: None if every_row else max(3000, 20 * count)]
            scores[out] = rows[out] @ _svm(rows[rest], labels[rest], count, strength)
        tried.append((*_calibrate(scores[held], labels[held], labels), strength, scores[held]))
    _, scale, offsets, strength, scores = min(tried, key=lambda one: one[0])
    model = Linear(_svm(rows, labels, count, strength).astype(np.float16), scale, offsets)
    return model, held, _softmax(scale * scores + offsets)


def _svm(rows: Any, labels: Array, count: int, strength: float) -> Array:
    from sklearn.svm import LinearSVC

    weights, present = np.zeros((rows.shape[1], count), np.float32), np.unique(labels)
    weights[-1] = -1
    if len(present) == 1:
        weights[-1, present] = 1
        return weights
    svm = LinearSVC(
        C=strength, dual=True, tol=0.3, max_iter=100, fit_intercept=False, random_state=0
    )
    with _LIBLINEAR:
        found = svm.fit(rows, labels).coef_.T
    weights[:, present] = np.hstack([-found, found]) if len(present) == 2 else found
    return weights


def _calibrate(scores: Array, truth: Array, labels: Array) -> tuple[float, float, Array]:
    """The log loss, and the scale and offsets that give it. Scores that tell nothing shrink."""
    from scipy.optimize import minimize

    sizes = np.bincount(labels)
    lean = np.array([0.0, 1.0]) if len(sizes) == 2 else np.log(sizes / sizes.mean())

    def loss(guess: Array) -> float:
        chances = _softmax(guess[0] * scores + guess[1] * lean)[np.arange(len(truth)), truth]
        # With few rows, the last terms keep it near the SVM's own answer.
        return float(-np.log(chances + 1e-12).sum() + (guess[0] - 3) ** 2 / 8 + guess[1] ** 2)

    best = minimize(loss, [3.0, 0.0], bounds=[(0.2, 30), (-10, 10)])
    return float(best.fun), float(best.x[0]), best.x[1] * lean


def _softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Array = raised / raised.sum(-1, keepdims=True)
    return shares
