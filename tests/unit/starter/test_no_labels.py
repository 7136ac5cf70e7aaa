"""From a log with no labels to a promise, a project and a shipped floor."""

import csv
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest
from click.testing import CliRunner
from pydantic import BaseModel

import harness
from harness import Confident, Dataset, Floor, InputError, Kit, Recorded, Stakes, Trained
from harness.board.app import create_app
from harness.board.export import export
from harness.cli.compare import compare
from harness.data.labels import Label, seen
from harness.project import Project

WORDS = {"billing": "refund", "account": "password", "shipping": "parcel"}
FILLER = [f"{a}{b}" for a in ("ba", "co", "di", "fu", "ge") for b in ("lm", "ns", "rt", "xy", "pq")]


class Ticket(BaseModel):
    gpt: Literal["billing", "account", "shipping"]


def log(count):
    """A quarter of the tickets have no clue to their answer. Each looks like a formula."""
    rng, rows = random.Random(1), []
    for number in range(count):
        queue = rng.choice(list(WORDS))
        clue = [WORDS[queue]] if number % 4 else []
        rows.append({"text": " ".join(["=1+1", *rng.sample(FILLER, 6), *clue]), "gpt": queue})
    return rows


def by_keyword(pack):
    for queue, word in WORDS.items():
        if word in pack.text:
            return Confident({"gpt": queue}, 0.9)
    return Confident({"gpt": "billing"}, 0.3)


def evaluate(data, *arms, **options):
    kit = Kit(name="tickets", answer=Ticket, arms=arms or [Floor("keyword", by_keyword)])
    return harness.evaluate(kit, data, **{"agreement": 0.95, **options})


