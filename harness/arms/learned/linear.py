"""A linear SVM whose scores are turned into chances on rows that it did not see."""

from __future__ import annotations

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from harness.arms.store import Array, Stored

# It has one random generator for the process, so two fits at once would not repeat.
_LIBLINEAR = Lock()


@dataclass(frozen=True)
class Linear(Stored):
    weights: Array
    scale: float
    offsets: Array

    def chances(self, rows: Any) -> Array:
        # A sparse product sums each row by itself, whatever the batch or the number of threads.
        used = np.unique(rows.indices)
        scores = rows[:, used].astype(float) @ self.weights[used].astype(float)
        return _softmax(self.scale * scores + self.offsets)


def fit_linear(
    rows: Any, labels: Array, weights: Array, folds: Array, *, thorough: bool, every_row: bool
) -> tuple[Linear, Array, Array]:
    """The model, the numbers of the rows that were held out, and their chances when they were."""
    count, sizes = labels.max() + 1, np.bincount(labels, weights)
    tested = [fold for fold in np.unique(folds) if (folds != fold).any()]
    while not every_row and np.isin(folds, tested[:-1]).sum() >= 800:
        tested.pop()
    held, tried = np.flatnonzero(np.isin(folds, tested)), []
    strengths = [1.0, 0.3, 0.1]
    if not thorough:
        strengths = [1.0] if count > 5 else [0.3]
    for strength in strengths:
        scores = np.zeros((len(labels), count))
        for out in (folds == fold for fold in tested):
            # Where only the scale is wanted, a few thousand rows show it.
            rest = np.flatnonzero(~out)[: None if every_row else max(3000, 20 * count)]
            found = _svm(rows[rest], labels[rest], weights[rest], count, strength)
            scores[out] = rows[out] @ found
        loss, scale, offsets = _calibrate(scores[held], labels[held], weights[held], sizes)
        tried.append((loss, scale, offsets, strength, scores[held]))
    _, scale, offsets, strength, scores = min(tried, key=lambda one: one[0])
    linear = Linear(_svm(rows, labels, weights, count, strength).astype(np.float16), scale, offsets)
    return linear, held, _softmax(scale * scores + offsets)


def _svm(rows: Any, labels: Array, weights: Array, count: int, strength: float) -> Array:
    from sklearn.svm import LinearSVC

    table, present = np.zeros((rows.shape[1], count), np.float32), np.unique(labels)
    table[-1] = -1
    if len(present) == 1:
        table[-1, present] = 1
        return table
    svm = LinearSVC(
        C=strength, dual=True, tol=0.3, max_iter=100, fit_intercept=False, random_state=0
    )
    with _LIBLINEAR:
        found = svm.fit(rows, labels, weights).coef_.T
    table[:, present] = np.hstack([-found, found]) if len(present) == 2 else found
    return table


def _calibrate(
    scores: Array, truth: Array, weights: Array, sizes: Array
) -> tuple[float, float, Array]:
    """The log loss, and the scale and offsets that give it. Scores that tell nothing shrink."""
    from scipy.optimize import minimize

    lean = np.array([0.0, 1.0]) if len(sizes) == 2 else np.log(sizes / sizes.mean())

    def loss(guess: Array) -> float:
        chances = _softmax(guess[0] * scores + guess[1] * lean)[np.arange(len(truth)), truth]
        surprise = -(weights * np.log(chances + 1e-12)).sum()
        # With few rows, the last terms keep it near the SVM's own answer.
        return float(surprise + (guess[0] - 3) ** 2 / 8 + guess[1] ** 2)

    best = minimize(loss, [3.0, 0.0], bounds=[(0.2, 30), (-10, 10)])
    return float(best.fun), float(best.x[0]), best.x[1] * lean


def _softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Array = raised / raised.sum(-1, keepdims=True)
    return shares
