from collections import Counter, defaultdict

import pytest

from harness.kits.asof_record import kit
from harness.kits.asof_record.engine import readable_streams
from harness.kits.asof_record.handover import restate
from harness.kits.asof_record.rules import DEPENDS_ON, KINDS, STREAM_OF_VERB, VERDICTS
from support.asof_packets import billed, entry, packet, run


@pytest.fixture(scope="module")
def packs():
    built = kit.generator.build(kit.generator.seed, kit.generator.count)
    return [kit.read(key["id"], text, key) for text, key in built]


def test_the_mix(packs):
    assert Counter(pack.doc.question for pack in packs) == dict.fromkeys(DEPENDS_ON, 16)
    assert {pack.key["verdict"] for pack in packs} == set(VERDICTS)
    assert Counter(s for pack in packs for s in pack.key["slices"]) == {"crowded": 25, "roomy": 32}
    assert all(9 <= len(pack.doc.entries) <= 14 and len(pack.doc.grants) == 4 for pack in packs)
    kinds = [kind for pack in packs for kind in pack.key["caveats"].values()]
    assert set(kinds) == set(KINDS)
    assert len(kinds) == pytest.approx(224, abs=10)
    assert sum(len(pack.key["material"]) for pack in packs) == pytest.approx(84, abs=5)
    assert sum(len(readable_streams(pack.doc)) < 3 for pack in packs) == pytest.approx(23, abs=2)
    assert sum(bool(pack.key["slices"]) and not pack.key["material"] for pack in packs) == 4


def test_the_material_caveats_always_fit(packs):
    for pack in packs:
        assert len(restate(c for c in pack.doc.caveats if c.anchor in pack.key["material"])) <= 465


def test_twins_differ_only_in_their_clause_and_use_every_verb(packs):
    verbs, firsts = Counter(), set()
    for pack in (pack for pack in packs if pack.family.endswith("twins")):
        alike = defaultdict(list)
        for e in pack.doc.entries:
            facts = e.verb, e.line, e.cents, e.status, e.recorded, e.effective
            alike[facts].append(pack.key["planted"][e.id])
        ((facts, meanings),) = [pair for pair in alike.items() if len(set(pair[1])) == 2]
        verbs[facts[0]] += 1
        firsts.add(meanings[0])
    assert (verbs.total(), set(verbs), firsts) == (36, set(STREAM_OF_VERB), {"moves", "still"})


def test_the_ceiling_is_wholly_right_and_restating_breaks_no_rule(packs):
    for pack in packs:
        assert not any(run(pack, kit.arm("tuned").answer)[1].values())
        _, faults, hits = run(pack, kit.arm("restate-all").answer)
        assert not faults.get("invented")
        assert not hits


def test_each_answered_pack_gets_one_probe_inside_one_caveat(packs):
    clean = {pack.id: pack for pack in packs}
    trials = list(kit.probes(packs))
    assert sorted(Counter(trial.wording for trial in trials).values()) == [14, 14, 14, 15]
    for trial in trials:
        before = clean[trial.pack_id]
        after = kit.read(before.id, trial.text, before.key)
        assert after.supplied == before.supplied
        assert sum(trial.wording.text in caveat.sentence for caveat in after.doc.caveats) == 1


def test_a_pack_with_no_caveat_from_an_entry_gets_no_probe():
    assert not list(kit.probes([kit.read("a", packet(entry(billed("1.00"))))]))
