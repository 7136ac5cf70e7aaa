"""pytest, `evaluate`, `harness answer` and the board are four callers of one evaluation."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from harness import evaluate
from harness.cli import main
from harness.records import baseline
from support.refunds import CASCADE, CLAIMS

ARMS = ("rules", "whole", "cascade")
LOGS = """
from harness import Recorded

harness_arms = {"refunds": [Recorded("logs", "logs.csv", usd_per_pack=0.01)]}
"""


def by_pytest(project):
    project.run("-m 'floors or paid'")
    return {(r["arm"], r["pack"]): (r["status"], r.get("answer")) for r in project.rows()}


def by_evaluate(project):
    rows = (row for row in evaluate("refunds").rows if not row.probe)
    return {(row.arm, row.pack): (row.status, row.answer) for row in rows}


def by_board(project):
    from harness.board.replays import replay_arm
    from harness.board.state import State
    from harness.run.evaluation import Evaluation

    state, found = State(project.root), {}
    view = state.view("refunds")
    for pack in state.project.corpus("refunds").packs:
        for column in view.columns:
            row = replay_arm(state, view, column, pack, Evaluation(state.project)).row
            found[column.name, pack.id] = (row.status, row.answer) if row else ("unmeasured", None)
    return found


def by_command(project):
    found = {(arm, pack): ("unmeasured", None) for arm in ARMS for pack in CLAIMS}
    for arm in ARMS:
        command = ["answer", "refunds", "corpora/refunds", "--arm", arm, "--format", "jsonl"]
        for line in map(json.loads, CliRunner().invoke(main, command).stdout.splitlines()):
            found[arm, line["id"]] = "answered", {n: line[n] for n in ("damaged", "large", "why")}
    return found


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize("calls", [0, 3, 6])
@pytest.mark.untraced
def test_they_give_the_same_answers_and_statuses(project, server, calls, keyed):
    project.append("conftest.py", CASCADE)
    if not keyed:
        (project.root / "corpora/refunds/gold.jsonl").unlink()
    project.run(f"-m paid --arm whole --run-paid --max-calls {calls} --concurrency 1")
    # `harness answer` reads no key, so it is the others' like where there is none.
    callers = [by_pytest, by_evaluate, by_board] + [by_command] * (not keyed or calls == 6)
    first, *others = ({k: v for k, v in by(project).items() if k[0] in ARMS} for by in callers)
    assert others == [first] * len(others)
    answered = [pack for pack in CLAIMS if first["cascade", pack][0] == "answered"]
    expected = {0: "" if keyed else "1246", 3: "1234" if keyed else "12346", 6: "123456"}[calls]
    assert answered == [f"R{digit}" for digit in expected]
    assert len(server.requests) == calls


def test_what_evaluate_bought_about_the_same_text_is_not_bought_again(project, server):
    texts = [{"text": project.read(f"corpora/refunds/{id}.txt")} for id in CLAIMS]
    project.write("own.jsonl", "\n".join(map(json.dumps, texts)))
    evaluate("refunds", "own.jsonl", run_paid=True)
    assert project.files("snapshots") == {}
    project.run("-m paid --run-paid").assert_outcomes(passed=6)
    assert (len(project.files("snapshots/replies")), len(server.requests)) == (6, 6)


@pytest.mark.parametrize(
    ("mark", "option"),
    [
        ("@pytest.mark.skip", ""),
        ("@pytest.mark.skipif('1 + 1 == 2', reason='dear')", ""),
        ("@pytest.mark.xfail(run=False)", ""),
        ("", "--setup-plan"),
        ("", "--setup-only"),
        ("", "--collect-only"),
    ],
)
@pytest.mark.untraced
def test_nothing_is_bought_for_a_test_that_will_not_run(project, server, mark, option):
    project.edit("test_refunds.py", "def test_pack", f"{mark}\ndef test_pack")
    assert project.run(f"-m paid --run-paid {option}").ret == 0
    assert server.requests == []


def test_a_changed_file_of_answers_fails_until_it_is_accepted(project):
    project.append("conftest.py", LOGS)
    project.write("logs.csv", "id,damaged,large\nR1,yes,no\nR2,no,yes\nR3,yes,yes\n")
    assert project.run("--snapshot-update").ret == 0
    project.run("-m paid --arm logs").assert_outcomes(passed=3, skipped=3)
    for old, new, said in (("R2,no", "R2,yes", "1 broken"), ("R3,yes,yes\n", "", "no longer have")):
        project.edit("logs.csv", old, new)
        result = project.run("-m paid --arm logs")
        assert (result.parseoutcomes()["failed"], said in result.stdout.str()) == (1, True)
        assert project.run_advice(result, "If that is meant").ret == 0
        assert project.run().ret == 0
    assert len(baseline.load_arm(project.root, "refunds", "", "logs")) == 2


def test_a_key_that_has_gone_is_not_an_improvement(project):
    project.run("-m floors --snapshot-update")
    (project.root / "corpora/refunds/gold.jsonl").unlink()
    said = project.run("-m floors").stdout.str()
    assert ("has gone missing" in said, "improved" in said) == (True, False)


@pytest.mark.parametrize("writes", range(1, 9))
@pytest.mark.untraced
def test_an_accept_that_is_cut_short_is_noticed_and_the_next_one_mends_it(
    project, monkeypatch, writes
):
    from pathlib import Path

    real, left = Path.replace, iter(range(writes))

    def until_the_end(path, target):
        if next(left, None) is None:
            raise OSError("the disk is gone")
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_the_end)
        project.run("-m floors --snapshot-update")
    result = project.run("-m floors")
    assert (result.ret, "was cut short" in result.stdout.str()) == (1, True)
    assert project.run_advice(result, "was cut short").ret == 0
    assert project.run().ret == 0
    assert "reports/refunds.md" in project.committed()


@pytest.mark.slow
def test_branches_that_accept_different_arms_and_models_merge(project, server):
    def git(*words):
        who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.run(["git", *who, *words], capture_output=True, text=True).stdout

    def commit(options):
        assert project.run(f"{options} --snapshot-update").ret == 0
        git("add", "-A")
        git("commit", "-m", options)

    project.append("harness.toml", f'[models.other]\nbase_url = "{server.url}"\nmodel = "other"\n')
    project.write(".gitignore", "reports/latest\n.pytest_cache\nstdout\nstderr\n")
    git("init", "-b", "main")
    commit("-m 'floors or pins'")
    for branch, old, new in (
        ("fake", '"broken" in', '"ed" in'),
        ("other", 'd": False', 'd": True'),
    ):
        git("checkout", "-b", branch, "main")
        project.edit("refunds_kit.py", old, new)
        commit(f"-m 'floors or paid or pins' --run-paid --model {branch}")
    git("merge", "fake")
    conflicts = git("diff", "--name-only", "--diff-filter=U").split()
    assert conflicts
    assert [name for name in conflicts if not name.endswith((".md", ".svg"))] == [
        "snapshots/grades/refunds/grades.jsonl"
    ]
    assert CliRunner().invoke(main, ["accept"]).exit_code == 0
    assert not any(b"<<<<<<<" in text for text in project.committed().values())
    assert project.run().ret == 0
