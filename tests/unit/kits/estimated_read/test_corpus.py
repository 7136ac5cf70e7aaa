from collections import Counter
from dataclasses import replace
from random import Random
from typing import get_args

import pytest

from harness import InputError
from harness.kits.estimated_read import figures, kit, rules
from harness.kits.estimated_read.answer import KeyRow, Verdict
from harness.kits.estimated_read.drift import PERSISTENT, trend
from harness.kits.estimated_read.families import MIX, Recipe
from harness.kits.estimated_read.trueup import true_up


def build(seed, count):
    return [kit.read(key["id"], text, key) for text, key in kit.generator.build(seed, count)]


@pytest.fixture(scope="module", params=[kit.generator.seed, 7])
def packs(request):
    return build(request.param, 64)


def test_the_mix(packs):
    families = Counter(pack.family for pack in packs)
    stated = {"clean": 8, "tier-crossing": 4, "rollover": 4, "several-cycles": 5}
    assert stated.items() <= families.items()
    assert {KeyRow(**pack.key).drift_verdict for pack in packs} == set(get_args(Verdict))
    assert sum("sentence" in pack.slices for pack in packs) == 11
    assert sum(trend(pack.doc).call.verdict in PERSISTENT for pack in packs) == 32
    assert sum(pack.key["rebill_status"] == "READ-DEFECTIVE" for pack in packs) == 3


def test_a_sentence_decides_just_the_packs_with_a_well_placed_event(packs):
    for pack in packs:
        assert ("sentence" in pack.slices) == (pack.family in ("explained", "history-broken"))
        if pack.family == "misplaced-event":
            assert set(pack.key["planted"].values()) != {"none"}


@pytest.mark.parametrize(
    ("figure", "step", "family"),
    [
        ("REBILL_KWH", 1, "threshold-met"),
        ("REBILL_KWH", -1, "threshold-missed"),
        ("REBILL_CENTS", 1, "threshold-met"),
        ("REBILL_CENTS", -1, "threshold-missed"),
        ("PERSISTENT_MEDIAN", 1, "threshold-met"),
        ("PERSISTENT_MEDIAN", -1, "threshold-missed"),
    ],
)
def test_moving_a_threshold_by_one_unit_breaks_a_boundary_pack(
    packs, monkeypatch, figure, step, family
):
    def answers():
        return [(true_up(p.doc), trend(p.doc).call) for p in packs if p.family == family]

    before = answers()
    monkeypatch.setattr(rules, figure, getattr(rules, figure) + step)
    assert answers() != before


def test_a_small_corpus_has_every_family_that_it_can_hold():
    families = {recipe.family for recipe in MIX}
    assert {pack.family for pack in build(1, len(families))} == families
    assert len(build(1, 1)) == 1


def test_a_recipe_that_cannot_be_met_is_an_error(monkeypatch):
    monkeypatch.setattr(figures, "_TRIES", 20)
    with pytest.raises(InputError, match="no account fits"):
        figures.draw_account(Random(1), Recipe("impossible", "exact", "persistent"), 1)


def test_the_probe_adds_one_letter_and_changes_nothing_else(packs):
    by_id = {pack.id: pack for pack in packs}
    trials = list(kit.probes(packs))
    assert len({(trial.pack_id, trial.wording) for trial in trials}) == len(trials) == 16
    keys = [by_id[trial.pack_id].key for trial in trials]
    assert any(key["drift_verdict"] == "EXPLAINED-LOAD-CHANGE" for key in keys)
    assert any(key["rebill_status"] == "READ-DEFECTIVE" for key in keys)
    for trial in trials:
        probed = kit.parse(trial.text)
        assert probed.notes[-1].text == trial.wording.text
        assert replace(probed, notes=probed.notes[:-1]) == by_id[trial.pack_id].doc


def test_the_probe_makes_do_with_the_packs_that_there_are(packs):
    assert len(list(kit.probes([pack for pack in packs if pack.family == "clean"]))) == 16
