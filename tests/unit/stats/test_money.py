from math import comb, inf

import pytest

from harness import InputError
from harness.stats.money import lower, saving, upper


def moves(wins, losses, ties, usd):
    return [usd] * wins + [-usd] * losses + [0] * ties


@pytest.mark.parametrize(
    ("x", "most", "price", "bounds", "verdict", "more"),
    [
        (moves(40, 10, 150, 20), 20, 0.5, (3, 1.5708, 4.4250), "worth it", None),
        (moves(12, 3, 49, 20), 20, 1, (2.8125, 0.1867, 5.4127), "undecided", 159),
        (moves(0, 0, 64, 20), 20, 1.5, (0, -1.1103, 1.1103), "not worth it", None),
        (moves(14, 2, 48, 5), 200, 0.1, (0.9375, -10.2351, 12.0063), "undecided", 1369),
    ],
)
def test_worked_examples(x, most, price, bounds, verdict, more):
    found = saving([x], most, price)
    assert (found.gain, found.low, found.high) == pytest.approx(bounds, abs=5e-5)
    assert (found.verdict, found.more) == (verdict, more)
    assert found.driven_by_most == (most == 200 or not any(x))


def test_a_month_and_the_break_even():
    clear = saving([moves(40, 10, 150, 20)], 20, 0.5)
    assert clear.monthly(10_000) == pytest.approx((25_000, 10_708, 39_250), abs=0.5)
    close = saving([moves(12, 3, 49, 20)], 20, 1)
    assert close.break_even == pytest.approx((0.3556, 0.1848, 5.3566), abs=5e-4)
    assert saving([[0] * 64], 20, 1.5).break_even == (inf, pytest.approx(1.351, abs=1e-3), inf)
    assert saving([[0] * 64], 20, 0).break_even is None


def test_an_unknown_price_decides_only_against_an_arm_that_loses():
    ahead, behind = (saving([moves(w, 40 - w, 60, 1)], 1, None) for w in (35, 5))
    assert (ahead.verdict, behind.verdict) == ("no price", "not worth it")
    assert ahead.monthly(1000) is ahead.break_even is ahead.more is None


def test_more_arms_and_floors_widen_their_own_side():
    x, weak = moves(40, 10, 150, 1), moves(90, 0, 110, 1)
    one, arms, floors = saving([x], 1, 0), saving([x], 1, 0, paid_arms=10), saving([weak, x], 1, 0)
    assert (arms.low < one.low, arms.high == one.high) == (True, True)
    assert (floors.gain, floors.low, floors.high > one.high) == (one.gain, one.low, True)


def test_edges():
    assert saving([[]], 1, 0) is None
    assert saving([moves(10, 10, 80, 1)], 1, 0).more is None
    assert (lower([-1] * 5, -1), upper([], 3)) == (-1, 3)
    with pytest.raises(InputError, match="21"):
        saving([[21]], 20, 1)


@pytest.mark.parametrize("packs", [10, 64, 200])
@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.9, 0.99])
def test_the_bound_keeps_its_level(packs, rate):
    start, chances = (
        0,
        [comb(packs, n) * rate**n * (1 - rate) ** (packs - n) for n in range(packs + 1)],
    )
    false = [
        p
        for k, p in enumerate(chances, start)
        if lower(moves(k, packs - k, 0, 1), -1) > 2 * rate - 1
    ]
    assert sum(false) <= 0.026
