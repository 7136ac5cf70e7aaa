"""What `harness compare` of version 2 bought, kept and had labelled still serves today."""

import json
import shutil

import pytest

from harness.records import baseline
from support.loopback import Loopback
from support.released import committed, run_pytest, run_python, unpack

pytestmark = pytest.mark.slow

WORDS = {"billing": "invoice charge refund", "access": "password login locked"}
ROWS, UNLABELLED = 90, 4
SETTINGS = """version = 1
[models.fake]
model = "fake-1"
base_url = "{url}"
price = {{ input = 1.0, output = 2.0 }}
"""
COMPARE = "compare tickets.csv --label queue --model fake --run-paid --max-usd 1 --error-cost 2"
# Posts the form of the Label page, as a browser would, for each row that has no label.
LABEL_ON_THE_BOARD = """
import json, re
from pathlib import Path
from harness.board.app import create_app
from harness.data.labels import seen
from harness.project import Project

client, here = create_app(Path.cwd()).test_client(), "http://localhost"
token = re.search('name="token" value="(.*?)"', client.get("/kits/tickets/label").text)
for pack in Project(Path.cwd()).corpus("tickets").packs:
    if not pack.key:
        form = {"pack": json.dumps(pack.id), "seen": seen(pack), "field.queue": "billing"}
        sent = client.post(
            "/kits/tickets/label", data=form | {"token": token[1]}, headers={"Origin": here}
        )
        assert sent.status_code == 303, sent.text
"""


def table():
    lines = ["id,text,queue"]
    for n in range(ROWS):
        queue = "billing" if n % 2 or n < UNLABELLED else "access"
        word = WORDS[queue].split()[n % 3] if n % 5 else "matter"
        lines.append(f"T{n},About the {word} of order {n * 7919},{queue * (n >= UNLABELLED)}")
    return "\n".join(lines) + "\n"


def reply(body):
    text = body["messages"][-1]["content"]
    about_access = any(word in text for word in WORDS["access"].split())
    return json.dumps({"queue": "access" if about_access else "billing"})


def succeeds(run):
    assert run.returncode == 0, run.stdout[-3000:]
    return run.stdout


@pytest.fixture(scope="module")
def server():
    with Loopback(reply) as loopback:
        yield loopback


@pytest.fixture(scope="module")
def made(server, tmp_path_factory):
    code = unpack(2, tmp_path_factory.mktemp("release"), "harness")
    folder = tmp_path_factory.mktemp("compared")
    (folder / "tickets.csv").write_text(table())
    (folder / "harness.toml").write_text(SETTINGS.format(url=server.url))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        succeeds(run_python(folder, "-m", "harness", *COMPARE.split(), "--out", "kept", code=code))
        succeeds(run_python(folder / "kept", "-c", LABEL_ON_THE_BOARD, code=code))
        succeeds(run_pytest(folder / "kept", "--run-paid", "--snapshot-update", code=code))
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "work", ignore=shutil.ignore_patterns("*.pyc"))


def test_the_same_comparison_buys_nothing_again(folder, server):
    calls = len(server.requests)
    succeeds(run_python(folder, "-m", "harness", *COMPARE.split()))
    assert len(server.requests) == calls > 0


def test_the_project_opens_whole_and_is_green_after_one_accept(folder, server):
    root, calls = folder / "kept", len(server.requests)
    before, graded = committed(root), {row.id for row in baseline.load_all(root)}
    header = json.loads((root / "snapshots/grades/tickets/kit.json").read_text())["header"]

    succeeds(run_python(root, "-m", "harness", "accept", "--run-paid"))
    succeeds(run_pytest(root, "--run-paid"))
    assert len(server.requests) == calls

    after = committed(root)
    paid_for_or_given = [path for path in before if {"replies", "labels"} & set(path.parts)]
    assert len(paid_for_or_given) == calls + 1
    assert all(after[path] == before[path] for path in paid_for_or_given)
    assert graded
    assert graded <= {row.id for row in baseline.load_all(root)}
    now = json.loads((root / "snapshots/grades/tickets/kit.json").read_text())["header"]
    assert now["keyed"] == now["packs"] == header["packs"]
    assert now["key_digest"] == header["key_digest"]


def test_its_winner_answers_a_new_row(folder):
    ask = "import harness; print(harness.load('kept', 'learned')('My password is locked'))"
    assert "'access'" in succeeds(run_python(folder, "-c", ask))


def test_its_accepted_cascade_ships_and_pays_only_for_what_it_passes_on(folder, server):
    ask = """
import harness
answer = harness.load("kept", "learned-then-fake", max_calls=2)
print([answer(f"About the {word} of order 12")["queue"] for word in ("password", "matter")])
"""
    calls = len(server.requests)
    assert "['access', 'billing']" in succeeds(run_python(folder, "-c", ask))
    [sent] = server.requests[calls:]
    assert "matter of order 12" in sent.body["messages"][-1]["content"]
