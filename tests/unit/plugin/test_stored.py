"""What an earlier release stored must open whole, and its replies must still be found."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

VERSIONS = sorted(run.parent for run in Path(__file__).parents[1].glob("stored/v*/run.jsonl"))
# For each version: the replies behind its rows, and the attempts in its ledger.
CALLS = {"v1": (13, 14), "v2": (14, 15)}
each_version = pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)


@each_version
def test_settings_replies_pins_and_baseline_replay(project, stored):
    shutil.copytree(stored, project.root, dirs_exist_ok=True)
    result = project.run("-k 'not test_reports_are_current'")
    assert result.ret == 0
    assert "skipped" not in result.parseoutcomes()
    assert sum(len(row.get("calls", ())) for row in project.rows()) == CALLS[stored.name][0]


@each_version
def test_the_record_and_the_history_open(stored):
    from harness.records import history
    from harness.records.runs import read_record

    [run] = read_record(stored / "run.jsonl")
    assert (run.info.name, len(run.rows)) == ("refunds", 30)
    assert len(history.load_kit(stored, "refunds")) == 3


@each_version
def test_the_ledger_opens(stored):
    from harness.calls.ledger import ledger_path, spend

    ledger_path().parent.mkdir(parents=True)
    with closing(sqlite3.connect(ledger_path())) as db:
        db.executescript((stored / "ledger.sql").read_text())
    assert [(found.model, found.calls) for found in spend()] == [("fake-1", CALLS[stored.name][1])]


def test_a_row_that_an_older_record_borrowed_is_still_borrowed():
    from harness.records.rows import load_row

    detail = "context: from the accepted baseline"
    row = load_row({"kit": "k", "arm": "a", "pack": "p", "detail": detail})
    assert (row.borrowed, row.detail) == (True, "")
