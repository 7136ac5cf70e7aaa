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
from harness.data.labels import seen
from harness.project import Project
from harness.run.pins import prompt_pins
from support.loopback import Loopback
from support.manual import shell
from support.printing import PICTURE, pdf, png, printed
from support.scanning import install_engine
from support.tickets import KEYWORDS, WHOLE, Ticket, kit, models

SEES = whole_arm(Ticket, "Choose the queue.", name="sees", file=True, max_tokens=32)
FILES = {
    "a.pdf": (printed("Ticket\n  a charge"), "billing"),
    "b.PDF": (printed("Ticket\n  a crash"), "technical"),
    "c.pdf": (pdf(PICTURE), "technical"),
    "d.png": (png(), "billing"),
}
# What the stand-in for OCR reads in a picture of each shade.
SAID = {0: "a scanned charge", 128: "a scanned crash"}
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


def by_bytes(pack):
    return {"queue": dict(FILES.values())[pack.file.read_bytes()]}


def own_ocr(pack):
    return by_bytes(pack) if pack.is_scan else KEYWORDS.answer(pack)


def test_arms_that_open_a_scan_need_no_ocr_and_keep_their_replies_with_it(server, monkeypatch):
    called = []
    paid = PaidFunction("paid", lambda pack: called.append(pack) or by_bytes(pack), version="1")
    job = kit(Floor("opens", own_ocr), SEES, Trained("trained", lambda packs: by_bytes), paid)
    for _ in ("without", "with"):
        result = harness.evaluate(job, "data/files", models=models(server), run_paid=True)
        for arm in ("sees", "opens", "trained", "paid"):
            assert statuses(result, arm) == ["answered"] * 4
        assert (len(server.requests), len(called)) == (4, 4)
        install_engine(monkeypatch, SAID)
    stored = "".join(path.read_text() for path in Path(".harness/replies").rglob("*.json"))
    assert "billing" in stored
    assert base64.b64encode(png())[:20].decode() not in stored


@pytest.mark.parametrize("reads_text", [KEYWORDS, WHOLE, harness.auto_floors()[-1]])
def test_an_arm_that_reads_a_scans_text_stops_the_run_before_it_buys(server, reads_text):
    job = kit(Floor("opens", own_ocr), reads_text, SEES)
    with pytest.raises(InputError, match=r"(c\.pdf|d\.png).*pytest-floors\[ocr\]"):
        harness.evaluate(job, "data/files", models=models(server), run_paid=True)
    assert not server.requests


def test_a_function_that_was_stopped_at_a_scan_reads_it_once_ocr_is_there(monkeypatch):
    job = kit(Floor("opens", own_ocr), PaidFunction("paid", KEYWORDS.answer, version="1"))
    with pytest.raises(InputError, match=r"\[ocr\]"):
        harness.evaluate(job, "data/files", run_paid=True)
    install_engine(monkeypatch, SAID)
    assert statuses(harness.evaluate(job, "data/files", run_paid=True), "paid") == ["answered"] * 4


def test_with_ocr_a_model_is_compared_on_the_text_and_on_the_picture(server, monkeypatch):
    install_engine(monkeypatch, SAID)
    job = kit(KEYWORDS, WHOLE, SEES)
    result = harness.evaluate(job, "data/list.csv", models=models(server), run_paid=True)
    assert result.to_dict()["arms"][0]["score"] == 1
    sent = [str(request) for request in server.requests]
    assert (len(sent), sum("scanned charge" in request for request in sent)) == (8, 1)


def test_a_label_holds_with_ocr_and_a_grade_does_not(monkeypatch):
    before = packs("data/list.csv")
    install_engine(monkeypatch, SAID)
    after = packs("data/list.csv")
    assert after[3].doc == {"id": "d", "scan": "a scanned charge\n"}
    assert list(map(seen, before)) == list(map(seen, after))
    assert [a.digest == b.digest for a, b in zip(before, after, strict=True)] == [1, 1, 0, 0]


def test_compare_learns_from_scans_with_ocr_and_names_it_without(monkeypatch):
    Path("scans").mkdir()
    for n in range(20):
        Path(f"scans/{n}.png").write_bytes(png(shade=n))
    key = "".join(f"{n},{('billing', 'technical')[n % 2]}\n" for n in range(20))
    Path("scans/gold.csv").write_text(f"id,queue\n{key}")
    command = ["compare", "scans", "--label", "queue", "--format", "json"]
    run = CliRunner().invoke(main, command)
    assert (run.exit_code, "pytest-floors[ocr]" in run.stderr) == (2, True)
    install_engine(monkeypatch, {n: f"{('charge', 'crash')[n % 2]} {n}" for n in range(20)})
    run = CliRunner().invoke(main, command)
    assert max(arm["score"] for arm in json.loads(run.stdout)["arms"]) == 1


def test_new_scans_are_read_as_the_graded_ones_were(monkeypatch):
    install_engine(monkeypatch, SAID)
    project('packs = "data/files"')
    assert harness.load("tickets", "keywords")("data/files/d.png") == {"queue": "billing"}
    run = CliRunner().invoke(main, ["answer", "tickets", "data/list.csv", "--format", "jsonl"])
    queues = [json.loads(line)["queue"] for line in run.stdout.splitlines()]
    assert queues == [queue for _, queue in FILES.values()]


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
def test_compare_sets_text_against_file_and_keeps_the_files(given, server, monkeypatch, real_ocr):
    Path("lists").mkdir()
    table = Path("data/list.csv").read_text().replace("files/", "../data/files/")
    Path("lists/list.csv").write_text(table)
    for name, value in server.environ(model="gpt-4o").items():
        monkeypatch.setenv(name, value)
    options = "--label queue --model gpt-4o --send both --run-paid --format json --out kept"
    run = CliRunner().invoke(main, ["compare", given, *options.split()], catch_exceptions=False)
    found = json.loads(run.stdout)
    scores = {arm["name"]: arm["score"] for arm in found["arms"]}
    assert (scores["gpt-4o"], scores["gpt-4o-file"], len(server.requests)) == (0.5, 0.5, 8)
    assert sum("base64" in json.dumps(request.body) for request in server.requests) == 4
    shutil.rmtree("data")
    again = shell("pytest -q", "kept")
    assert (again.returncode, len(server.requests)) == (0, 8), again.stdout
    [latest] = Path("kept/reports/latest").glob(f"{found['kit']}.json")
    assert json.loads(latest.read_text())["arms"] == found["arms"]
