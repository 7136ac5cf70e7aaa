"""Randomised trees, grown by scikit-learn and kept as arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from harness.arms.store import Array, Stored


@dataclass(frozen=True)
class Forest(Stored):
    """The nodes of all trees, end to end. Both children of a leaf are itself."""

    roots: Array
    feature: Array
    threshold: Array
    children: Array
    shares: Array

    def chances(self, rows: Array) -> Array:
        nodes, rows = np.tile(self.roots, (len(rows), 1)), rows.astype(np.float32)
        while True:
            right = np.take_along_axis(rows, self.feature[nodes], 1) > self.threshold[nodes]
            nodes, before = self.children[right.view(np.int8), nodes], nodes
            if (nodes == before).all():
                return np.array([self.shares[leaves].mean(0, dtype=float) for leaves in nodes])


def grow(rows: Array, truth: Array, weights: Array, trees: int) -> tuple[Forest, Array]:
    """The forest, and each row's class shares by the trees that did not see it."""
    from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

    grown, unseen = [], np.zeros(truth.shape)
    # Random cuts suit smooth likeness, and best cuts suit a rule such as "over 500".
    for kind, share in ((ExtraTreesRegressor, 0.6), (RandomForestRegressor, 0.4)):
        forest = kind(
            int(trees * share),
            min_samples_leaf=2,
            max_features=share / 2 if rows.shape[1] > 16 else share + 0.1,
            max_leaf_nodes=min(2000, 20_000 // truth.shape[1]),
            bootstrap=True,
            max_samples=min(len(rows), 20_000),
            oob_score=True,
            random_state=0,
        )
        # Given any weights, it draws its samples in another way.
        forest.fit(rows, truth, weights if np.ptp(weights) else None)
        grown += [tree.tree_ for tree in forest.estimators_]
        unseen += share * forest.oob_prediction_
    roots = np.cumsum([0, *(tree.node_count for tree in grown[:-1])])
    children = []
    for root, tree in zip(roots, grown, strict=True):
        both = np.array([tree.children_left, tree.children_right])
        children.append(root + np.where(both < 0, np.arange(tree.node_count), both))
    return Forest(
        roots,
        np.concatenate([tree.feature.clip(0) for tree in grown]).astype(np.int32),
        np.concatenate([tree.threshold for tree in grown]),
        np.hstack(children).astype(np.int32),
        np.concatenate([tree.value[:, :, 0].astype(np.float16) for tree in grown]),
    ), unseen
