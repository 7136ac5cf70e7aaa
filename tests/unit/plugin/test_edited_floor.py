"""After an edit to a floor, no row that the old floor made is shown as current."""

import json

import pytest

from harness.records import baseline
from support.refunds import CASCADE

EVERYTHING = "-m 'floors or paid or probes or pins' --snapshot-update"
# The floor's new reading mends R3 and R5, and loses R1, which has a probe.
EDIT = ("refunds_kit.py", '"broken" in pack.text', '"cracked" in pack.text or pack.doc == 90')
OVERRIDE = """
import pytest

@pytest.fixture
def refunds_rules():
    return lambda pack: {"damaged": "late" not in pack.text, "large": pack.doc >= 50}
"""


@pytest.fixture
def accepted(project, server):
    project.append("conftest.py", CASCADE)
    assert project.run(f"{EVERYTHING} --run-paid").ret == 0
    return project


def marked(project):
    return sorted((r.arm, r.pack, r.probe) for r in baseline.load_all(project.root) if r.outdated)


def shown(project):
    """By arm, the packs that the board shows as wrong, and the probes that it shows as breaks."""
    from harness.analysis.probes import trial_results
    from harness.board.watcher import Watcher
    from harness.project import Project
    from harness.project.reloading import forget_modules

    forget_modules(Project(project.root))
    view = Watcher(project.root).current().view("refunds")
    forget_modules(Project(project.root))
    arms = {arm.name: arm for arm in view.analysis.arms if arm.name in ("rules", "cascade")}
    wrong = {n: [p for p, row in arm.measured.items() if row.flaws] for n, arm in arms.items()}
    moves = [t.pack for arm in arms.values() for t in trial_results(view.info, arm) if t.move]
    return wrong, moves


def test_accepting_the_floor_alone_marks_what_stood_on_the_old_one(accepted):
    before = accepted.committed()
    accepted.edit(*EDIT)
    result = accepted.run("-m floors --snapshot-update")
    result.stdout.fnmatch_lines(["Out of date, and not scored: 3 accepted rows of cascade, rules*"])
    old = [("cascade", "R1", ""), ("cascade", "R1", "pay"), ("rules", "R1", "pay")]
    assert marked(accepted) == old
    assert shown(accepted) == ({"rules": ["R1"], "cascade": ["R1"]}, [])

    # The change is still nobody's accepted one, so its test fails until someone accepts it.
    accepted.run("-m paid --arm cascade").assert_outcomes(passed=5, failed=1)
    accepted.run("-m pins").stdout.fnmatch_lines(["*3 accepted rows are marked out of date*"])

    accepted.edit(EDIT[0], EDIT[2], EDIT[1])
    accepted.run("-m floors --snapshot-update")
    assert marked(accepted) == []
    grades = {name: data for name, data in before.items() if name.startswith("snapshots/grades")}
    assert accepted.files("snapshots/grades") == grades


def test_running_another_arm_does_not_bring_the_old_floor_back(accepted):
    accepted.edit(*EDIT)
    accepted.run("-m floors")
    accepted.run("-m paid --arm whole")
    assert shown(accepted) == ({"rules": ["R1"], "cascade": ["R1"]}, [])
    report = json.loads(accepted.read("reports/latest/refunds.json"))
    assert {arm["name"]: arm["score"] for arm in report["arms"]}["rules"] == pytest.approx(5 / 6)


def test_a_fixtures_rows_stand_although_the_kits_own_arm_gives_others(project):
    project.append("conftest.py", OVERRIDE)
    project.run(EVERYTHING)
    project.run("--arm never")
    assert shown(project)[0]["rules"] == []
    project.edit("conftest.py", '"late" not in pack.text', "False")
    project.run("-m floors --snapshot-update")
    assert marked(project) == [("rules", "R1", "pay"), ("rules", "R2", "pay")]
