import random
from functools import cache

import pytest

from harness.stats.paired import mcnemar_exact, sign_flip_p
from harness.stats.power import mcnemar_power, packs_needed


def seen(won, lost, packs):
    return [1] * won + [-1] * lost + [0] * (packs - won - lost)


@pytest.mark.parametrize(
    ("differences", "alpha"),
    [
        (seen(12, 6, 56), 0.05 / 6),
        (seen(18, 8, 64), 0.05),
        (seen(4, 0, 64), 0.05 / 6),
        (seen(3, 0, 4), 0.05),
        (seen(20, 13, 64), 0.05 / 3),
    ],
)
def test_the_power_figure_is_right_within_five_points(differences, alpha):
    packs, rng, exact = packs_needed(differences, alpha), random.Random(5), cache(mcnemar_exact)
    found = 0
    for _ in range(800):
        drawn = rng.choices(differences, k=packs)
        won, lost = drawn.count(1), drawn.count(-1)
        found += won > lost and exact(won, lost) < alpha
    assert found / 800 == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize(
    "differences",
    [
        [6, 6, 4, 3, 2, 2, 1, 1, 5, -1, -2, -3] + [0] * 52,
        [6, 1, 2] + [0] * 61,
        [6, 6, 6, 6, -1] + [0] * 59,
    ],
)
def test_the_power_figure_holds_for_months(differences):
    packs, rng = packs_needed(differences, 0.05 / 6), random.Random(6)
    drawn = (rng.choices(differences, k=packs) for _ in range(500))
    found = sum(sum(d) > 0 and sign_flip_p(d) < 0.05 / 6 for d in drawn)
    assert found / 500 == pytest.approx(0.8, abs=0.05)


def test_the_figure_is_the_fewest_packs_that_will_do():
    packs = packs_needed(seen(12, 6, 56), 0.05)
    powers = [mcnemar_power(n, 12 / 56, 6 / 56, 0.05) for n in (packs - 1, packs)]
    assert powers[0] < 0.8 <= powers[1]
    assert packs_needed([1, 1], 0.05) == 6


def test_no_number_settles_it_for_an_arm_that_is_not_ahead():
    assert packs_needed(seen(5, 5, 40), 0.05) is None
    assert packs_needed(seen(2, 5, 40), 0.05) is None
