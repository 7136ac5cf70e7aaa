from math import log, sqrt

import pytest

from harness import Pack
from harness.arms.learned import features
from harness.arms.learned.cache import FeatureCache
from harness.arms.learned.columns import Columns
from harness.arms.learned.features import Features, Terms
from harness.arms.learned.likeness import Likeness

TEXTS = ["card lost lost card", "", "where is my new card?", "top up failed twice", "é 東京 12.5"]


def test_a_row_has_one_vector_in_any_batch_cached_or_not(monkeypatch):
    monkeypatch.setattr(features, "BATCH_SIZE", 4)
    docs = [
        {"text": f"{TEXTS[n % 5]} note number {n * n} here", "amount": n * 7.5, "desk": "ab"[n % 2]}
        for n in range(30)
    ]
    packs = [Pack(str(n), str(doc), doc) for n, doc in enumerate(docs)]
    columns = Columns.of(packs, False)
    rows = list(map(columns.row, packs))
    with FeatureCache().in_use():
        made = Features.of(Terms.of(columns, rows, False), rows[:20], 2)
        sparse, dense = made.matrices(rows)
    assert dense.shape == (30, 2)
    for row, line in zip(rows, sparse.toarray(), strict=True):
        assert (made.matrices([row])[0].toarray()[0] == line).all()


def test_tf_idf_by_hand():
    columns = Columns({"text": "text"}, False)
    terms = Terms(columns, Likeness([], columns, {}, 0), {"text": False}, {})
    made = Features.of(terms, [{"text": "a"}, {"text": "a b"}], 2)
    # "a" comes twice, and both rows have it and "^ a". One has "a $". None has "a a".
    rare = 1 + log(3 / 2)
    weights = [1 + log(2), 1, rare]
    length = sqrt(sum(weight**2 for weight in weights) + rare**2)
    *found, intercept = made.matrices([{"text": "a a"}])[0].data
    assert sorted(found) == pytest.approx(sorted(0.6 * weight / length for weight in weights))
    assert intercept == 1


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (
            ["(12.50)", "$1,240.50", "7-", "1,234", "#N/A", "?"],
            [-12.5, 1240.5, -7, 1234, None, None],
        ),
        (["1.234", "12,50 €", "1 000,5", "–"], [1234, 12.5, 1000.5, None]),
        (["5%", "12.5 %", 1e-07, 0.1 + 0.2], [5, 12.5, 1e-07, 0.1 + 0.2]),
    ],
)
def test_an_input_column_is_read_as_a_key_is(cells, numbers):
    packs = [Pack(str(n), str(cell), {"amount": cell}) for n, cell in enumerate(cells)]
    columns = Columns.of(packs, False)
    assert [columns.number(columns.row(pack), "amount") for pack in packs] == numbers
