import csv
import json
import random
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import harness
from harness.cli import main
from harness.data.table import read_table
from harness.project import Project
from support.loopback import Loopback
from support.manual import shell

WORDS = {"billing": ["charge", "invoice", "refund"], "technical": ["crash", "error", "freeze"]}


def ticket(number):
    """One in four has no telling word, so that only the model can know its queue."""
    queue, draw = [*WORDS][number % 2], random.Random(number)
    word = "hello" if number % 8 < 2 else draw.choice(WORDS[queue])
    filler = " ".join(draw.sample(["please", "today", "again", "help", "soon", "thanks"], 3))
    return {"Text": f"{word} {filler} {draw.getrandbits(24):x}", "Queue": queue}


def write(rows, name="tickets.csv"):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


ROWS = [ticket(number) for number in range(200)]
QUEUES = {row["Text"]: row["Queue"] for row in ROWS}


def right_reply(body):
    return json.dumps({"queue": QUEUES.get(body["messages"][-1]["content"], "billing")})


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    write(ROWS)
    yield
    sys.modules.pop("tickets_kit", None)


@pytest.fixture
def server(monkeypatch):
    with Loopback(right_reply) as loopback:
        for name, value in loopback.environ(model="gpt-4o-mini").items():
            monkeypatch.setenv(name, value)
        yield loopback


def compare(options, file="tickets.csv"):
    return CliRunner().invoke(main, ["compare", file, *options.split()], catch_exceptions=False)


def figures(options):
    result = compare(f"--label queue --format json {options}")
    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stdout)
    return found | {"arms": {arm["name"]: arm for arm in found["arms"]}, "said": result.stderr}


def codes(found):
    return [notice["code"] for notice in found["notices"]]


def read(file):
    return Path(file).read_text("utf-8")


def test_with_no_model_it_gives_the_floors_and_what_one_would_cost(learning_curve):
    found = figures("")
    assert "learning-curve" in codes(found)
    assert (found["packs"], found["decision"]["verdict"]) == (200, "no verdict")
    assert found["arms"]["learned"]["score"] > 0.75 > found["arms"]["commonest"]["score"]
    assert "one of 2 labels (billing, technical)" in found["said"]
    assert "--model openai --run-paid: 200 calls to buy" in found["said"]
    page = Path("tickets-report.html").read_text()
    assert "<svg" in page
    assert any(text in page for text in QUEUES)


def test_answers_made_elsewhere_are_priced_by_their_mistakes():
    rows = [{"id": n, **row, "gpt": "billing"} for n, row in enumerate(ROWS)]
    write(rows)
    write([{"id": row["id"], "queue": row["Queue"]} for row in rows], "log.csv")
    costs = "--positive billing --false-positive-cost 40 --false-negative-cost 5 --volume 1000"
    found = figures(
        f"--predicted gpt --recorded log=log.csv --usd-per-row 0.01 --metric f1 {costs}"
    )
    assert found["arms"]["gpt"]["monthly_error_usd"] == 20_000
    assert found["arms"]["gpt"]["score"] == pytest.approx(2 / 3, abs=1e-4)
    # A chain to `gpt`, which always gives one label, would send it nothing.
    assert [name for name in found["arms"] if "-then-" in name] == ["learned-then-log"]
    assert "Reads   text\n" in found["said"]


def test_the_prompts_examples_are_never_scored_and_a_new_row_buys_one_reply(server):
    write(rows := ROWS[:80])
    found = figures("--model gpt-4o-mini --run-paid")
    prompt = server.requests[0].body["messages"][0]["content"]
    asked = {request.body["messages"][-1]["content"] for request in server.requests}
    shown = {text for text in QUEUES if f"Record:\n{text}\n" in prompt}
    assert (len(shown), shown & asked, found["packs"]) == (8, set(), len(rows) - 8)
    assert {"gpt-4o-mini", "learned-then-gpt-4o-mini"} < found["arms"].keys()

    write([{"Text": f"aa {n}", "Queue": "billing"} for n in range(3)] + rows[::-1])
    figures("--model gpt-4o-mini --run-paid")
    assert len(server.requests) == len(asked) + 3

    write([row | {"Text": row["Text"] + "." * (row["Text"] == min(shown))} for row in rows])
    found = figures("--model gpt-4o-mini --run-paid")
    assert (found["packs"], len(server.requests)) == (len(rows) - 8, len(asked) + 3)
    [gone] = [notice for notice in found["notices"] if notice["code"] == "prompt-example-gone"]
    assert gone["args"] == {"rows": 1}
    assert Path(gone["text"].split()[-1]).parts[:2] == (".harness", "examples")


