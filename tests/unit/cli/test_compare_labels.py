import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import harness
from harness.cli import main

WORDS = ["invoice refund", "password locked", "parcel courier"]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scores(labels, answers, *options):
    """Each arm's score on 60 rows, which go round these labels and a log's answers."""
    with Path("t.csv").open("w", newline="") as file:
        rows = ([f"{WORDS[n % 3]} {n * 7919}", labels[n % 3], answers[n % 3]] for n in range(60))
        csv.writer(file).writerows([["text", "y", "log"], *rows])
    command = ["compare", "t.csv", "--label", "y", "--predicted", "log", "--format", "json"]
    result = CliRunner().invoke(main, [*command, *options], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return {arm["name"]: arm["score"] for arm in json.loads(result.stdout)["arms"]}


@pytest.mark.slow
def test_a_vector_is_graded_and_learned_in_its_order():
    found = scores(["[1,0,0]", "[0,1,0]", "[0,0,1]"], ["[1,0,0]"] * 3)
    assert (found["log"], found["learned"], found["learned-rules"]) == pytest.approx((1 / 3, 1, 1))


@pytest.mark.parametrize(
    ("labels", "answers", "positive"),
    [("001", "011", "0"), ("nny", "nyy", "No"), (["a;b", "a", "b"], ["a", "b", "b"], "A")],
)
def test_the_positive_label_is_obeyed(labels, answers, positive):
    assert scores(labels, answers, "--metric", "recall", "--positive", positive)["log"] == 0.5


@pytest.mark.slow
def test_no_floor_is_shipped_from_a_key_with_an_unknown_class(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    scores(["pay", "enter", "ship"], ["pay"] * 3, "--out", "kept")
    [data] = tmp_path.glob("kept/corpora/**/*.csv")
    data.write_text(data.read_text().replace("enter", "legal", 1))
    with pytest.raises(harness.InputError, match="'legal' is not one of"):
        harness.load("kept", "learned")
