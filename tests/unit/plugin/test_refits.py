"""A trained arm is held to its baseline as a whole: within a tolerance, and with one failure."""

import shutil
from dataclasses import replace

import pytest

from harness.core.guardrails import Hit
from harness.project import Project
from harness.project.reloading import forget_modules
from harness.run.refits import within_tolerance
from harness.run.saving.choosing import _check_as_accepted
from support.refunds import TEST
from support.runs import rows

ACCEPT = "-m 'floors or paid or pins' --snapshot-update"
# The variables stand for a processor or a library, which are no part of the kit.
KIT = """
import os
from pydantic import BaseModel
from harness import Cascade, Confident, Floor, Kit, Recorded, Trained

class Answer(BaseModel):
    big: bool

def learn(packs):
    def answer(pack):
        n = int(pack.doc["n"])
        flipped = str(n) in os.getenv("FLIPPED", "").split() or (len(packs) > 27 and n % 4 == 0)
        sure = 0.5 + abs(n - 15) / 50 + float(os.getenv("SURER", "0"))
        return Confident({"big": (n >= 15) != flipped}, sure)
    return answer

floor, log = Trained("floor", learn), Recorded("log", "log", usd_per_pack=0.05)
arms = [floor, Floor("yes", lambda pack: {"big": True}), log, Cascade("chain", floor, log)]
kit = Kit(name="sizes", answer=Answer, arms=arms)
"""
SETTINGS = """
[kits.sizes]
module = "sizes_kit"
packs = "sizes.csv"
labels = { big = "big" }
stakes = { volume = 1000, wrong = 1 }
"""


def table(numbers):
    return "".join(f"r{n},{n},{n >= 15},{n >= 15}\n" for n in numbers)


def failed(project, options=""):
    """What each failure says, on a machine that has no stored fit."""
    shutil.rmtree(project.root / ".harness")
    reports = project.run(options).reprec.getfailures()
    return [report.longreprtext for report in reports]


@pytest.fixture
def sizes(project):
    (project.root / "test_refunds.py").unlink()
    project.write("harness.toml", SETTINGS)
    project.write("sizes_kit.py", KIT)
    project.write("test_sizes.py", TEST.replace("NAME", "sizes"))
    project.write("sizes.csv", "id,n,big,log\n" + table(range(30)))
    assert project.run(ACCEPT).ret == 0
    return project


def test_a_moved_close_call_passes_and_changes_no_file_and_a_loss_fails(sizes, monkeypatch):
    before = sizes.committed()
    monkeypatch.setenv("FLIPPED", "15")
    monkeypatch.setenv("SURER", "0.000001")
    assert failed(sizes) == []
    assert failed(sizes, ACCEPT) == []
    assert sizes.committed() == before
    project = Project(sizes.root)
    _check_as_accepted(project, project.kit("sizes"), project.kit("sizes").arm("floor"))
    forget_modules(project)

    monkeypatch.setenv("FLIPPED", "0 1 2 28 29")
    [said] = failed(sizes, "-m floors")
    assert "more than a refit may" in said
    assert "30 -> 25 of 30" in said


def test_after_an_edit_to_the_code_one_moved_pack_fails(sizes):
    sizes.edit("sizes_kit.py", "(n >= 15)", "(n >= 16)")
    [said] = failed(sizes, "-m floors")
    assert "settings or code have changed" in said


def test_new_data_gives_one_failure_an_arm(sizes):
    sizes.append("sizes.csv", table(range(30, 50)))
    for n in (1, 2, 3):
        sizes.edit("sizes.csv", f"r{n},{n},False", f"r{n},{n},True")
    said = failed(sizes, "-m 'floors or paid'")
    trained = sorted(text.partition(":")[0] for text in said if "its data has changed" in text)
    assert trained == ["sizes, arm chain", "sizes, arm floor"]
    assert sum("r1 was edited" in text for text in said) == 2
    assert len(said) == 4


@pytest.mark.parametrize(
    ("packs", "right", "stands"),
    [
        (100, range(48), True),
        (100, range(47), False),
        (100, range(53), False),
        (100, range(10, 60), True),
        (2000, range(45), True),
        # Under 1% of the rows, and all one way.
        (2000, range(44), False),
    ],
)
def test_the_tolerance_is_on_the_balance_of_fixed_and_broken(packs, right, stands):
    before, after = (rows("floor", these, packs=packs) for these in (range(50), right))
    assert within_tolerance(list(zip(before, after, strict=True))) is stands


@pytest.mark.parametrize(
    "change", [{"confidence": 0.8}, {"unfamiliar": True}, {"hits": (Hit("pay", "why", "Pay."),)}]
)
def test_the_same_grades_do_not_excuse_other_confidence_or_a_hit(change):
    before = [replace(row, confidence=0.9) for row in rows("floor", range(20))]
    assert within_tolerance([(row, row) for row in before])
    assert not within_tolerance([(row, replace(row, **change)) for row in before])
