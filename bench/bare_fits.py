"""The scikit-learn fits of `harness compare` on Banking77, and nothing else: `TRAIN TEST`."""

import csv
import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC


def read(path: str) -> tuple[np.ndarray, np.ndarray]:
    with open(path, newline="", encoding="utf-8") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    order = np.random.default_rng(0).permutation(len(rows))
    return tuple(
        np.array([row[name] for row in rows], object)[order] for name in ("text", "category")
    )


def near_pairs(text: str) -> list[str]:
    stems = [word[:5] for word in text.lower().split()[:32]]
    return [" ".join(sorted((a, b))) for n, a in enumerate(stems) for b in stems[n + 1 : n + 8]]


def accuracy(texts: np.ndarray, labels: np.ndarray, test: tuple[np.ndarray, np.ndarray]) -> float:
    kinds = (
        {"ngram_range": (1, 2)},
        {"analyzer": "char_wb", "ngram_range": (3, 4)},
        {"analyzer": near_pairs},
    )
    features = make_union(*(TfidfVectorizer(min_df=2, sublinear_tf=True, **kind) for kind in kinds))
    rows = features.fit_transform(texts)
    svm = LinearSVC(dual=True, tol=0.3, max_iter=100, fit_intercept=False, random_state=0)
    svm.fit(rows[:3000], labels[:3000])  # The one that calibrates its confidence.
    return svm.fit(rows, labels).score(features.transform(test[0]), test[1])


texts, labels = read(sys.argv[1])
fifth = len(texts) // 5
assert accuracy(texts, labels, read(sys.argv[2])) > 0.9
for size in (2 * fifth, 4 * fifth):  # The learning curve.
    accuracy(texts[:size], labels[:size], (texts[-fifth:], labels[-fifth:]))
CountVectorizer(ngram_range=(1, 2), binary=True).fit_transform(texts)  # For the keyword rules.
