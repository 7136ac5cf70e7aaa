from random import Random

import pytest
from scipy.special import stdtr, stdtrit

from harness.stats.distributions import t_quantile, t_tail
from harness.stats.jackknife import Paired, f1, interval, merged, recall, score

KEY = "aabcabbcaacb" * 3
A = "aabcabbcaabb" * 2 + "aabcabbcaacb"
B = "abbaabccaabb" + "aabcabacbacb" + "aabaabbcaaab"


def clusters(answers, classes="abc", size=1, key=KEY):
    packs = [
        tuple((c, got == c == want, got == c != want, got != c == want) for c in classes)
        for got, want in zip(answers, key, strict=True)
    ]
    return [merged(packs[start : start + size]) for start in range(0, len(packs), size)]


def credit(*missed):
    return [(("", 6 - lost, 0, lost),) for lost in missed]


@pytest.mark.parametrize(
    ("a", "b", "ratio", "expected"),
    [
        (
            clusters(A, "c"),
            clusters(B, "c"),
            f1,
            (0.875, 0.6667, 0.1711, 0.173, -0.1801, 0.5867, 0.3295),
        ),
        (clusters(A), clusters(B), f1, (0.9327, 0.7597, 0.1405, 0.0923, -0.0469, 0.378, 0.1369)),
        (
            clusters(A, size=3),
            clusters(B, size=3),
            f1,
            (0.9327, 0.7597, 0.0808, 0.12, -0.1834, 0.4591, 0.5148),
        ),
        (
            credit(*[0] * 64),
            credit(*[1] * 12, *[0] * 52),
            recall,
            (1, 0.9688, 0.0154, 0.0178, -0.0202, 0.08, 0.3907),
        ),
    ],
)
def test_worked_examples(a, b, ratio, expected):
    test = Paired(a, b, ratio=ratio)
    found = (score(a, ratio), score(b, ratio), *test.sides[0], *test.interval(), test.p)
    assert found == pytest.approx(expected, abs=6e-5)


def test_the_interval_touches_zero_at_the_level_of_p():
    test = Paired(clusters(A), clusters(B), ratio=f1)
    assert test.interval(test.p).low == pytest.approx(0, abs=1e-9)


def test_few_clusters_or_an_empty_key_give_no_interval():
    assert Paired(clusters(A, size=4), clusters(B, size=4), ratio=f1).interval() is None
    assert interval(clusters(A, size=4), f1) is None
    assert Paired(clusters(A, "z"), clusters(B, "z"), ratio=f1).interval() is None
    assert (score(clusters(A, "z"), f1), interval(clusters(A, "z"), f1)) == (0, None)


def test_a_perfect_score_on_a_rare_class_is_not_certain():
    key = "c" * 5 + "a" * 995
    low, high = interval(clusters(key, "c", key=key), f1)
    assert (low < 0.6, high) == (True, 1)


def test_small_wins_and_rare_whole_losses_are_no_lead():
    draw, wins = Random(0).choices, 0
    for _ in range(400):
        # Both arms miss the same number of units on average.
        a, b = zip(*draw([(0, 1), (6, 0), (0, 0)], [18, 3, 79], k=64), strict=True)
        wins += Paired(credit(*a), credit(*b), ratio=recall).interval().low > 0
    assert wins <= 12


@pytest.mark.parametrize(("df", "t"), [(1, 12.7062), (9, 2.2622), (400, 1.9659)])
def test_students_t_has_the_tabled_values(df, t):
    assert t_quantile(0.025, df) == pytest.approx(t, abs=5e-5)
    assert (t_tail(t, df), t_tail(-t, df)) == pytest.approx((0.025, 0.975), abs=1e-5)


@pytest.mark.parametrize("df", [1, 2, 3, 4, 29, 30, 311, 9999])
def test_students_t_is_scipys(df):
    for tail in (0.25, 0.025, 1e-4, 1e-9):
        assert t_quantile(tail, df) == pytest.approx(-stdtrit(df, tail), rel=1e-9)
    for t in (-5, -1, 0, 0.3, 2, 3.9, 4.2, 12, 60, 1e6):
        assert t_tail(t, df) == pytest.approx(stdtr(df, -t), rel=1e-8, abs=1e-280)
