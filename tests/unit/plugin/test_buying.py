"""Plan, buy, replay."""

import socket

import pytest

from harness.records import baseline

BUY = "-m paid --run-paid"


def test_without_run_paid_no_socket_opens_and_nothing_is_a_zero(project, server, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket opened"))
    result = project.run("-m paid")
    result.assert_outcomes(skipped=6)
    assert result.ret == 0
    assert {(row["status"], "checks" in row) for row in project.rows()} == {("unmeasured", False)}
    assert project.run("-m paid --estimate").ret == 0


def test_a_run_that_names_a_model_and_measures_nothing_fails(project, server):
    result = project.run("-m paid --model fake")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["Nothing was measured for --model fake*--run-paid*"])


def test_only_misses_are_bought_and_a_replay_is_the_same(project, server):
    project.run(f"{BUY} --limit 2").assert_outcomes(passed=2)
    project.run("-m paid --estimate").stdout.fnmatch_lines(
        ["Estimate: 4 calls to buy; 2 already cached.", "Cost: at most $*"]
    )
    assert len(server.requests) == 2
    result = project.run(BUY)
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(["Bought 4 replies*; 2 already cached."])
    bought = project.files("reports")
    project.run("-m paid").assert_outcomes(passed=6)
    assert len(server.requests) == 6
    assert project.files("reports") == bought


def test_a_paid_run_alone_is_still_compared_with_the_bar(project, server):
    project.run(BUY).stdout.fnmatch_lines(["whole*6/6*", "rules *4/6*"])
    assert {row["arm"] for row in project.rows()} == {"whole"}


def test_a_call_cap_holds_under_xdist_and_the_next_run_goes_on(project, server):
    result = project.run(f"{BUY} -n 2 --max-calls 3")
    assert len(server.requests) == 3
    assert result.ret == 2
    result.stdout.fnmatch_lines(["xdist is off*", "*--max-calls*"])
    result.assert_outcomes(passed=3, skipped=3)
    project.run(BUY).assert_outcomes(passed=6)
    assert len(server.requests) == 6


def test_with_no_model_one_message_says_what_to_set(project):
    project.run("-m paid").assert_outcomes(skipped=6)
    result = project.run(BUY)
    assert result.ret == 2
    result.assert_outcomes()
    result.stdout.fnmatch_lines(["no model is set*HARNESS_MODEL*"])


def test_with_no_server_one_message_says_what_to_start(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        project.use_model(url)
        result = project.run(BUY)
    assert result.ret == 2
    result.assert_outcomes()
    assert result.stdout.str().count(url) == 1


def test_the_stub_checks_the_wiring_and_is_never_reported_or_stored(project):
    result = project.run(f"{BUY} --model stub --snapshot-update")
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(["stub: 6 cases*"])
    assert project.files("snapshots", "reports") == {}


def test_an_unreadable_reply_is_wrong_on_every_field(project, server):
    server.respond = lambda body: "I would rather not."
    project.run(f"{BUY} --limit 1").assert_outcomes(xfailed=1)
    row = project.row("R1", "whole")
    assert row["status"] == "unreadable"
    assert [check[0] for check in row["checks"].values()] == [False, False]


def test_a_damaged_reply_is_named_and_not_bought_over(project, server):
    project.run(f"{BUY} --limit 1")
    [name] = project.files("snapshots/replies")
    project.write(name, "{")
    result = project.run("-m paid --limit 1")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([f"{name}:1: damaged reply*"])
    assert project.run(BUY).ret == 2
    assert (len(server.requests), project.read(name)) == (1, "{")


def test_each_repeat_is_a_call_of_its_own_and_never_another_pack(project, server):
    project.edit("harness.toml", "module", "repeat = { whole = 3 }\nmodule")
    result = project.run(BUY)
    result.assert_outcomes(passed=18)
    assert len(server.requests) == 18
    result.stdout.fnmatch_lines(["whole*6/6*"])


OWN = """
from pathlib import Path
from harness import PaidFunction

def sdk(pack):
    with Path(__file__).with_name("calls").open("a") as log:
        log.write("x")
    return {"damaged": "late" not in pack.text, "large": pack.doc >= 50}

harness_arms = {"refunds": [PaidFunction("sdk", sdk, version="1")]}
"""


def test_a_users_paid_function_is_gated_capped_and_cached_by_version(project):
    project.append("conftest.py", OWN)
    project.write("calls", "")
    project.run("-m paid --arm sdk").assert_outcomes(skipped=6)
    project.run(f"{BUY} --arm sdk --max-calls 2").assert_outcomes(passed=2, skipped=4)
    project.run(f"{BUY} --arm sdk --snapshot-update").assert_outcomes(passed=6)
    project.run(f"{BUY} --arm sdk").assert_outcomes(passed=6)
    assert project.read("calls") == "x" * 6
    project.edit("conftest.py", 'version="1"', 'version="2"')
    result = project.run("-m paid --arm sdk")
    result.stdout.fnmatch_lines(["stale: refunds, arm sdk: the setting 'version' changed."])
    assert project.run_advice(result, "Buy and accept").ret == 0
    assert project.read("calls") == "x" * 12


def test_a_failed_call_is_an_error_and_is_bought_on_the_next_run(project, server):
    from support.loopback import status

    server.script(status(400))
    result = project.run(f"{BUY} --limit 2 --concurrency 1 --snapshot-update")
    result.assert_outcomes(errors=1, passed=1)
    assert project.row("R1", "whole")["status"] == "failed"
    assert "R1" not in {
        id.pack for id in baseline.load_arm(project.root, "refunds", "fake", "whole")
    }
    project.run(f"{BUY} --limit 2").assert_outcomes(passed=2)


def test_a_reply_that_was_set_aside_is_not_bought_again_unasked(project, server):
    server.script("no-usage")
    project.run(f"{BUY} --limit 1").assert_outcomes(errors=1)
    result = project.run(f"{BUY} --limit 1")
    assert len(server.requests) == 1
    assert project.run_advice(result, "accept it as failed").ret == 0
    project.run("-m paid --limit 1").assert_outcomes(xfailed=1)
    result = project.run(f"{BUY} --limit 1 --retry-set-aside")
    assert len(server.requests) == 2
    result.stdout.fnmatch_lines(["*differ from the accepted*"])


def test_a_stale_function_is_priced_with_all_that_its_command_buys(project, server):
    project.append("conftest.py", OWN)
    project.run(f"{BUY} --limit 1 --snapshot-update")
    project.edit("conftest.py", 'version="1"', 'version="2"')
    project.edit("rulebook.md", "unusable", "broken")
    project.run("-m paid --arm sdk").stdout.fnmatch_lines(["For the whole kit: 2 calls to buy*"])
