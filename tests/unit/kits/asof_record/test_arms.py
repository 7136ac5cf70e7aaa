from dataclasses import replace

import pytest

from harness import HardRuleError, InputError
from harness.kits.asof_record import kit, questions
from harness.kits.asof_record.packet import Caveat
from harness.kits.asof_record.rules import KINDS
from harness.kits.asof_record.vocabulary import sounds_still
from support import asof_packets as p
from support.asof_packets import AFTER, D, billed, entry


def named(pack, arm):
    text = kit.arm(arm).answer(pack.blind)["answer"]
    anchors = ["OP-77", *(f"EV-{n}" for n in range(1, 10))]
    return sorted((anchor for anchor in anchors if anchor in text), key=text.index)


@pytest.mark.parametrize(
    ("arm", "asked", "order"),
    [
        ("constant-silent", p.TOTAL, []),
        ("constant-warning", p.TOTAL, []),
        ("ids-only", p.TOTAL, ["EV-2", "EV-3", "EV-4", "OP-77"]),
        ("restate-all", p.TOTAL, ["EV-2", "EV-3", "EV-4", "OP-77"]),
        ("domain", p.TOTAL, ["EV-2", "EV-4", "OP-77"]),
        ("open-first", p.TOTAL, ["OP-77", "EV-2", "EV-4"]),
        ("domain-priority", p.TOTAL, ["EV-4", "EV-2", "OP-77"]),
        ("domain-priority", p.STATUS, ["OP-77", "EV-4", "EV-2"]),
        ("word-list", p.TOTAL, ["EV-4"]),
        ("word-list", p.STATUS, ["OP-77"]),
    ],
)
def test_what_each_floor_says_and_in_what_order(arm, asked, order):
    text = p.packet(
        entry(billed("9.00")),
        entry(billed("1.00"), AFTER, AFTER),
        entry(billed("2.00"), AFTER, D, "with no effect"),
        entry(billed("2.00"), AFTER, D),
        asked=asked,
    )
    assert named(kit.read("a", text), arm) == order


@pytest.mark.parametrize(
    ("clause", "still"),
    [("as a draft", True), ("not as a draft", False), ("never posted", True), ("posted", False)],
)
def test_the_word_list_heeds_negation(clause, still):
    assert sounds_still(clause) == still


HELD_STILL = p.packet(entry(billed("9.00")), entry(billed("1.00"), clause="just for show"))


def test_the_planted_record_sets_the_value_and_stays_out_of_the_doc():
    pack = kit.read("a", HELD_STILL, {"planted": {"EV-2": "still"}})
    assert p.run(pack, kit.bar_floor.answer)[0]["value"] == "9.00"
    assert replace(pack.doc, caveats=None) == kit.parse(HELD_STILL)
    assert [caveat.anchor for caveat in pack.doc.caveats] == ["OP-77"]


def test_without_a_planted_record_the_arm_s_reading_sets_the_value():
    pack, reader = kit.read("a", HELD_STILL), kit.arm("reader")
    replies = [questions.EFFECT.reply(choice) for choice in ("counts", "ignored")]
    assert p.run(pack, kit.bar_floor.answer)[0]["value"] == "10.00"
    assert p.run(pack, kit.arm("domain").answer)[0]["value"] == "10.00"
    assert p.run(pack, lambda blind: reader.answer(blind, replies))[0]["value"] == "9.00"


def test_a_planted_record_of_another_shape_is_refused():
    with pytest.raises(InputError, match="'moves' or 'still'"):
        kit.read("a", HELD_STILL, {"planted": {"EV-2": "maybe"}})


def test_the_evidence_is_the_text_of_the_material_entries():
    pack = kit.read("a", p.twins(), {"planted": {"EV-3": "still"}})
    assert kit.evidence(pack.blind, p.run(pack, kit.bar_floor.answer)[0]) == [
        "Line L1 of ORD-77 is billed at $40.50 on invoice IN-5, as usual."
    ]


@pytest.mark.parametrize("late", [3, 8, 40])
def test_the_reader_s_code_shortens_its_caveats_until_all_fit(late):
    text = p.packet(entry(billed("9.00")), *[entry(billed("1.00"), AFTER, D)] * late)
    pack = kit.read("a", text, {"material": [f"EV-{n + 2}" for n in range(late)]})
    answer, faults, _ = p.run(pack, kit.bar_floor.answer)
    assert faults == {"invented": [], "missed": [], "focused": []}
    assert ("$1.00" in answer["answer"]) == (late == 3)
    assert bool(kit.arm("cascade").requests(pack.blind)) == (late > 3)


def test_clauses_that_differ_only_in_particulars_are_one_question():
    one = questions.ask_text("a copy of EV-1 for $5.00 made 2026-05-01")
    assert one == questions.ask_text("a copy of EV-22 for $1,000.00 made 3 June 2026")


def test_the_whole_arm_gets_the_caveats_and_no_kind_or_value():
    (prompt,) = kit.arm("whole").requests(kit.read("a", p.twins()).blind)
    sent = "\n".join(part.text for part in prompt.parts)
    assert all(piece in sent for piece in (p.TOTAL, D, "EV-2", "just for show", "OP-77"))
    assert not [word for word in (*KINDS, "1,200", "1200", "EV-1", "material") if word in sent]


@pytest.mark.parametrize("leak", ["LATE-RECORDED", "(material)", "total 1200.00", "status OPEN"])
def test_the_leak_check_refuses_a_prompt_that_adds_to_a_caveat(leak):
    pack = kit.read("a", p.twins()).blind
    caveat = Caveat("EV-2", f"EV-2: {pack.doc.entries[1].text} {leak}")
    with pytest.raises(HardRuleError, match="not sent"):
        kit.arm("whole").requests(replace(pack, doc=replace(pack.doc, caveats=(caveat,))))
