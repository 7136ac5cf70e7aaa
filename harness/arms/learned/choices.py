"""Choose among known values: a linear model, with trees on top where there are amounts or pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.arms.encoders.encoder import Encoder
from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.familiar import least_familiar
from harness.arms.learned.features import Features, Terms
from harness.arms.learned.forest import Forest, grow
from harness.arms.learned.goal import Goal
from harness.arms.learned.likeness import Candidates
from harness.arms.learned.linear import (
    Linear,
    Pupil,
    fit_linear,
    fit_svm,
    tested_folds,
    usual_strength,
)
from harness.arms.learned.meaning import Meaning, class_columns, fit_meaning, readings
from harness.arms.learned.slots import Found, Origins, Part, Place, Slot
from harness.arms.store import Array, Stored
from harness.core.routing import UNFAMILIAR_SHARE


@dataclass(frozen=True)
class Trees(Stored):
    forest: Forest
    # The columns of the categories in the sparse matrix.
    cells: Array
    candidates: Candidates | None
    # Its weight against the linear model's.
    share: float


@dataclass(frozen=True)
class Choice(Stored):
    place: Place
    classes: list[Any]
    # Where they stand among the scores for meaning.
    columns: list[int]
    linear: Linear
    trees: Trees | None
    costs: Array
    # A row whose `_closeness` is under this is like none of the classes.
    least_close: float | None

    def choose(
        self, sparse: Any, dense: Array, sides: Sequence[list[str]], read: list[Array]
    ) -> list[Found]:
        others = [table[:, self.columns] for tables in _by_source(read) for table in tables]
        scores = self.linear.scores(sparse, others)
        chances = self.linear.chances(scores)
        closeness = _closeness(self.linear, scores, read, self.columns)
        if trees := self.trees:
            inputs = [dense, sparse[:, trees.cells].toarray() > 0, chances]
            if trees.candidates:
                pairs = zip(sides, dense[:, 0], strict=True)
                inputs.append([list(trees.candidates.measures(*pair)) for pair in pairs])
            chances += trees.share * (trees.forest.chances(np.hstack(inputs)) - chances)
        found = []
        for row, close in zip(chances, closeness.tolist(), strict=True):
            # No matrix product: its sums could vary with the batch.
            best = int((row[:, None] * self.costs).sum(0).argmin())
            unfamiliar = self.least_close is not None and close < self.least_close
            found.append(Found(self.place, self.classes[best], float(row[best]), unfamiliar))
        return found


def _closeness(linear: Linear, scores: Array, read: Sequence[Array], own: list[int]) -> Array:
    """How well each row fits its best class. Chances hide that, since they must add up to 1."""
    if linear.takes_others and read:
        # By the reading of all the text, and the labels or log that the row is closest to.
        table = read[0][:, 2][..., own].max(0).astype(float)
    else:
        table = scores - linear.scales[0] * linear.weights[-1].astype(float)  # Less the intercepts.
    # The scores of two classes mirror each other, and tell only doubt. Their mean drops that.
    return np.asarray(table.max(1) if len(own) > 2 else table.mean(1))


@dataclass(frozen=True)
class Choices(Part):
    features: Features
    meanings: list[Meaning]
    choices: list[Choice]

    def answer(self, rows: Sequence[InputRow]) -> list[list[Found]]:
        if not rows:
            return []
        sparse, dense = self.features.matrices(rows)
        sides = [self.features.terms.likeness.sides(row) for row in rows]
        read = [meaning.scores(rows) for meaning in self.meanings]
        by_slot = [choice.choose(sparse, dense, sides, read) for choice in self.choices]
        return [list(found) for found in zip(*by_slot, strict=True)]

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
            method = f"a linear SVM{' and trees' if choice.trees else ''} on {inputs}"
            if choice.linear.takes_others:
                method += ", with a sentence encoder"
            yield choice.place, method


def _by_source(readings: Sequence[Array]) -> list[list[Array]]:
    """For the labels and then each log, its tables of scores from all readings of the text."""
    by_source = zip(*readings, strict=True)
    return [[table for tables in source for table in tables[:2]] for source in by_source]


def fit_choices(
    slots: Sequence[Slot],
    columns: Columns,
    rows: Sequence[InputRow],
    origins: Origins,
    goal: Goal,
    encoder: Encoder | None,
) -> Choices:
    sizes = [len(slot.classes) for slot in slots]
    # Two things are alike or not, perhaps by degrees. Many classes are about something else.
    terms = Terms.of(columns, rows, paired=min(sizes) <= 6)
    features = Features.of(terms, rows, sum(sizes))
    sparse, dense = features.matrices(rows)
    cells = features.category_columns(rows)
    dense = np.hstack([dense.astype(np.float32), sparse[:, cells].toarray() > 0])
    with_trees = len(slots) <= 8 and (len(features.mean) > 0 or len(columns.named("category")) > 1)
    thorough = sparse.getnnz(1)[origins.labelled].sum() * sum(sizes) < 15_000_000

    def every_row(slot: Slot) -> bool:
        return with_trees or (len(slot.classes) <= 2 and thorough)

    tested = set()
    for slot in slots:
        at = [row for row in slot.labels if origins.labelled[row]]
        tested.update(tested_folds(origins.folds[at], every_row(slot)))
    meanings: list[Meaning] = []
    held_out: list[Array] = []
    if encoder:
        for names in readings(list(terms.texts)):
            meaning, scores = fit_meaning(encoder, names, slots, rows, origins, tested)
            meanings.append(meaning)
            held_out.append(scores)
    meant = _by_source(held_out) or [[]] * (1 + len(origins.logs))

    def fit(slot: Slot, own: list[int]) -> Choice:
        taught, count = np.array(list(slot.labels.items())), len(slot.classes)
        at, labels = taught[origins.labelled[taught[:, 0]]].T
        others, *logged = ([table[np.ix_(at, own)] for table in tables] for tables in meant)
        pupils = []
        for (teacher, is_its), its_scores in zip(origins.logs.items(), logged, strict=True):
            its, given = taught[is_its[taught[:, 0]]].T
            svm = fit_svm(sparse[its], given, slot.weights[its], count, usual_strength(count))
            pupils.append(Pupil(teacher, svm, its_scores))
        truth, weights = np.eye(count, dtype=np.float32)[labels], slot.weights[at]
        linear, held, scores = fit_linear(
            sparse if len(at) == len(rows) else sparse[at],
            others,
            labels,
            weights,
            origins.folds[at],
            sizes=slot.sizes,
            pupils=pupils,
            thorough=thorough,
            every_row=every_row(slot),
        )
        trees, chances = None, linear.chances(scores)
        if with_trees and len(held) >= 30:
            inputs, candidates = [dense[at], chances], None
            if terms.likeness.pairs and count <= 2:
                pairs = [(terms.likeness.sides(rows[n]), float(dense[n, 0])) for n in at]
                candidates, measures = _candidates(pairs, labels)
                inputs.append(measures)
            forest, unseen = grow(np.hstack(inputs), truth, weights, 120 if len(slots) <= 2 else 60)
            blends = {share: chances + share * (unseen - chances) for share in (0, 0.5, 0.75, 1)}
            share = min(blends, key=lambda s: (weights[:, None] * (blends[s] - truth) ** 2).sum())
            chances = blends[share]
            if share:
                trees = Trees(forest, cells, candidates, share)
        costs = _best_costs(slot, goal, truth[held], chances, weights[held])
        least = None
        # One slot is enough to tell. Scores of amounts or likeness say nothing of a topic.
        if slot is slots[sizes.index(max(sizes))] and terms.texts and not terms.likeness.pairs:
            read = [tables[:, :, at[held]] for tables in held_out[:1]]
            least = least_familiar(_closeness(linear, scores, read, own), UNFAMILIAR_SHARE, 0.75)
        return Choice(slot.place, slot.classes, own, linear, trees, costs.astype(np.float32), least)

    choices = list(map(fit, slots, class_columns(slots)))
    # A fit that the encoder did not help has no need of it.
    helped = any(choice.linear.takes_others for choice in choices)
    return Choices(features, meanings if helped else [], choices)


def _candidates(pairs: list[tuple[list[str], float]], labels: Array) -> tuple[Candidates, Array]:
    """The training pairs by thing, and what each pair's neighbours say of it."""
    known = Candidates.of((*pair, bool(y)) for pair, y in zip(pairs, labels, strict=True))
    # Some things are passed off as new, or the trees would fail on those that are.
    draws = np.random.default_rng(0).random(len(pairs))
    measures = [
        list(known.measures(*pair, new_left=draw < 0.3, new_right=0.1 < draw < 0.4))
        for pair, draw in zip(pairs, draws, strict=True)
    ]
    return known, np.array(measures)


def _best_costs(slot: Slot, goal: Goal, truth: Array, chances: Array, weights: Array) -> Array:
    """The cost table by which held-out rows do best."""
    # Counting the chances as part of the truth steadies an F1 threshold, and breaks cost ties.
    share = 1e-6 if goal.metric(slot) == "cost" else 0.5
    truth = (truth + share * (chances - truth)) * weights[:, None]
    return max(
        goal.leanings(slot, 41),
        key=lambda costs: goal.score(slot, truth, (chances @ costs).argmin(1)),
    )
