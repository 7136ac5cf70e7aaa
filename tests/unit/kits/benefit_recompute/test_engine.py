from datetime import date

import pytest

from harness import HardRuleError
from harness.kits.benefit_recompute.engine import Amendment, benefit, governing
from harness.kits.benefit_recompute.workpaper import Budget, Notice, Prose
from support.workpapers import ROW, answer, pack


@pytest.fixture(scope="module")
def figures():
    return pack().doc.versions["v1"]


@pytest.mark.parametrize(
    ("budget", "exempt", "amount"),
    [
        pytest.param((2, 1000, 100, 1000), False, 410, id="capped"),
        pytest.param((2, 1000, 100, 1000), True, 485, id="cap lifted"),
        pytest.param((2, 1000, 100, 750), True, 410, id="excess equals the cap"),
        pytest.param((2, 1000, 100, 100), False, 290, id="excess stops at zero"),
        pytest.param((2, 0, 50, 0), False, 500, id="adjusted stops at zero"),
        pytest.param((2, 0, 300, 900), False, 500, id="net stops at zero"),
        pytest.param((2, 4, 200, 0), False, 499, id="disregard rounds down"),
        pytest.param((2, 0, 207, 7), False, 500, id="threshold and rate round down"),
        pytest.param((1, 0, 1199, 0), False, 25, id="one dollar becomes the minimum"),
        pytest.param((1, 0, 1114, 0), False, 26, id="just over the minimum"),
        pytest.param((1, 0, 1200, 0), False, 0, id="zero is not raised"),
        pytest.param((1, 0, 9000, 0), False, 0, id="amount stops at zero"),
        pytest.param((3, 0, 2500, 0), False, 10, id="no minimum at this size"),
    ],
)
def test_amount(figures, budget, exempt, amount):
    assert benefit(Budget(*budget), figures, exempt) == amount


def test_a_flagged_month_is_never_estimated(figures):
    with pytest.raises(HardRuleError):
        benefit(None, figures, False)
    with pytest.raises(HardRuleError):
        benefit(Budget(1, 0, 0, 0), None, False)


@pytest.mark.parametrize(
    ("notices", "version", "shown"),
    [
        pytest.param([("v1", 1), ("v2", 5)], "v2", "2", id="reaches its own first month"),
        pytest.param([("v1", 1), ("v2", 6)], "v1", "1", id="not the month before"),
        pytest.param([("v1", 4), ("v2", 2)], "v1", "1", id="latest month, not highest version"),
        pytest.param([("v1", 1), ("v2", 3, True)], "v1", "1", id="withdrawn"),
        pytest.param([("v1", 3), ("v1", 3)], "v1", "12", id="restated"),
        pytest.param([("v1", 1), ("v1", 3), ("v2", 3)], None, "23", id="clash"),
        pytest.param([("v1", 2), ("v2", 2), ("v1", 4)], "v1", "3", id="clash overtaken"),
        pytest.param([("v1", 2), ("v2", 2, True)], "v1", "1", id="clash withdrawn"),
        pytest.param([("v2", 9), ("v1", 7)], None, "2", id="gap"),
        pytest.param([("v1", 2, True), ("v1", 6, True), ("v2", 8)], None, "31", id="gap left"),
        pytest.param([], None, "", id="no notice"),
    ],
)
def test_version_in_may(notices, version, shown):
    amendments = [
        Amendment(Notice(str(n), Prose("", ()), ""), name, date(2025, month, 1), *withdrawn)
        for n, (name, month, *withdrawn) in enumerate(notices, 1)
    ]
    got, why = governing(amendments, date(2025, 5, 1))
    assert (got, "".join(notice.id for notice in why)) == (version, shown)


def test_findings_follow_the_sign_of_the_difference():
    got = answer(f"{ROW}  410", f"{ROW}  411", f"{ROW}  400")
    assert [(e["finding"], e["basis"], e["difference"]) for e in got["periods"]] == [
        ("AS-ISSUED", "none", 0),
        ("OVER-ISSUED", "over-issuance", 1),
        ("UNDER-ISSUED", "under-issuance", -10),
    ]
    assert [e["evidence"] and e["evidence"][:10] for e in got["periods"]] == [
        None,
        "2  2025-02",
        "3  2025-03",
    ]
    assert (got["net_difference"], got["total_is_complete"]) == (-9, True)


@pytest.mark.parametrize("cells", ["-  1  1  1", "2  -  1  1", "2  1  -  1", "2  1  1  -"])
def test_a_dash_flags_the_month_and_keeps_its_version(cells):
    got = answer(f"{cells}  410", f"{ROW}  900")
    month = got["periods"][0]
    assert (month["finding"], month["version_applied"]) == ("PERIOD-DATA-MISSING", "v1")
    assert month["cap_exempt"] is month["recomputed_amount"] is month["difference"] is None
    assert (got["net_difference"], got["flagged_periods"]) == (490, [1])
    assert (got["review_route"], got["total_is_complete"]) == ("WORKER-REVIEW", False)


def test_missing_data_comes_before_a_missing_version():
    got = answer("2  -  1  1  410", f"{ROW}  410", notices=["Version v1 governs from May 2025."])
    assert [e["basis"] for e in got["periods"]] == ["period-data", "rule-version"]
    assert got["periods"][1]["evidence"].startswith("N-1")


def test_a_version_without_figures_flags_its_months():
    (month,) = answer(notices=["Version v7 governs from May 2024."])["periods"]
    assert (month["version_applied"], month["basis"]) == (None, "rule-version")


@pytest.mark.parametrize(
    ("net", "standards", "route"),
    [
        (249, "", "WORKER-FILE"),
        (250, "", "SUPERVISOR-REVIEW"),
        (-249, "", "WORKER-FILE"),
        (-250, "", "SUPERVISOR-REVIEW"),
        (100, "Supervisor review threshold  100 dollars", "SUPERVISOR-REVIEW"),
    ],
)
def test_review_route(net, standards, route):
    assert answer(f"{ROW}  {410 + net}", standards=standards)["review_route"] == route


@pytest.mark.parametrize(
    ("dated", "standards", "timeliness"),
    [
        ("2025-10-31", "", "WITHIN-STANDARD"),
        ("2025-11-01", "", "BEYOND-STANDARD"),
        ("2025-11-01", "Calculation timeliness  31 days", "WITHIN-STANDARD"),
    ],
)
def test_timeliness(dated, standards, timeliness):
    assert answer(dated=dated, standards=standards)["timeliness"] == timeliness
