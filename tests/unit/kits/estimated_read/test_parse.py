import re

import pytest

from harness import InputError
from harness.kits.estimated_read.account import Panel
from harness.kits.estimated_read.parse import parse
from harness.kits.estimated_read.rules import DEFAULT_TARIFF
from support.meter_accounts import RISING, printed

TEXT = printed(RISING, notes=[("SO-01", 40, "Gate oiled."), ("CC-01", 50, "Asked for a copy.")])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("+10.0", "+1.0", "the percent is printed as 1.0, but the kWh give 10.0"),
        ("+100", "+110", "the signed kWh is printed as 110"),
        ("900 kWh", "990 kWh", "its rows add up to 900"),
        ("28    30", "28    31", "the period has 30"),
        ("above 1200", "above 1300", "tiers 1 and 2 add up to 1200"),
        ("rolls at 99999", "rolls at 9999", "5 digits give 99999"),
        ("5 digits", "50 digits", "1 to 12 digits"),
        ("register 21000", "register 121000", "does not fit a register"),
        ("1000 kWh", "-1000 kWh", "cannot be negative"),
        ("10.4300", "ten", "cannot read 'Tier 1, first'"),
        ("10.4300 c/kWh", "$0.1043 per kWh", "write this rate in cents"),
        ("1020", "1O20", "cannot read this row"),
        ("(Jun-Sep)", "(Jun-Jul, Sep)", "summer months"),
        ("CC-01", "SO-01", "repeated"),
        ("2025-10-31..", "2025-10-11..", "oldest first"),
        ("Gate oiled.", "Gate oiled on 03/04/2026.", "ambiguous"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        parse(TEXT.replace(old, new, 1))
    assert raised.value.line == TEXT[: TEXT.index(old)].count("\n") + 1


def without(pattern):
    return "\n".join(line for line in TEXT.split("\n") if not re.search(pattern, line))


@pytest.mark.parametrize("line", ["SECTION 6", "Tier 2", "Summer adder", "New actual", "GC-01"])
def test_a_missing_line_is_refused(line):
    with pytest.raises(InputError, match=r"missing|needs at least"):
        parse(without(line))


def test_a_tariff_with_no_rates_is_the_default():
    assert parse(without("c/kWh")).tariff == DEFAULT_TARIFF


@pytest.mark.parametrize(
    ("season", "months"),
    [
        ("(Dec-Feb)", (12, 1, 2)),
        ("(July to August)", (7, 8)),
        ("", (6, 7, 8, 9)),
        ("(Jun, Jul, Sep)", (6, 7, 9)),
        ("(May 1 - July 31)", (5, 6, 7)),
    ],
)
def test_the_printed_summer_wins(season, months):
    assert parse(TEXT.replace("(Jun-Sep)", season)).tariff.summer == months


@pytest.mark.parametrize("percent", ["+10.1", "10.0%", "n/a"])
def test_a_percent_may_be_rounded_otherwise_or_left_out(percent):
    assert parse(TEXT.replace("+10.0", percent)) == parse(TEXT)


def test_a_wrapped_note_is_joined():
    account = parse(TEXT.replace("Gate oiled.", "Gate oiled, and\n            the latch mended."))
    assert account.notes[0].text == "Gate oiled, and the latch mended."
    assert account.lines["SO-01"].endswith("and the latch mended.")


def test_an_empty_panel_printed_nothing():
    assert parse(without("BS-0")).panel == Panel(None, False)


def test_a_remark_may_give_a_rate_in_dollars_too():
    assert parse(TEXT.replace("10.4300 c/kWh", "10.4300 c/kWh  (or $0.1043)")) == parse(TEXT)
