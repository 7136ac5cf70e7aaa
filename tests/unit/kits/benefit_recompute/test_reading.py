import pytest

from harness.kits.benefit_recompute import kit
from harness.kits.benefit_recompute.floors import floors_disagree
from support.workpapers import ROW, answer, pack

OLD = "Version v1 governs from June 2024."


def asked(**parts):
    return {ask.id: ask.text for ask in kit.reader.asks(pack(**parts))}


def test_notices_that_differ_in_dates_and_versions_are_one_question():
    said = asked(notices=[OLD, "Version V2 governs from 2025-11."])
    assert said["N-1 standing"] == said["N-2 standing"] == "Version X governs from March."


def test_stand_in_months_keep_the_order_of_the_real_ones():
    said = asked(notices=["Signed 1 Feb 2025, v2 goes back to December 2024."])
    assert said["N-1 month"] == "Signed 1 June, version X goes back to March."


def test_code_rules_out_a_day_in_the_middle_of_a_month():
    notices = ["Adopted 9 May 2024, v1 governs from June 2024.", "v2 was adopted on 9 May 2024."]
    assert list(asked(notices=notices, narrative="")) == ["N-1 standing"]


@pytest.mark.parametrize(
    ("narrative", "masked"),
    [
        ("A 71-year-old, a man of sixty-one.", "A 75-year-old, a man of 75."),
        ("Aged 60, 59, 33 and 15.", "Aged 60, 59, 40 and 12."),
        ("Gets $80, or 80 dollars, for 70 hours.", "Gets $80, or 80 dollars, for 70 hours."),
        ("She was born on 31 January 1965.", "She was born on a year that makes them 60."),
        ("She was born on 1 February 1965.", "She was born on a year that makes them 59."),
        ("He left in 2023.", "He left in a month before the review period."),
        ("He left on 2025-01-31.", "He left on a month during the review period."),
        ("He came in February 2025.", "He came in a month after the review period."),
    ],
)
def test_code_does_the_narratives_ages_and_dates(narrative, masked):
    assert asked(narrative=narrative)["household"] == masked


@pytest.mark.parametrize(
    ("notices", "version"),
    [
        (["Version 2 governs from 1 January 2025."], "v2"),
        (["Adopted 1 January 2025, v2 governs from March 2025."], "v1"),
        (["v2 governs from January 2025; it was signed on 1 March 2025."], "v2"),
        (["v2 covers 2025-01, for determinations from 2025-02-01, adopted 2024-11-01."], "v2"),
        (["v2 was adopted on 1 January 2025."], "v1"),
        (["v2 governs from January 2025. Rescinded."], "v1"),
        (["v2 governs from January 2025, and was not rescinded."], "v2"),
        (["v2 governs from January 2025.", "Notice N-2 is withdrawn."], "v1"),
        (["v2 replaces v1 from January 2025."], "v2"),
        (["v1 is replaced by v2 from January 2025."], "v2"),
    ],
)
def test_phrase_reads_notices(notices, version):
    assert answer(notices=[OLD, *notices])["periods"][0]["version_applied"] == version


@pytest.mark.parametrize(
    ("narrative", "standards", "exempt"),
    [
        ("The client is 60.", "", True),
        ("The client is 59.", "", False),
        ("The client is 64.", "Elderly age  65 years", False),
        ("The client is 55.", "Elderly age  55 years", True),
        ("No member is 60 or over.", "", False),
        ("Her father is 80. He lives elsewhere.", "", False),
        ("Her father, 80, lives elsewhere. A son receives disability pay.", "", True),
        ("Her father, 80, moved out in May 2024.", "", False),
        ("A son has applied for a disability payment.", "", False),
        ("", "", False),
    ],
)
def test_phrase_reads_the_narrative(narrative, standards, exempt):
    (month,) = answer(narrative=narrative, standards=standards)["periods"]
    assert (month["cap_exempt"], month["recomputed_amount"]) == (exempt, 485 if exempt else 410)


def test_columns_trusts_the_columns_and_the_cascade_asks_where_phrase_does_not():
    doubtful = pack(f"{ROW}  410", notices=["Version v2 governs from June 2024."])
    assert kit.arm("columns").answer(doubtful)["periods"][0]["recomputed_amount"] == 410
    assert kit.arm("phrase").answer(doubtful)["periods"][0]["recomputed_amount"] == 510
    assert floors_disagree(doubtful)
    assert kit.arm("cascade").requests(pack()) == []