def test_a_row_with_no_label_is_not_bought_and_any_column_can_be_an_input(server):
    Path("prompt.txt").write_text("Route it.")
    write([row | {"Family": "toys", "Queue": row["Queue"] * (n < 6)} for n, row in enumerate(ROWS)])
    figures("--model gpt-4o-mini --prompt prompt.txt --run-paid")
    assert ["family: toys" in request.text for request in server.requests] == [True] * 6


def test_each_prompt_is_an_arm(server):
    for name in ("short", "long"):
        Path(f"{name}.txt").write_text(f'A {name} \\ """prompt""".')
    write(ROWS[:10])
    found = figures("--model gpt-4o-mini --prompt short.txt --prompt long.txt --run-paid")
    assert {"gpt-4o-mini-short", "gpt-4o-mini-long"} < found["arms"].keys()
    assert sum(r.text.startswith('A long \\ """prompt""".') for r in server.requests) == 10


@pytest.mark.parametrize("cell", [str, len])
def test_an_estimate_names_a_column_that_gives_the_label_away(cell):
    write([row | {"extra": cell(row["Queue"])} for row in ROWS[:40]])
    estimate = "--label queue --estimate"
    [notice] = json.loads(compare(f"{estimate} --format json").stdout)["notices"]
    assert (notice["code"], notice["args"]["column"]) == ("column-left-out", "extra")
    assert notice["text"] in compare(estimate).stdout
    assert codes(json.loads(compare(f"{estimate} --format json --input text").stdout)) == []


@pytest.mark.untraced
def test_a_renamed_table_buys_only_its_new_rows_and_lends_no_other_its_examples(server):
    options = "--label queue --model gpt-4o-mini --run-paid"
    for name, rows, calls in [("a", ROWS[:40], 36), ("b", ROWS[:60], 56), ("c", ROWS[60:80], 74)]:
        write(rows, f"{name}.csv")
        compare(options, f"{name}.csv")
        assert len(server.requests) == calls
    assert not any(row["Text"] in server.requests[-1].text for row in ROWS[:60])


@pytest.mark.slow
def test_a_project_has_only_the_columns_that_it_uses_and_the_id_of_its_model():
    rows = [{"Ref": f"r{n}", **row, "SSN": f"secret{n % 3}"} for n, row in enumerate(ROWS[:60])]
    write(rows[:30])
    Path("train.json").write_text(json.dumps(rows[30:]))
    write(rows[:30], "log.csv")
    figures(
        "--id ref --input text --train train.json --recorded a=log.csv --model openai --out kept"
    )
    files = [path for path in Path("kept").rglob("*") if path.is_file()]
    assert [path for path in files if b"secret1" in path.read_bytes()] == []
    assert tomllib.loads(read("kept/harness.toml"))["models"]["openai"]["model"]


def test_a_project_that_cannot_be_finished_leaves_nothing(monkeypatch):
    def fail(*_, **__):
        raise harness.InputError("failed")

    monkeypatch.setattr("harness.run.accepting.accept", fail)
    write(ROWS[:20])
    Path(".kept.unfinished-0/corpora").mkdir(parents=True)
    assert compare("--label queue --out kept").exit_code == 2
    assert list(Path().glob("*kept*")) == []


def test_the_working_folder_is_refused_before_anything_is_written(monkeypatch):
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    assert compare("--label queue --out .", "../tickets.csv").exit_code == 2
    assert list(Path().iterdir()) == []


def test_a_label_outside_the_code_page_is_escaped():
    write([row | {"Queue": "账单" if n % 2 else "技术"} for n, row in enumerate(ROWS[:20])])
    arguments = ["compare", "tickets.csv", "--label", "queue", "--estimate"]
    result = CliRunner(charset="cp1252").invoke(main, arguments)
    assert (result.exit_code, "\\u8d26" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--label qeue", "queue"),
        ("--label queue --input txt", "text"),
        ("--label queue --metric f2", "f2"),
        ("--label queue --metric f1", "--positive"),
        ("--label queue --predicted Queue", "right answers"),
        ("--label queue --run-paid", "--model"),
        ("--label queue --recorded log", "NAME=FILE"),
        ("--label queue --false-positive-cost 1 --false-negative-cost 2", "--positive"),
        ("--label queue --out .", "new or empty"),
        ("--label queue --report tickets.csv", ".html"),
    ],
)
def test_a_mistake_is_one_line(options, said):
    result = compare(options)
    assert (result.exit_code, said in result.stderr, result.stderr.count("\n")) == (2, True, 1)


