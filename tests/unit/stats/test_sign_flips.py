from collections import Counter
from operator import sub
from random import Random

import pytest

from harness.stats.mcnemar import mcnemar_exact
from harness.stats.mean_bounds import lower
from harness.stats.sign_flips import SignFlips

MARKS = {"bar": "110000000010", "P": "111111111010", "Q": "111111100110", "R": "101100010001"}
SCORES = {name: list(map(int, marks)) for name, marks in MARKS.items()}


def gain_bounds(scores, bar, others):
    z = SignFlips(scores).critical(bar, others)
    return {a: lower(Counter(map(sub, scores[a], scores[bar])), -1, z) for a in others}


def test_the_worked_example():
    flips = SignFlips(SCORES)
    statistics = [flips.statistic(name, "bar") for name in "PQR"]
    assert statistics == pytest.approx([2.6458, 2.4495, 0.8165], abs=5e-5)
    assert [p * 4096 for p in flips.p_values("bar", "PQR").values()] == [32, 138, 2196]
    assert flips.critical("bar", "PQR") == pytest.approx(2.4495, abs=5e-5)
    bounds = {"P": -0.0071, "Q": -0.0594, "R": -0.4105}
    assert gain_bounds(SCORES, "bar", "PQR") == pytest.approx(bounds, abs=5e-5)
    least = [min(flips.p_values(r, SCORES.keys() - {r}).values()) * 4096 for r in SCORES]
    assert least == [32, 3962, 2796, 342]
    assert flips.best_set() == ["P", "Q", "R"]


def test_drawn_signs_agree_with_the_exact_test_and_a_duplicate_costs_nothing():
    bar, arm = [0] * 20 + [1] * 80, [1] * 20 + [0] * 10 + [1] * 70
    flips = SignFlips({"bar": bar, "arm": arm, "twin": arm})
    p = flips.p_values("bar", ["arm"])["arm"]
    assert p == pytest.approx(mcnemar_exact(20, 10) / 2, abs=0.01)
    assert flips.p_values("bar", ["arm", "twin"]) == {"arm": p, "twin": p}
    assert flips.p_values("arm", ["twin"]) == {"twin": 1}
    # Reports are committed, so the draws must never change.
    assert p * 5000 == pytest.approx(267)


def test_dollars_give_what_scores_give():
    dollars = {name: [-40.1 * (1 - x) for x in row] for name, row in SCORES.items()}
    assert SignFlips(dollars).p_values("bar", "PQR") == SignFlips(SCORES).p_values("bar", "PQR")


def test_equal_arms_seldom_win():
    random, wins = Random(0).random, 0
    for _ in range(150):
        scores = {arm: [random() < 0.7 for _ in range(60)] for arm in range(11)}
        wins += max(gain_bounds(scores, 0, range(1, 11)).values()) > 0
    assert wins <= 7


def test_an_arm_alone_is_kept():
    flips = SignFlips({"only": [0.0] * 20})
    assert flips.best_set() == ["only"]
