"""Cascades, second tests, renamed packs and passing models, where they meet the baseline."""

import pytest

from support.refunds import CASCADE

RECORD = "--run-paid --snapshot-update"


@pytest.fixture
def cascade(project, server):
    project.append("conftest.py", CASCADE)
    return project


def statuses(project):
    return [row["status"] for row in project.rows() if "probe" not in row]


def test_a_cascade_is_measured_as_far_as_the_buying_has_reached(cascade):
    cascade.run("-m paid --arm cascade").assert_outcomes(skipped=6)
    cascade.run("-m paid --arm cascade --run-paid --max-calls 1")
    assert statuses(cascade) == ["answered"] * 4 + ["unmeasured"] * 2


def test_a_stale_cascade_is_not_left_with_its_easy_packs(cascade):
    cascade.run(f"{RECORD} --arm cascade")
    cascade.edit("rulebook.md", "unusable", "broken")
    result = cascade.run("-m paid --arm cascade")
    result.assert_outcomes(failed=1, skipped=5)
    result.stdout.fnmatch_lines(["stale: *: the prompt part 'rulebook' changed.", "2 replies are*"])
    assert statuses(cascade) == ["stale"] * 6
    assert cascade.run_advice(result, "give these results up").ret == 0
    assert cascade.files("snapshots/grades/refunds/fake") == {}


def test_a_pack_that_needs_no_call_does_not_measure_a_named_model(cascade):
    result = cascade.run("-m paid --model fake --limit 1")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["Nothing was measured for --model fake*"])


def test_a_second_test_of_the_arms_does_not_hide_changed_replies(project, server):
    other = "def test_runs(pack, arm):\n    arm(pack)\n\n\ndef test_pack"
    project.edit("test_refunds.py", "def test_pack", other)
    project.run(f"{RECORD} -m paid --limit 2")
    project.edit("rulebook.md", "unusable", "broken")
    result = project.run("-m paid --limit 2 --run-paid")
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["*the replies of 2 cases differ*"])
    project.run("-m paid --limit 2 -k 'test_runs or R2'").assert_outcomes(passed=2, failed=1)


def test_accepting_drops_a_vanished_pack_of_an_arm_with_no_other_reply(project, server):
    project.run(f"{RECORD} -k 'R6 or not whole'")
    (project.root / "corpora/refunds/R6.txt").rename(project.root / "corpora/refunds/R7.txt")
    project.edit("corpora/refunds/gold.jsonl", "R6", "R7")
    project.edit("corpora/refunds/R7.txt", "90", "91")
    assert project.run_advice(project.run("-m pins"), "Run:").ret == 0
    assert project.run("-m pins").ret == 0


def test_a_model_that_only_the_environment_defined_is_named_as_unchecked(
    project, server, monkeypatch
):
    with monkeypatch.context() as variables:
        variables.setenv("HARNESS_MODEL", "passing")
        variables.setenv("HARNESS_BASE_URL", server.url)
        result = project.run(RECORD)
    assert result.ret == 0
    result.stdout.no_fnmatch_line("Not checked*")
    project.edit("corpora/refunds/gold.jsonl", '"R4"', '"R4", "family": "x"')
    project.run("-m 'paid or pins'").stdout.fnmatch_lines(
        ["*or delete snapshots/grades/refunds/passing", "Not checked: *results of passing,*"]
    )


def test_answering_does_not_buy_what_the_committed_cache_set_aside(project, server):
    from click.testing import CliRunner

    from harness.cli import main

    server.script("no-usage")
    project.run("-m paid --run-paid --limit 1")
    command = ["answer", "refunds", "corpora/refunds/R1.txt", "--arm", "whole", "--run-paid"]
    assert (CliRunner().invoke(main, command).exit_code, len(server.requests)) == (2, 1)
    command.append("--retry-set-aside")
    assert (CliRunner().invoke(main, command).exit_code, len(server.requests)) == (0, 2)
