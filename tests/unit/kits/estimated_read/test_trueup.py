from dataclasses import astuple
from datetime import date

import pytest

from harness import HardRuleError
from harness.kits.estimated_read.account import Cycle
from harness.kits.estimated_read.rules import DEFAULT_TARIFF, Tariff
from harness.kits.estimated_read.trueup import TrueUp, is_summer, price, shares, true_up
from support.meter_accounts import account

REBILL, WITHIN = "REBILL-CANDIDATE", "WITHIN-TOLERANCE"


@pytest.mark.parametrize(
    ("billed", "used", "expected"),
    [
        (900, 900, (0, 0, "EXACT", WITHIN)),
        (900, 949, (49, 631, "ESTIMATE-LOW", WITHIN)),
        (900, 950, (50, 644, "ESTIMATE-LOW", REBILL)),
        (900, 851, (-49, -631, "ESTIMATE-HIGH", WITHIN)),
        (900, 850, (-50, -643, "ESTIMATE-HIGH", REBILL)),
        (599, 600, (1, 10, "ESTIMATE-LOW", WITHIN)),
        (600, 601, (1, 13, "ESTIMATE-LOW", REBILL)),
        (1201, 1200, (-1, -16, "ESTIMATE-HIGH", REBILL)),
        (100, 0, (-100, -1043, "ESTIMATE-HIGH", REBILL)),
    ],
)
def test_one_cycle(billed, used, expected):
    assert astuple(true_up(account(billed=(billed,), used=used))) == expected


@pytest.mark.parametrize(
    ("rate", "cents", "status"), [(37_5000, 1500, REBILL), (37_4750, 1499, WITHIN)]
)
def test_the_money_threshold_stands_alone(rate, cents, status):
    tariff = Tariff(rates=(rate, rate, rate))
    result = true_up(account(billed=(400,), used=440, tariff=tariff))
    assert (result.adjustment_amount, result.rebill_status) == (cents, status)


def test_each_cycle_is_priced_alone():
    # 500 and 700 billed, 600 and 600 used: 100 kWh move down from 12.87 c to 10.43 c.
    assert astuple(true_up(account(billed=(500, 700), used=1200))) == (0, -244, "EXACT", REBILL)


def test_a_rollover_is_accepted_up_to_its_limit():
    assert true_up(account(old=99_000, billed=(900, 900), used=6000)).adjustment_kwh == 4200
    beyond = true_up(account(old=99_000, billed=(900, 900), used=6001))
    assert astuple(beyond) == (None, None, None, "READ-DEFECTIVE")


def test_the_limit_is_only_for_rolled_figures():
    assert true_up(account(used=9000)).adjustment_kwh == 8100


def test_a_turn_follows_the_printed_digits():
    assert true_up(account(digits=4, old=9500, new_register=500)).adjustment_kwh == 100


def test_the_last_cycle_takes_the_remainder():
    assert shares(1000, [29, 32, 30]) == [318, 351, 331]


def test_a_half_cent_rounds_up_and_the_adder_is_for_the_top_tier():
    assert price(DEFAULT_TARIFF, 50, False) == 522
    assert price(DEFAULT_TARIFF, 1200, True) == 13_980
    assert price(DEFAULT_TARIFF, 1300, True) == 13_980 + 1594 + 215


@pytest.mark.parametrize(
    ("start", "end", "summer"),
    [
        ("05-17", "06-15", False),
        ("05-17", "06-16", True),
        ("09-16", "10-15", True),
        ("09-16", "10-16", False),
    ],
)
def test_the_middle_day_settles_the_season(start, end, summer):
    cycle = Cycle("GC-01", *(date.fromisoformat(f"2026-{day}") for day in (start, end)), 0)
    assert is_summer(DEFAULT_TARIFF, cycle) is summer


def test_a_defective_read_can_carry_no_figure():
    with pytest.raises(HardRuleError):
        TrueUp(0, None, None, "READ-DEFECTIVE")
