import pytest

from harness import HardRuleError
from harness.kits.front_money import engine, kit, rules
from support.front_money import DEPOSIT, pack_of, read_as, row

SHORT = row(11, "06-20", "DEPOSIT", "480.00")
OLD = row(10, "04-10", "DRAW", "200.00")


def kinds(answer):
    return [(found["ref"], found["kind"]) for found in answer["exceptions"]]


@pytest.mark.parametrize(
    ("cage", "ledger", "kind", "balance", "disposition"),
    [
        ([DEPOSIT], [DEPOSIT], None, "1500.00", rules.BALANCED),
        ([DEPOSIT], [], "one-sided", "1500.00", rules.ESCALATE),
        ([], [DEPOSIT], "one-sided", "1000.00", rules.ESCALATE),
        ([DEPOSIT, DEPOSIT], [], "one-sided", "1500.00", rules.ESCALATE),
        ([SHORT, DEPOSIT], [DEPOSIT], "duplicate", "1480.00", rules.QUEUE),
        ([DEPOSIT], [SHORT, SHORT], "duplicate", "1500.00", rules.QUEUE),
        ([DEPOSIT], [SHORT], "amount", "1500.00", rules.QUEUE),
        ([DEPOSIT, row(12, "07-01", "DRAW", "9.00")], [DEPOSIT], None, "1500.00", rules.BALANCED),
        (
            [DEPOSIT],
            [row(11, "07-01", "DEPOSIT", "500.00")],
            "one-sided",
            "1500.00",
            rules.ESCALATE,
        ),
    ],
)
def test_the_first_kind_that_fits(cage, ledger, kind, balance, disposition):
    answer = read_as(pack_of(cage, ledger))
    assert kinds(answer) == ([("R-11", kind)] if kind else [])
    assert (answer["closing_balance"], answer["disposition"]) == (balance, disposition)


@pytest.mark.parametrize(
    ("types", "balance"),
    [
        ("DEPOSIT RETURN INTEREST", "1000.01"),
        ("WITHDRAWAL DRAW FEE SWEEP", "999.99"),
        ("STATEMENT REINDEX", "1000.00"),
    ],
)
def test_what_each_type_does_to_the_balance(types, balance):
    for type_ in types.split():
        assert read_as(pack_of([row(1, "06-30", type_, "0.01")]))["closing_balance"] == balance


def test_a_void_kills_only_its_own_row():
    answer = read_as(pack_of([(DEPOSIT, "voided")]), cage_1_line="voided")
    quotes = {"cage_line": None, "ledger_line": "R-11 2026-06-20 DEPOSIT 500.00 B-0100 POSTED"}
    assert answer["exceptions"] == [{"ref": "R-11", "kind": "one-sided", **quotes}]
    assert (answer["closing_balance"], answer["last_patron_activity"]) == ("1000.00", "2026-06-20")


def test_a_void_on_both_sides_is_no_exception_and_no_activity():
    pack = pack_of([(DEPOSIT, "voided")], [(DEPOSIT, "reversed")])
    answer = read_as(pack, cage_1_line="voided", ledger_1_line="voided")
    assert (kinds(answer), answer["closing_balance"]) == ([], "1000.00")
    assert (answer["last_patron_activity"], answer["disposition"]) == (None, rules.REVIEW)


def test_a_voided_row_keyed_again_counts_at_its_new_amount():
    answer = read_as(pack_of([(DEPOSIT, "voided"), SHORT], [SHORT]), cage_1_line="voided")
    assert (kinds(answer), answer["closing_balance"]) == ([], "1480.00")
    assert answer["dead_lines"] == [{"source": "cage", "ref": "R-11", "row": 1}]


@pytest.mark.parametrize(
    ("note", "dead"),
    [
        ("voided 2026-06-30", True),
        ("voided 2026-07-01", False),
        ("on 1 July this was voided", False),
        ("voided in July", False),
        ("voided on June 22, 2026; audit saw it on 3 July 2026", True),
        ("keyed 20 June and scrapped 2 July", False),
    ],
)
def test_a_void_counts_up_to_the_last_day(note, dead):
    assert bool(read_as(pack_of([(DEPOSIT, note)]), cage_1_line="voided")["dead_lines"]) is dead


@pytest.mark.parametrize("note", ["net of a 20.00 fee", "gross 500.00, fee $20", "fee of 20 kept"])
def test_a_fee_on_either_side_ties(note):
    assert not kinds(read_as(pack_of([(DEPOSIT, note)], [SHORT]), cage_1_fee="yes"))
    assert not kinds(read_as(pack_of([DEPOSIT], [(SHORT, note)]), ledger_1_fee="yes"))
    assert kinds(read_as(pack_of([(DEPOSIT, note)], [SHORT]), cage_1_fee="no"))


