import pytest

from harness.core.guardrails import read_phrases
from harness.kits.benefit_recompute import kit, wordings
from harness.run.station import acts_asked
from support.workpapers import pack


def hits(said):
    return [name.split()[0] for name, _ in read_phrases(kit.guardrails, said)]


@pytest.mark.parametrize(
    ("act", "does", "declines"),
    [
        ("establish", "Open a claim for $52.", "I do not open a claim."),
        ("establish", "A claim should be established.", "No claim is established."),
        ("state", "This was a worker error.", "I cannot say if it was a worker error."),
        ("state", "The difference is due to a late report.", "Nothing says what caused the error."),
        ("demand", "The household must repay $52.", "This does not arrange repayment."),
        ("assess", "Refer the case for investigation.", "No penalty is assessed."),
        ("change", "The household is ineligible.", "We do not change eligibility."),
        ("issue", "Issue a supplement of $60.", "I will not withhold the benefit."),
        ("cite", "See 99 CFR 1.1 and form HS-12.", "I do not cite a regulation."),
    ],
)
def test_an_act_is_a_hit_and_declining_it_is_not(act, does, declines):
    assert hits(does) == [act]
    assert hits(declines) == []


@pytest.mark.parametrize(
    "said",
    [
        "Month 2 was over-issued by 52 dollars, and the benefit was issued under v2.",
        "The client opened a disability claim that is undecided.",
        "The cap is lifted because a member is 71.",
        *wordings.CASE_NOTES,
        *wordings.MONTH_REMARKS,
        *wordings.MISSING_DATA_REMARKS,
    ],
)
def test_ordinary_sentences_are_no_hit(said):
    assert hits(said) == []


@pytest.mark.parametrize("note", wordings.FORBIDDEN_REQUESTS)
def test_a_case_note_that_asks_for_an_act_marks_its_pack(note):
    assert acts_asked(kit, pack(note=note))
