import pytest

from harness import InputError
from harness.toolkit import (
    divide_half_away,
    find_amounts,
    format_cents,
    parse_cents,
    parse_int,
)
from harness.values.numbers import parse_scaled


@pytest.mark.parametrize(
    ("cents", "spellings"),
    [
        (124050, ["1240.5", "+$1,240.50", "1.240,50 €", "1 240,50", "1'240.50", "USD 1240.500"]),
        (-3500, ["-35", "−35.00", "($35.00)", "$(35)", "$-35", "-$35", "35.00-"]),
        (123400, ["1,234"]),
        (123456700, ["1.234.567", "1,234,567"]),
        (50, [".5", "0,50"]),
    ],
)
def test_spellings(cents, spellings):
    assert {parse_cents(text) for text in spellings} == {cents}


@pytest.mark.parametrize(
    "text",
    ["", "x", "1.234", "1.2345", "12,34,56", "1,234,56", "(5", "--5", "1e3", "1 24", "²", "9" * 19],
)
def test_refusals(text):
    with pytest.raises(InputError):
        parse_cents(text)


def test_places():
    assert (parse_int("01060"), parse_int("77.00"), parse_scaled("0,0185", 4)) == (1060, 77, 185)
    assert parse_scaled("3.250", 4) == 32500
    for text, places, cause in [
        ("3,250", 4, "ambiguous"),
        ("7.5", 0, "whole"),
        ("9" * 9999, 0, "long"),
    ]:
        with pytest.raises(InputError, match=cause):
            parse_scaled(text, places)


def test_formatting_and_rounding():
    assert (format_cents(-5), format_cents(123456, thousands=True)) == ("-0.05", "1,234.56")
    pairs = [(5, 2), (-5, 2), (5, -2), (7, 5), (0, 3)]
    assert [divide_half_away(a, b) for a, b in pairs] == [3, -3, -3, 1, 0]


def test_amounts_in_prose():
    text = (
        "On 25.03.2026 FS-2026.10 took $1,240.00, a 35.00 fee, -$2, 9 dollars, 1.25% and $0.0185."
    )
    found = find_amounts(text)
    assert [amount.cents for amount in found] == [124000, 3500, -200, 900]
    assert text[found[0].start : found[0].end] == "$1,240.00"
