"""The threshold at which a floor takes work from a logged system."""

import numpy as np
import pytest

from harness.stats.agreement import RISK, Trial, certify, fewest_rows, p_value


def surest_first(differs):
    return [Trial(-place, each) for place, each in enumerate(differs)]


@pytest.mark.parametrize(("rows", "most"), [(59, 0), (100, 1), (500, 16), (1000, 38)])
def test_the_most_changes_allowed(rows, most):
    found = certify(surest_first([False] * (rows - 50) + [True] * 50), 0.95)
    assert (found.chosen.changed, found.chosen.kept) == (most, rows - 50 + most)


def test_the_p_value_is_the_binomial_one():
    assert p_value(15, 500, 0.95) == pytest.approx(0.0198583772, abs=1e-10)


def test_58_rows_certify_nothing():
    found = certify(surest_first([False] * 58), 0.95)
    assert (found.is_too_short, found.chosen.kept, fewest_rows(0.95)) == (True, 0, 59)
    assert certify([], 0.95).is_too_short


def test_rows_of_equal_confidence_go_in_together_and_those_with_none_stay_out():
    trials = [Trial(0.9, False)] * 50 + [Trial(0.5, n < 2) for n in range(40)]
    cut = certify([*trials, *[Trial(None, False)] * 10], 0.95).chosen
    assert (cut.kept, cut.changed) == (50, 0)
    assert cut.threshold == pytest.approx(0.9)
    assert cut.threshold < 0.9


def test_copies_add_no_evidence():
    trials = [Trial(0.9, False, f"text-{n % 58}") for n in range(580)]
    assert certify(trials, 0.95).is_too_short


SIZES = {
    "independent": lambda rng: np.ones(200, dtype=int),
    "duplicates": lambda rng: rng.choice([1, 2, 12], 200, p=[0.8, 0.15, 0.05]),
    "clusters": lambda rng: rng.integers(1, 7, 120),
}


def false_promises(sizes_of, *, named):
    """Of 1,000 logs. A cluster has a uniform confidence c, and differs with chance (1-c)/3."""
    rng, false, shares = np.random.default_rng(7), 0, []
    for _ in range(1000):
        sizes = sizes_of(rng).tolist()
        sure = rng.random(len(sizes))
        differs = (rng.random(len(sizes)) < (1 - sure) / 3).tolist()
        trials = []
        for n, confidence in enumerate(sure.tolist()):
            trials += [Trial(confidence, differs[n], f"c{n}" if named else "")] * sizes[n]
        kept = 1 - min(certify(trials, 0.95).chosen.threshold, 1)
        false += kept**2 / 6 > 0.05
        shares.append(kept)
    return false, np.median(shares)


# A true rate of 5% passes this in all but one run of 1,000 in a hundred.
MOST_FALSE = 1000 * RISK + 2.33 * (1000 * RISK * (1 - RISK)) ** 0.5


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.untraced
def test_the_promise_fails_in_at_most_one_log_in_twenty(kind):
    false, share = false_promises(SIZES[kind], named=True)
    assert false <= MOST_FALSE
    assert share > 0.1


def test_it_would_fail_more_often_if_a_clusters_rows_counted_apart():
    assert false_promises(SIZES["clusters"], named=False)[0] > MOST_FALSE
