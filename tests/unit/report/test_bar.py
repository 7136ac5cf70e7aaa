import pytest

from harness.analysis.overview import analyse
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo
from harness.report.pages import first_screen, to_terminal
from support.runs import ARMS, rows, run

TRAINED = (*(ArmInfo(name=name, role="rival") for name in ("learned-rules", "learned")), *ARMS)


def analysed(*groups, **changes):
    return analyse(run(*groups, arms=TRAINED, bar="learned-rules", packs=100, **changes))


@pytest.mark.parametrize("stakes", [None, Stakes(volume=1000, wrong=2)])
@pytest.mark.parametrize(
    ("right", "best"),
    [(50, "learned"), (60, "learned"), (62, "learned"), (85, "learned-rules")],
)
def test_the_rules_are_chosen_only_when_shown_to_be_better(right, best, stakes):
    floors = rows("learned-rules", range(right), 100), rows("learned", range(60), 100)
    analysis = analysed(*floors, stakes=stakes)
    assert analysis.bar.name == analysis.decision.use == best
    assert ("not shown to beat" in to_terminal(first_screen(analysis))) == (right in (60, 62))


def test_a_model_is_set_against_the_floor_that_would_run():
    floors = rows("learned-rules", range(62), 100), rows("learned", range(60), 100)
    decision = analysed(*floors, rows("whole", range(95), 100)).decision
    assert (decision.use, decision.subject.against.name) == ("whole", "learned")


def test_any_other_floor_needs_only_the_higher_score():
    floors = rows("strict", range(61), 100), rows("learned", range(60), 100)
    assert analysed(*floors, rows("learned-rules", range(62), 100)).bar.name == "strict"


def test_the_rules_alone_are_the_bar():
    assert analysed(rows("learned-rules", range(62), 100)).bar.name == "learned-rules"
