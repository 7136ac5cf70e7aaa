"""A project that a release made, and bought for, opens whole and buys nothing again."""

import json
import shutil
from pathlib import Path

import pytest

from harness.records import baseline
from support.loopback import Loopback
from support.manual import NO_OTHER_PLUGINS
from support.released import RELEASES, committed, run_pytest, unpack

# Each arm and field is one that a later release grades, reads or asks for in another way.
KIT = """
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, field_validator

from harness import Check, Field, Floor, Kit, PaidFunction, whole_arm


class Bill(BaseModel):
    days: int
    due: date
    queue: Literal["billing", "technical"]
    parts: list[Decimal]
    ref: str
    note: str

    @field_validator("ref")
    @classmethod
    def upper(cls, ref):
        return ref.upper()


def read(pack):
    days = int(pack.text.split()[1])
    same = {"due": "2026-03-14", "queue": "billing", "ref": "AB-1", "note": "paid"}
    return {"days": days, "parts": ["12.5"], **same}


def vendor(pack):
    with open("vendor-calls", "a") as calls:
        calls.write("x")
    return read(pack)


def fifth(attempt):
    return Check("note", 0.2, attempt.answer.get("note"), attempt.key["note"])


kit = Kit(
    name="bills",
    answer=Bill,
    fields=["days", "due", "queue", "parts", "ref", Field("note", fifth)],
    arms=[
        Floor("typed", read),
        Floor("text", lambda pack: read(pack) | {"days": pack.text.split()[1]}),
        whole_arm(Bill, "Read the bill."),
        PaidFunction("vendor", vendor, version="1"),
    ],
)
"""
TEST = """
import pytest

pytestmark = pytest.mark.kit("bills")


def test_pack(pack, arm, graded):
    graded.assert_fields(arm(pack), pack.key)
"""
SETTINGS = """default_model = "fake"
[kits.bills]
module = "bills"
packs = "packs.csv"
[models.fake]
model = "gpt-6-luna"
base_url = "{url}"
"""
each_release = pytest.mark.parametrize("version", RELEASES)


def reply(body):
    days = int(body["messages"][-1]["content"].split()[1])
    fields = {"days": days, "due": "2026-03-14", "queue": "billing", "parts": [12.5]}
    sound = json.dumps(fields | {"ref": "ab-1", "note": "paid"})
    return (sound, sound.replace("billing", "Billing"), sound[:-1] + ",}")[days % 3]


@pytest.fixture(scope="module")
def server():
    with Loopback(reply) as loopback:
        yield loopback


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture
def root(version, server, made, tmp_path, tmp_path_factory):
    """A copy of the project as the release left it."""
    if version not in made:
        code = unpack(version, tmp_path_factory.mktemp("release"), "harness")
        folder = tmp_path_factory.mktemp("made")
        key = {"due": "2026-03-14", "queue": "billing", "parts": ["12.50"], "note": "paid"}
        rows = [key | {"id": f"B{n}", "days": n, "ref": ("AB-1", "ab-1")[n % 2]} for n in range(6)]
        rows[5]["ref"] = "?"
        files = {
            "bills.py": KIT,
            "test_bills.py": TEST,
            "conftest.py": 'pytest_plugins = ["harness.plugin"]\n',
            "harness.toml": SETTINGS.format(url=server.url),
            "packs.csv": "id,text\n" + "".join(f"B{n},Days {n}\n" for n in range(6)),
            "gold.jsonl": "".join(json.dumps(row) + "\n" for row in rows),
        }
        for name, text in files.items():
            Path(folder, name).write_text(text)
        for options in (["--run-paid", "--snapshot-update"], []):
            run = run_pytest(folder, *options, code=code)
            assert run.returncode == 0, run.stdout
        made[version] = folder
    return shutil.copytree(
        made[version], tmp_path / "project", ignore=shutil.ignore_patterns("*.pyc")
    )


@pytest.fixture
def run_here(root, pytester, monkeypatch):
    """Run today's pytest on the project, in this process. It gives the status and the output."""
    monkeypatch.chdir(root)

    def run(*options):
        result = pytester.runpytest_inprocess("-q", *NO_OTHER_PLUGINS.split(), *options)
        return result.ret, result.stdout.str()

    return run


UPGRADE_STEP = "An older release"


@each_release
@pytest.mark.untraced
def test_nothing_is_bought_or_rewritten_and_one_accept_is_the_upgrade(root, server, run_here):
    before, calls = committed(root), len(server.requests)
    run = run_pytest(root, "--run-paid", "-W", "error")
    assert "skipped" not in run.stdout
    assert run.stdout.count(UPGRADE_STEP) == run.returncode
    assert committed(root) == before

    assert run_pytest(root, "--snapshot-update", "-W", "error").returncode == 0
    status, said = run_here()
    assert status == 0, said
    assert (len(server.requests), (root / "vendor-calls").read_text()) == (calls, "x" * 6)

    edit(root / "bills.py", '"queue": "billing", "ref"', '"queue": "technical", "ref"')
    status, said = run_here("-k", "typed", "-rN")
    assert (status, said.count(UPGRADE_STEP)) == (1, 0)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@each_release
def test_a_broken_floor_fails_however_it_spells_its_wrong_value(root, run_here):
    spellings = '[99, "99", " 99 ", 99.0, "ninety-nine", None][read(p)["days"]]'
    broken = f'Floor("typed", lambda p: read(p) | {{"days": {spellings}}})'
    edit(root / "bills.py", 'Floor("typed", read)', broken)
    status, said = run_here("-k", "typed", "-rN")
    assert said.count("  days: got") == 6, said
    assert (status, said.count(UPGRADE_STEP)) == (1, 1)


@each_release
@pytest.mark.parametrize(
    ("file", "old", "new", "test", "shown"),
    [
        ("bills.py", "Read the bill.", "Read it.", "test_prompt_pins", "+Read it."),
        ("packs.csv", "Days 0", "Days 00", "test_reports_are_current", "corpus_digest"),
    ],
)
@pytest.mark.untraced
def test_a_users_own_change_still_fails(root, run_here, file, old, new, test, shown):
    edit(root / file, old, new)
    status, said = run_here("-k", test)
    assert status == 1
    assert shown in said


@pytest.mark.slow
@each_release
def test_the_five_kits_replies_still_serve(version, tmp_path):
    paths = ("corpora", "snapshots", "reports", "harness.toml", "conftest.py", "tests/evals")
    root = unpack(version, tmp_path, *paths)
    before, paid = committed(root), {row.id for row in baseline.load_all(root) if row.calls}
    run = run_pytest(root, "-m", "paid or pins", "--snapshot-update")
    assert run.returncode == 0, run.stdout[-3000:]
    after = committed(root)
    for path, stored in before.items():
        if "replies" in path.parts:
            assert after[path] == stored
    assert paid
    assert paid == {row.id for row in baseline.load_all(root) if row.calls}
