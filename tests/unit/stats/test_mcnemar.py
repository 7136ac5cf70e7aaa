import itertools

import pytest

from harness.stats.mcnemar import mcnemar_exact, mcnemar_mid_p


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
