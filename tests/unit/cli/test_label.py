"""`harness label`: from a table with no key to a decision."""

import re
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from harness import evaluate
from harness.board.app import create_app
from harness.cli import main
from harness.data.labels import Label, seen
from harness.project import Project
from harness.run import accepting
from harness.run.evaluation import Evaluation
from harness.run.saving.manifest import read_manifest
from support.labelling import write_table
from support.logged_tickets import label_queue, queue_of, write_tickets

LOGS = "--predicted gpt --predicted mini"
PROJECT = Path("tickets-labels")


@pytest.fixture
def truth(tmp_path, monkeypatch):
    """A table, and a command that starts neither pytest nor a server."""
    monkeypatch.chdir(tmp_path)
    # Another test's project would take the kit's name, and each command here would pick a new one.
    others = str(tmp_path.parent)
    monkeypatch.setattr(sys, "path", [place for place in sys.path if not place.startswith(others)])
    monkeypatch.setattr(import_module("harness.cli.label"), "serve", lambda *_: None)
    for module in ("start", "label_project"):
        monkeypatch.setattr(f"harness.starter.{module}.accept_first", lambda *_, **__: None)
    yield write_tickets(tmp_path / "tickets.csv", 120)
    sys.modules.pop("tickets_kit", None)


def harness(line):
    """Run a command as a new process would, with no kit imported."""
    sys.path[:] = [place for place in sys.path if not place.startswith(str(Path.cwd()))]
    sys.modules.pop("tickets_kit", None)
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def run(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        result = evaluate("tickets", progress=False)
    accepting.write_latest(Evaluation(Project(root)), result.rows)
    return result


def answers(result, arm):
    return {row.pack: row.answer for row in result.rows if row.arm == arm}


def test_floors_learn_from_the_logs_and_one_round_gives_a_verdict(truth):
    assert harness(f"label tickets.csv {LOGS} --usd-per-row 1 --error-cost 2").exit_code == 0
    before = run(root := PROJECT.resolve())
    said = [answers(before, arm) for arm in ("gpt", "mini", "learned")]
    disputed = {id for id in truth if len({str(each[id]) for each in said}) > 1}
    why = queue_of(root).why
    assert {id for id in why if why[id] == "disagreement"} == disputed > {"T0007", "T0003"}
    assert label_queue(root, truth) == len(disputed) + 50 < len(truth)
    after = run(root)
    assert answers(after, "learned") == answers(before, "learned")
    assert label_queue(root, truth) == 0
    assert after.decision.verdict != "no verdict"
    assert "floor-taught-by-logs" in {notice["code"] for notice in after.to_dict()["notices"]}


def test_a_log_that_stays_has_a_report_and_a_way_to_save_the_next_best(truth, monkeypatch):
    texts = [f"{queue} {n}" if n % 4 else f"help {n}" for n, queue in enumerate(truth.values())]
    logged = zip(truth, texts, truth.values(), strict=True)
    write_table(Path("tickets.csv"), [("id", "text", "GPT Said"), *logged])
    harness("label tickets.csv --predicted gpt_said --usd-per-row 0.001 --error-cost 2")
    run(root := PROJECT.resolve())
    project = Project(root)
    assert list(project.kit("tickets").answer.model_fields) == ["gpt_said"]
    assert not any(pack.key for pack in project.corpus("tickets").packs)
    packs = {pack.id: pack for pack in project.corpus("tickets").packs}
    for id, why in queue_of(root).why.items():
        label = Label(pack=id, seen=seen(packs[id]), why=why, answer={"gpt_said": truth[id]})
        project.label_files("tickets").add(label)
    rows = run(root).rows
    accepting.accept(Evaluation(Project(root)), rows)

    monkeypatch.chdir(root)
    monkeypatch.setattr("subprocess.run", lambda *_, **__: CompletedProcess([], 0))
    assert "tickets.html" in harness("accept").stdout
    assert "gpt_said" in (report := root / "reports/latest/tickets.html").read_text()
    client = create_app(root).test_client()
    assert "/kits/tickets/report.html" in client.get("/kits/tickets/").text
    assert "attachment" in client.get("/kits/tickets/report.html").headers["Content-Disposition"]

    refused = harness("save tickets saved").stderr
    assert ("nothing to ship" in refused, "with --arm" in refused) == (True, True)
    command = re.search(r"harness (save [^<]+)", client.get("/kits/tickets/label").text)[1]
    assert harness(command).exit_code == 0
    card = read_manifest(Path("DIR")).card
    assert card.labelled < card.rows == len(truth)
    accepting.accept(Evaluation(Project(root)), rows)
    assert not report.exists()


def test_compare_saves_before_a_reader_can_hang_up(truth, monkeypatch):
    def echo(text, **_):
        if "Verdict" in text:
            raise BrokenPipeError

    monkeypatch.setattr("click.echo", echo)
    with pytest.raises(BrokenPipeError):
        harness("compare tickets.csv --label gpt --input text --save saved")
    assert read_manifest(Path("saved")).card.score
    assert Path("tickets-report.html").exists()


def test_with_no_log_a_random_set_is_typed_and_that_is_all(truth, monkeypatch):
    monkeypatch.setattr("harness.board.label_queue.FIRST_LABELS", 40)
    assert harness("label tickets.csv --label queue --input text").exit_code == 0
    root = PROJECT.resolve()
    assert Counter(queue_of(root).why.values()) == {"random": 40}
    label_queue(root, truth)
    assert run(root).decision.use == "learned"
    assert label_queue(root, truth) == 0
    assert queue_of(root).choices("queue") == ["billing", "sales", "technical"]


def test_asking_again_takes_new_prices_and_loses_no_label_or_edit(truth):
    command = "label tickets.csv --label queue --input text --choices billing,sales,technical"
    harness(command)
    label_queue(root := PROJECT.resolve(), truth)
    assert harness(f"{command} --error-cost 3").exit_code == 0
    assert Project(root).stakes("tickets").wrong == 3
    assert "do not fit" in harness(command.replace("sales", "other")).stderr
    edited = (root / "harness.toml").read_text() + "# mine\n"
    (root / "harness.toml").write_text(edited)
    assert harness(f"{command} --error-cost 3").exit_code == 0
    assert "overwritten" in harness(f"{command} --error-cost 4").stderr
    assert harness(f"label {PROJECT}").exit_code == 0
    assert (root / "harness.toml").read_text() == edited
    assert {p.id: p.key["queue"] for p in Project(root).corpus("tickets").packs} == truth


@pytest.mark.slow
def test_a_project_with_only_a_log_is_labelled_beside_its_promise(truth):
    harness("compare tickets.csv --predicted gpt --input text --usd-per-row 1 --out tickets")
    promised = Path("tickets/harness.toml").read_text()
    assert harness("label tickets --error-cost 2").exit_code == 0
    run(root := PROJECT.resolve())
    assert 50 < label_queue(root, truth) < len(truth)
    assert run(root).decision.verdict != "no verdict"
    assert Path("tickets/harness.toml").read_text() == promised


def test_the_choices_are_the_logs_words_and_a_column_half_filled_is_kept(truth):
    rows = [("a b", "x", "x"), ("c d", "Error: 500", ""), ("e f", "y", "z"), ("g h", "y", "")]
    write_table(Path("tickets.csv"), [("text", "gpt", "Queue"), *rows])
    harness("label tickets.csv --predicted gpt --label queue")
    project = Project(PROJECT.resolve())
    assert project.kit("tickets").graded[0].kind.choices == ("x", "y", "z")
    assert sum(bool(pack.key) for pack in project.corpus("tickets").packs) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--label"),
        ("--predicted nobody", "nobody"),
        ("--label queue --choices one", "two or more"),
        ("--label queue --type queue=choice", "--choices"),
        ("--label a --label b --choices x,y", "COLUMN="),
        ("--predicted gpt --out tickets.csv", "in the way"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(truth, options, cause):
    result = harness(f"label tickets.csv {options}")
    assert (result.exit_code, cause in result.stderr, PROJECT.exists()) == (2, True, False)
