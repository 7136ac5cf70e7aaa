import random

import pytest

from harness.stats.intervals import (
    clustered_rate,
    newcombe,
    wilson,
)


@pytest.mark.parametrize(
    ("right", "total", "expected"),
    [(15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718)), (0, 0, (0, 1))],
)
def test_wilson_check_values(right, total, expected):
    assert wilson(right, total) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((36, 12, 2, 0), (0.0569, 0.3404)),
        ((20, 12, 2, 16), (0.0562, 0.3292)),
        ((35, 14, 0, 1), (0.1461, 0.4175)),
        ((0, 30, 0, 0), (0.8395, 1)),
        ((54, 0, 0, 0), (-0.0664, 0.0664)),
        ((59, 6, 16, 80), (-0.1186, -0.0046)),
        ((0, 0, 0, 0), (-1, 1)),
    ],
)
def test_newcombe_check_values(cells, expected):
    assert newcombe(*cells) == pytest.approx(expected, abs=1e-4)


def test_wilson_agrees_with_statsmodels():
    from statsmodels.stats.proportion import proportion_confint

    for right in range(65):
        assert wilson(right, 64) == pytest.approx(proportion_confint(right, 64, method="wilson"))


def test_months_that_move_together_count_as_one_pack():
    together = clustered_rate([(6, 6)] * 48 + [(0, 6)] * 16)
    assert together == pytest.approx(wilson(48, 64), abs=0.006)
    assert clustered_rate([(6, 6)] * 64) == wilson(64, 64)
    assert clustered_rate([(3, 6)] * 64) == pytest.approx(wilson(192, 384), abs=0.002)


def test_little_evidence_gives_a_wide_interval():
    assert clustered_rate([(3, 6)]) == (0, 1)


def test_clustered_intervals_cover_the_truth():
    rng, runs = random.Random(4), 1000
    rate = 1 - 0.2 * 3.5 / 6
    rates = naive = 0
    for _ in range(runs):
        wrong = [[rng.randint(1, 6) * (rng.random() < p) for p in (0.2, 0.35)] for _ in range(64)]
        low, high = clustered_rate([(6 - a, 6) for a, _ in wrong])
        rates += low <= rate <= high
        low, high = wilson(sum(6 - a for a, _ in wrong), 384)
        naive += low <= rate <= high
    assert 0.93 < rates / runs < 0.98
    assert naive / runs < 0.8
