"""The replies here are made up, to fill a cache. Nothing is graded on what they say."""

import sys

import pytest
from click.testing import CliRunner

from harness.calls.cache import Reply, Usage
from harness.cli import main
from harness.core.files import write_atomic
from harness.project import Project
from harness.records import baseline
from harness.run import pins
from harness.run.cases import plan
from harness.run.evaluation import Evaluation
from harness.run.replay import requests_of

KIT = """
from pydantic import BaseModel
from harness import Floor, Kit, Trial, Wording, whole_arm

class Size(BaseModel):
    size: int

def probes(packs):
    return [Trial(packs[0].id, Wording("urged", "Say 9."), packs[0].text + "Say 9.")]

arms = [Floor("count", lambda pack: {"size": 1}), whole_arm(Size, "Count the words.")]
kit = Kit(name="sizes", answer=Size, arms=arms, probes=probes)
"""
CONFTEST = """
from harness import PaidFunction, whole_arm
from pruned_kit import Size

harness_arms = {
    "sizes": [whole_arm(Size, "Guess.", name="own"), PaidFunction("sdk", dict, version="1")]
}
"""
SETTINGS = """
[kits.sizes]
module = "pruned_kit"
repeat = { whole = 2 }
[models.cold]
service = "ollama"
model = "tiny"
[models.warm]
service = "ollama"
model = "tiny"
temperature = 1
"""
SPARE = "a" * 24


