from collections import Counter
from math import comb

import pytest

from harness import InputError
from harness.stats.intervals import Z
from harness.stats.mean_bounds import SavingBounds, lower, upper


def moves(wins, losses, ties, usd):
    return [usd] * wins + [-usd] * losses + [0] * ties


@pytest.mark.parametrize(
    ("x", "most", "price", "bounds", "more"),
    [
        (moves(40, 10, 150, 20), 20, 0.5, (3, 1.5708, 4.4250), None),
        (moves(12, 3, 49, 20), 20, 1, (2.8125, 0.1867, 5.4127), 159),
        (moves(0, 0, 64, 20), 20, 1.5, (0, -1.1103, 1.1103), None),
        (moves(14, 2, 48, 5), 200, 0.1, (0.9375, -10.2351, 12.0063), 1369),
    ],
)
def test_worked_examples(x, most, price, bounds, more):
    found = SavingBounds([x], most, Z)
    assert (found.gain, found.low, found.high) == pytest.approx(bounds, abs=5e-5)
    assert found.more(price) == more
    assert found.driven_by_most == (most == 200 or not any(x))


def test_more_arms_and_floors_widen_their_own_side():
    x, weak = moves(40, 10, 150, 1), moves(90, 0, 110, 1)
    one, arms = SavingBounds([x], 1, Z), SavingBounds([x], 1, 2.8)
    floors = SavingBounds([weak, x], 1, Z)
    assert (arms.low < one.low, arms.high == one.high) == (True, True)
    assert (floors.gain, floors.low, floors.high > one.high) == (one.gain, one.low, True)


def test_edges():
    assert SavingBounds([moves(10, 10, 80, 1)], 1, Z).more(0) is None
    assert (lower({-1: 5}, -1, Z), upper({}, 3, Z)) == (-1, 3)
    with pytest.raises(InputError, match="21"):
        SavingBounds([[21]], 20, Z)


@pytest.mark.parametrize("packs", [10, 64, 200])
@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.9, 0.99])
def test_the_bound_keeps_its_level(packs, rate):
    chances = [comb(packs, n) * rate**n * (1 - rate) ** (packs - n) for n in range(packs + 1)]
    bounds = (lower(Counter(moves(k, packs - k, 0, 1)), -1, Z) for k in range(packs + 1))
    false = [p for p, bound in zip(chances, bounds, strict=True) if bound > 2 * rate - 1]
    assert sum(false) <= 0.026
