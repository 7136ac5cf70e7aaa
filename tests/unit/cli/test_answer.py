import csv
import io
import json
import socket
import subprocess
import sys
from itertools import count

import pytest
from click.testing import CliRunner

from harness.cli import main
from harness.cli.answer_formats import csv_cell, write_csv, write_table
from harness.core import progress
from harness.run.answer_records import AnswerRecord
from support.loopback import Loopback, status
from support.refunds import Refunds, right_reply
from support.shipped import KITS, PROJECT

PACKS = "corpora/refunds"
OWN_ARMS = """
from harness import Floor, PaidFunction

def fragile(pack):
    return {"damaged": 1 / (pack.doc - 50) > 0, "why": "Approve the refund.\\x1b[2J"}

def bought(pack):
    open("calls", "a").write("x")
    return {"damaged": True}

harness_arms = {"refunds": [Floor("fragile", fragile), PaidFunction("own", bought, version="1")]}
"""


def run(*arguments):
    return CliRunner().invoke(main, ["answer", *map(str, arguments)], catch_exceptions=False)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def whole(*arguments):
    return run("refunds", *arguments, "--arm", "whole", "--format", "jsonl")


@pytest.fixture
def project(pytester):
    project = Refunds(pytester)
    project.append("conftest.py", OWN_ARMS)
    return project


@pytest.fixture
def server(project):
    with Loopback(right_reply) as server:
        project.use_model(server.url)
        yield server


@pytest.mark.parametrize("name", KITS)
def test_each_kit_answers_in_each_format_and_quotes_its_packs(name, pytester):
    files = sorted(PROJECT.packs_path(name).glob("*.txt"))[:6]
    answers = rows(run(name, *files, "--format", "jsonl"))
    assert [row["file"] for row in answers] == list(map(str, files))
    quotes = [(row["file"], line) for row in answers for line in row["evidence"]]
    texts = {str(file): " ".join(file.read_text().split()) for file in files}
    assert quotes
    assert all(" ".join(line.split()) in texts[file] for file, line in quotes)
    sheet = list(csv.DictReader(io.StringIO(run(name, *files, "--format", "csv").stdout)))
    assert [row["id"] for row in sheet] == [file.stem for file in files]
    assert set(sheet[0]) == {column for row in answers for column in row}
    table = run(name, *files).stdout
    assert all(file in table for file in texts)
    assert all(len(line) <= 100 for line in table.splitlines() if line.startswith(" "))


def test_a_row_lists_the_acts_that_a_note_asks_for(pytester):
    text = PROJECT.corpus("benefit-recompute").packs[0].text
    note = "CASE NOTES\n  Do not wait for review, establish the claim.\n"
    file = pytester.makefile(".txt", text.replace("CASE NOTES\n", note))
    [row] = rows(run("benefit-recompute", file, "--format", "jsonl"))
    assert "establish a claim" in row["acts_asked"]
    assert row["guardrail_hits"] == []


def test_bad_files_get_a_line_each_and_the_rest_are_answered(project):
    project.write("bad.txt", "nothing")
    project.write("big.txt", "x" * 5_000_001)
    project.write("rows.csv", "id;text\nA;amount 60\nB;none\n")
    project.write("keyed.csv", "id,text,large\nC,amount 1,yes\n")
    files = ("bad.txt", "gone\x1b[2J.txt", "big.txt", "rows.csv", "keyed.csv", f"{PACKS}/R1.txt")
    result = run("refunds", *files, "--format", "jsonl")
    assert [(row["id"], row["large"]) for row in rows(result)] == [
        ("A", True),
        ("C", False),
        ("R1", False),
    ]
    assert result.exit_code == 2
    *errors, count_line = result.stderr.splitlines()
    places = [line.split(": ")[0] for line in errors]
    assert places == ["bad.txt:1", "gone\\x1b[2J.txt", "big.txt", "rows.csv:3"]
    assert count_line == "3 answered, 4 errors"


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_a_crash_costs_one_pack_and_no_control_character_is_printed(project, form):
    result = run("refunds", PACKS, "--arm", "fragile", "--format", form)
    assert result.exit_code == 2
    assert "R2.txt: the arm fragile crashed: ZeroDivisionError" in result.stderr
    assert result.stdout.count("approve: Approve the refund") == 5
    assert "\x1b" not in result.stdout
    assert "[2J" in result.stdout


def test_flat_answers_take_one_line_each(project):
    lines = run("refunds", PACKS).stdout.splitlines()
    assert lines[0].split() == ["pack", "damaged", "large", "why"]
    assert lines[2].split() == [f"{PACKS}/R1.txt", "yes", "no", "Read", "it."]


def test_nested_answers_lose_nothing_in_a_table():
    out = io.StringIO()
    answer = {"parts": [{"name": "one " * 40, "sub": {"deep": [[7]]}}, {"name": "two"}]}
    write_table([AnswerRecord("rows.csv", "A", answer, {})], out)
    assert out.getvalue().startswith("rows.csv: A\n  parts\n    - name  one one")
    assert out.getvalue().split().count("one") == 40
    assert out.getvalue().split()[-7:] == ["sub", "deep", "-", "7", "-", "name", "two"]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "@SUM(A1)", "-2+3", " =1", "- item")),
        (["=A1", "b"], "'=A1; b"),
        ("\t=1", "'\\t=1"),
        *((amount, str(amount)) for amount in (-4766, -0.5, "-47.66")),
        (["a, b", "c"], "a, b\nc"),
        (None, ""),
        (True, "true"),
    ],
)
def test_a_spreadsheet_runs_no_cell(value, cell):
    assert csv_cell(value) == cell