def write(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def run(*options):
    result = CliRunner().invoke(compare, ["log.csv", *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_free_code_takes_the_rows_that_it_is_sure_of_and_the_saving_follows():
    arms = Floor("keyword", by_keyword), Recorded("gpt", "gpt", usd_per_pack=0.002)
    result = evaluate(log(400), *arms, stakes=Stakes(volume=100_000, wrong=1))
    floor = [row.confidence for row in result.rows if row.arm == "keyword"]
    share, decision = floor.count(0.9) / 120, result.to_dict()["decision"]
    assert (decision["use"], len(floor)) == ("keyword-then-gpt", 120)
    assert (decision["free_share"], decision["agreement"]) == (share, 1)
    assert decision["monthly_saving_usd"] == round(200 * share)
    assert decision["curve"][-1]["free_share"] == 1 > decision["curve"][-1]["agreement"]


def test_a_floor_with_no_confidence_takes_nothing():
    result = evaluate(log(400), Floor("guess", lambda pack: {"gpt": "billing"}))
    assert (result.decision.use, result.to_dict()["decision"]["free_share"]) == ("log", 0)


def test_part_of_a_run_promises_nothing():
    assert evaluate(log(400), limit=100).to_dict()["decision"]["free_share"] is None


def test_a_short_log_is_told_a_length_that_is_enough():
    short = evaluate(log(100)).to_dict()["decision"]
    assert (short["verdict"], short["use"], short["free_share"]) == ("no verdict", "log", None)
    assert short["more_packs"] == 100
    assert evaluate(log(200)).to_dict()["decision"]["free_share"] > 0.5


def test_failed_and_blank_answers_are_counted_and_named():
    rows = [{"id": f"t{n}", **row} for n, row in enumerate(log(300))]
    for place, answer in ((3, ""), (5, "RateLimitError: 429"), (8, "I cannot help")):
        rows[place]["gpt"] = answer
    notices = {n["code"]: n["args"] for n in evaluate(rows).to_dict()["notices"]}
    assert notices["log-answers-missing"] == {"rows": 3, "first": ["t3", "t5", "t8"]}


@pytest.mark.parametrize(("case", "failed"), [(str.lower, 3), (str.title, 3), (str.upper, 2)])
def test_a_bare_error_is_a_failed_call_unless_it_is_written_like_the_classes(case, failed):
    rows = [{**row, "gpt": case(row["gpt"])} for row in log(60)]
    for place, answer in enumerate(("error: timeout", "Traceback (most recent call", "ERROR")):
        rows[place]["gpt"] = answer
    write("log.csv", rows)
    notices = json.loads(run("--predicted=gpt", "--format=json").stdout)["notices"]
    assert [n["args"]["rows"] for n in notices if n["code"] == "log-answers-missing"] == [failed]


@pytest.mark.slow
def test_the_board_shows_agreement_and_no_label_replaces_the_log():
    write("log.csv", [{"id": f"t{n}", **row} for n, row in enumerate(log(300))])
    run("--predicted=gpt", "--agreement=0.85", "--out=kept")
    root = Path("kept").resolve()
    client = create_app(root).test_client()
    assert export(root, Path("site")) == 2
    pages = [client.get(url).text for url in ("/", "/kits/log/")]
    for page in (*pages, *(file.read_text("utf-8") for file in Path("site").rglob("*.html"))):
        assert "Free code can take" in page
        assert not re.findall(r"(?i)\b(?:accuracy|right|wrong)\b", page)
    for page in ("label", "label?review=1", "try", "packs", "history", "plot.svg"):
        assert client.get(f"/kits/log/{page}").status_code == 404

    pack = Project(root).corpus("log").packs[0]
    other = {"gpt": min(WORDS.keys() - {pack.key["gpt"]})}
    label = Label(pack=pack.id, seen=seen(pack), why="review", answer=other)
    Project(root).label_files("log").add(label)
    assert Project(root).corpus("log").packs[0].key == pack.key


def test_no_cluster_or_duplicate_is_both_learned_from_and_tested_on():
    rows = [{**row, "customer": f"c{n // 2}"} for n, row in enumerate(log(200))]
    rows += [{**row, "text": row["text"].upper(), "customer": ""} for row in rows[:50]]
    customer = {row["text"].lower(): row["customer"] for row in reversed(rows)}
    learned, tested = set(), set()

    def fit(packs):
        learned.update(customer[pack.text.lower()] for pack in packs)
        return lambda pack: tested.add(customer[pack.text.lower()]) or by_keyword(pack)

    evaluate(Dataset(rows, cluster="customer"), Trained("spy", fit))
    assert (len(learned), len(tested), learned & tested) == (70, 30, set())


def test_the_pages_have_the_plot_and_claim_no_accuracy(tmp_path):
    evaluate(log(300), *harness.auto_floors()).write(tmp_path / "report")
    pages = {file.name: file.read_text("utf-8") for file in (tmp_path / "report").iterdir()}
    assert "(tickets.svg)" in pages["tickets.md"]
    assert "<svg" in pages["tickets.html"]
    for name in ("tickets.md", "tickets.details.md", "summary.md", "tickets.html"):
        # The definitions of words claim nothing.
        body = re.sub(r'(?s)<style>.*?</style>|<dd>.*?</dd>|title=".*?"', "", pages[name])
        assert not re.findall(r"(?i)\baccuracy\b|\bright\b", body), name


@pytest.mark.parametrize("share", [0.0, 1.0, 95, "most"])
def test_agreement_is_a_share(share):
    with pytest.raises(InputError, match="agreement"):
        evaluate(log(10), agreement=share)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ([], "--predicted"),
        (["--predicted", "gpt", "--error-cost", "1"], "--error-cost"),
        (["--predicted", "gpt", "--run-paid"], "--label"),
        (["--label", "gpt", "--agreement", "0.9"], "--agreement"),
    ],
)
def test_options_that_do_not_suit_are_named(options, named):
    write("log.csv", log(10))
    with pytest.raises(InputError, match=named):
        run(*options)


def test_the_disagreements_can_be_labelled_and_given_back():
    write("log.csv", log(300))
    options = "--predicted", "gpt", "--agreement", "0.85"
    run(*options)
    sheet = Path("log-disagreements.csv")
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    assert all(row["document"].startswith('="=1+1') for row in rows)
    assert all(row["gpt"] != row["free_code"] for row in rows)
    page = Path("log-report.html")
    assert page.read_text("utf-8").count("=1+1") == len(rows)
    for row, side in zip(rows, ("free_code", "free_code", "gpt"), strict=False):
        row["your_label"] = row[side]
    write(sheet, rows)
    filled = sheet.read_bytes()
    assert "matches 2, and the log 1" in run(*options, "--no-row-text").output
    assert "=1+1" not in page.read_text("utf-8")
    assert sheet.read_bytes() == filled


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["number", "total"], ["fields"]])
def test_extraction(columns):
    rng, rows = random.Random(2), []
    for _ in range(250):
        given = {"number": f"A{rng.randrange(10**5)}", "total": f"{rng.randrange(900)}.50"}
        text = f"{' '.join(rng.sample(FILLER, 4))} Invoice {given['number']} total {given['total']}"
        rows.append({"text": text, **(given if columns[1:] else {"fields": json.dumps(given)})})
    write("log.csv", rows)
    named = [f"--predicted={column}" for column in columns]
    decision = json.loads(run(*named, "--format", "json", "--out", "kept").stdout)["decision"]
    assert decision["free_share"] > 0.5
    assert decision["agreement"] == 1


@pytest.mark.slow
def test_a_kept_project_is_green_and_ships_the_fit_that_was_tested():
    rows = [{"id": f"t{n}", **row} for n, row in enumerate(log(400))]
    write("log.csv", rows)
    decision = json.loads(run("--predicted=gpt", "--format=json", "--out=kept").stdout)["decision"]
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="kept", check=True)
    record = Project(Path("kept").resolve()).corpus("log").packs

    def shipped():
        answer = harness.load("kept", then=lambda text: {"gpt": None})
        return [answer(pack.text)["gpt"] for pack in record]

    given = shipped()
    same = [g in (None, pack.key["gpt"]) for g, pack in zip(given, record, strict=True)]
    assert 1 - given.count(None) / len(given) == pytest.approx(decision["free_share"])
    assert sum(same) / len(same) == pytest.approx(decision["agreement"])

    # A log that has since changed is no reason to fit again.
    write("kept/corpora/log/log.csv", [{**row, "gpt": "billing"} for row in rows[:-1]] + rows[-1:])
    assert shipped() == given
    shutil.rmtree("kept/.harness")
    with pytest.raises(InputError, match="no longer the fit"):
        shipped()
    write("kept/corpora/log/log.csv", rows)
    assert shipped() == given
