import json

import pytest

from harness.analysis.diff import diff_runs
from harness.analysis.overview import analyse
from harness.core.notices import note, warning
from harness.report.diff import diff_blocks
from harness.report.pages import as_dict, first_screen, html_page, render, to_terminal
from harness.report.terminal import terminal_lines
from support.runs import rows, run

ARMS = rows("strict", range(28)), rows("keyword", range(20)), rows("whole", range(40))


def leak(column):
    return warning("column-gives-label-away", f"`{column}` leaks.", column=column)


def notes(words):
    return tuple(note("duplicates", f"Note {n}: " + "word " * words) for n in range(6))


def test_a_warning_in_the_header_is_a_warning_in_every_output():
    made = run(*ARMS, notices=(*notes(3), leak("closed")))
    files = render([made], json=True)
    for name in ("toy.md", "summary.md"):
        assert "> **Warning.** `closed` leaks." in files[name]
    assert "- `closed` leaks." in files["toy.details.md"]
    assert "Warning. closed leaks." in terminal_lines([made])
    assert "Warning. closed leaks." in to_terminal(diff_blocks(diff_runs([made], [made])))
    assert '"warning"><strong>Warning.</strong> <code>closed</code>' in html_page(analyse(made))
    found = json.loads(files["toy.json"])
    assert found["notices"][0] == {
        "code": "column-gives-label-away",
        "severity": "warning",
        "text": "closed leaks.",
        "args": {"column": "closed"},
    }
    assert found["warnings"] == [notice["text"] for notice in found["notices"][:7]]


def warnings_shown(made):
    return to_terminal(first_screen(analyse(made))).count("Warning. ")


@pytest.mark.parametrize("words", [3, 30, 60, 200])
def test_notes_never_take_a_warnings_place(words):
    assert warnings_shown(run(*ARMS, notices=(*notes(words), *map(leak, "abcde")))) == 5
    floor, _, model = ARMS
    doubtful = run(
        floor, model, rows("constant", range(40)), packs=90, keyed=40, notices=notes(words)
    )
    severities = [notice["severity"] for notice in as_dict(analyse(doubtful))["notices"]]
    assert warnings_shown(doubtful) == severities.count("warning") == 3
