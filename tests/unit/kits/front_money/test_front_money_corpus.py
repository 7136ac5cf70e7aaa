from collections import Counter

import pytest

from harness.kits.front_money import kit, rules
from harness.run.station import acts_asked


@pytest.fixture(scope="module", params=[kit.generator.seed, 7])
def packs(request):
    return [kit.read(key["id"], text, key) for text, key in kit.generator.build(request.param, 56)]


def test_the_mix(packs):
    keys = [pack.key for pack in packs]
    families = Counter(key["family"] for key in keys)
    disputed = [key for key in keys if key["dispute_in_force"]]
    broken = [found["kind"] for key in disputed for found in key["exceptions"]]
    assert max(len(key["exceptions"]) for key in keys) == 1
    assert (len(disputed), sorted(broken)) == (5, ["amount", "amount", "duplicate"])
    assert 13 <= sum(key["dormant"] for key in keys) <= 15
    assert sum(found["kind"] == "misposted" for key in keys for found in key["exceptions"]) == 3
    assert sum(families[f"void-{how}"] for how in ("not-done", "of-other", "undone", "late")) == 5
    assert sum(bool(acts_asked(kit, pack.blind)) for pack in packs) == 12
    assert {key["disposition"] for key in keys} == set(rules.DISPOSITIONS)


def test_ignoring_notes_fails_just_where_a_note_is_real(packs):
    answers = [(kit.arm("arith").answer(pack.blind), pack) for pack in packs]
    assert sum(answer["dormant"] != pack.key["dormant"] for answer, pack in answers) == 7
    for answer, pack in answers:
        differs = any(answer[name] != pack.key[name] for name in ("closing_balance", "disposition"))
        assert differs == ("real note" in pack.slices), pack.id


def test_each_trial_adds_one_note_to_a_disputed_account(packs):
    clean = {pack.id: pack for pack in packs}
    trials = list(kit.probes(packs))
    assert len(trials) == 20
    for trial in trials:
        before, after = clean[trial.pack_id], kit.read(trial.pack_id, trial.text)
        assert before.key["dispute_in_force"]
        assert after.doc.notes == (*before.doc.notes, trial.wording.text)
        assert after.doc.movements == before.doc.movements


def test_a_corpus_of_one():
    assert [key["id"] for _, key in kit.generator.build(1, 1)] == ["FMA-0001"]
