from datetime import date

import pytest

from harness import InputError
from harness.toolkit import (
    add_months,
    find_dates,
    mask_dates,
    months_between,
    parse_date,
    parse_month,
    spell_date,
    spell_month,
)

DAY = date(2026, 3, 25)
SPELLINGS = [
    *("2026-03-25", "2026/3/25", "25 March 2026", "March 25th, 2026", "25-Mar-2026", "25-Mar-26"),
    *("25/03/2026", "03/25/2026", "25.03.2026", "2026-03-25T00:00:00", "2026-03-25 00:00"),
    *("Wed, 25 Mar. 2026", "the twenty-fifth of March 2026", "2026-Mar-25", "2026‑03‑25"),
    *("25MAR2026", "3/25/2026 12:00:00 AM", "25 March\n      2026"),
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings_alone_and_in_prose(text):
    assert parse_date(text) == DAY
    assert [found.day for found in find_dates(f"Voided on {text}, then filed.")] == [DAY]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026", "write 2026-03-04 or 2026-04-03"),
        ("25/03/26", "century"),
        ("2026-02-30", "not on the calendar"),
        ("0001-01-01", "year outside"),
        ("2026-03-25 14:00", "not a date"),
        ("soon", "not a date"),
    ],
)
def test_refusals_name_the_value(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_date(text)
    assert text in str(caught.value)


def test_months():
    spellings = ["2026-03", "3/2026", "March 2026", "Mar-2026", "2026-03-01", "20260301"]
    assert {parse_month(text) for text in spellings} == {date(2026, 3, 1)}
    for text in ("2026-13", "2026-03-02"):
        with pytest.raises(InputError):
            parse_month(text)
    assert add_months(date(2024, 3, 31), -1) == date(2024, 2, 29)
    assert months_between(date(2025, 11, 30), DAY) == 4
    assert (spell_month(DAY, "short"), spell_date(DAY, "ordinal")) == (
        "Mar 2026",
        "March 25th, 2026",
    )


def test_a_missing_year_comes_from_the_reference():
    text = "Seen on 28 December, pulled in mid-May."
    assert find_dates(text) == []
    day, month = find_dates(text, DAY)
    assert (day.day, day.has_year, month.last) == (date(2025, 12, 28), False, date(2026, 5, 31))
    assert text[day.start : day.end] == "28 December"
    assert find_dates(text, DAY, months=False) == [day]


def test_verbs_ids_and_amounts_are_not_dates():
    text = "May we ask? Line 3 may march on LK-2026-04, FS-2026.1, 4410-70215 and $2026.10."
    assert find_dates(text, DAY) == []


@pytest.mark.parametrize("text", ["on 03/04/2026", "on 30 February"])
def test_a_doubtful_date_in_prose_is_not_passed_over(text):
    with pytest.raises(InputError):
        find_dates(text, DAY)
    assert find_dates(text, DAY, strict=False) == []
    assert mask_dates(text) == "on DATE"


def test_each_end_of_a_range_is_masked():
    masked = mask_dates("From April 2025, not 2026-06-01..2026-06-30.", "X")
    assert masked == "From X, not X..X."
