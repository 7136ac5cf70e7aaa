import pytest

from harness.core.grading import Grading
from harness.kits.network_fee import kit
from harness.run.station import grade
from support.network_fee import pack_with, text_with

POSTED = ["A-1", "A-2", "A-5"]
ROWS = ["R-3", "R-4", "R-5", "R-6"]


def read(note, subject, choice):
    pack = pack_with(notes=[note])
    asks = kit.reader.asks(pack)
    choices = {ask.id: choice if ask.id.endswith(subject) else "unchanged" for ask in asks}
    return kit.reader.answer(pack, choices)


@pytest.mark.parametrize(
    ("note", "subject", "choice", "activity"),
    [
        ("BT-12 was voided on 9 April.", "A-2", "removed", ["A-1", "A-5"]),
        ("BT-12 was voided on 10 April.", "A-2", "removed", POSTED),
        ("Row a-2 was voided. The report is due on 2026-04-30.", "A-2", "removed", ["A-1", "A-5"]),
        ("BT-12 was run again as BT-11.", "A-2", "removed", ["A-1", "A-5"]),
        ("BT-13 was released into March.", "A-3", "released", ["A-1", "A-2", "A-3", "A-5"]),
        ("Ops, 2026-04-10: BT-13 was released.", "A-3", "released", POSTED),
        ("Ops, 2026-04-12: BT-12 was voided on 2026-04-03.", "A-2", "removed", ["A-1", "A-5"]),
        (
            "BT-12 was voided on 3 April. We get a credit on 20 April.",
            "A-2",
            "removed",
            ["A-1", "A-5"],
        ),
        ("Ops, 2026-04-12: BT-12, posted on 2026-03-09, is void.", "A-2", "removed", POSTED),
        ("BT-14 was released.", "A-4", "released", POSTED),
    ],
)
def test_notes_on_batches(note, subject, choice, activity):
    assert read(note, subject, choice)["activity"] == activity


@pytest.mark.parametrize(
    ("note", "choice", "version"),
    [
        ("SV-2 is deferred to 2026-03-02.", "deferred", "SV-1"),
        ("SV-2 is deferred to 2026-03-01.", "deferred", "SV-2"),
        ("SV-2 is deferred from 1 February to 1 June.", "deferred", "SV-1"),
        ("Bulletin, 2026-02-10: SV-2 is deferred until further notice.", "deferred", "SV-1"),
        ("On 2026-04-10 the network deferred SV-2 to 2026-06-01.", "deferred", "SV-2"),
        ("SV-2 is withdrawn. SV-7 applies from 2026-03-01.", "withdrawn", "SV-7"),
        ("SV-2 is withdrawn. SV-7 applies from 2026-03-02.", "withdrawn", "SV-1"),
        ("SV-2 was withdrawn on 2026-04-02 and replaced by SV-7.", "withdrawn", "SV-7"),
        ("SV-2 is withdrawn in favour of SV-3.", "withdrawn", "SV-1"),
        ("SV-2 is withdrawn.", "withdrawn", "SV-1"),
    ],
)
def test_notes_on_versions(note, choice, version):
    answer = read(note, "SV-2", choice)
    assert answer["schedule_version"] == version
    assert (answer["verdict"] == "SCHEDULE-NOT-HELD") == (version == "SV-7")


@pytest.mark.parametrize(
    ("note", "subject", "choice", "rows"),
    [
        ("ZZ-10 is retired from 2026-03-01.", "ZZ-10", "retired", ["R-4", "R-5"]),
        ("ZZ-10 is retired from 2026-03-02.", "ZZ-10", "retired", ROWS),
        ("ZZ-10 was retired on 2026-03-02.", "ZZ-10", "retired", ROWS),
        (
            "Bulletin, 2026-04-02: ZZ-10 was retired on 2026-02-01.",
            "ZZ-10",
            "retired",
            ["R-4", "R-5"],
        ),
        ("NB-7 is rescinded.", "R-5", "rescinded", ["R-3", "R-4", "R-6"]),
        ("R-5 was rescinded on 2026-04-10.", "R-5", "rescinded", ROWS),
    ],
)
def test_notes_on_rows(note, subject, choice, rows):
    assert read(note, subject, choice)["schedule_rows"] == rows


def test_a_question_holds_no_id_or_date():
    pack = pack_with(notes=["BT-13 left BT-14 on 2 April 2026, for March and not for April."])
    [ask] = kit.reader.asks(pack)
    assert ask.text == "B left C on that day, for the billed month and not for a later month."


@pytest.mark.parametrize(
    ("note", "plain", "dated"),
    [
        ("BT-12 was reversed.", False, False),
        ("BT-12 was not reversed.", False, True),
        ("BT-12 was reversed on 2026-04-10.", False, True),
        ("The reversal of BT-12 was cancelled.", False, True),
        ("BT-11 was re-run as BT-12.", True, True),
    ],
)
def test_what_each_word_list_keeps(note, plain, dated):
    pack = pack_with(notes=[note])
    kept = ["A-2" in kit.arm(name).answer(pack)["activity"] for name in ("vocab", "vocab-dated")]
    assert kept == [plain, dated]


def test_the_cascade_asks_only_where_a_note_names_something():
    cascade = kit.arm("cascade")
    assert not cascade.requests(pack_with(notes=["A batch was voided somewhere."]))
    assert len(cascade.requests(pack_with(notes=["BT-12 was voided."]))) == 1


@pytest.mark.parametrize(("version", "right"), [("sv-2", True), ("sv-1", False)])
def test_a_key_may_spell_ids_as_its_pack_does(version, right):
    pack = kit.read("T-1", text_with().replace("SV-", "sv-").replace("\nA-", "\na-")).blind
    key = {"schedule_version": version, "activity": ["a-1", "a-2", "a-5"]}
    checks = grade(kit, pack, kit.bar_floor.answer(pack), key, Grading())
    assert [check.ok for check in checks] == [right, True]
