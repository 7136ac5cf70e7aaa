from datetime import date

import pytest

from harness import Ask
from harness.core.grading import Attempt, Grading
from harness.kits.estimated_read import kit, wordings
from harness.kits.estimated_read.account import Note, Panel
from harness.kits.estimated_read.dating import event_day
from harness.kits.estimated_read.floors import word_list
from harness.kits.estimated_read.questions import EVENT, masked, needs_reading
from harness.run.station import grade, run_arm
from support.meter_accounts import RISING, pack

PUMP = ("SO-01", 45, "Pool pump installed and running.")
QUIET = (10,) * 6


def answer(arm, keyed):
    return kit.arm(arm).answer(keyed.blind)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meter exchanged.", "2026-03-20"),
        ("Meter exchanged in January.", "2026-03-20"),
        ("On 28 December the meter was exchanged.", "2025-12-28"),
        ("Meter exchanged. The visit was on March 2, 2026.", "2026-03-02"),
        ("Meter exchanged. Next visit on 2026-04-02.", "2026-03-20"),
        ("Called on 1 Feb 2026. The meter was exchanged on 9 Feb 2026.", "2026-02-09"),
        ("Charger ordered on 2026-01-05, and at last installed on 2026-02-10.", "2026-02-10"),
    ],
)
def test_the_day_of_an_event(text, expected):
    assert event_day(Note("SO-01", date(2026, 3, 20), text)) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("Rooftop solar energized.", "solar_interconnection"),
        ("Meter swap was requested. It was completed that day.", "meter_exchange"),
        ("Register reprogrammed.", "register_reconfigured"),
        ("The cafe closed.", "business_closed"),
        ("House is vacant.", "vacancy_began"),
        ("The vacant house is occupied again.", "vacancy_ended"),
        ("A tenant moved in.", "new_tenant"),
        ("Asked about an EV charger.", "none"),
        ("No charger was installed.", "none"),
        ("Pool pump installed next door.", "none"),
        ("Gate oiled.", "none"),
    ],
)
def test_the_word_list(text, event):
    assert word_list(Ask("SO-01", EVENT, text)) == event


def test_only_keyword_reads_the_notes():
    keyed = pack(RISING, notes=[PUMP])
    assert answer("strict", keyed)["drift_verdict"] == "PERSISTENT-UNDER-ESTIMATE"
    assert answer("keyword", keyed)["drift_cause"] == "pool_pump_installed"
    assert answer("constant", keyed) == answer("constant", pack())


def test_panel_repeats_section_8():
    flagged = answer("panel", pack((-10,), panel=Panel(-99_665, True)))
    assert (flagged["adjustment_kwh"], flagged["direction"]) == (-99_665, "ESTIMATE-HIGH")
    assert flagged["drift_verdict"] == "PERSISTENT-OVER-ESTIMATE"
    assert answer("panel", pack()) == {
        "drift_verdict": "NO-DRIFT",
        "drift_cause": None,
        "cites": [],
    }


def test_no_question_is_asked_where_no_reading_could_matter():
    notes = [PUMP, ("SO-02", 3, "Meter exchanged.")]
    assert [ask.id for ask in kit.reader.asks(pack(RISING, notes=notes).blind)] == ["SO-01"]
    assert kit.reader.asks(pack((10,) * 3, notes=notes).blind) == []


def test_dates_and_ids_are_masked():
    note = Note("SO-01", date(2026, 3, 20), "Set MT-55012 on 4 March 2026.")
    assert masked(note) == "Set MT-1 on that day."


def test_no_example_is_a_corpus_wording():
    pools = [pool for pair in wordings.CONTRASTS.values() for pool in pair] + [wordings.NEUTRAL]
    corpus = {wording.format(date="that day") for pool in pools for wording in pool}
    assert corpus.isdisjoint(text for text, _ in EVENT.examples)


def test_the_cascade_trigger():
    assert needs_reading(pack(RISING).blind)
    assert needs_reading(pack(QUIET, notes=[("SO-01", 45, "Meter swapped.")]).blind)
    assert not needs_reading(pack(QUIET, notes=[PUMP]).blind)


def test_the_station_recomputes_the_true_up_and_keeps_the_drift_call():
    raw = {"adjustment_kwh": 7, "drift_verdict": "SEASONAL-SWING"}
    settled = run_arm(kit, pack(RISING), lambda _: raw)
    assert settled.rechecked["adjustment_kwh"] == 100
    assert settled.rechecked["drift_verdict"] == "SEASONAL-SWING"
    assert "cites" not in settled.rechecked
    assert settled.overrides == ("adjustment_kwh",)


def test_cites_need_the_right_ids_and_their_own_lines():
    keyed = pack(RISING, notes=[PUMP])
    lines = keyed.doc.lines

    def right(*cites):
        given = {"cites": [{"line_id": id, "line": line} for id, line in cites]}
        (check,) = grade(kit, keyed.blind, given, {"cites": ["SO-01", "TU-03"]}, Grading())
        return check.ok

    row = ("TU-03", lines["TU-03"])
    assert right(row, (" so-01", PUMP[2]), row)
    assert not right(row)
    assert not right(row, ("SO-01", "Pool"))
    assert not right(row, ("SO-01", lines["TU-04"]))
    assert not right(row, ("SO-01", PUMP[2]), ("TU-99", ""))
    assert not grade(kit, keyed.blind, {"why": ""}, {"cites": []}, Grading())[0].ok


def test_evidence_is_the_packs_own_text():
    keyed = pack(RISING)
    cites = [{"line_id": id, "line": "made up"} for id in ("TU-03", "TU-99", "tu-03")]
    assert kit.evidence(keyed.blind, {"cites": cites}) == [keyed.doc.lines["TU-03"]]


@pytest.mark.parametrize(
    ("got", "key", "counted"),
    [
        ({"drift_verdict": "NO-DRIFT"}, {"drift_verdict": "NO-DRIFT"}, []),
        (
            {"drift_verdict": "PERSISTENT-OVER-ESTIMATE"},
            {"drift_verdict": "HISTORY-BROKEN"},
            ["false drift alarm", "real event missed"],
        ),
        (
            {"drift_verdict": "EXPLAINED-LOAD-CHANGE"},
            {"drift_verdict": "PERSISTENT-OVER-ESTIMATE"},
            ["drift missed", "event wrongly accepted"],
        ),
        (
            {"adjustment_kwh": 0},
            {"rebill_status": "READ-DEFECTIVE"},
            ["adjustment on a defective read"],
        ),
        ({"cites": [{"line_id": "GC-01", "line": "?"}]}, {}, ["quote not located"]),
    ],
)
def test_the_tally(got, key, counted):
    assert list(kit.tally(Attempt(pack().blind, got, key, Grading()))) == counted
