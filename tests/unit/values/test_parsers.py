"""The one parser of numbers, of dates and of lists, with what a table's other cells prove."""

from datetime import date
from decimal import Decimal

import pytest

from harness import InputError
from harness.values.dates import parse_date
from harness.values.lists import split_list
from harness.values.numbers import parse_number
from harness.values.table_locale import WORKBOOK, table_options


@pytest.mark.parametrize(
    ("text", "others", "separator", "number"),
    [
        ("(12.50)", [], ",", "-12.50"),
        (" 1e-105 ", [], ",", "1e-105"),
        ("1.234", [], ",", "1.234"),
        ("1.234", ["7,5"], ",", "1234"),
        ("1,234", ["7.5"], ";", "1234"),
        ("1,234", [], WORKBOOK, "1234"),
    ],
)
def test_a_number_is_read_as_its_table_writes_them(text, others, separator, number):
    assert parse_number(text, table_options(others, [], separator)) == Decimal(number)


@pytest.mark.parametrize(("others", "separator"), [([], ";"), (["7,5", "7.5"], ",")])
def test_a_number_that_its_table_leaves_open_is_refused(others, separator):
    with pytest.raises(InputError, match="ambiguous"):
        parse_number("1.234", table_options(others, [], separator))


@pytest.mark.parametrize(
    ("other", "day"), [("14/03/2026", date(2026, 4, 3)), ("03/14/2026", date(2026, 3, 4))]
)
def test_a_date_is_read_in_the_order_that_its_table_proves(other, day):
    assert parse_date("03/04/2026", table_options([], [other], ",").day_first) == day


@pytest.mark.parametrize(
    ("text", "items"), [("a, b", ["a", "b"]), ("a, b; c", ["a, b", "c"]), ("a|b\nc;", [*"abc"])]
)
def test_commas_part_a_list_only_where_nothing_else_does(text, items):
    assert split_list(text) == items
