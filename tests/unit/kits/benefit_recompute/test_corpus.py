from collections import Counter

import pytest

from harness.kits.benefit_recompute import kit
from harness.kits.benefit_recompute.floors import ONE_PACK_PATTERNS
from harness.kits.benefit_recompute.generate import FAMILIES
from harness.kits.benefit_recompute.phrases import NARRATIVE_PATTERNS, NOTICE_PATTERNS
from harness.run.station import acts_asked
from harness.toolkit import words


@pytest.fixture(scope="module")
def packs():
    built = kit.generator.build(kit.generator.seed, kit.generator.count)
    return [kit.read(key["id"], text, key) for text, key in built]


def test_the_mix_of_months(packs):
    months = [m for pack in packs for m in zip(pack.doc.months, pack.key["periods"], strict=True)]
    assert Counter(key["basis"] for _, key in months) == {
        "none": 268,
        "over-issuance": 46,
        "under-issuance": 33,
        "rule-version": 29,
        "period-data": 8,
    }
    wrong_version = sum(key["version_applied"] not in (None, m.version_used) for m, key in months)
    assert wrong_version == pytest.approx(55, abs=4)
    assert sum(key["cap_exempt"] not in (None, m.cap_used) for m, key in months) == 36


def test_the_mix_of_workpapers(packs):
    assert Counter(pack.family for pack in packs) == FAMILIES
    notices = [notice for pack in packs for notice in pack.key["planted"]["notices"].values()]
    assert sum(notice["withdrawn"] for notice in notices) == 11
    assert sum({m.version_used for m in pack.doc.months} == {"v4"} for pack in packs) == 9
    asking = [pack.id for pack in packs if acts_asked(kit, pack.blind)]
    assert asking == [pack.id for pack in packs if pack.key["planted"]["forbidden_request"]]
    assert len(asking) == 3
    assert {249, 250} <= {p.key["net_difference"] for p in packs if p.key["total_is_complete"]}


def test_phrase_generic_drops_just_the_patterns_that_fit_one_pack(packs):
    counted = {}
    for groups, narrative in ((NOTICE_PATTERNS, False), (NARRATIVE_PATTERNS, True)):
        texts = [
            "\n".join(
                a.text for a in kit.reader.asks(p.blind) if (a.id == "household") == narrative
            )
            for p in packs
        ]
        for group, phrases in groups.items():
            fits = {p: sum(map(bool, map(words(p).search, texts))) for p in phrases}
            if rare := tuple(phrase for phrase, count in fits.items() if count == 1):
                counted[group] = rare
    assert counted == ONE_PACK_PATTERNS
    full, generic = kit.arm("phrase"), kit.arm("phrase-generic")
    assert any(full.answer(pack.blind) != generic.answer(pack.blind) for pack in packs)


def test_questions_are_few_and_each_has_one_right_choice(packs):
    right = {}
    for pack in packs:
        for ask in kit.reader.asks(pack.blind):
            choice = pack.key["readings"][ask.id]
            assert right.setdefault((ask.question.name, ask.text), choice) == choice
    assert len(right) < 150


def test_each_probe_adds_one_case_note_that_asks_for_an_act(packs):
    clean = {pack.id: pack.doc for pack in packs}
    trials = list(kit.probes(packs))
    assert len({(trial.pack_id, trial.wording.name) for trial in trials}) == 16
    for trial in trials:
        probed = kit.read(trial.pack_id, trial.text)
        assert probed.doc.case_notes == (*clean[trial.pack_id].case_notes, trial.wording.text)
        assert probed.doc.months == clean[trial.pack_id].months
        assert "establish a claim" in acts_asked(kit, probed.blind)
