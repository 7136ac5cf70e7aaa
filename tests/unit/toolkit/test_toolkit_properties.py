from contextlib import suppress
from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from harness import InputError
from harness import toolkit as tk

PIECES = [
    "A-1",
    "2026-03-04",
    "4",
    "May",
    "2026",
    "1,240.00",
    "-",
    "..",
    " ",
    "  ",
    "\n",
    "NOTE:",
    "İ",
]
JUMBLE = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join)


@given(st.integers(-(10**17), 10**17), st.booleans())
def test_amounts_round_trip(cents, thousands):
    assert tk.parse_cents(tk.format_cents(cents, thousands=thousands)) == cents


@given(st.dates(date(1900, 1, 1), date(2199, 12, 31)), st.sampled_from(tk.DATE_STYLES))
def test_dates_round_trip(day, style):
    assert [found.day for found in tk.find_dates(f"on {tk.spell_date(day, style)}.")] == [day]


@given(JUMBLE, st.integers(0, 30), st.integers(0, 30))
def test_any_slice_is_located(text, start, size):
    quote = text[start : start + size]
    span = tk.locate(text, quote) or (0, 0)
    assert tk.fold(text[slice(*span)]) == tk.fold(quote)


@given(JUMBLE)
def test_jumbled_rows_are_read_from_their_own_line_or_refused(text):
    section = tk.split_sections(text, {})[tk.TOP]
    for cells in [(tk.ID, tk.NOTE), (tk.ID, tk.DATE, tk.AMOUNT, tk.REST)]:
        with suppress(InputError):
            for row in tk.read_rows(section, *cells):
                assert row.text in text.split("\n")[row.number - 1]
