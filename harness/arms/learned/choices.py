"""Choose among known values: a linear model, with trees on top where there are amounts or pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.arms.learned.columns import Columns, Row
from harness.arms.learned.features import Features, Terms, Vector
from harness.arms.learned.forest import Forest, grow
from harness.arms.learned.goal import Goal
from harness.arms.learned.likeness import Candidates
from harness.arms.learned.linear import Linear, fit_linear
from harness.arms.learned.slots import Found, Place, Slot
from harness.arms.learned.store import Array, Stored


@dataclass(frozen=True)
class Trees(Stored):
    forest: Forest
    # The places of the categories in a vector.
    cells: Array
    candidates: Candidates | None
    # Its weight against the linear model's.
    share: float


@dataclass(frozen=True)
class Choice(Stored):
    place: Place
    classes: list[Any]
    linear: Linear
    trees: Trees | None
    costs: Array

    def choose(self, vector: Vector, sides: list[str]) -> Found:
        chances = self.linear.chances(vector)
        if trees := self.trees:
            others = trees.candidates.measures(sides, vector.dense[0]) if trees.candidates else ()
            row = np.r_[vector.dense, np.isin(trees.cells, vector.at), chances, list(others)]
            chances += trees.share * (trees.forest.chances(row) - chances)
        best = int((chances[:, None] * self.costs).sum(0).argmin())
        return Found(self.place, self.classes[best], float(chances[best]))


@dataclass(frozen=True)
class Choices(Stored):
    features: Features
    choices: list[Choice]

    def answer(self, row: Row) -> Iterator[Found]:
        vector, sides = self.features.vector(row), self.features.terms.likeness.sides(row)
        return (choice.choose(vector, sides) for choice in self.choices)

    def describe(self) -> Iterator[tuple[Place, str]]:
        terms = self.features.terms
        pairs = ", ".join(" and ".join(pair) for pair in terms.likeness.pairs)
        read = {
            f"the likeness of {pairs}": pairs,
            "words and letters": terms.texts,
            "categories": terms.columns.named("category"),
            "numbers": terms.cuts,
        }
        inputs = ", ".join(name for name, used in read.items() if used)
        for choice in self.choices:
            yield choice.place, f"a linear SVM{' and trees' if choice.trees else ''} on {inputs}"


def fit_choices(
    slots: Sequence[Slot], columns: Columns, rows: Sequence[Row], folds: Array, goal: Goal
) -> Choices:
    sizes = [len(slot.classes) for slot in slots]
    # Two things are alike or not, perhaps by degrees. Many classes are about something else.
    terms = Terms.of(columns, rows, paired=min(sizes) <= 6)
    features = Features.of(terms, rows, sum(sizes))
    sparse, dense = features.matrices(rows)
    cells = np.array([at for t, at in features.places["cells"].items() if "=" in t][:100], int)
    dense = np.hstack([dense, sparse[:, cells].toarray() > 0])
    with_trees = len(slots) <= 8 and (len(features.mean) > 0 or len(columns.named("category")) > 1)
    thorough = sparse.nnz * sum(sizes) < 15_000_000

    def fit(slot: Slot) -> Choice:
        at, labels = np.array(list(slot.labels.items())).T
        truth, few = np.eye(len(slot.classes), dtype=np.float32)[labels], len(slot.classes) <= 2
        linear, held, chances = fit_linear(
            sparse if len(at) == len(rows) else sparse[at],
            labels,
            folds[at],
            thorough=thorough,
            every_row=with_trees or (few and thorough),
        )
        trees = None
        if with_trees and len(held) >= 30:
            inputs, candidates = [dense[at], chances], None
            if terms.likeness.pairs and few:
                pairs = [(terms.likeness.sides(rows[n]), float(dense[n, 0])) for n in at]
                candidates = Candidates.of(
                    (*p, bool(y)) for p, y in zip(pairs, labels, strict=True)
                )
                # Some things are passed off as new, or the trees would fail on those that are.
                draws = np.random.default_rng(0).random(len(pairs))
                new = zip(pairs, draws < 0.3, (draws > 0.1) & (draws < 0.4), strict=True)
                inputs.append(
                    np.array([list(candidates.measures(*p, *as_new)) for p, *as_new in new])
                )
            forest, unseen = grow(np.hstack(inputs), truth, 120 if len(slots) <= 2 else 60)
            blends = {share: chances + share * (unseen - chances) for share in (0, 0.5, 0.75, 1)}
            share = min(blends, key=lambda share: ((blends[share] - truth) ** 2).sum())
            trees, chances = (
                Trees(forest, cells, candidates, share) if share else None,
                blends[share],
            )
        # Counting the chances as part of the truth steadies an F1 threshold, and breaks cost ties.
        truth = truth[held] + (1e-6 if goal.metric(slot) == "cost" else 0.5) * (
            chances - truth[held]
        )
        costs = max(
            goal.leanings(slot, 41),
            key=lambda costs: goal.score(slot, truth, (chances @ costs).argmin(1)),
        )
        return Choice(slot.place, slot.classes, linear, trees, costs.astype(np.float32))

    return Choices(features, [fit(slot) for slot in slots])
