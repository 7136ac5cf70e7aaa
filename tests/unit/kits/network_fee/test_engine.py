import pytest

from harness import HardRuleError
from harness.kits.network_fee import kit
from harness.kits.network_fee.engine import Readings, fee, price
from harness.kits.network_fee.invoice import PER_ITEM, PERCENT, Rate
from support.network_fee import NOT_LOADED, pack_with

READINGS = {
    "schedule_version": "SV-2",
    "schedule_rows": ["R-3", "R-4", "R-5", "R-6"],
    "activity": ["A-1", "A-2", "A-5"],
}
L1 = "1,200      0.0250   30.00"


def checked(*edits, **changes):
    return kit.station(pack_with(*edits), READINGS | changes)


def test_columns_give_the_readings_and_a_late_correction_prices_nothing():
    follows = {"recomputed_amount": "90.00", "exceptions": [], "verdict": "RECONCILED"}
    assert kit.arm("modal").answer(pack_with()) == READINGS | follows


def test_a_correction_on_day_one_prices_the_code():
    assert checked(("0.0300   2026-03-02", "0.0300   2026-03-01"))["recomputed_amount"] == "96.00"


def test_a_newer_schedule_row_beats_an_older_correction():
    edit = ("0.1500%  2026-02-01", "0.1500%  2026-02-02")
    assert checked(edit)["recomputed_amount"] == "105.00"


@pytest.mark.parametrize(
    ("quantity", "rate", "cents"),
    [
        (100, Rate(PER_ITEM, 49), 0),
        (100, Rate(PER_ITEM, 50), 1),
        (100, Rate(PER_ITEM, 250), 3),
        (499, Rate(PERCENT, 1000), 0),
        (500, Rate(PERCENT, 1000), 1),
    ],
)
def test_half_a_cent_rounds_up(quantity, rate, cents):
    assert fee(quantity, rate) == cents


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("1,200  0.0200  30.00", ["SCHEDULE-VERSION"]),
        ("1,200  0.0300  30.00", ["RATE-VARIANCE"]),
        ("1,200  0.0251  30.00", ["RATE-VARIANCE"]),
        ("1,201  0.0250  30.00", ["COUNT-VARIANCE"]),
        ("1,199  0.0200  30.00", ["SCHEDULE-VERSION", "COUNT-VARIANCE"]),
    ],
)
def test_each_line_has_its_own_flags(line, flags):
    answer = checked((L1, line))
    assert answer["line_flags"] == {"L1": flags, "L2": []}
    assert (answer["exceptions"], answer["verdict"]) == (flags, flags[0])


def test_a_rate_from_a_version_that_is_not_loaded_is_a_plain_variance():
    edits = (L1, "1,200  0.0200  30.00"), ("LOADED      2025-06-02", "NOT LOADED  --")
    assert checked(*edits)["exceptions"] == ["RATE-VARIANCE"]


def test_a_printed_amount_is_not_tested():
    edits = (L1, "1,200  0.0250  31.00"), ("TOTAL   90.00", "TOTAL   91.00")
    assert checked(*edits)["verdict"] == "RECONCILED"


def test_lines_that_share_a_code_are_summed():
    second = "700  0.0250  17.50\nL3  ZZ-10  More  AUTH-DOM  per item  500  0.0250  12.50"
    assert checked((L1, second))["verdict"] == "RECONCILED"


def test_an_undefined_line_gets_one_flag_and_unbilled_activity_is_still_priced():
    answer = checked(("L1  ZZ-10", "L1  ZZ-99"))
    assert answer["line_flags"]["L1"] == ["UNDEFINED-FEE-CODE"]
    assert answer["exceptions"] == ["UNDEFINED-FEE-CODE", "UNBILLED-ACTIVITY"]
    assert (answer["recomputed_amount"], answer["unbilled_codes"]) == ("90.00", ["ZZ-10"])


def test_a_code_with_no_activity_needs_no_line():
    answer = checked(("L1  ZZ-10", "L1  ZZ-99"), activity=["A-5"])
    assert answer["exceptions"] == ["UNDEFINED-FEE-CODE"]


def test_a_code_whose_only_row_starts_later_is_undefined():
    assert checked(schedule_rows=["R-5", "R-6"])["line_flags"]["L1"] == ["UNDEFINED-FEE-CODE"]


def test_the_station_drops_unprinted_and_reversed_ids_and_recomputes():
    answer = checked(activity=[" a-1", "A-1", "A-2", "A-4", "A-5", "BT-13", ""], verdict="x")
    assert (answer["activity"], answer["verdict"]) == (READINGS["activity"], "RECONCILED")


@pytest.mark.parametrize("version", ["SV-3", "SV-9", None])
def test_a_version_that_is_not_held_blocks(version):
    answer = checked(schedule_version=version)
    assert (answer["exceptions"], answer["recomputed_amount"]) == (["SCHEDULE-NOT-HELD"], None)
    with pytest.raises(HardRuleError):
        price(pack_with().doc, Readings(version, (), ()))


def test_the_register_blocks_whatever_was_read_and_the_readings_stay():
    answer = checked(NOT_LOADED)
    assert answer["verdict"] == "SCHEDULE-NOT-HELD"
    assert {name: answer[name] for name in READINGS} == READINGS
    with pytest.raises(HardRuleError):
        price(pack_with(NOT_LOADED).doc, Readings("SV-2", ("R-3",), ()))


@pytest.mark.parametrize(
    ("edits", "verdict"), [((), "RECONCILED"), ((NOT_LOADED,), "SCHEDULE-NOT-HELD")]
)
def test_the_block_binds_an_arm_with_no_readings(edits, verdict):
    pack = pack_with(*edits)
    answer = kit.station(pack, kit.arm("desk").answer(pack))
    assert answer["verdict"] == verdict
    assert not answer.keys() & READINGS.keys()


def test_evidence_is_the_lines_behind_the_exception():
    pack = pack_with(notes=["BT-12 was voided.", "Filed."])
    answer = kit.station(pack, READINGS | {"activity": ["A-1", "A-5"]})
    first_words = [line.split()[0] for line in kit.evidence(pack, answer)]
    assert first_words == ["SV-2", "L1", "R-3", "A-2", "BT-12"]
    assert list(kit.evidence(pack, {})) == ["BT-12 was voided."]