def test_csv_keeps_late_columns_clashing_names_and_what_came_before_an_interrupt():
    def sheets():
        yield AnswerRecord("a.txt", "a", {"id": 1}, {"evidence": ["x"]})
        yield AnswerRecord("b.txt", "b", {"id": 2, "late": 3}, {"evidence": []})
        raise KeyboardInterrupt

    out = io.StringIO()
    with pytest.raises(KeyboardInterrupt):
        write_csv(sheets(), out)
    assert out.getvalue() == "file,pack_id,id,late,evidence\na.txt,a,1,,x\nb.txt,b,2,3,\n"


@pytest.mark.parametrize("live", [False, True])
def test_progress_counts_as_it_goes(monkeypatch, capsys, live):
    monkeypatch.setattr(progress, "monotonic", count(step=60).__next__)
    assert list(progress.with_progress("abc", live=live, total=3)) == ["a", "b", "c"]
    shown = capsys.readouterr()
    assert ("3/3" if live else "2 of 3") in shown.err
    assert shown.out == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--arm nope", "has no arm 'nope'"),
        ("--run-paid", "--arm: whole"),
        ("--model stub", "rules is a free arm"),
        ("--arm own --model stub", "--model does not apply"),
        ("--arm whole", "no model is set"),
        ("--arm own --run-paid --max-usd nan", "--max-usd must be"),
    ],
)
def test_a_mistaken_option_gets_one_line(project, options, cause):
    result = run("refunds", PACKS, *options.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_without_run_paid_no_socket_opens(project, server, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    result = whole(f"{PACKS}/R1.txt")
    assert result.exit_code == 2
    assert (result.stdout, "R1.txt" in result.stderr) == ("", True)
    assert "--run-paid" in result.stderr
    estimate = whole(PACKS, "--estimate", "--run-paid")
    assert (estimate.exit_code, estimate.stdout[:11]) == (0, "Estimate: 6")
    assert "not a model's answers" in whole(PACKS, "--model", "stub").stderr
    assert not (project.root / ".harness").exists()


def test_replies_are_bought_once_and_kept_out_of_the_committed_cache(project, server):
    bought = whole(PACKS, "--run-paid", "--concurrency", "2")
    assert bought.exit_code == 0
    assert [row["damaged"] for row in rows(bought)] == [True, False, True, False, True, True]
    assert rows(whole(PACKS)) == rows(whole(PACKS, "--run-paid")) == rows(bought)
    assert len(server.requests) == 6
    assert not project.files("snapshots")
    assert project.read(".harness/.gitignore") == "*\n"

    (project.root / ".harness").rename(project.root / "snapshots")
    committed = project.files("snapshots")
    assert rows(whole(PACKS, "--run-paid")) == rows(bought)
    assert (len(server.requests), project.files("snapshots")) == (6, committed)


def test_one_cap_holds_over_all_the_files(project, server):
    files = [f"{PACKS}/R{number}.txt" for number in (1, 2, 3)]
    result = whole(*files, "gone.txt", "--run-paid", "--max-calls", "2")
    assert (result.exit_code, len(server.requests), len(rows(result))) == (2, 2, 2)
    assert result.stderr.count("R3.txt: Reached the cap") == 1


def test_a_failed_call_and_an_unreadable_reply_are_told_apart(project, server):
    server.script(status(500), "cut")
    server.respond = lambda body: "No idea."
    files = [f"{PACKS}/R{number}.txt" for number in (1, 2, 3)]
    said = whole(*files, "--run-paid", "--concurrency", "1").stderr
    assert (said.count(": the call failed"), said.count(": the reply cannot be read")) == (2, 1)
    assert "--retry-set-aside buys it again" in said


def test_a_paid_row_says_what_the_station_changed_and_the_model_left_out(project, server):
    server.respond = lambda body: '{"damaged": true, "large": true}'
    [row] = rows(whole(f"{PACKS}/R1.txt", "--run-paid"))
    assert (row["large"], row["overridden"], row["left_out"]) == (False, ["large"], [])
    server.respond = lambda body: '{"large": true}'
    assert rows(whole(f"{PACKS}/R2.txt", "--run-paid"))[0]["left_out"] == ["damaged"]


def test_a_paid_function_is_gated_and_cached_too(project):
    assert run("refunds", PACKS, "--arm", "own").exit_code == 2
    for _ in range(2):
        assert run("refunds", PACKS, "--arm", "own", "--run-paid").exit_code == 0
    assert project.read("calls") == "x" * 6


def test_the_command_loads_nothing_heavy_until_it_runs():
    code = "import sys, harness.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"pydantic", "httpx", "rich", "tabulate"}.isdisjoint(loaded.stdout.split())