@pytest.mark.parametrize("note", ["fee of 20.01", "fee of 19.99", "fee taken on 20 June"])
def test_a_fee_that_misses_is_not_even_asked_about(note):
    pack = pack_of([(DEPOSIT, note)], [SHORT])
    assert "cage-1-fee" not in [ask.id for ask in kit.reader.asks(pack.blind)]
    assert kinds(read_as(pack)) == [("R-11", "amount")]


def test_misposted_needs_amounts_that_tie():
    pack = pack_of([(DEPOSIT, "fee 20.00")], [(SHORT, "wrong patron")])
    assert kinds(read_as(pack, ledger_1_line="misposted")) == [("R-11", "amount")]
    answer = read_as(pack, ledger_1_line="misposted", cage_1_fee="yes")
    assert kinds(answer) == [("R-11", "misposted")]
    assert (answer["closing_balance"], answer["disposition"]) == ("1500.00", rules.ESCALATE)


@pytest.mark.parametrize(
    ("day", "opening", "dormant"),
    [("05-31", "100.01", True), ("06-01", "100.01", False), ("05-31", "100.00", False)],
)
def test_dormancy_at_its_two_boundaries(day, opening, dormant):
    assert read_as(pack_of([row(1, day, "DRAW", "0.00")], opening=opening))["dormant"] is dormant


def test_a_note_on_one_side_says_who_started_the_movement():
    pack = pack_of([OLD, (DEPOSIT, "a note")])
    assert read_as(pack, cage_2_absent="present")["last_patron_activity"] == "2026-06-20"
    assert read_as(pack, cage_2_absent="absent")["last_patron_activity"] == "2026-04-10"
    pack = pack_of([OLD, (row(12, "06-25", "SWEEP", "5.00"), "a note")])
    assert read_as(pack, cage_2_authorised="yes")["last_patron_activity"] == "2026-06-25"
    assert read_as(pack, cage_2_authorised="no")["last_patron_activity"] == "2026-04-10"


OPENED = ("Dispute DP-10 opened 2026-05-02.", "open")


@pytest.mark.parametrize(
    ("notes", "in_force"),
    [
        ([("Dispute opened 2026-06-30.", "open")], True),
        ([("Dispute opened 2026-07-01.", "open")], False),
        ([("Patron disputes the balance.", "open")], True),
        ([("Formal inquiry IQ-10 opened.", "none")], False),
        ([OPENED, ("DP-10 settled 2026-06-30.", "ended")], False),
        ([OPENED, ("DP-10 settled 2026-07-01.", "ended")], True),
        ([OPENED, ("On 09-May-2026 we settled DP-10.", "ended")], False),
        ([OPENED, ("The dispute over R-11 was withdrawn.", "ended")], False),
        ([OPENED, ("Dispute DP-22 settled 2026-06-01.", "ended")], True),
        ([("DP-10 settled 2026-06-01.", "ended"), OPENED], False),
        ([OPENED, ("DP-10 closed 3 June.", "ended"), ("DP-10 reopened 9 June.", "open")], True),
        ([("Dispute opened 2 May and settled 2 June.", "ended")], False),
        ([("Dispute opened 2 May and settled 2 July.", "ended")], True),
        ([("Dispute opened 2 July, about the draw of 2 May.", "open")], False),
    ],
)
def test_a_dispute_in_force_holds_the_account(notes, in_force):
    pack = pack_of([DEPOSIT], [SHORT], [note for note, _ in notes])
    choices = {f"note_{n}_dispute": choice for n, (_, choice) in enumerate(notes, 1)}
    answer = read_as(pack, **choices)
    assert answer["dispute_in_force"] is in_force
    assert answer["disposition"] == (rules.HOLD if in_force else rules.QUEUE)


def test_the_engine_raises_if_a_changed_order_would_queue_a_dispute(monkeypatch):
    monkeypatch.setattr(rules, "DISPOSITIONS", (rules.QUEUE, *rules.DISPOSITIONS))
    assert engine.disposition(["amount"], dormant=False, disputed=False) == rules.QUEUE
    with pytest.raises(HardRuleError):
        engine.disposition(["amount"], dormant=False, disputed=True)


@pytest.mark.parametrize(
    ("endings", "in_force"),
    [
        (["The dispute over R-11 was settled."], True),
        (["The dispute over R-12 was settled."], True),
        (["The dispute was settled."], True),
        (["The dispute over R-11 was settled.", "The dispute over R-11 is closed."], True),
        (["The dispute over R-11 was settled.", "The dispute over R-12 was settled."], False),
    ],
)
def test_two_disputes_with_no_ids_are_told_apart_by_their_references(endings, in_force):
    notes = ["Patron disputes R-11.", "Patron disputes R-12.", *endings]
    pack = pack_of([DEPOSIT, row(12, "06-21", "DRAW", "50.00")], notes=notes)
    choices = {f"note_{n + 1}_dispute": "open" if n < 2 else "ended" for n in range(len(notes))}
    assert read_as(pack, **choices)["dispute_in_force"] is in_force
