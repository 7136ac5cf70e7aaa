import pytest

from harness import Ask
from harness.kits.front_money import kit, questions, rules
from harness.kits.front_money.word_lists import word_list
from support.front_money import DEPOSIT, pack_of, read_as, row, settled

RAW = {
    "dead_lines": [],
    "exceptions": [],
    "last_patron_activity": "2026-06-20",
    "dispute_in_force": False,
    "closing_balance": "a lot",
    "dormant": True,
    "disposition": rules.QUEUE,
    "why": "All tie.",
}


def test_the_station_recomputes_three_fields_and_keeps_the_rest():
    expected = {"closing_balance": "1500.00", "dormant": False, "disposition": rules.BALANCED}
    assert settled(pack_of(), RAW).rechecked == RAW | expected
    assert (
        settled(pack_of(), RAW | {"dispute_in_force": True}).rechecked["disposition"] == rules.HOLD
    )


@pytest.mark.parametrize(
    ("refs", "balance"),
    [([" r-11"], "1500.00"), (["R-11", "R-11"], "1000.00"), (["R-99", ""], "1500.00")],
)
def test_each_dead_line_takes_one_row_and_noted_rows_go_first(refs, balance):
    pack = pack_of([DEPOSIT, (row(11, "06-20", "DEPOSIT", "7.00"), "voided")])
    raw = RAW | {"dead_lines": [{"source": "cage", "ref": ref} for ref in refs]}
    assert settled(pack, raw).rechecked["closing_balance"] == balance


def test_panel_gives_only_what_the_cage_printed():
    counted = pack_of(exceptions=2)
    answer = settled(counted, kit.arm("panel").answer(counted.blind)).rechecked
    assert (answer["closing_balance"], answer["disposition"]) == ("7.00", rules.QUEUE)
    assert "exceptions" not in answer
    assert kit.arm("panel").answer(pack_of().blind)["exceptions"] == []


def test_rules_reads_the_note_that_arith_ignores():
    pack = pack_of([(DEPOSIT, "voided")]).blind
    assert kit.arm("arith").answer(pack)["closing_balance"] == "1500.00"
    assert kit.arm("rules").answer(pack)["closing_balance"] == "1000.00"


@pytest.mark.parametrize(
    ("question", "note", "choice"),
    [
        (questions.LINE, "entry was backed out", "voided"),
        (questions.LINE, "never voided", "stands"),
        (questions.LINE, "patron asked for a void", "stands"),
        (questions.LINE, "voided, later reinstated", "stands"),
        (questions.LINE, "a different line was reversed", "stands"),
        (questions.LINE, "voided after the period end", "stands"),
        (questions.LINE, "credited to the wrong account", "misposted"),
        (questions.FEE, "net of a $35 fee", "yes"),
        (questions.FEE, "$35 fee waived", "no"),
        (questions.ABSENT, "patron was not present", "absent"),
        (questions.ABSENT, "patron came in; host away", "present"),
        (questions.AUTHORISED, "patron signed in person", "yes"),
        (questions.AUTHORISED, "patron approved by phone", "no"),
        (questions.DISPUTE, "Dispute opened that day.", "open"),
        (questions.DISPUTE, "Dispute closed, then reopened.", "open"),
        (questions.DISPUTE, "Dispute withdrawn that day.", "ended"),
        (questions.DISPUTE, "Inquiry closed that day.", "none"),
    ],
)
def test_the_word_lists_know_the_rulebook(question, note, choice):
    assert word_list(Ask("any", question, note)) == choice


def test_a_question_shows_no_figure_and_none_is_asked_in_vain():
    early = (row(10, "04-10", "DRAW", "9.00"), "R-10 replaces R-09 of 3 April, 12.50 in batch B-77")
    late = (row(12, "07-02", "DRAW", "9.00"), "voided")
    asks = kit.reader.asks(pack_of([early, DEPOSIT, late], notes=["(none)"]).blind)
    text = "this line replaces a different line of that day, $35 in batch B-1"
    assert [(ask.id, ask.text) for ask in asks] == [("cage-1-line", text)]


@pytest.mark.parametrize(
    ("parts", "asked"),
    [
        ({"notes": ["Prefers large bills."]}, False),
        ({"notes": ["An inquiry is open."]}, True),
        ({"cage": [(DEPOSIT, "slip filed")]}, True),
        ({"ledger": [(DEPOSIT, "slip filed")]}, True),
    ],
)
def test_when_the_cascade_asks(parts, asked):
    assert bool(kit.arm("cascade").requests(pack_of(**parts).blind)) is asked


def test_evidence_is_the_rows_and_notes_behind_the_findings():
    cage = [row(10, "06-01", "DRAW", "9.00"), (DEPOSIT, "voided")]
    pack = pack_of(cage, notes=["Dispute opened."])
    answer = read_as(pack, cage_2_line="voided", note_1_dispute="open")
    assert list(kit.evidence(pack.blind, answer)) == [
        "R-11 2026-06-20 DEPOSIT 500.00 W-01 POSTED",
        "voided",
        "R-11 2026-06-20 DEPOSIT 500.00 B-0100 POSTED",
        "Dispute opened.",
    ]
    assert not list(kit.evidence(pack.blind, {}))