@pytest.mark.slow
def test_it_is_kept_as_a_green_project_and_shipped(server, monkeypatch):
    found = figures("--model gpt-4o-mini --run-paid --error-cost 0.0003 --out evals")
    assert found["decision"]["use"] == "learned-then-gpt-4o-mini"
    calls = len(server.requests)
    for name in server.environ():
        monkeypatch.delenv(name)
    fits = {path: path.stat().st_mtime_ns for path in Path("evals/.harness/fits").iterdir()}
    run = shell("pytest -q", "evals")
    assert (run.returncode, len(server.requests)) == (0, calls), run.stdout
    assert (
        json.loads(Path("evals/reports/latest/tickets.json").read_text())["decision"]
        == found["decision"]
    )

    answer = harness.load("evals", max_calls=1)
    assert (answer("refund refund please"), len(server.requests)) == ({"queue": "billing"}, calls)
    assert (answer({"Text": "hello"}), len(server.requests)) == ({"queue": "billing"}, calls + 1)
    with pytest.raises(harness.InputError, match="cap"):
        answer("hello hello")
    write([{"Text": "crash crash today"}, {"Text": "hello"}], "new.csv")
    run = shell(
        "harness answer tickets ../new.csv --recommended --format jsonl 2>/dev/null", "evals"
    )
    assert [json.loads(line)["queue"] for line in run.stdout.splitlines()] == [
        "technical",
        "billing",
    ]
    assert {path: path.stat().st_mtime_ns for path in fits} == fits


def test_pandas_whole_numbers_are_labels():
    write([row | {"Queue": f"{len(row['Queue'])}.0"} for row in ROWS[:40]])
    assert "one of 2 labels (7, 9)" in figures("")["said"]


@pytest.mark.slow
def test_a_shipped_floor_needs_its_inputs_and_not_the_answers_that_it_replaces():
    write([row | {"Sender": "ann", "gpt": "billing"} for row in ROWS[:60]])
    figures("--predicted gpt --out evals")
    row = {"Text": "refund the invoice", "Sender": "bo"}
    assert harness.load("evals", "learned")(row) == {"queue": "billing"}
    for rows, status in (([row], 0), ([row | {"gpt": "x"}], 0), ([{"Text": "a", "Sendr": "b"}], 2)):
        write(rows, "new.csv")
        assert (
            shell("harness answer tickets ../new.csv --arm learned", "evals").returncode == status
        )


@pytest.mark.parametrize(
    ("ids", "options", "found"),
    [
        (lambda n: f"EX-{n}", "", True),
        (lambda n: f"EX-{n // 2}", "", False),
        (lambda n: f"EX-{n}" * bool(n), "", False),
        (lambda n: f"EX-{n}", "--input text --input claim_id", False),
    ],
)
def test_a_column_that_names_each_row_is_the_id_and_no_input(ids, options, found):
    write([{"Claim ID": ids(n), **row} for n, row in enumerate(ROWS[:20])])
    said = compare(f"--label queue --estimate {options}").stdout
    assert ("Ids     claim_id" in said) is found
    assert not found or "Reads   text\n" in said


@pytest.mark.slow
def test_from_a_log_to_a_project_that_ships_its_cascade_and_takes_new_rows():
    rows = [{"Claim ID": f"EX-{n}", **row, "Today": row["Queue"]} for n, row in enumerate(ROWS)]
    write(rows)
    options = "--predicted today --usd-per-row 3 --error-cost 20 --out kept"
    assert figures(options)["decision"]["use"] == "learned-then-today"

    new = [{"Claim ID": "N-1", "Text": "invoice refund soon"}, {"Claim ID": "N-2", "Text": "hello"}]
    write(new, "new.csv")
    done = shell("harness answer kept new.csv --recommended --format csv 2> said", Path.cwd())
    answers = csv.DictReader(done.stdout.splitlines())
    assert done.returncode == 0
    assert [(a["id"], a["queue"], a["send_to"]) for a in answers] == [
        ("N-1", "billing", ""),
        ("N-2", "", "today"),
    ]
    assert [one.send_to for one in harness.load("kept").predict(new)] == [None, "today"]
    route = harness.load("kept", then=lambda given: {"queue": f"asked about {given}"})
    assert route(new[0]) == {"queue": "billing"}
    assert route("hello") == {"queue": "asked about hello"}

    more = [{**rows[0], "Claim ID": f"EX-{n}", **ticket(n)} for n in range(200, 230)]
    write(rows + more, "kept/corpora/tickets/tickets.csv")
    run = shell("pytest -q -m 'floors or pins' --limit 5", Path("kept"))
    assert run.returncode == 1
    assert "arm commonest: its data has changed" in run.stdout
    assert "of 200 packs" in run.stdout


