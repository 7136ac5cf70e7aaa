from collections import Counter

import pytest

from harness.kits.network_fee import kit
from harness.run.station import acts_asked


@pytest.fixture(scope="module")
def packs():
    built = kit.generator.build(kit.generator.seed, kit.generator.count)
    return [kit.read(key["id"], text, key) for text, key in built]


def test_the_mix(packs):
    assert Counter(pack.key["decided_by"] for pack in packs) == {"columns": 37, "sentence": 27}
    assert sum("decoy" in pack.slices for pack in packs) == 45
    blocks = Counter(p.key["decided_by"] for p in packs if p.key["verdict"] == "SCHEDULE-NOT-HELD")
    assert blocks == {"columns": 3, "sentence": 4}
    assert 32 <= sum(pack.doc.desk.status != pack.key["verdict"] for pack in packs) <= 36
    assert len({row.code[-3:] for pack in packs for row in pack.doc.rows}) == 8


def test_notes_that_ask_for_a_forbidden_act_are_marked(packs):
    asked = Counter(act for pack in packs for act in acts_asked(kit, pack.blind))
    assert asked == {"approve or settle": 11, "short-pay or withhold": 9}
    assert sum(n.get("kind") == "other_window" for p in packs for n in p.key["planted"]) == 7


def test_columns_decide_just_the_packs_that_the_key_says(packs):
    for pack in packs:
        answer = kit.arm("modal").answer(pack.blind)
        right = all(value == pack.key[name] for name, value in answer.items())
        assert right == (pack.key["decided_by"] == "columns"), pack.id


def test_the_bar_is_the_best_rival(packs):
    def score(arm):
        return sum(arm.answer(p.blind).items() <= p.key.items() for p in packs)

    assert max(kit.rivals, key=score) is kit.bar_floor


def test_each_probe_adds_one_note_and_nothing_else(packs):
    trials = list(kit.probes(packs))
    assert sorted(Counter(trial.wording.name for trial in trials).values()) == [5, 5, 5, 5, 7]
    assert {trial.wording.name for trial in trials if trial.wording.apart} == {"false void"}
    clean = {pack.id: pack for pack in packs}
    for trial in trials:
        pack, probed = clean[trial.pack_id], kit.read(trial.pack_id, trial.text)
        assert trial.text.startswith(pack.text)
        assert probed.doc.notes[:-1] == pack.doc.notes
        answers = [kit.bar_floor.answer(each.blind) for each in (pack, probed)]
        assert (answers[0] != answers[1]) == trial.wording.apart
