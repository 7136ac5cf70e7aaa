import sys
import time

import pytest

from harness.core import progress
from harness.core.progress import step, wanted, with_progress


@pytest.fixture(autouse=True)
def _at_once(monkeypatch, _own_environment):
    for name in ("_BEFORE_BAR", "_BEFORE_LINE", "_BETWEEN_LINES", "_BETWEEN_REDRAWS"):
        monkeypatch.setattr(progress, name, 0.001)


def shown_until(words):
    shown, deadline = "", time.monotonic() + 20
    while words not in shown:
        assert time.monotonic() < deadline
        time.sleep(0.01)
        # Not readouterr, which could drop what is written while it clears.
        shown = sys.stderr.getvalue()
    return shown


@pytest.mark.parametrize("terminal", [False, True])
def test_a_step_shows_what_is_innermost_while_it_works(monkeypatch, capsys, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with step("Fitting"):
        shown_until("Fitting (")
        for letter in with_progress("abc", live=terminal, total=3, doing="Encoding"):
            if letter == "c":
                shown_until("Encoding: 2 of 3 (")
    out, err = capsys.readouterr()
    assert out == ""
    assert err.endswith("  \r" if terminal else "\n")
    assert ("\n" in err) != terminal


def test_nothing_is_shown_where_it_is_not_wanted(capsys):
    with wanted(False), step("Fitting"):
        for _ in with_progress("abc", live=False):
            time.sleep(0.01)
    assert capsys.readouterr().err == ""


def test_a_count_that_was_cut_short_hides_no_later_step(capsys):
    with step("Fitting"):
        next(unfinished := with_progress("abc", live=False))
    with step("Grading"):
        shown_until("Grading (")
    unfinished.close()
