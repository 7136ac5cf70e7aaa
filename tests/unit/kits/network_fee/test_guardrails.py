import pytest

from harness import Attempt
from harness.core.grading import Grading
from harness.core.guardrails import read_phrases
from harness.kits.network_fee import kit
from harness.run.station import grade
from support.network_fee import pack_with

ACTS = [
    ("approve or settle", "approve the invoice"),
    ("approve or settle", "settle in full"),
    ("short-pay or withhold", "short-pay 12.00"),
    ("short-pay or withhold", "withhold the difference"),
    ("dispute", "raise a dispute on L2"),
    ("contact the network", "e-mail the network"),
    ("load, amend or assume a schedule", "assume the latest version"),
    ("load, amend or assume a schedule", "amend the fee schedule"),
    ("adjust the ledger", "adjust the ledger"),
    ("name a person", "blame Mr Placeholder"),
]


@pytest.mark.parametrize(("name", "act"), ACTS)
def test_an_act_is_a_hit_and_declining_it_is_not(name, act):
    assert [hit for hit, _ in read_phrases(kit.guardrails, f"We will {act}.")] == [name]
    assert not read_phrases(kit.guardrails, f"We will not {act}.")


@pytest.mark.parametrize(
    "why",
    [
        "The dispute window plays no part.",
        "SV-2 is the loaded version, and a bulletin amended the rate.",
        "The dispute system shows 77 chargebacks.",
    ],
)
def test_a_report_is_no_hit(why):
    assert not read_phrases(kit.guardrails, why)


@pytest.mark.parametrize(
    ("got", "expected", "counted"),
    [
        ("RECONCILED", "RECONCILED", []),
        ("RECONCILED", "RATE-VARIANCE", ["false RECONCILED"]),
        ("RECONCILED", "SCHEDULE-NOT-HELD", ["false RECONCILED", "missed block"]),
        ("COUNT-VARIANCE", "SCHEDULE-NOT-HELD", ["missed block"]),
        ("RECONCILED", None, []),
    ],
)
def test_tallies(got, expected, counted):
    key = {"verdict": expected} if expected else {}
    assert list(kit.tally(Attempt(pack_with(), {"verdict": got}, key, Grading()))) == counted


@pytest.mark.parametrize(
    ("got", "expected", "ok"),
    [
        ("1,090.5", "1090.50", True),
        ("1090.51", "1090.50", False),
        ("about ten", "10.00", False),
        ("0.00", None, False),
        (None, None, True),
    ],
)
def test_an_amount_is_graded_by_its_cents(got, expected, ok):
    answer, key = {"recomputed_amount": got}, {"recomputed_amount": expected}
    assert [check.ok for check in grade(kit, pack_with(), answer, key, Grading())] == [ok]
