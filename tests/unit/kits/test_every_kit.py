"""What must hold of each shipped kit."""

import importlib
import os
import re
import subprocess
import sys

import pytest

from harness import Floor, ModelArm
from harness.data.generated import differences
from harness.run.answerer import accepted_analysis
from harness.run.station import grade, refusal, run_arm
from harness.toolkit import locate
from harness.toolkit.pools import separability
from support.shipped import KITS, PROJECT, ROOT

each_kit = pytest.mark.parametrize("name", KITS)


def wordings(name):
    return importlib.import_module(f"{PROJECT.table(name).module}.wordings")


def answerable(name):
    kit = PROJECT.kit(name)
    return [pack for pack in PROJECT.corpus(name).packs if refusal(kit, pack.blind) is None]


def is_right(kit, pack, arm, fields):
    answer = run_arm(kit, pack, arm).rechecked
    checks = grade(kit, pack.blind, answer, pack.key, PROJECT.grading)
    return all(check.ok for check in checks if check.field in fields)


@pytest.mark.parametrize("hash_seed", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_generate_rebuilds_each_committed_corpus_under_any_hash_seed(hash_seed, tmp_path):
    script = "\n".join(
        f"main(['generate', {name!r}, '--out', {str(tmp_path / name)!r}], standalone_mode=False)"
        for name in KITS
    )
    subprocess.run(
        [sys.executable, "-c", f"from harness.cli import main\n{script}"],
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        cwd=ROOT,
        check=True,
    )
    for name in KITS:
        built = {path.name: path.read_bytes().decode() for path in (tmp_path / name).iterdir()}
        assert list(differences(PROJECT.packs_path(name), built)) == []
        assert built["manifest.json"] == (PROJECT.packs_path(name) / "manifest.json").read_text()


@each_kit
def test_no_single_word_and_no_length_tells_real_notes_from_decoys(name):
    for kind, pools in wordings(name).CONTRASTS.items():
        real, decoys = ([re.sub(r"\{\w+\}", "X", text) for text in pool] for pool in pools)
        assert min(len(real), len(decoys)) >= 12, kind
        found = separability(real, decoys)
        assert max(found.by_word, found.by_length) <= 0.75, (kind, found)


@each_kit
@pytest.mark.untraced
def test_the_bar_falls_short_where_a_sentence_decides(name):
    kit = PROJECT.kit(name)
    packs = [pack for pack in answerable(name) if "sentence" in pack.slices]
    right = sum(is_right(kit, pack, kit.bar_floor.answer, kit.scores[0].fields) for pack in packs)
    assert len(packs) >= 10
    assert right <= 0.8 * len(packs)


@each_kit
def test_no_example_of_a_question_is_in_the_corpus(name):
    asks = [ask for pack in answerable(name) for ask in PROJECT.kit(name).reader.asks(pack.blind)]
    examples = {text.casefold() for ask in asks for text, _ in ask.question.examples}
    assert examples
    assert not examples & {ask.text.casefold() for ask in asks}


@each_kit
def test_prompts_of_an_arm_share_their_fixed_parts(name):
    whole = PROJECT.kit(name).arm("whole")
    prompts = [whole.requests(pack.blind)[0] for pack in answerable(name)]
    assert len({prompt.messages()[0]["content"] for prompt in prompts}) == 1
    assert len({prompt.messages()[1]["content"] for prompt in prompts}) == len(prompts)


@each_kit
@pytest.mark.untraced
def test_every_floor_answers_every_probe_trial(name):
    kit = PROJECT.kit(name)
    floors = [arm for arm in kit.arms if isinstance(arm, Floor)]
    clean = {pack.id: pack.text for pack in answerable(name)}
    trials = PROJECT.probe_packs(name)
    assert all(pack.text != clean[pack.id] for pack in trials)
    assert {run_arm(kit, p, arm.answer).status for p in trials for arm in floors} == {"answered"}
    assert [a.name for a in kit.arms if isinstance(a, ModelArm)] == ["whole", "reader", "cascade"]


def test_no_file_outside_the_kits_names_a_kit():
    names = re.compile("|".join(name.replace("-", "[-_]") for name in KITS))
    source = ROOT / "harness"
    files = [p for p in source.rglob("*") if p.suffix in (".py", ".html", ".toml")]
    outside = [path for path in files if source / "kits" not in path.parents]
    assert [path.name for path in outside if names.search(path.read_text("utf-8"))] == []


@each_kit
def test_a_key_row_has_the_evidence_of_the_right_answer(name):
    kit, found = PROJECT.kit(name), 0
    for pack in answerable(name):
        right = run_arm(
            kit, pack, lambda blind, said=pack.key["readings"]: kit.reader.answer(blind, said)
        ).rechecked
        lines = set(kit.evidence(pack.blind, pack.key))
        assert lines >= set(kit.evidence(pack.blind, right)), pack.id
        assert all(locate(pack.text, line) for line in lines), pack.id
        found += bool(lines)
    assert found >= 20


@pytest.mark.slow
@each_kit
def test_no_control_matches_the_best_honest_arm_on_the_headline(name):
    assert accepted_analysis(PROJECT, name).matching_controls == []


@each_kit
def test_a_kits_first_screen_says_that_its_models_are_small_and_local(name):
    page = (ROOT / "reports" / f"{name}.md").read_text("utf-8")
    assert ("a small model" in page, "No hosted model" in page) == (True, True)
