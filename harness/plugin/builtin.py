"""The tests that every kit gets with no code of its own: pins, reports and the label gate."""

from collections.abc import Callable
from typing import Any, NoReturn

import pytest
from syrupy.assertion import SnapshotAssertion

from harness.core.arms import Arm
from harness.core.pack import KeyedPack
from harness.data.generated import build_corpus, differences, read_manifest
from harness.errors import InputError
from harness.plugin.pinning import pin_differences
from harness.plugin.state import STATE, PluginState
from harness.run import pins
from harness.run.messages import buy_again_command
from harness.run.outcomes import accept_command, if_meant
from harness.run.selection import chosen_arms, recorded_models


def _fail(*lines: str) -> NoReturn:
    pytest.fail("\n".join(lines), pytrace=False)


def builtin_tests(state: PluginState, name: str, *, first: bool) -> dict[str, Any]:
    """A kit's tests by name. Those of the whole project go with the `first` kit collected."""
    tests: list[Callable[..., None] | None] = []
    if state.options.selection.wants("pins"):
        tests.append(_prompt_pins(state, name))
        if first:
            tests += [test_reply_pins, test_reports_are_current]
    if state.options.selection.wants("labels"):
        tests += [_label_gate(state, name), _rebuild(state, name)]
    return {test.__name__: test for test in tests if test}


def _prompt_pins(state: PluginState, name: str) -> Callable[..., None] | None:
    arms = [a for a in chosen_arms(state.project, state.options.selection, name) if a.needs_model]

    @pytest.mark.pins
    @pytest.mark.parametrize("model_arm", arms, ids=[arm.name for arm in arms])
    def test_prompt_pins(model_arm: Arm, snapshot: SnapshotAssertion) -> None:
        texts = pins.prompt_pins(state.project, name, model_arm)
        if found := pin_differences(snapshot, state.project.root, texts):
            recorded = recorded_models(state.project, name)
            if stale := ",".join(m for m in recorded if state.evaluation.stale_cases(name, m)):
                _fail(
                    *found, f"Replies are stale. Buy and accept: {buy_again_command(name, stale)}"
                )
            _fail(*found, if_meant(name))

    return test_prompt_pins if arms else None


# One test for all models, because a buying phase can add a model after collection.
@pytest.mark.pins
def test_reply_pins(pytestconfig: pytest.Config, snapshot: SnapshotAssertion) -> None:
    state = pytestconfig.stash[STATE]
    if not (folders := pins.recorded_folders(state.project)):
        pytest.skip("no reply has been recorded")
    try:
        texts = {pins.cache_pin_path(f): pins.cache_pin(state.project, f) for f in folders}
    except InputError as error:
        _fail(state.shown(error))
    if found := pin_differences(snapshot, state.project.root, texts):
        _fail(
            *found,
            "A line that is gone or changed is a lost or edited reply: restore its file.",
            "If replies were only added, accept them: pytest -m pins -k test_reply_pins"
            " --snapshot-update",
        )


@pytest.mark.pins
def test_reports_are_current(pytestconfig: pytest.Config) -> None:
    from harness.run.accepting import out_of_date

    state = pytestconfig.stash[STATE]
    if state.options.accepting:
        pytest.skip("the reports are rendered again when this run ends")
    try:
        found = list(out_of_date(state.evaluation, state.kits))
    except InputError as error:
        _fail(state.shown(error))
    if found:
        _fail("The committed reports are out of date.", *found, f"Run: {accept_command()}")


def _label_gate(state: PluginState, name: str) -> Callable[..., None] | None:
    if (audit := state.project.kit(name).audit) is None:
        return None

    @pytest.mark.labels
    def test_labels(pack: KeyedPack) -> None:
        if pack.key is None:
            pytest.skip("this pack has no key row")
        if found := list(audit(pack.text, pack.key)):
            _fail(f"The key and the rulebook disagree on {pack.id}:", *(f"  {f}" for f in found))

    return test_labels


def _rebuild(state: PluginState, name: str) -> Callable[..., None] | None:
    kit, folder = state.project.kit(name), state.project.packs_path(name)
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
