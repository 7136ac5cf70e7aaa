import numpy as np
import pytest

from harness import Pack
from harness.arms.learned import features
from harness.arms.learned.columns import Columns

TEXTS = ["card lost lost card", "", "where is my new card?", "top up failed twice", "é 東京 12.5"]


@pytest.mark.parametrize("at_once", [4, 500])
def test_training_rows_get_the_vectors_that_new_rows_do(at_once, monkeypatch):
    monkeypatch.setattr(features, "_AT_ONCE", at_once)
    docs = [
        {"text": f"{TEXTS[n % 5]} note number {n * n} here", "amount": n * 7.5, "desk": "ab"[n % 2]}
        for n in range(30)
    ]
    packs = [Pack(str(n), str(doc), doc) for n, doc in enumerate(docs)]
    columns = Columns.of(packs, False)
    rows = list(map(columns.row, packs))
    made = features.Features.of(features.Terms.of(columns, rows, False), rows[:20], 2)
    sparse, dense = made.matrices(rows)
    assert made.unknown
    assert dense.shape == (30, 2)
    for row, line in zip(rows, sparse.toarray(), strict=True):
        vector, expected = made.vector(row), np.zeros(len(line))
        expected[vector.at] = vector.values
        assert line == pytest.approx(expected, abs=1e-6)