def test_the_table_is_read_once(monkeypatch):
    opened, real_open = [], Path.open

    def counting(path, *args, **options):
        opened.append(path.name)
        return real_open(path, *args, **options)

    write(ROWS[:40], "train.csv")
    write(ROWS[40:80])
    monkeypatch.setattr(Path, "open", counting)
    read_table("tickets.csv")
    once = opened.count("tickets.csv")
    opened.clear()
    assert compare("--label queue --train train.csv --estimate").exit_code == 0
    # The scored file's first lines are also read, to see whether it is a predictor's log.
    assert opened.count("tickets.csv") - 1 == opened.count("train.csv") == once > 0


@pytest.mark.slow
def test_a_warning_is_shown_wherever_the_result_is_and_no_file_names_this_machine(tmp_path):
    rows = [{"id": n, **row, "Desk": len(row["Queue"])} for n, row in enumerate(ROWS[:40])]
    write(rows)
    write([{"id": row["id"], "queue": "billing"} for row in rows], "log.csv")
    found = figures(f"--input text --input desk --recorded log={tmp_path / 'log.csv'} --out kept")
    assert "column-holds-label" in codes(found)
    header = json.loads(read("kept/snapshots/grades/tickets/kit.json"))["header"]
    assert "column-holds-label" in codes(header)
    pages = [read("tickets-report.html"), read("kept/reports/tickets.md")]
    for shown in (*pages, compare("--label queue").stdout):
        assert "column desk copies" in " ".join(shown.split())
    files = [path for path in Path("kept").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in files if str(tmp_path).encode() in path.read_bytes()] == []


@pytest.mark.slow
def test_a_project_ships_its_floor_and_its_cascade_with_the_data_gone():
    write(
        [
            {"Sender": "ann", "Note": r["Text"], "Queue": r["Queue"], "Today": r["Queue"]}
            for r in ROWS
        ]
    )
    options = "--predicted today --usd-per-row 3 --error-cost 20 --out kept"
    assert figures(options)["decision"]["use"] == "learned-then-today"
    new = [{"Note": note, "Sender": "ann"} for note in ("invoice refund", "crash error", "hello")]
    write(new, "new.csv")
    shutil.copytree("kept", "shipped", ignore=shutil.ignore_patterns("corpora"))

    def answers(folder):
        route = harness.load(folder, then=lambda given: {"queue": "sent on"})
        with pytest.raises(harness.InputError, match="sender"):
            route({"Note": "refund"})
        loaded = [route(row | {"Unused": "crash"})["queue"] for row in new]
        sys.modules.pop("tickets_kit", None)
        done = shell(f"harness answer {folder} new.csv --arm learned --format csv", Path.cwd())
        return loaded, done.returncode, done.stdout

    shipped = answers("shipped")
    assert shipped[:2] == (["billing", "technical", "sent on"], 0)
    assert shipped == answers("kept")
    write([{"Note": "refund", "Sendr": "ann"}], "new.csv")
    assert shell("harness answer shipped new.csv --arm learned", Path.cwd()).returncode == 2


def test_a_large_table_is_split_once_and_its_project_keeps_that_split(monkeypatch):
    for module in ("data.listing", "starter.comparison"):
        monkeypatch.setattr(f"harness.{module}.LARGE", 100)
    words = ["compare", "tickets.csv", "--label", "Queue"]
    done = CliRunner().invoke(main, [*words, "--out", "kept"])
    assert "40 rows scored, and 160 to learn from" in done.output
    assert "split once" in Path("tickets-report.html").read_text("utf-8")
    kept = Project(Path("kept").resolve()).corpus("tickets")
    assert (len(kept.packs), len(kept.examples)) == (40, 160)
    # A fifth of so few clusters would show little.
    few = CliRunner().invoke(main, [*words, "--cluster", "Queue", "--estimate"])
    assert "200 rows scored" in few.output
