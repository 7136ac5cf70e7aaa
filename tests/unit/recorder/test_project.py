"""A pipeline in a project: pytest, the commands and the board."""

import json
import sys

import pytest
from click.testing import CliRunner

from harness.board.app import create_app
from harness.board.paid_calls import BoardBudget
from harness.cli import main
from support.refunds import Refunds

pytestmark = pytest.mark.slow

PIPELINE = """
import os

import httpx

from harness import Pipeline

http = httpx.Client(base_url=os.environ["OPENAI_BASE_URL"], verify=False)


def ask(text):
    body = {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": text}]}
    return http.post("chat/completions", json=body).json()["choices"][0]["message"]["content"]


def judge(pack):
    said = ask("read: first " + ask("read: " + " ".join(pack.text.split())))
    return {"damaged": "late" not in said, "large": pack.doc >= 50, "why": "Asked."}


harness_arms = {"refunds": [Pipeline("ours", judge, version="1", role="incumbent")]}
"""


@pytest.fixture
def project(service, pytester, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    made = Refunds(pytester)
    made.append("conftest.py", PIPELINE)
    return made


def command(*words):
    sys.modules.pop("conftest", None)
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_is_bought_once_replayed_shown_counted_and_pruned(project, service):
    project.run("-m paid -k ours --estimate").stdout.fnmatch_lines(["*must run on 6 packs*"])
    assert project.run("-m paid -k ours --run-paid --max-usd 1 --snapshot-update").ret == 0
    project.run("-m paid -k ours").assert_outcomes(passed=6)
    assert len(service.requests) == 12
    calls = project.row("R3", "ours")["calls"]
    assert sorted((c["fresh"], c["cached"], c["output"]) for c in calls) == service.tokens("t 70")

    page = create_app(project.root, BoardBudget()).test_client().get("/kits/refunds/pack?id=R3")
    assert "2 calls" in page.text
    assert "read: first amount 70" in page.text
    cost = command("cost")
    assert any(line.split()[:2] == ["gpt-4o-mini", "12"] for line in cost.splitlines())
    assert "refunds ours" in cost

    project.edit("conftest.py", 'version="1"', 'version="2"')
    project.edit("conftest.py", "read: first", "read: second")
    project.run("-m paid -k ours").stdout.fnmatch_lines(["*the setting 'version' changed*"])
    # The third pack is left with a reply that no answer names.
    project.run("-m paid -k ours --run-paid --max-calls 2")
    before = project.files("snapshots")
    command("prune", "--model", "gpt-4o-mini", "--yes")
    assert project.files("snapshots") == before

    assert project.run("-m 'paid or probes' -k ours --run-paid --snapshot-update").ret == 0
    command("prune", "--model", "gpt-4o-mini", "--yes")
    assert len(project.files("snapshots/replies")) == 8 + 16
    project.run("-m paid -k ours").assert_outcomes(passed=6)
    assert len(service.requests) == 22


def test_it_answers_new_packs_and_the_project_does_not_pay_for_them_again(project, service):
    asked = ("answer", "refunds", "corpora/refunds/R2.txt", "--arm", "ours", "--format", "jsonl")
    assert json.loads(command(*asked, "--run-paid"))["damaged"] is False
    assert not project.files("snapshots")
    project.run("-m paid -k 'ours and R2' --run-paid").assert_outcomes(passed=1)
    assert (len(service.requests), len(project.files("snapshots/replies"))) == (2, 3)

    next((project.root / "snapshots/replies/gpt-4o-mini").iterdir()).unlink()
    project.run("-m paid -k 'ours and R2'").stdout.fnmatch_lines(["*reply is missing*"])


def test_pruning_keeps_the_calls_of_a_probe_that_is_not_finished(project, service):
    assert project.run("-m paid -k ours --run-paid --snapshot-update").ret == 0
    project.run("-m probes -k ours --run-paid --max-calls 1")
    before = project.files("snapshots/replies")
    assert len(before) == 6 + 12 + 1
    assert "yet to answer 2 cases" in command("prune", "--model", "gpt-4o-mini", "--yes")
    assert project.files("snapshots/replies") == before
