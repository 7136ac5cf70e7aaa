from contextlib import closing, suppress

import pytest

from harness.calls.budget import Budget
from harness.calls.ledger import CapReached, Ledger
from harness.calls.settings import Limits


@pytest.mark.parametrize(
    ("limits", "before", "usd", "allowed"),
    [
        (Limits(), Budget(), 1.0, 5),
        (Limits(), Budget(usd=3), 1.0, 2),
        (Limits(), Budget(unpriced_calls=997), None, 3),
        (Limits(), Budget(usd=9, calls=2000, unpriced_calls=2000), 0.0, 10),
        (Limits(), Budget(calls=2000), 0.01, 10),
        (Limits(max_calls=8), Budget(), 1.0, 8),
        (Limits(daily_usd=7), Budget(), 1.0, 7),
    ],
)
def test_the_default_cap_holds_only_where_there_is_no_other(cache, limits, before, usd, allowed):
    made = 0
    with closing(Ledger(cache.root, limits, before)) as ledger, suppress(CapReached):
        while made < 10:
            ledger.settle(ledger.reserve("m", str(made), usd), "admitted", usd)
            made += 1
    assert made == allowed


def test_overlapping_runs_share_the_default_cap_on_unpriced_calls(cache):
    budget = Budget(unpriced_calls=999)
    first, second = (Ledger(cache.root, Limits(), budget) for _ in range(2))
    with closing(first), closing(second):
        assert first.reserve("m", "a", None)
        with pytest.raises(CapReached):
            second.reserve("m", "b", None)
