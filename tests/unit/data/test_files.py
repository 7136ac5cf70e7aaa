"""Packs that are PDFs or images, from the dataset to the wire."""

import base64
import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import harness
from harness import Dataset, Floor, InputError, PaidFunction, Trained, whole_arm
from harness.cli import main
from harness.data.corpus import load_corpus
from harness.project import Project
from harness.run.pins import prompt_pins
from support.loopback import Loopback
from support.manual import shell
from support.printing import PICTURE, pdf, png, printed
from support.tickets import KEYWORDS, WHOLE, Ticket, kit, models

SEES = whole_arm(Ticket, "Choose the queue.", name="sees", file=True, max_tokens=32)
FILES = {
    "a.pdf": (printed("Ticket\n  a charge"), "billing"),
    "b.PDF": (printed("Ticket\n  a crash"), "technical"),
    "c.pdf": (pdf(PICTURE), "technical"),
    "d.png": (png(), "billing"),
}
SETTINGS = '[kits.tickets]\nmodule = "tickets_job"\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("data/files").mkdir(parents=True)
    for name, (data, _) in FILES.items():
        Path("data/files", name).write_bytes(data)
    key = "".join(f"{name[0]},{queue}\n" for name, (_, queue) in FILES.items())
    Path("data/files/gold.csv").write_text(f"id,queue\n{key}")
    rows = "".join(f"{name[0]},files/{name},{queue}\n" for name, (_, queue) in FILES.items())
    Path("data/list.csv").write_text(f"id,Scan,queue\n{rows}")
    Path("tickets_job.py").write_text("from support.tickets import kit\nkit = kit()\n")
    yield
    sys.modules.pop("tickets_job", None)


@pytest.fixture
def server():
    with Loopback(lambda body: '{"queue": "billing"}', usage=lambda *_: (100, 10)) as loopback:
        yield loopback


def packs(data, **options):
    corpus = load_corpus(kit(), Dataset(data, **options))
    assert not corpus.errors
    return corpus.packs


def project(settings):
    Path("harness.toml").write_text(SETTINGS + settings)
    return Project(Path.cwd())


def statuses(result, arm):
    return [row.status for row in result.rows if row.arm == arm]


def test_a_folder_and_a_column_give_the_same_packs():
    folder, table = packs("data/files"), packs("data/list.csv")
    assert [(p.id, p.digest, p.file) for p in folder] == [(p.id, p.digest, p.file) for p in table]
    assert (table[0].text, table[0].file.read_bytes()) == (
        "Ticket\n  a charge\n",
        FILES["a.pdf"][0],
    )
    assert table[0].doc == {"id": "a", "scan": table[0].text}


def test_other_inputs_come_first_and_the_files_name_is_in_no_text():
    [pack] = packs([{"path": Path("data/files/a.pdf"), "from": "Ada", "queue": "billing"}])
    assert pack.text == "from: Ada\nTicket\n  a charge\n"
    assert SEES.plan(pack.blind)[0].parts[-1].text == "from: Ada\nThe document is attached."


def test_rows_with_no_id_are_named_after_their_files():
    shutil.copy("data/files/a.pdf", "Bill 7-b.pdf")
    first, twin = packs([{"path": "Bill 7-b.pdf", "queue": "billing"}] * 2)
    assert (first.id[:9], twin.id) == ("bill_7_b_", f"{first.id}-2")


def test_the_column_of_files_may_be_the_id():
    rows = [{"name": "data/files/a.pdf", "queue": "billing"}]
    [pack] = packs(rows, id="name")
    assert (pack.id, pack.text) == ("data/files/a.pdf", "Ticket\n  a charge\n")


def test_a_folder_that_has_text_packs_is_read_as_before():
    Path("data/files/gold.csv").unlink()
    Path("data/files/a.txt").write_text("typed\n")
    corpus = load_corpus(kit(), "data/files")
    assert [(pack.text, pack.file) for pack in corpus.packs] == [("typed\n", None)]
    assert (corpus.notices[0].code, corpus.notices[0].args) == (
        "documents-unread",
        {"documents": 4},
    )


