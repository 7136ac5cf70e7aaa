"""What is saved gives the answers that were graded, and holds nothing that it should not."""

import csv
import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import pytest
from click.testing import CliRunner
from pydantic import AfterValidator, BaseModel, Field, create_model, field_validator

from harness import (
    Dataset,
    Floor,
    InputError,
    Kit,
    Recorded,
    Trained,
    auto_floors,
    evaluate,
    load,
    whole_arm,
)
from harness.cli import main
from harness.core.contract import full_schema
from harness.project.loading import shipped_kits
from harness.run.saving.bundle import bundle_of
from harness.run.saving.manifest import MANIFEST, read_manifest
from harness.serving.folder import open_bundle, open_folder
from harness.values.annotations import record_of
from harness.values.as_data import HasCode, type_as_data, type_from_data
from support import learning, scanning, tickets
from support.loopback import Loopback

STORED = Path(__file__).parents[1] / "stored" / "v3" / "saved"
REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    yield
    for module in ("own_rules", "log_kit"):
        sys.modules.pop(module, None)


@pytest.fixture
def server():
    with Loopback(tickets.right_reply) as loopback:
        yield loopback


def harness(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def table(make, count, seed):
    draw = random.Random(seed)
    made = (make(draw) for _ in range(count))
    return [
        {"id": f"r{seed}-{n:03}", **({"text": given} if isinstance(given, str) else given), **key}
        for n, (given, key) in enumerate(made)
    ]


def write_csv(name, rows):
    Path(name).write_text("\n".join([",".join(rows[0]), *(",".join(r.values()) for r in rows)]))


def contents(folder):
    """All that the folder holds, with its weights unpacked."""
    held = b""
    for file in filter(Path.is_file, Path(folder).rglob("*")):
        held += file.read_bytes()
        if file.suffix == ".npz":
            with zipfile.ZipFile(file) as archive:
                held += b"".join(map(archive.read, archive.namelist()))
    return held.decode("latin-1")


def saved_prompt(server, folder="out", arm=tickets.WHOLE, **settings):
    models = tickets.models(server, **settings)
    kit = tickets.kit(tickets.KEYWORDS, arm)
    result = evaluate(kit, tickets.tickets(3), models=models, run_paid=True, max_usd=1)
    return result.save(folder, "whole")


JOBS = {
    "choice": ({"queue": learning.Queue}, learning.ticket),
    "matching": ({"match": bool}, learning.offer(["ours", "theirs", "price", "their_price"])),
    "extraction": (
        {"shop": str, "day": date, "total": Decimal},
        learning.receipt(date.isoformat, "{:.2f}".format),
    ),
}


@pytest.mark.parametrize(
    "job", ["choice", *(pytest.param(job, marks=pytest.mark.slow) for job in [*JOBS][1:])]
)
def test_a_floor_and_its_pickled_copy_give_the_graded_answers(job):
    types, make = JOBS[job]
    test, train = table(make, 12, 1), table(make, 40, 2)
    result = evaluate(learning.kit_for(types), test, train=train, arms="learned")
    result.save("out", "learned")
    shutil.rmtree(".harness")
    graded = [(row.answer, row.confidence) for row in result.rows]
    new = [{name: cell for name, cell in row.items() if name not in types} for row in test]
    assert [(p.answer, p.confidence) for p in load("out").predict(new)] == graded
    copy = pickle.dumps(load("out"))
    held = contents("out")
    shutil.rmtree("out")
    assert [(p.answer, p.confidence) for p in pickle.loads(copy).predict(new)] == graded
    assert str(Path.cwd()) not in held
    assert not any(json.dumps(row.get("text", row["id"]))[1:-1] in held for row in train)


ANSWER_ALL = """
import harness, json, pickle, sys
predictor = pickle.loads(pickle.dumps(harness.load(sys.argv[1])))
print(json.dumps([[p.answer, p.confidence] for p in predictor.predict(json.load(sys.stdin))]))
"""


@pytest.mark.slow
def test_with_its_encoder_inside_it_needs_no_home_and_no_network(real_encoder, tmp_path):
    with (REPOSITORY / "examples" / "helpdesk.csv").open(encoding="utf-8-sig") as file:
        rows = [{"text": row["text"], "queue": row["queue"]} for row in csv.DictReader(file)]
    queues = Literal[tuple(sorted({row["queue"] for row in rows}))]
    test = [{"id": f"t{n:02}", **row} for n, row in enumerate(rows[:20])]
    result = evaluate(learning.kit_for({"queue": queues}), test, train=rows[20:80], arms="learned")
    result.save("inside", "learned", with_encoder=True)
    result.save("outside", "learned")
    shutil.rmtree(".harness")

    def answer_all(folder):
        env = {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1", "PYTHONPATH": str(REPOSITORY)}
        given = json.dumps([row["text"] for row in test])
        command = [sys.executable, "-c", ANSWER_ALL, folder]
        return subprocess.run(command, input=given, env=env, capture_output=True, text=True)

    graded = [[row.answer, row.confidence] for row in result.rows]
    assert json.loads(answer_all("inside").stdout) == graded
    assert "--with-encoder" in answer_all("outside").stderr
    copy = pickle.dumps(load("inside"))
    Path("inside").rename("moved")
    assert pickle.loads(copy)(test[0]["text"]) == graded[0][0]
    Path("moved/encoder/tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match=r"tokenizer\.json.*digest"):
        load("moved")


@pytest.mark.slow
def test_with_no_labels_compare_and_its_project_save_the_same_promise():
    write_csv("log.csv", table(learning.ticket, 300, 1))
    done = harness("compare log.csv --predicted queue --usd-per-row 0.002 --save one --out kept")
    assert done.exit_code == 0
    assert "harness watch one " in done.stdout.splitlines()[-1]
    assert harness("save kept two").exit_code == 0
    card = read_manifest(Path("one")).card
    assert (card.agreement_promised, card.max_disagreement) == (0.95, 0.05)
    assert read_manifest(Path("two")).card == card
    assert "only a log" in harness("save kept three --arm queue").stderr
    new = [*(row["text"] for row in table(learning.ticket, 10, 2)), "nothing"]
    wanted = load("kept").predict(new)
    assert (wanted[0].answered_by, wanted[-1].send_to) == ("learned", "queue")
    assert harness("save kept three --arm learned").exit_code == 0
    with next(Path("kept/corpora").rglob("*.csv")).open("a") as file:
        file.write("".join(f"\nnew{n},parcel again {n},billing" for n in range(9)))
    assert "harness accept" in harness("save kept three --arm learned").stderr
    shutil.rmtree("kept")
    assert load("one").predict(new) == load("two").predict(new) == wanted


def test_a_model_is_asked_just_what_was_graded_and_its_replies_are_kept_elsewhere(server):
    saved_prompt(server, temperature=0.3, extra_body={"top_k": 3}, seed=7)
    graded = {request.text: request.body for request in server.requests}
    shutil.rmtree(".harness")
    before = contents("out")
    for _ in range(2):
        assert load("out", max_usd=1)("ticket 1 crash") == {"queue": "technical"}
    [asked] = server.requests[3:]
    assert asked.body == graded[asked.text]
    assert (contents("out"), os.listdir()) == (before, ["out"])  # noqa: PTH208
    with pytest.raises(InputError, match="needs a cap"):
        load("out")
    with pytest.raises(InputError, match="holds only whole"):
        load("out", "keywords")


def test_secrets_stay_out_and_the_working_folder_gives_them_and_the_address(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    saved_prompt(server, key_variable="MY_KEY", headers={"Cookie": "session=abcdef"})
    assert not any(secret in contents("out") for secret in ("sk-0123456789", "abcdef"))
    assert "$HEADER_FAKE_COOKIE" in Path("out/README.md").read_text()
    Path(".env").write_text("HEADER_FAKE_COOKIE=session=other\n")
    load("out", max_usd=1)("new crash")
    sent = {name.lower(): value for name, value in server.requests[-1].headers.items()}
    assert (sent["cookie"], sent["authorization"]) == ("session=other", "Bearer sk-0123456789")
    with Loopback(tickets.right_reply) as moved:
        table = (
            f'[limits]\nmax_usd = 1\n[models.fake]\nmodel = "fake-1"\nbase_url = "{moved.url}"\n'
        )
        Path("harness.toml").write_text(table)
        assert load("out")("newer crash") == {"queue": "technical"}
    assert "sk-0123456789" not in str(moved.requests[0].headers)


@pytest.mark.parametrize("body", [{"source": {"api_key": "abc"}}, {"user": "sk-0123456789"}])
def test_a_secret_in_the_settings_is_refused(server, monkeypatch, body):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    with pytest.raises(InputError, match="not saved"):
        saved_prompt(server, key_variable="MY_KEY", extra_body=body)
    assert not Path("out").exists()


def test_a_prompt_that_quotes_a_row_is_saved_only_if_asked(server):
    rows = [{"text": "my card has had a second charge", "queue": "billing"}]
    kit = tickets.kit(tickets.KEYWORDS, whole_arm(tickets.Ticket, f"Billing: {rows[0]['text']}"))
    result = evaluate(kit, rows, models=tickets.models(server), run_paid=True, max_usd=1)
    with pytest.raises(InputError, match="with_examples"):
        result.save("out", "whole")
    assert rows[0]["text"] in contents(result.save("out", "whole", with_examples=True))


@pytest.mark.slow
def test_compare_grades_a_prompt_with_no_examples_when_it_is_to_be_saved(server, monkeypatch):
    for name, value in server.environ(model="gpt-4o-mini").items():
        monkeypatch.setenv(name, value)
    write_csv("t.csv", tickets.tickets(60))
    command = "compare t.csv --label queue --run-paid --max-usd 1"
    save = "--save out --save-arm gpt-4o-mini"
    assert harness(f"{command} {save}").exit_code == 0
    assert "ticket 1" not in contents("out")
    assert harness(command).exit_code == 0
    assert len(server.requests) == 60
    shutil.rmtree(".harness")
    harness(command)
    assert "--with-examples" in harness(f"{command} {save}").stderr


OWN_RULES = """
from harness import Floor, Kit
from support.tickets import Ticket

kit = Kit(name="own", answer=Ticket, arms=[Floor("rules", lambda pack: {"queue": "billing"})])
"""


def test_own_code_is_named_and_never_imported():
    Path("own_rules.py").write_text(OWN_RULES)
    evaluate(import_module("own_rules").kit, tickets.tickets(3)).save("out")
    del sys.modules["own_rules"]
    with pytest.raises(InputError, match="import own_rules"):
        load("out")
    assert "own_rules" not in sys.modules
    import_module("own_rules")
    assert load("out")("anything") == {"queue": "billing"}
    del sys.modules["own_rules"]
    Path("own_rules.py").write_text(OWN_RULES.replace('"billing"', '"technical"'))
    import_module("own_rules")
    with pytest.warns(UserWarning, match="has changed"):
        load("out")


@pytest.mark.parametrize(
    ("arm", "said"),
    [
        (Floor("inline", tickets.keywords), r"top of a \.py file"),
        (Trained("fitted", lambda packs: tickets.keywords), "from its project"),
        (Recorded("gpt", "said", usd_per_pack=0.001), "only a log"),
    ],
)
def test_what_cannot_be_saved_says_what_to_do(arm, said):
    rows = [{**row, "said": row["queue"]} for row in tickets.tickets()]
    result = evaluate(tickets.kit(tickets.KEYWORDS, arm), rows)
    with pytest.raises(InputError, match=said):
        result.save("out", arm.name)
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_kits())
def test_every_arm_of_a_shipped_kit_is_saved(name):
    kit = import_module(shipped_kits()[name]).kit
    text, _ = next(iter(kit.generator.build(1, kit.generator.count)))
    for arm in kit.arms:
        model = "stub" if arm.needs_model else None
        done = harness(f"save {name} out --arm {arm.name}" + (" --model stub" if model else ""))
        assert done.exit_code == 0, done.stderr
        assert load("out").predict([text]) == load(name, arm.name, model=model).predict([text])


def test_a_folder_of_documents_is_still_given_paths():
    Path("scans").mkdir()
    for n in range(3):
        Path(f"scans/{n}.pdf").write_bytes(scanning.invoice(n)[0])
    Path("scans/gold.csv").write_text("id,queue\n0,billing\n1,billing\n2,billing\n")
    arms = [auto_floors()[1]]
    evaluate(Kit(name="scans", answer=tickets.Ticket, arms=arms), Dataset("scans")).save("out")
    found, lost = load("out").predict(["scans/0.pdf", "scans/9.pdf"])
    assert (found.answer, lost.answer) == ({"queue": "billing"}, None)


def test_a_bad_place_is_refused_before_the_data_is_read():
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    shutil.copytree(STORED, "used")
    Path("used/answered.jsonl").touch()
    for place in ("notes", "notes/mine.txt", "notes/mine.txt/in", ".", "used", "new --out new/in"):
        done = harness(f"compare absent.csv --label queue --save {place}")
        assert (done.exit_code, "absent.csv" in done.stderr) == (2, False)
    assert Path("notes/mine.txt").read_text() == "mine"


@pytest.mark.parametrize("added", ["weights/mine.npz", "encoder/mine/model.onnx"])
def test_saving_again_deletes_no_file_that_was_put_inside(server, added):
    shutil.copytree(STORED, "out")
    Path("out", added).parent.mkdir(parents=True, exist_ok=True)
    Path("out", added).write_text("mine")
    with pytest.raises(InputError, match=added):
        saved_prompt(server)
    assert Path("out", added).read_text() == "mine"


def test_a_save_that_fails_leaves_the_last_one_whole(server, monkeypatch):
    shutil.copytree(STORED, "out")
    with monkeypatch.context() as patch:
        patch.setattr("harness.run.saving.writing.card_page", lambda manifest: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            saved_prompt(server)
    assert read_manifest(Path("out")).card == read_manifest(STORED).card
    saved_prompt(server)
    assert {path.name for path in Path("out").iterdir()} == {MANIFEST, "README.md"}
    assert not list(Path().glob(".out*"))


def test_the_first_format_still_opens_and_gives_its_answers():
    stored = json.loads(STORED.with_name("saved-answers.json").read_text())
    predictor = load(STORED, run_paid=False)
    given = predictor.predict([row for row, *_ in stored])
    assert [[p.answer, p.send_to] for p in given] == [wanted for _, _, *wanted in stored]
    assert [p.confidence for p in given] == pytest.approx([c for _, c, *_ in stored], abs=1e-4)
    again = bundle_of(open_bundle(bundle_of(open_folder(STORED))))
    assert again.manifest.stages == bundle_of(predictor.answerer).manifest.stages


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        (MANIFEST, lambda data: data.replace(b'"version": 3', b'"version": 99'), "needs a newer"),
        (MANIFEST, lambda data: data.replace(b'"threshold": 0', b'"threshold": 1'), "was changed"),
        (MANIFEST, lambda data: data[:200], "is damaged"),
        ("weights/learned.npz", lambda data: data[:-9], "digest differs"),
    ],
)
def test_a_changed_folder_is_refused(name, change, said):
    file = shutil.copytree(STORED, Path("out")) / name
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(InputError, match=said):
        load("out")


class Line(BaseModel):
    name: str = Field(description="As printed", max_length=40)
    usd: Decimal | None = None


class Checked(BaseModel):
    name: str

    @field_validator("name")
    @classmethod
    def upper(cls, name):
        return name.upper()


@pytest.mark.parametrize(
    "kind",
    [
        list[Line],
        set[Literal["a", "b"]],
        dict[str, float],
        date | None,
        Annotated[int, Field(ge=1)],
    ],
)
def test_an_answer_type_comes_back_from_data(kind):
    answer = create_model("Answer", value=(kind, ...))
    data = json.loads(json.dumps(type_as_data(record_of(answer))))
    assert full_schema(type_from_data(data).python_type) == full_schema(answer)


@pytest.mark.parametrize(
    "kind",
    [
        Checked,
        Annotated[str, AfterValidator(str.upper)],
        list[Annotated[str, AfterValidator(str.upper)]],
        StrEnum("Level", {"HIGH": "1"}),
    ],
)
def test_a_type_with_code_is_never_taken_for_data(kind):
    with pytest.raises(HasCode):
        type_as_data(record_of(create_model("Answer", value=(kind, ...))))
