"""A change to a prompt, from the failure to the accepted diff."""

import difflib
import json
import subprocess

import pytest
from click.testing import CliRunner

from harness.cli import main
from harness.records import baseline
from support.refunds import right_reply

RECORD = "--run-paid --snapshot-update"


@pytest.fixture
def recorded(project, server):
    assert project.run(RECORD).ret == 0
    return project


def reword(project):
    project.edit("rulebook.md", "unusable", "broken")


def misreading(body):
    return json.dumps(
        {**json.loads(right_reply(body)), "damaged": "broken" in str(body["messages"][-1])}
    )


def commit(project):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Record"]):
        subprocess.run(["git", *command], cwd=project.root, check=True)


def test_the_whole_loop(recorded, server):
    project, before = recorded, recorded.committed()
    commit(project)
    assert project.run().ret == 0
    assert project.run("--snapshot-update").ret == 0
    assert project.committed() == before

    reword(project)
    result = project.run("-m 'paid or probes'")
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(
        [
            "stale: refunds, arm whole, model fake: the prompt part 'rulebook' changed.",
            "8 replies are stale*",
            "*8 calls*",
            "Cost: at most $*",
            "Buy and accept: harness accept *--run-paid*",
        ]
    )
    project.run("--estimate").stdout.fnmatch_lines(["Estimate: 8 calls*"])
    assert len(server.requests) == 8

    server.respond = misreading
    result = project.run("-m 'floors or paid or probes' --run-paid")
    assert len(server.requests) == 16
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(["*0 fixed*2 broken*0.5*"])

    diff = CliRunner().invoke(main, ["diff", "HEAD", "reports/latest", "--format", "markdown"])
    assert diff.exit_code == 0
    assert all(word in diff.output for word in ("R3", "R5", "rulebook"))

    assert project.run_advice(result, "accept it").ret == 0
    assert project.run().ret == 0
    after = project.committed()
    pin = "snapshots/prompts/refunds/whole.fixed.txt"
    lines = difflib.ndiff(before[pin].decode().split("\n"), after[pin].decode().split("\n"))
    assert [line for line in lines if line[0] in "+-"] == [
        "- Goods that arrive unusable are damaged.",
        "+ Goods that arrive broken are damaged.",
    ]
    assert all(after[name] == data for name, data in before.items() if "/replies/" in name)
    assert (
        after["reports/history/refunds/fake/whole.jsonl"]
        != before["reports/history/refunds/fake/whole.jsonl"]
    )


def test_accepting_keeps_stale_results_unless_they_are_dropped_by_name(recorded):
    grades = recorded.files("snapshots/grades/refunds/fake", "snapshots/replies")
    reword(recorded)
    result = recorded.run("--snapshot-update")
    assert result.ret == 1
    assert recorded.files("snapshots/grades/refunds/fake", "snapshots/replies") == grades
    assert recorded.run_advice(result, "give these results up").ret == 0
    assert recorded.files("snapshots/grades/refunds/fake") == {}
    assert len(recorded.files("snapshots/replies")) == 8
    assert recorded.run().ret == 0


@pytest.mark.untraced
def test_the_pins_command_buys_again_no_more_than_was_accepted(project, server):
    project.run(f"{RECORD} --limit 1")
    reword(project)
    result = project.run("-m pins")
    result.stdout.fnmatch_lines(["-Goods that arrive unusable*", "+Goods that arrive broken*"])
    assert project.run_advice(result, "Buy and accept").ret == 0
    assert len(server.requests) == 4
    assert project.run().ret == 0


@pytest.mark.untraced
def test_a_changed_setting_is_named(recorded):
    recorded.edit("harness.toml", "attempts", "temperature = 0.5\nattempts")
    recorded.run("-m paid").stdout.fnmatch_lines(["stale: *the setting 'temperature' changed."])


@pytest.mark.parametrize("harm", ["edited", "lost", "swapped"])
def test_a_harmed_reply_fails_its_pin(recorded, harm):
    first, second, *_ = sorted(recorded.files("snapshots/replies"))
    if harm == "edited":
        recorded.edit(first, "Read it.", "Read it!")
    elif harm == "lost":
        (recorded.root / first).unlink()
        recorded.run("-m 'paid or probes'").stdout.fnmatch_lines(["stale: *files are missing*"])
    else:
        recorded.write(first, recorded.read(second))
    result = recorded.run("-m pins")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines([f"*{first.rpartition('/')[2].removesuffix('.json')}*"])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("reports/refunds.md", "rules", "rulez", "reports/refunds.md is not what*"),
        ("corpora/refunds/gold.jsonl", '"R4"', '"R4", "family": "x"', "*another pack or key*"),
    ],
)
@pytest.mark.untraced
def test_an_out_of_date_report_fails(recorded, file, old, new, message):
    recorded.edit(file, old, new)
    result = recorded.run("-m pins")
    result.stdout.fnmatch_lines([message])
    assert recorded.run_advice(result, "Run:").ret == 0
    assert recorded.run().ret == 0


SUBSETS = [
    "-m floors",
    "-m pins --kit returns",
    "-m 'not floors' --limit 1",
    "-k R3",
    "-k 'pins and refunds' --arm rules",
    "-x",
    "-x -m paid --kit refunds --arm whole --limit 2",
    "-n 2 -m 'paid or pins' -k returns --limit 3",
    "--deselect test_refunds.py::test_prompt_pins --arm never,whole",
    "test_returns.py::test_pack[R1-rules]",
]


@pytest.mark.untraced
def test_no_partial_accept_loses_anything(project, server):
    project.add_kit("returns")
    project.run(RECORD)
    project.write("snapshots/prompts/notes.md", "Mine.")
    project.write("snapshots/prompts/retired/whole.fixed.txt", "An unused pin.")
    project.write("test_a_first.py", "def test_stops_the_run():\n    assert not 'passing'\n")
    before = project.committed()
    for subset in SUBSETS:
        assert project.run(f"{subset} --snapshot-update").ret in (0, 1), subset
        assert project.committed() == before, subset


@pytest.mark.untraced
def test_a_partial_accept_regrades_only_the_rows_that_ran(recorded):
    before = recorded.read("snapshots/grades/refunds/grades.jsonl").splitlines()
    recorded.edit("refunds_kit.py", '"broken" in pack.text', '"late" not in pack.text')
    recorded.run("-m floors -k R3 --snapshot-update")
    after = recorded.read("snapshots/grades/refunds/grades.jsonl").splitlines()
    changed = [json.loads(new)[0] for old, new in zip(before, after, strict=True) if old != new]
    rows = baseline.load_arm(recorded.root, "refunds", "", "rules").values()
    found = [
        (row.pack, "damaged" in row.flaws, row.outdated) for row in rows if row.pack in changed
    ]
    assert (changed, found) == (["R3", "R5"], [("R3", False, False), ("R5", True, True)])