@pytest.mark.parametrize(
    ("settings", "is_read", "notices"),
    [
        ("", False, 1),
        ("file = false", False, 0),
        ('file = "scan"', True, 0),
        ('inputs = "scan"', True, 0),
    ],
)
def test_a_project_reads_a_column_as_files_only_if_it_names_it(settings, is_read, notices):
    corpus = project(f'packs = "data/list.csv"\n{settings}').corpus("tickets")
    text = "Ticket\n  a charge\n" if is_read else "scan: files/a.pdf\n"
    assert (corpus.packs[0].text, sum(n.code == "file-column-unnamed" for n in corpus.notices)) == (
        text,
        notices,
    )


def test_a_missing_file_costs_its_own_row_and_names_that_are_no_files_stay_text():
    Path("data/files/a.pdf").unlink()
    corpus = load_corpus(kit(), "data/list.csv")
    assert [str(error) for error in corpus.errors] == [f"{Path('data/files/a.pdf')}: no such file"]
    assert len(corpus.packs) == 3
    shutil.rmtree("data/files")
    corpus = load_corpus(kit(), "data/list.csv")
    assert (corpus.packs[0].file, corpus.notices[0].code) == (None, "file-column-broken")


def test_digests_and_pins_follow_a_files_content_and_not_its_place():
    def state(folder):
        found = project(f'packs = "{folder}"')
        pins = [prompt_pins(found, "tickets", arm) for arm in (WHOLE, SEES)]
        return [pack.digest for pack in found.corpus("tickets").packs], *pins

    before = state("data/files")
    shutil.move("data/files", "moved")
    assert state("moved") == before
    Path("moved/a.pdf").write_bytes(FILES["a.pdf"][0] + b"\n")
    after = state("moved")
    assert [was == now for was, now in zip(before[0], after[0], strict=True)] == [
        False,
        *[True] * 3,
    ]
    assert (after[1] == before[1], after[2] == before[2]) == (True, False)


def test_a_scan_is_answered_only_by_an_arm_that_opens_it(server):
    def by_bytes(pack):
        return {"queue": dict(FILES.values())[pack.file.read_bytes()]}

    own = [
        Floor("opens", by_bytes),
        Trained("trained", lambda packs: by_bytes),
        PaidFunction("paid", by_bytes, version="1"),
        PaidFunction("paid-text", KEYWORDS.answer, version="1"),
    ]
    job = kit(KEYWORDS, WHOLE, SEES, *own, *harness.auto_floors())
    result = harness.evaluate(job, "data/files", models=models(server), run_paid=True)
    for arm in ("keywords", "whole", "paid-text", "learned"):
        assert statuses(result, arm) == ["answered", "answered", "scan", "scan"]
    for arm in ("sees", "opens", "trained", "paid"):
        assert statuses(result, arm) == ["answered"] * 4
    # Given an empty page, the keywords would have been right on c.
    scores = {arm["name"]: arm["score"] for arm in result.to_dict()["arms"]}
    assert (scores["keywords"], scores["opens"], len(server.requests)) == (0.5, 1, 6)
    assert "2 documents are scans" in str(result)
    stored = "".join(path.read_text() for path in Path(".harness/replies").rglob("*.json"))
    assert "billing" in stored
    assert base64.b64encode(png())[:20].decode() not in stored


def test_scans_give_a_text_arm_no_score_before_it_is_bought(server):
    result = harness.evaluate(kit(), "data/files", models=models(server))
    assert statuses(result, "whole") == ["unmeasured"] * 4


