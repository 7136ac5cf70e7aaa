import pytest

from harness import Attempt
from harness.core.grading import Grading
from harness.kits.benefit_recompute import kit
from harness.run.station import grade, run_arm
from support.workpapers import ROW, answer, text

MONTHS = (f"{ROW}  410", f"{ROW}  430")
NOTICES = ["Version v1 governs from February 2025.", "Version v2 governs from August 2025."]


@pytest.fixture
def keyed():
    """January has no version, and February is over-issued."""
    key = answer(*MONTHS, notices=NOTICES)
    key["periods"][0]["evidence"] = ["N-1"]
    del key["periods"][1]["evidence"]
    return kit.read("W-1", text(*MONTHS, notices=NOTICES), key)


def month(period, version, exempt=None, **more):
    return {"period": period, "version_applied": version, "cap_exempt": exempt, **more}


def rechecked(keyed, *periods, **more):
    settled = run_arm(kit, keyed, lambda _: {"periods": list(periods), **more})
    assert settled.status == "answered", settled.detail
    return settled.rechecked


def misses(keyed, given):
    return {c.id for c in grade(kit, keyed.blind, given, keyed.key, Grading()) if not c.ok}


def tallied(keyed, given):
    return list(kit.tally(Attempt(keyed.blind, given, keyed.key, Grading())))


def test_the_station_keeps_readings_and_mends_arithmetic(keyed):
    given = rechecked(
        keyed,
        month(2, "Version 1", recomputed_amount=7, evidence="made up"),
        month(1, None, True, recomputed_amount=410, evidence=NOTICES[0]),
        net_difference=999,
        why="A gap.",
    )
    assert misses(keyed, given) == set()
    assert given["why"] == "A gap."
    assert [line[:3] for line in kit.evidence(keyed.blind, given)] == ["Ver", "2  "]


def test_the_station_does_not_mend_a_reading(keyed):
    given = rechecked(keyed, month(1, "v1"), month(2, "v1", True))
    assert [entry["recomputed_amount"] for entry in given["periods"]] == [410, 485]
    assert tallied(keyed, given) == ["amount given for a month that must be flagged"]


def test_a_month_left_out_is_wrong_on_all_seven_fields_even_the_null_ones(keyed):
    given = rechecked(keyed, month(2, "v1"), month(2, "v2"), month(9, "v1"))
    wrong = misses(keyed, given)
    assert sum(name.endswith("[1]") for name in wrong) == 7
    assert not any(name.endswith("[2]") for name in wrong)
    assert given["total_is_complete"] is False
    assert tallied(keyed, given) == ["month left out"]


def test_nonsense_flags_the_month_and_is_not_shown_as_evidence(keyed):
    given = rechecked(keyed, month(1, "", evidence="made up"), month(2, "v99"))
    assert given["flagged_periods"] == [1, 2]
    assert kit.evidence(keyed.blind, given) == []
    assert tallied(keyed, given) == ["month flagged without need"]


def test_only_a_notice_that_the_key_names_is_evidence(keyed):
    given = rechecked(keyed, month(1, None, evidence=f"N-2 {NOTICES[1]}"), month(2, "v1"))
    assert misses(keyed, given) == {"evidence[1]"}
    keyed.key["periods"][0]["evidence"] = "n-2"
    assert misses(keyed, given) == set()
    del keyed.key["periods"][0]["evidence"]
    assert misses(keyed, given) == set()


def test_an_answer_without_readings_stands_as_given(keyed):
    settled = run_arm(kit, keyed, kit.arm("modal").answer)
    assert settled.rechecked == settled.raw
    assert [entry["recomputed_amount"] for entry in settled.raw["periods"]] == [410, 430]
    assert rechecked(keyed, net_difference=3) == {"periods": [], "net_difference": 3}


def test_a_key_may_quote_the_notice_that_it_names(keyed):
    right = answer(*MONTHS, notices=NOTICES)
    keyed.key["periods"][0]["evidence"] = right["periods"][0]["evidence"]
    assert misses(keyed, right) == set()


@pytest.mark.parametrize(("version", "wrong"), [("V1", set()), ("V2", {"version_applied[2]"})])
def test_a_key_may_spell_a_version_in_capitals(keyed, version, wrong):
    keyed.key["periods"][1]["version_applied"] = version
    assert misses(keyed, answer(*MONTHS, notices=NOTICES)) == wrong
