"""The tests that every kit gets with no code of its own: pins, reports and the label gate."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import pytest
from syrupy.assertion import SnapshotAssertion

from harness.core.arms import ModelArm
from harness.core.errors import InputError
from harness.core.pack import KeyedPack
from harness.data.corpus import build_corpus, differences, read_manifest
from harness.plugin.messages import buy_again_command, stale_in_kit
from harness.plugin.outcomes import accept_command
from harness.plugin.pinning import pin_differences
from harness.plugin.session import Evaluation
from harness.run import pins


def _fail(*lines: str) -> NoReturn:
    pytest.fail("\n".join(lines), pytrace=False)


def builtin_tests(evaluation: Evaluation, name: str, *, first: bool) -> dict[str, Any]:
    """The tests of the project as a whole go with the `first` kit that is collected."""
    tests: list[Callable[..., None] | None] = []
    if evaluation.options.wants("pins"):
        tests.append(_prompt_pins(evaluation, name))
        tests += [_reply_pins(evaluation), _reports(evaluation)] if first else []
    if evaluation.options.wants("labels"):
        tests += [_label_gate(evaluation, name), _rebuild(evaluation, name)]
    return {test.__name__: test for test in tests if test}


def _hold(
    evaluation: Evaluation,
    snapshot: SnapshotAssertion,
    texts: Mapping[Path, str],
    advice: Callable[[], str],
) -> None:
    if found := pin_differences(snapshot, evaluation.project.root, texts):
        _fail(*found, advice())


def _prompt_pins(evaluation: Evaluation, name: str) -> Callable[..., None] | None:
    arms = [arm for arm in evaluation.arms(name) if isinstance(arm, ModelArm)]

    def advice() -> str:
        stale = [m for m in evaluation.recorded_models(name) if stale_in_kit(evaluation, name, m)]
        if stale:
            return f"Replies are stale. Buy and accept: {buy_again_command(name, ','.join(stale))}"
        return f"If that is meant, accept it: {accept_command(name)}"

    @pytest.mark.pins
    @pytest.mark.parametrize("model_arm", arms, ids=[arm.name for arm in arms])
    def test_prompt_pins(model_arm: ModelArm, snapshot: SnapshotAssertion) -> None:
        _hold(evaluation, snapshot, pins.prompt_pins(evaluation.project, name, model_arm), advice)

    return test_prompt_pins if arms else None


def _reply_pins(evaluation: Evaluation) -> Callable[..., None]:
    project = evaluation.project

    def advice() -> str:
        return (
            "A line that is gone or changed is a lost or edited reply: restore its file.\n"
            "If replies were only added, accept them: pytest -m pins -k test_reply_pins"
            " --snapshot-update"
        )

    # One test for all models, because a buying phase can add a model after collection.
    @pytest.mark.pins
    def test_reply_pins(snapshot: SnapshotAssertion) -> None:
        folders = pins.recorded_folders(project)
        if not folders:
            pytest.skip("no reply has been recorded")
        try:
            texts = {pins.cache_pin_path(f): pins.cache_pin(project, f) for f in folders}
        except InputError as error:
            _fail(evaluation.shown(error))
        _hold(evaluation, snapshot, texts, advice)

    return test_reply_pins


def _reports(evaluation: Evaluation) -> Callable[..., None]:
    @pytest.mark.pins
    def test_reports_are_current() -> None:
        from harness.run.accepting import out_of_date

        if evaluation.options.accepting:
            pytest.skip("the reports are rendered again when this run ends")
        try:
            found = list(out_of_date(evaluation.project, evaluation.kits))
        except InputError as error:
            _fail(evaluation.shown(error))
        if found:
            _fail("The committed reports are out of date.", *found, f"Run: {accept_command()}")

    return test_reports_are_current


def _label_gate(evaluation: Evaluation, name: str) -> Callable[..., None] | None:
    if (audit := evaluation.project.kit(name).audit) is None:
        return None

    @pytest.mark.labels
    def test_labels(pack: KeyedPack) -> None:
        if pack.key is None:
            pytest.skip("this pack has no key row")
        if found := list(audit(pack.text, pack.key)):
            _fail(f"The key and the rulebook disagree on {pack.id}:", *(f"  {f}" for f in found))

    return test_labels


def _rebuild(evaluation: Evaluation, name: str) -> Callable[..., None] | None:
    kit, folder = evaluation.project.kit(name), evaluation.project.packs_path(name)
    if kit.generator is None or (manifest := read_manifest(folder)) is None:
        return None

    @pytest.mark.labels
    def test_corpus_rebuilds() -> None:
        files = build_corpus(kit, manifest.seed, manifest.count)
        if found := list(differences(folder, files)):
            _fail(
                f"Seed {manifest.seed} no longer builds {len(found)} files: {', '.join(found[:5])}",
                f"To build them again: harness generate {name}",
                "To keep the files as they are, delete the corpus's manifest.json.",
            )

    return test_corpus_rebuilds