def test_trained_floors_learn_from_the_other_columns_of_photographs():
    rows = []
    for n in range(20):
        Path(f"{n}.png").write_bytes(png(shade=n))
        word, queue = [("charge", "billing"), ("crash", "technical")][n % 2]
        rows.append({"photo": f"{n}.png", "topic": word, "queue": queue})
    floors = kit(*harness.auto_floors()[:2])
    both = Dataset(rows, inputs=["photo", "topic"])
    assert harness.evaluate(floors, both).to_dict()["arms"][1]["score"] == 1
    alone = harness.evaluate(floors, Dataset(rows, inputs="photo"))
    assert set(statuses(alone, "learned-rules")) == {"scan"}


def test_a_kit_with_a_parser_refuses_a_scan_by_name():
    corpus = load_corpus(kit(parse=str.split), "data/files")
    assert [Path(error.file).name for error in corpus.errors] == ["c.pdf", "d.png"]
    assert corpus.packs[0].doc == ["Ticket", "a", "charge"]


@pytest.mark.parametrize("given", ["data/files", "data/list.csv"])
def test_answer_names_each_file_and_each_scan(given):
    project('packs = "data/files"')
    run = CliRunner().invoke(main, ["answer", "tickets", given, "--format", "jsonl"])
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(Path(row["file"]).name, row["queue"]) for row in rows] == [
        ("a.pdf", "billing"),
        ("b.PDF", "technical"),
    ]
    assert (run.exit_code, "c.pdf: this is a scan" in run.stderr) == (2, True)


def test_answer_reads_an_attachment_beside_other_inputs_only_when_told_to():
    project('packs = "data/files"')
    Path("new.csv").write_text("id,subject,attached\n1,hello,data/files/a.pdf\n")
    for flags, queue in (([], "technical"), (["--file", "attached"], "billing")):
        run = CliRunner().invoke(main, ["answer", "tickets", "new.csv", "--format=jsonl", *flags])
        assert json.loads(run.stdout)["queue"] == queue


@pytest.mark.parametrize(
    "settings", ['packs = "data/files"', 'packs = "data/list.csv"\nfile = "scan"']
)
def test_load_takes_a_file(settings):
    project(settings)
    answer = harness.load("tickets", "keywords")
    assert answer(Path("data/files/a.pdf")) == answer("data/files/a.pdf") == {"queue": "billing"}
    assert answer("Its text, with a charge") == {"queue": "billing"}
    for name, cause in (("data/files/d.png", "a scan"), ("gone.pdf", r"gone\.pdf: no such file")):
        with pytest.raises(InputError, match=cause):
            answer(name)


def test_load_opens_no_file_for_a_string_where_packs_are_texts():
    Path("data/files/z.txt").write_text("typed\n")
    project('packs = "data/files"')
    assert harness.load("tickets", "keywords")("data/files/a.pdf") == {"queue": "technical"}


@pytest.mark.slow
@pytest.mark.parametrize("given", ["data/files", "lists/list.csv"])
def test_compare_sets_text_against_file_and_keeps_the_files(given, server, monkeypatch):
    Path("lists").mkdir()
    table = Path("data/list.csv").read_text().replace("files/", "../data/files/")
    Path("lists/list.csv").write_text(table)
    for name, value in server.environ(model="gpt-4o").items():
        monkeypatch.setenv(name, value)
    options = "--label queue --model gpt-4o --send both --run-paid --format json --out kept"
    run = CliRunner().invoke(main, ["compare", given, *options.split()], catch_exceptions=False)
    found = json.loads(run.stdout)
    scores = {arm["name"]: arm["score"] for arm in found["arms"]}
    assert (scores["gpt-4o"], scores["gpt-4o-file"], len(server.requests)) == (0.25, 0.5, 6)
    shutil.rmtree("data")
    again = shell("pytest -q", "kept")
    assert (again.returncode, len(server.requests)) == (0, 6), again.stdout
    [latest] = Path("kept/reports/latest").glob(f"{found['kit']}.json")
    assert json.loads(latest.read_text())["arms"] == found["arms"]
