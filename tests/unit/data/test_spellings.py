"""New rows are written as the training rows were."""

import pytest

from harness.errors import InputError
from harness.values.spellings import proven_by, respelled, spelling_of


def as_trained(training, new):
    spellings, proven = {"x": spelling_of(training)}, {"x": proven_by(new)}
    return [respelled({"x": cell}, spellings, proven)["x"] for cell in new]


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (["12.50"], ["1 240,50", "1.234", "n/a"], ["1240.50", "1234", "n/a"]),
        (["12,50"], ["$1,240.50", "1.234"], ["1240,50", "1,234"]),
        (["007", "1200"], ["1.240", "008"], ["1240", "008"]),
        (["2026-01-31"], ["25/11/2026", "03/04/2026"], ["2026-11-25", "2026-04-03"]),
        (["2026-01-31"], ["11/25/26", "3 April 2026"], ["2026-11-25", "2026-04-03"]),
        (["20260131"], ["2026-04-03", "20260404"], ["20260403", "20260404"]),
        (["12,50"], [1.234], ["1,234"]),
        (["1/31/2026"], ["2026-04-03", "3/4/2026"], ["4/3/2026", "3/4/2026"]),
        (["2026-01-31 09:00"], ["11/25/2026 2:30 PM"], ["2026-11-25 14:30"]),
    ],
)
def test_a_new_column_takes_the_training_spelling(training, new, expected):
    assert as_trained(training, new) == expected


@pytest.mark.parametrize(("training", "cell"), [("2026-01-31", "03/04/2026"), ("0.05", "5%")])
def test_what_neither_side_settles_is_refused(training, cell):
    with pytest.raises(InputError, match="ambiguous"):
        as_trained([training], [cell])


def test_an_amount_that_is_no_number_is_not_taken_for_a_missing_one():
    with pytest.raises(InputError, match="not a number"):
        as_trained(["12.50"], ["1.2k"])
    assert as_trained(["10115"], ["K1A 0B1"]) == ["K1A 0B1"]
