"""A whole run, a paid run and the committed baseline all give one result."""

import json

import pytest

from harness.analysis.overview import analyse
from harness.records import baseline, history
from harness.report.pages import as_dict

KIT = """
from pydantic import BaseModel

from harness import Cascade, Confident, Floor, Kit, Recorded


class Claim(BaseModel):
    damaged: bool
    large: bool


def wary(pack):
    answer = {"damaged": "broken" in pack.text, "large": "large" in pack.text}
    return Confident(answer, 0.2 if "cracked" in pack.text else 0.9)


def never(pack):
    return {"damaged": False, "large": False}


old, logs = Floor("old", wary, role="incumbent"), Recorded("logs", "logs.csv", usd_per_pack=0.01)
arms = [Floor("never", never), old, logs, Cascade("mix", old, logs)]
kit = Kit(name="refunds", answer=Claim, arms=arms, measures=["f1:damaged"])
"""
STAKES = "[kits.refunds.stakes]\nwrong = 5\nmistakes.damaged.false.true = 8\n"


def write_claims(project, count):
    for path in (project.root / "corpora/refunds").iterdir():
        path.unlink()
    key, log = "", "id,damaged,large\n"
    for n in range(count):
        word, large = ("cracked", "late", "cracked", "broken")[n % 4], n % 3 == 0
        project.write(f"corpora/refunds/C{n}.txt", f"claim {n} came {word}" + " large" * large)
        key += json.dumps({"id": f"C{n}", "damaged": word != "late", "large": large}) + "\n"
        log += f"C{n},{word != 'late' or n == 5},{large}\n" * (n != 1)
    project.write("corpora/refunds/gold.jsonl", key)
    project.write("logs.csv", log)


@pytest.mark.slow
@pytest.mark.parametrize("stakes", ["", STAKES], ids=["on F1", "in money"])
def test_with_a_free_incumbent_a_cascade_and_a_gap_in_the_log(project, stakes):
    project.write("refunds_kit.py", KIT)
    project.append("harness.toml", stakes)
    write_claims(project, 48)

    def latest(arguments):
        assert project.run(arguments).ret == 0
        return json.loads(project.read("reports/latest/refunds.json"))

    whole = latest("-m 'floors or paid' --snapshot-update")
    assert whole["decision"]["verdict"].startswith("use the model")
    assert whole["decision"]["best_free"] == "old"
    assert latest("-m paid") == whole
    accepted = baseline.load_kit(project.root, "refunds")
    assert as_dict(analyse(accepted, history.load_kit(project.root, "refunds"))) == whole
    assert project.read("reports/refunds.md") == project.read("reports/latest/refunds.md")


UNSEEN = """
from harness import Pipeline
from refunds_kit import rules

harness_arms = {"refunds": [Pipeline("ours", rules, version="1")]}
"""


@pytest.mark.slow
def test_a_note_that_comes_from_the_rows_does_not_put_the_reports_out_of_date(project):
    project.append("conftest.py", UNSEEN)
    assert project.run("-m paid --arm ours --run-paid --snapshot-update").ret == 0
    assert "no call that could be seen" in project.read("reports/refunds.md")
    project.run("-m pins -k report").assert_outcomes(passed=1)
