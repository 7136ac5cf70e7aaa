import itertools
import random

import pytest

from harness.stats.binomial import binomial
from harness.stats.holm import holm, next_level
from harness.stats.paired import mcnemar_exact, mcnemar_mid_p, sign_flip_p
from harness.stats.quantile import nearest_rank


@pytest.mark.parametrize(
    ("a", "b", "exact", "mid"),
    [
        (0, 0, 1, None),
        (5, 0, 0.0625, 0.03125),
        (6, 0, 0.03125, 0.015625),
        (8, 0, 0.0078125, None),
        (1, 7, 0.0703125, 0.0390625),
        (6, 16, 0.052479, 0.034690),
        (12, 6, 0.237885, None),
        (18, 8, 0.075519, None),
        (21, 3, 0.000277, None),
        (2, 2, 1, 1 - 6 / 32),
    ],
)
def test_mcnemar_check_values(a, b, exact, mid):
    assert mcnemar_exact(a, b) == mcnemar_exact(b, a) == pytest.approx(exact, abs=1e-6)
    assert mid is None or mcnemar_mid_p(a, b) == pytest.approx(mid, abs=1e-6)


def test_mcnemar_keeps_its_precision_in_the_tail():
    assert mcnemar_exact(43, 2) == pytest.approx(5.889e-11, rel=1e-3, abs=0)
    with pytest.raises(ValueError, match="negative"):
        mcnemar_exact(-1, 3)


def test_mcnemar_agrees_with_statsmodels():
    from statsmodels.stats.contingency_tables import mcnemar

    for a, b in [*itertools.product(range(0, 30, 3), range(0, 20, 2)), (2600, 2500)]:
        assert mcnemar_exact(a, b) == pytest.approx(mcnemar([[0, a], [b, 0]], exact=True).pvalue)


def test_sign_flip_counts_every_pattern_of_signs():
    rng = random.Random(1)
    for _ in range(60):
        differences = [rng.randint(-4, 6) for _ in range(rng.randint(0, 9))]
        sums = [abs(sum(p)) for p in itertools.product(*((d, -d) for d in differences))]
        expected = sum(s >= abs(sum(differences)) for s in sums) / len(sums)
        assert sign_flip_p(differences) == pytest.approx(expected, abs=1e-12)


def test_sign_flip_is_mcnemar_when_all_differences_are_one_size():
    assert sign_flip_p([3] * 12 + [-3] * 6 + [0] * 9) == mcnemar_exact(12, 6)


def test_sign_flip_on_thousands_of_packs_is_near_the_normal_limit():
    from scipy.stats import norm

    rng = random.Random(2)
    differences = [rng.randint(-6, 6) for _ in range(1500)] + [6] * 40
    z = (abs(sum(differences)) - 1) / sum(d * d for d in differences) ** 0.5
    assert sign_flip_p(differences) == pytest.approx(2 * norm.sf(z), rel=0.02)


def test_flipping_packs_holds_its_level_where_mcnemar_on_months_does_not():
    """Equal arms. One misreading spoils the months of a workpaper from some month on."""
    rng, runs = random.Random(3), 600
    by_pack = by_month = 0
    for _ in range(runs):
        wrong = [[rng.randint(1, 6) * (rng.random() < 0.25) for _ in "ab"] for _ in range(64)]
        differences = [b - a for a, b in wrong]
        by_pack += sign_flip_p(differences) < 0.05
        months = (sum(max(0, sign * d) for d in differences) for sign in (1, -1))
        by_month += mcnemar_exact(*months) < 0.05
    assert 0.02 < by_pack / runs <= 0.05
    assert by_month / runs > 0.25


def test_binomial_agrees_with_scipy():
    from scipy.stats import binom

    for n, p in ((1, 0.5), (17, 0.1), (4000, 0.93), (5, 0), (5, 1)):
        start, chances = binomial(n, p)
        assert chances == pytest.approx(binom.pmf(range(start, start + len(chances)), n, p))
        assert sum(chances) == pytest.approx(1)


def test_holm_agrees_with_statsmodels():
    from statsmodels.stats.multitest import multipletests

    p_values = [0.04, 0.001, 1.0, 0.012, 0.012, 0.3]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert next_level(holm(p_values), 0.05) == 0.05 / 5


def test_a_percentile_is_a_measured_value():
    assert [nearest_rank(range(1, 21), p) for p in (50, 95, 100)] == [10, 19, 20]
    assert (nearest_rank([7], 95), nearest_rank([], 50)) == (7, None)