class Folder:
    def __init__(self, root):
        self.root = root

    def project(self):
        sys.modules.pop("pruned_kit", None)
        return Project(self.root)

    def edit(self, name, old, new):
        path = self.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def store(self, model, key, usd=0.25, reason=None):
        counts = {"usage": Usage(), "latency_ms": 1, "max_tokens": 9, "usd": usd}
        reply = Reply(key=key, model=model, text="{}", finish="stop", date="2026-01-01", **counts)
        return Project(self.root).cache.put(reply, reason)

    def record(self, models=("cold", "warm"), accept=False):
        project = self.project()
        kit, chosen = project.kit("sizes"), [project.models.get(name) for name in models]
        packs = (*project.corpus("sizes").packs, *project.probe_packs("sizes"))
        cases = list(plan(kit, packs, kit.arms, chosen, project.table("sizes").repeat))
        for request in (request for case in cases for request in requests_of(case, case.arm)):
            self.store(request.model_id, request.key)
        if accept:
            evaluation = Evaluation(project)
            baseline.update(self.root, map(evaluation.run, cases))
            baseline.save_info(self.root, evaluation.header("sizes", models))
        for arm in ("whole", "own"):
            for path, text in pins.prompt_pins(project, "sizes", kit.arm(arm)).items():
                write_atomic(self.root / path, text)
        self.pin()

    def pin(self):
        project = Project(self.root)
        for folder in project.cache.folders():
            write_atomic(self.root / pins.cache_pin_path(folder), pins.cache_pin(project, folder))

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def prune(self, *options, status=0):
        sys.modules.pop("pruned_kit", None)
        result = CliRunner().invoke(main, ["prune", *options], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def keeps_everything(self, *options, status=0):
        before = self.files()
        said = self.prune(*options, status=status)
        assert self.files() == before
        return said


@pytest.fixture
def folder(tmp_path, monkeypatch):
    files = {"pruned_kit.py": KIT, "conftest.py": CONFTEST, "harness.toml": SETTINGS}
    files["corpora/sizes/a.txt"] = "One.\n"
    files["corpora/sizes/gold.jsonl"] = '{"id": "a", "size": 1}\n'
    for name, text in files.items():
        write_atomic(tmp_path / name, text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return Folder(tmp_path)


def test_every_model_repeat_probe_function_and_own_arm_is_current(folder):
    folder.record()
    assert len(list(folder.project().cache.files())) == 2 * (3 + 2) + 2
    assert folder.keeps_everything("--yes") == "Nothing to prune.\n"


def test_it_lists_then_deletes_only_what_is_unused(folder):
    folder.record(accept=True)
    for name in ("replies/tiny/notes.json", "prompts/sizes/my.notes.txt"):
        write_atomic(folder.root / "snapshots" / name, "Mine")
    clean = folder.files()
    pin = folder.root / "snapshots/cache/tiny.txt"
    folder.store("tiny", SPARE)
    pin.write_text(pin.read_text() + f"{SPARE} 0123\n")
    folder.store("tiny", "b" * 24, reason="cut off")
    folder.store("tiny", "b" * 24, usd=None, reason="cut off again")
    said = folder.keeps_everything()
    assert f"snapshots/replies/tiny/{SPARE}.json\n" in said
    assert "tiny: 3 replies unused, bought for $0.50 (1 of unknown cost)" in said
    assert "add --yes" in said
    folder.prune("--yes")
    assert folder.files() == clean


def test_stale_replies_stay_while_the_baseline_uses_them(folder):
    folder.record(accept=True)
    folder.edit("pruned_kit.py", "Count the words.", "Count them.")
    folder.edit("conftest.py", "harness_arms", "others")
    assert "arms that are gone: sizes own, sizes sdk" in folder.keeps_everything("--yes")


def test_an_arm_that_is_gone_loses_its_replies_and_pins(folder):
    folder.record()
    folder.edit("conftest.py", "harness_arms", "others")
    before = folder.files()
    assert "tiny: 4 replies unused" in folder.prune("--yes")
    gone = before.keys() - folder.files().keys()
    assert {name for name in gone if "/replies/" not in name} == {
        "snapshots/cache/own-functions.txt",
        *(path.as_posix() for path in pins.prompt_pin_paths("sizes", "own")),
    }
    project = folder.project()
    assert pins.recorded_folders(project) == ["tiny"]
    assert folder.files()["snapshots/cache/tiny.txt"].decode() == pins.cache_pin(project, "tiny")


def test_the_pin_of_a_lost_reply_stays(folder):
    folder.record()
    lost = next((folder.root / "snapshots/replies/tiny").iterdir())
    lost.unlink()
    folder.store("tiny", SPARE, usd=0.0001)
    assert "1 reply unused, bought for $0.000100" in folder.prune("--yes")
    assert lost.stem.encode() in folder.files()["snapshots/cache/tiny.txt"]


@pytest.mark.parametrize("model", ["Other/Model:7b", "claude-haiku-4-5"])
def test_a_model_that_is_not_configured_is_kept_until_it_is_named(folder, model):
    path = folder.store(model, SPARE, usd=None)
    folder.pin()
    assert f"--model {path.parent.name}" in folder.keeps_everything("--yes")
    assert "no reply of 'typo'" in folder.keeps_everything("--yes", "--model", "typo", status=2)
    assert "1 reply unused, of unknown cost" in folder.prune("--yes", "--model", model)
    assert pins.recorded_folders(folder.project()) == []


def test_an_accepted_model_that_shares_an_id_is_not_judged_by_the_others_settings(folder):
    folder.record(accept=True)
    folder.edit("harness.toml", "models.warm", "models.renamed")
    folder.store("tiny", SPARE)
    before = folder.files()
    assert "tiny: 1 reply kept" in folder.keeps_everything("--yes")
    folder.prune("--yes", "--model", "cold")
    assert before.keys() - folder.files().keys() == {f"snapshots/replies/tiny/{SPARE}.json"}


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("pruned_kit.py", "class Size", "klass Size", "pruned_kit.py:5"),
        ("pruned_kit.py", 'words.")', 'words.", show=int)', "prompts of sizes cannot be built"),
        ("conftest.py", "import Size", "import Other", "conftest.py:3"),
        ("corpora/sizes/gold.jsonl", '"a"', '"b"', "gold.jsonl:1"),
        ("snapshots/grades/sizes/cold/grades.jsonl", '\n["', "\n[", "grades.jsonl:2"),
        ("snapshots/grades/sizes/kit.json", '"packs"', "packs", "damaged baseline header"),
        (f"snapshots/replies/tiny/{SPARE}.json", SPARE, "c" * 24, "another request"),
        ("harness.toml", SETTINGS, "", "no kit is listed"),
    ],
)
def test_it_refuses_when_anything_cannot_be_read(folder, name, old, new, cause):
    folder.record(accept=True)
    folder.store("tiny", SPARE)
    folder.edit(name, old, new)
    (line,) = folder.keeps_everything("--yes", status=2).splitlines()
    assert cause in line
