"""A linear SVM. Its scores and any others are weighed into chances on rows that none saw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from harness.arms.store import Array, Stored

# It has one random generator for the process, so two fits at once would not repeat.
_LIBLINEAR = Lock()
# Where only the scales of scores are wanted, a fit on this many rows shows them.
ENOUGH_TO_TUNE = 3000
_USUAL_SCALE = 3


@dataclass(frozen=True)
class Linear(Stored):
    weights: Array
    # Of its own scores, and then of the others and the pupils' others, as far as any helped.
    scales: Array
    offsets: Array
    # The one whose log helped most, if any did. Its pupil's SVM is part of the weights.
    teacher: str | None

    @property
    def takes_others(self) -> bool:
        return len(self.scales) > 1

    def scores(self, rows: Any, others: Sequence[Array]) -> Array:
        """Its own and the others', weighed together, before any offset for a class's size."""
        # A sparse product sums each row by itself, whatever the batch or the number of threads.
        used = np.unique(rows.indices)
        scores = rows[:, used].astype(float) @ self.weights[used].astype(float)
        return _weighed([scores, *others], self.scales)

    def chances(self, scores: Array) -> Array:
        return _softmax(scores + self.offsets)


@dataclass(frozen=True)
class Calibration(Stored):
    """Turns what a model claims into how often such claims were right (Platt scaling)."""

    scales: Array
    offsets: Array

    @classmethod
    def of(cls, claimed: Array, right: Array, weights: Array) -> Calibration:
        return cls(*_calibrate([_as_scores(claimed)], right.astype(int), weights, np.ones(2))[1:])

    def chance(self, claimed: float) -> float:
        scores = _weighed([_as_scores(np.array([claimed]))], self.scales)
        return float(_softmax(scores + self.offsets)[0, 1])


def _as_scores(claimed: Array) -> Array:
    """Scores of wrong and right which, at the usual scale, give these chances back."""
    scores: Array = np.log(np.column_stack([1 - claimed, claimed]).clip(1e-6)) / _USUAL_SCALE
    return scores


class Pupil(NamedTuple):
    """What one teacher's log taught: an SVM, and other models' scores for the labelled rows."""

    teacher: str
    weights: Array
    others: Sequence[Array]


def fit_linear(
    rows: Any,
    others: Sequence[Array],
    labels: Array,
    weights: Array,
    folds: Array,
    *,
    sizes: Array,
    pupils: Sequence[Pupil],
    thorough: bool,
    every_row: bool,
) -> tuple[Linear, Array, Array]:
    """The model, the numbers of the rows that were held out, and their scores when they were.

    `others` are other models' scores for each row, made without its fold. `sizes` are those of
    the classes, some of which only a log may have.
    """
    count = len(sizes)
    # What may stand beside its own scores, and the number of the pupil that is among that.
    choices: list[tuple[Sequence[Array], int | None]] = [(others, None)] if others else []
    choices.append(([], None))
    choices += [([*others, *p.others, rows @ p.weights], n) for n, p in enumerate(pupils)]
    tested = tested_folds(folds, every_row)
    held, tried = np.flatnonzero(np.isin(folds, tested)), []
    strengths = [1.0, 0.3, 0.1]
    if not thorough:
        strengths = [usual_strength(count)]
    for strength in strengths:
        scores = np.zeros((len(labels), count))
        for out in (folds == fold for fold in tested):
            rest = np.flatnonzero(~out)[: None if every_row else max(ENOUGH_TO_TUNE, 20 * count)]
            found = fit_svm(rows[rest], labels[rest], weights[rest], count, strength)
            scores[out] = rows[out] @ found
        for sources, number in choices:
            unseen = [source[held] for source in (scores, *sources)]
            loss, scales, offsets = _calibrate(unseen, labels[held], weights[held], sizes)
            tried.append((loss, scales, offsets, strength, _weighed(unseen, scales), number))
    _, scales, offsets, strength, weighed, number = min(tried, key=lambda one: one[0])
    table, teacher = fit_svm(rows, labels, weights, count, strength), None
    if number is not None and scales[1 + len(others) :].any():
        teacher = pupils[number].teacher
        own, logged, [of_svm] = np.split(scales, [1 + len(others), -1])
        table += of_svm / own[0] * pupils[number].weights
        scales = np.r_[own, np.zeros(number * len(others)), logged]
    else:
        scales = scales[: 1 + len(others)]
    return Linear(table.astype(np.float16), scales, offsets, teacher), held, weighed


def tested_folds(folds: Array, every_row: bool) -> list[int]:
    """The folds to hold out in turn: all of them, or as many as calibration needs."""
    tested = [fold for fold in np.unique(folds) if (folds != fold).any()]
    while not every_row and np.isin(folds, tested[:-1]).sum() >= 800:
        tested.pop()
    return tested


def usual_strength(classes: int) -> float:
    return 1.0 if classes > 5 else 0.3


def fit_svm(rows: Any, labels: Array, weights: Array, count: int, strength: float) -> Array:
    from sklearn.svm import LinearSVC

    table, present = np.zeros((rows.shape[1], count), np.float32), np.unique(labels)
    table[-1] = -1
    if len(present) < 2:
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
    sources: Sequence[Array], truth: Array, weights: Array, sizes: Array
) -> tuple[float, Array, Array]:
    """The log loss, and the scales and offsets that give it. Scores that tell nothing shrink."""
    from scipy.optimize import minimize

    lean = np.array([0.0, 1.0]) if len(sizes) == 2 else np.log(sizes / sizes.mean())
    inputs = np.array([*sources, np.broadcast_to(lean, sources[0].shape)])
    right, others = (np.arange(len(truth)), truth), len(sources) - 1
    # With few rows, it stays near these. Other scores that are useless pay for leaving theirs.
    usual = np.array([2 if others else _USUAL_SCALE, *(10 / others for _ in range(others)), 0])
    variances = np.array([4, *(18 / others for _ in range(others)), 0.5])

    def loss(guess: Array) -> tuple[float, Array]:
        errors = _softmax(np.tensordot(guess, inputs, 1))
        surprise = -(weights * np.log(errors[right] + 1e-300)).sum()
        errors[right] -= 1
        pull = (guess - usual) / variances
        slope = np.tensordot(inputs, errors * weights[:, None], 2)
        return float(surprise + pull @ (guess - usual) / 2), slope + pull

    bounds = [(0.2, 30), *[(0, 30)] * others, (-10, 10)]
    best = minimize(loss, usual, jac=True, bounds=bounds)
    return float(best.fun), best.x[:-1], best.x[-1] * lean


def _weighed(sources: Sequence[Array], scales: Array) -> Array:
    return np.asarray(sum(scale * scores for scale, scores in zip(scales, sources, strict=False)))


def _softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Array = raised / raised.sum(-1, keepdims=True)
    return shares
