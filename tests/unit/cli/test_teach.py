"""`harness compare` on a table with few labels: a log or a model teaches the floors."""

import csv
import json
import random
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import harness
from harness.cli import main
from support.loopback import Loopback

LABELS, UNLABELLED = 50, 250


def ticket(number):
    """One word of forty decides the queue, and the labelled rows have only ten of those."""
    draw = random.Random(number)
    word = number % (10 if number < LABELS else 40)
    letters = "".join(random.Random(word).choices("abcdefghijklmnop", k=7))
    return f"{draw.getrandbits(40)} {letters} {draw.getrandbits(40)}", ("sales", "tech")[word % 2]


QUEUES = dict(map(ticket, range(LABELS + UNLABELLED)))
FRESH = dict(map(ticket, range(1000, 1040)))


@pytest.fixture(autouse=True)
def _tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    rows = [(n, text, queue * (n < LABELS)) for n, (text, queue) in enumerate(QUEUES.items())]
    log = [(n, queue.upper() + "-DESK") for n, queue in enumerate(QUEUES.values())]
    tables = {"few.csv": [("id", "text", "queue"), *rows], "log.csv": [("id", "queue"), *log]}
    for name, table in tables.items():
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    yield
    sys.modules.pop("few_kit", None)


@pytest.fixture
def server(monkeypatch):
    def reply(body):
        return json.dumps({"queue": QUEUES[body["messages"][-1]["content"]]})

    with Loopback(reply) as loopback:
        for name, value in loopback.environ(model="gpt-4o-mini").items():
            monkeypatch.setenv(name, value)
        yield loopback


def compare(options):
    words = f"compare few.csv --label queue --format json {options}".split()
    return CliRunner().invoke(main, words, catch_exceptions=False)


def taught(result):
    assert result.exit_code == 0, result.stderr
    said = [n["args"] for n in json.loads(result.stdout)["notices"] if n["code"] == "learned-from"]
    return next((args["logged"] for args in said if args["arm"] == "learned"), None)


def shipped_score():
    answer = harness.load(Path("kept"), "learned")
    return sum(answer(text)["queue"] == queue for text, queue in FRESH.items()) / len(FRESH)


@pytest.mark.slow
def test_a_mapped_log_teaches_what_is_kept_and_shipped_even_once_the_log_is_gone():
    words = "--map SALES-DESK=sales --map TECH-DESK=tech"
    assert taught(compare(f"--recorded gpt=log.csv {words} --out kept")) == {"gpt": UNLABELLED}
    assert shipped_score() == 1
    [log] = Path("kept").glob("corpora/few/recorded/gpt/*")
    log.unlink()
    assert shipped_score() == 1


@pytest.mark.slow
def test_answers_to_teach_from_are_priced_and_are_bought_only_when_asked_for(server):
    estimate = json.loads(compare("--model gpt-4o-mini --estimate").stdout)["estimate"]
    assert f"--teach {UNLABELLED}" in estimate
    assert taught(compare("--model gpt-4o-mini --teach 200")) is None
    assert not server.requests
    assert taught(compare("--model gpt-4o-mini --run-paid")) is None
    graded = len(server.requests)
    assert 0 < graded <= LABELS
    assert compare("--model gpt-4o-mini --run-paid --teach 200 --max-calls 20").exit_code == 2
    assert len(server.requests) <= graded + 20
    assert taught(compare("--model gpt-4o-mini --run-paid --teach 200")) == {"gpt-4o-mini": 200}
    assert taught(compare("--model gpt-4o-mini --out kept")) == {"gpt-4o-mini": 200}
    assert shipped_score() > 0.95
    assert len(server.requests) == graded + 200


@pytest.mark.parametrize("options", ["", "--model gpt-4o-mini --run-paid --until-decided"])
def test_teach_is_refused_where_it_would_buy_nothing(server, options):
    result = compare(f"--teach 10 {options}")
    assert result.exit_code == 2
    assert "--teach" in result.stderr
