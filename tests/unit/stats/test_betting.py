from random import Random

import pytest

from harness.stats.betting import capital, first_stop, interval, seeded_order


def test_worked_examples():
    x = [1] * 20 + [-1] * 4 + [0] * 76
    assert capital({1: 20, -1: 4, 0: 76}, 0) == pytest.approx(128.4016, abs=5e-5)
    assert interval(x) == pytest.approx((0.0198, 0.3149), abs=5e-5)
    assert capital({-1: 3, 1: 15, 0: 42}, -0.02) == pytest.approx(72.8335, abs=5e-5)
    assert first_stop([1] * 50, planned=False) == ("win", 9)
    assert first_stop([1] * 50) == ("win", 12)
    assert first_stop([0] * 300) == ("drop", 258)


def test_edges():
    assert first_stop([0] * 257) is None
    assert first_stop([1] * 50, paid_arms=50).after > 12
    assert first_stop([], win=1.5, drop=1.5) == ("drop", 0)
    assert interval([]) == pytest.approx((-1, 1))
    assert interval([1] * 100_000) == pytest.approx((1, 1), abs=1e-3)


def stops(win, loss):
    draw = Random(0).choices
    return [first_stop(draw([1, -1, 0], [win, loss, 1 - win - loss], k=400)) for _ in range(200)]


def test_an_equal_arm_seldom_wins():
    assert sum(stop.outcome == "win" for stop in stops(0.1, 0.1) if stop) <= 2


@pytest.mark.parametrize(("win", "loss", "outcome"), [(0.25, 0.05, "win"), (0.05, 0.25, "drop")])
def test_a_clear_case_saves_most_calls(win, loss, outcome):
    found = stops(win, loss)
    assert {stop.outcome for stop in found} == {outcome}
    assert sum(stop.after for stop in found) / len(found) < 0.3 * 400


def test_the_order_depends_on_the_seed_and_outlasts_new_packs():
    ids = [f"p{n}" for n in range(30)]
    order = seeded_order(ids)
    assert sorted(order) == sorted(ids)
    assert order not in (ids, seeded_order(ids, 1))
    assert [id for id in seeded_order([*ids[::-1], "new"]) if id != "new"] == order
