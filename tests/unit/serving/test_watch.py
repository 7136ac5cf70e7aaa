"""From a predictor's log to `harness watch`, and on to `harness compare`."""

import csv
import json
import os
import pickle
import random
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

import harness
from harness.cli import main
from harness.serving.log import read_log

TOPICS = {
    "billing": "invoice charged refund payment receipt overcharge bill fee",
    "login": "password locked account username reset signin code access",
    "delivery": "parcel courier late tracking package address lost driver",
    "garden": "roses compost hedge seedling mower weeds tulips spade",
}
KNOWN = list(TOPICS)[:3]


def texts(count, topics=KNOWN, seed=1):
    draw = random.Random(seed)
    return [" ".join(draw.sample(TOPICS[draw.choice(topics)].split(), 5)) for _ in range(count)]


def topic(text):
    return next(name for name, words in TOPICS.items() if text.split()[0] in words.split())


def gpt(text):
    return {"gpt": topic(text)}


def write(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        sheet = csv.DictWriter(file, rows[0])
        sheet.writeheader()
        sheet.writerows(rows)


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def watch(folder, *options, status=0):
    result = run("watch", folder, "log.jsonl", "--format", "json", *options, status=status)
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A hand-over from a log, and a floor that learned from labels and ships alone."""
    folder = tmp_path_factory.mktemp("saved")
    with chdir(folder):
        write("old.csv", [{"text": text, **gpt(text)} for text in texts(300, seed=0)])
        run("compare", "old.csv", "--predicted", "gpt", "--usd-per-row", 0.002, "--save", "router")
        run("compare", "old.csv", "--label", "gpt", "--save", "alone", "--save-arm", "learned")
    return folder


@pytest.fixture
def router(saved):
    return saved / "router"


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("harness.serving.audit._chance", random.Random(0).random)


def test_nothing_is_logged_or_audited_unless_asked(router):
    asked = []
    predictions = harness.load(router, then=lambda text: asked.append(text) or gpt(text)).predict(
        texts(100)
    )
    assert len(asked) == sum(one.answered_by == "gpt" for one in predictions)
    assert not list(Path().iterdir())


def test_usual_traffic_is_silent_and_its_figures_add_up(router):
    asked, rows = [], texts(300)
    predictor = harness.load(
        router, then=lambda text: asked.append(text) or gpt(text), log="log.jsonl", audit=0.2
    )
    predictions = predictor.predict([*rows, None])
    assert predictions[:-1] == harness.load(router, then=gpt).predict(rows)
    passed = sum(one.answered_by == "gpt" for one in predictions)
    found = watch(router)
    assert (found["alarms"], found["rows"], found["unread"], found["waiting"]) == ([], 300, 1, 0)
    assert 40 < found["audited"] < 80
    assert found["passed_on"]["share"] == passed / 300
    assert found["changed"]["rows"] == len(asked) - passed
    assert (found["changed"]["share"], found["changed"]["limit"]) == (0, 0.05)
    assert found["wrong"]["share"] is None
    assert found["usd_per_row"] == pytest.approx(0.002 * passed / 300)
    assert found["audit_usd"] == pytest.approx(0.002 * (len(asked) - passed))


@pytest.mark.slow
def test_a_new_class_rings_and_training_again_takes_it_in(router):
    predictor = harness.load(router, then=gpt, log="log.jsonl", audit=0.5)
    predictor.predict(texts(100) + texts(400, [*KNOWN, "garden"], seed=2))
    found = watch(router, status=1)
    assert 100 < found["unfamiliar"]["alarm"] < 300
    assert {topic(row["text"]) for row in found["unfamiliar"]["examples"]} == {"garden"}

    run("compare", "log.jsonl", "--save", "next")
    again = harness.load("next").predict(rows := texts(60, list(TOPICS), seed=3))
    kept = [(one.answer, gpt(row)) for one, row in zip(again, rows, strict=True) if one.answer]
    assert {free["gpt"] for free, _ in kept} == set(TOPICS)
    assert all(free == right for free, right in kept)
    assert "another saved version" in run("watch", "next", "log.jsonl", status=2).output
    harness.load("next", log="log.jsonl").predict(texts(10))
    assert watch("next")["rows_of_other_versions"] == 500


@pytest.mark.slow
def test_training_never_takes_a_free_answer_and_scores_only_the_audit(router):
    moved = {"billing": "money"}

    def then(text):
        return {"gpt": moved.get(topic(text), topic(text))}

    rows = list(dict.fromkeys(texts(400, list(TOPICS))))
    harness.load(router, then=then, log="log.jsonl", audit=0.5).predict(rows)
    assert "changed" in watch(router, status=1)["alarms"]
    run("compare", "log.jsonl")
    table = list(map(json.loads, Path(".harness/logs/log.jsonl").read_text().splitlines()))
    entries = {entry.inputs["text"]: entry for entry in read_log(Path("log.jsonl")).entries}
    assert {row["gpt"] for row in table} == {"money", "login", "delivery", "garden"}
    assert {row["text"] for row in table} == {
        text for text, entry in entries.items() if entry.audited or not entry.is_free
    }
    scored = [entries[row["text"]] for row in table if row["audit_split"] == "test"]
    assert {(one.audited, one.is_free) for one in scored} == {(True, True), (True, False)}


def test_with_no_then_the_audit_goes_out_as_a_sheet_and_comes_back(router):
    rows = ["=1+1 invoice", *texts(59)]
    harness.load(router, log="log.jsonl", audit=1).predict(rows)
    found = watch(router, "--sheet", "rows.csv")
    assert (found["waiting"], found["changed"]["share"]) == (60, None)
    assert "not measured" in run("watch", router, "log.jsonl").output
    run("compare", "log.jsonl", status=2)
    run("watch", router, "log.jsonl", "--sheet", "rows.csv", status=2)

    sheet = list(csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines()))
    assert sheet[0]["text"] == '="=1+1 invoice"'
    assert not any(row["gpt"] for row in sheet)
    write("rows.csv", [row | {"gpt": "other"} for row in sheet])
    # The promise was agreement with the log, of which labels say nothing.
    found = watch(router, "--labels", "rows.csv")
    assert (found["waiting"], found["wrong"]["limit"], found["changed"]["share"]) == (0, None, None)
    assert watch(router, "--answers", "rows.csv", status=1)["alarms"] == ["changed"]
    size = Path("log.jsonl").stat().st_size
    watch(router, "--answers", "rows.csv", status=1)
    assert Path("log.jsonl").stat().st_size == size


def test_answers_to_passed_on_rows_alone_measure_and_promise_nothing(router):
    rows = texts(80, list(TOPICS))
    predictions = harness.load(router, log="log.jsonl", audit=1).predict(rows)
    passed = [text for text, one in zip(rows, predictions, strict=True) if one.send_to]
    write("back.csv", [{"Text": text, **gpt(text)} for text in passed])
    assert watch(router, "--answers", "back.csv", status=1)["changed"]["share"] is None
    run("compare", "log.jsonl", status=2)


@pytest.mark.slow
def test_a_floor_alone_is_held_to_its_labels_and_trains_again_from_them(saved):
    rows = [{"id": n, "text": text} for n, text in enumerate(texts(80))]
    harness.load(saved / "alone", log="log.jsonl", audit=1).predict(rows)
    write("labels.csv", [{"id": row["id"], **gpt(row["text"])} for row in rows])
    found = watch(saved / "alone", "--labels", "labels.csv")
    assert (found["wrong"]["share"], found["wrong"]["rows"], found["usd_per_row"]) == (0, 80, 0)
    assert "rows scored" in run("compare", "log.jsonl").output
    write("labels.csv", [{"id": float(row["id"]), "gpt": "other"} for row in rows[:20]])
    assert watch(saved / "alone", "--labels", "labels.csv", status=1)["alarms"] == ["wrong"]


def test_labels_on_complaints_alone_do_not_ring(saved):
    rows = list(dict.fromkeys(texts(400)))
    harness.load(saved / "alone", log="log.jsonl", audit=1).predict(rows)
    write("labels.csv", [{"text": text, "gpt": "other"} for text in rows[:360:60]])
    found = watch(saved / "alone", "--labels", "labels.csv")
    assert found["wrong"]["flagged"] == found["wrong"]["rows"] == 6


@pytest.mark.parametrize("table", ["text,queue\nhello,login\n", "gpt\nlogin\n", "text,gpt\nx,y\n"])
def test_labels_that_cannot_be_placed_are_bad_input(router, table):
    harness.load(router, log="log.jsonl").predict(texts(3))
    Path("labels.csv").write_text(table)
    refused = run("watch", router, "log.jsonl", "--labels", "labels.csv", status=2)
    assert "labels.csv" in refused.output


def test_a_rows_text_cannot_drive_the_terminal(router):
    wild = {"gpt": "\x1b[2J \x9b \u202eroses"}
    harness.load(router, then=lambda _: wild, log="log.jsonl", audit=1).predict(texts(3))
    shown = CliRunner().invoke(main, ["watch", str(router), "log.jsonl"], color=True).output
    assert "roses" in shown
    assert not {"\x1b", "\x9b", "\u202e"} & set(shown)


def test_a_failing_log_or_audit_costs_no_answer(router, caplog):
    def broken(text):
        raise RuntimeError("down")

    rows = texts(20)
    expected = [one.answer for one in harness.load(router).predict(rows)]
    predictor = harness.load(router, then=broken, log="logs.jsonl", audit=1)
    assert [one.answer for one in predictor.predict(rows)] == expected
    assert all("down" in entry.error for entry in read_log(Path("logs.jsonl")).entries)
    Path("logs.jsonl").unlink()
    Path("logs.jsonl").mkdir()
    assert [one.answer for one in predictor.predict(rows)] == expected
    assert [record.levelname for record in caplog.records] == ["WARNING"]


def test_a_pickled_copy_does_not_log(router):
    predictor = harness.load(router, log="log.jsonl")
    before = Path("log.jsonl").read_bytes()
    assert len(pickle.loads(pickle.dumps(predictor)).predict(texts(3))) == 3
    assert Path("log.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    "options",
    [{"log": "mine.csv"}, {"log": "."}, {"log": "mine.csv/x"}, {"log": "new.jsonl", "audit": 5}],
)
def test_a_bad_place_or_share_is_refused_at_loading(router, options):
    Path("mine.csv").write_text("text\nhello\n")
    with pytest.raises(harness.InputError):
        harness.load(router, **options)
    assert os.listdir() == ["mine.csv"]  # noqa: PTH208
    assert Path("mine.csv").read_text() == "text\nhello\n"
