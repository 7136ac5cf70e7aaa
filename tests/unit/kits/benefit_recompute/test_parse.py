import pytest

from harness import InputError
from harness.kits.benefit_recompute.parse import parse
from support.workpapers import ROW, answer, text

TWO_MONTHS = text(f"{ROW}  410", f"{ROW}  420", notices=["v1 from 2024-06.", "v2 from 2025-02."])


@pytest.mark.parametrize(
    ("old", "new", "cause", "on_line"),
    [
        ("HOUSEHOLD NARRATIVE", "", "is missing", "BENEFIT MONTHS"),
        ("  Finding recorded  2025-10-01\n", "", "is missing", "WORKPAPER HEADER"),
        ("2025-10-10", "03/04/2026", "ambiguous", "Workpaper dated"),
        ("2024-06.", "01/06/2024.", "ambiguous", "N-1"),
        ("rents.", "moved on 03/04/2024.", "ambiguous", "moved on"),
        ("N-2", "N-1", "repeated", "v2 from"),
        ("  v2  400", "  V1  400", "repeated", "V1  400"),
        ("  2  2025-02", "  1  2025-02", "repeated", "420"),
        ("  2  2025-02", "  2  2025-01", "repeated", "420"),
        ("  2  2025-02", "  2  2025-03", "outside the review period", "420"),
        ("(2 benefit", "(3 benefit", "table has 2", "Review period"),
        ("2025-02 (2 benefit months)", "2025-03", "2025-03 is in the review", "Review period"),
        ("420", "4x0", "cannot read", "4x0"),
        ("420", "420.50", "420.50", "420.50"),
        ("420", "-420", "negative", "420"),
        ("2025-02  2", "2025-02  6", "sizes 1 to 5", "420"),
        ("2025-02  2", "2025-02  0", "sizes 1 to 5", "420"),
        ("  v2  400  600", "  v2  600", "cannot read", "v2  600"),
    ],
)
def test_bad_input_names_its_line(old, new, cause, on_line):
    damaged = TWO_MONTHS.replace(old, new)
    with pytest.raises(InputError, match=cause) as caught:
        parse(damaged)
    assert on_line in damaged.split("\n")[caught.value.line - 1]


@pytest.mark.parametrize(
    "change",
    [
        str.lower,
        str.upper,
        lambda said: said.replace("  ", "\t"),
        lambda said: said.replace("\n", "\n\n"),
        lambda said: said.replace("1000", "1,000").replace("420", "+420"),
        lambda said: said.replace("v2 from 2025-02.", "v2 from\n       1 Feb 2025."),
        lambda said: said.replace("  2025-01  ", "  Jan 2025  "),
        lambda said: said.replace("1, 2", "1-2").replace("  20  50", "  20%  50%"),
    ],
)
def test_other_layouts_print_the_same_figures(change):
    def figures(paper):
        starts = [notice.prose.dates[0].day for notice in paper.notices]
        return paper.versions, starts, [(m.month, m.cells, m.issued) for m in paper.months]

    assert figures(parse(change(TWO_MONTHS))) == figures(parse(TWO_MONTHS))


def test_a_month_with_no_year_takes_it_from_its_own_notice():
    notices = ["Version v2 was adopted on 9 January 2021, and governs benefits from April."]
    assert str(parse(text(notices=notices)).notices[0].prose.dates[1].day) == "2021-04-01"


def test_a_wrapped_notice_is_quoted_whole():
    (month,) = answer(notices=["Version v1 governs\n      from May 2025."])["periods"]
    assert month["evidence"] == "N-1  Version v1 governs from May 2025."
