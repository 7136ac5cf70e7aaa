"""Verdicts where answers are missing, clusters are uneven, or arms are scored on other packs."""

from dataclasses import replace

import pytest

from harness import Cascade, Confident, Floor, Recorded, Stakes, evaluate
from harness.analysis.overview import analyse
from harness.analysis.sequential import buying_order
from harness.records.header import ArmInfo, Sequential
from harness.report.pages import as_dict, first_screen, to_terminal
from support.runs import F1, matches, notices_of, rows, run
from support.tickets import KEYWORDS, arms_of, keywords, kit, tickets

DATA = tickets(300)
WARY = Floor("wary", lambda pack: Confident(keywords(pack), 0.2 if "refund" in pack.text else 0.9))
WAYS = pytest.mark.parametrize(
    ("measure", "stakes"),
    [("accuracy", None), ("f1:queue=billing", None), ("f1:queue=billing", Stakes(wrong=5))],
)


def log(right, lacks=(), name="log", usd=0.001, **options):
    """It is right on the tickets whose number passes `right`."""
    other = {"billing": "technical", "technical": "billing"}
    answers = [
        {"id": t["id"], "queue": t["queue"] if right(n) else other[t["queue"]]}
        for n, t in enumerate(DATA)
        if n not in lacks
    ]
    return Recorded(name, answers, usd_per_pack=usd, **options)


def judged(*arms, measure="accuracy", stakes=None):
    return evaluate(
        kit(*arms, measures=[measure]), DATA, stakes=stakes, current="none", progress=False
    )


@WAYS
def test_a_log_that_lacks_a_few_ids_can_win_and_lose(measure, stakes):
    for right, verdict in ((lambda n: True, "use the model"), (lambda n: n % 5 < 2, "keep")):
        result = judged(KEYWORDS, log(right, range(9)), measure=measure, stakes=stakes)
        assert result.decision.verdict.startswith(verdict)
        assert arms_of(result)["log"]["packs"] == 291
        assert notices_of(result.to_dict())["answers-missing"] == {"arm": "log", "packs": 9}


@WAYS
def test_a_log_cannot_win_by_leaving_out_its_misses(measure, stakes):
    """It mends 40 of the floor's misses, and would break 40 others."""
    mended, broken = range(2, 122, 3), range(0, 120, 3)
    arm = log(lambda n: n % 3 < 2 or n in mended, broken)
    decision = judged(KEYWORDS, arm, measure=measure, stakes=stakes).decision
    assert decision[:2] == ("no verdict", "keywords")
    assert "no answer for 40 documents. Those could decide it" in decision.why


def test_a_log_is_not_ruled_out_where_its_gaps_could_save_it():
    arm = log(lambda n: n % 3 < 2, range(2, 92, 3))
    assert judged(KEYWORDS, arm).decision.verdict == "no verdict"
    assert judged(KEYWORDS, log(lambda n: n % 3 < 2)).decision.verdict == "keep the free code"


@pytest.mark.parametrize("role", ["rival", "incumbent"])
def test_a_free_log_that_lacks_an_id_is_still_the_one_to_beat(role):
    free = log(lambda n: True, [7], name="old", usd=0, role=role)
    result = judged(KEYWORDS, free, log(lambda n: n % 10))
    assert result.decision[:2] == ("keep the free code", "old")


def test_a_cascade_takes_part_only_if_its_model_does():
    little = log(lambda n: True, range(66))
    decision = judged(WARY, little, Cascade("mix", WARY, little)).decision
    assert decision.verdict == "no verdict"
    assert "234 of 300" in decision.why


def test_a_cascade_that_sends_nearly_everything_does_not_displace_its_model():
    """The floor is sure, and right, on one ticket in thirty."""
    floor = Floor("shy", lambda p: Confident({"queue": "billing"}, int(p.id[1:]) % 30 == 0))
    model = log(lambda n: n % 60)
    result = judged(floor, model, Cascade("mix", floor, model))
    assert arms_of(result)["mix"]["score"] > arms_of(result)["log"]["score"]
    assert result.decision[:2] == ("use the model", "log")


def test_a_cascade_that_sends_nothing_costs_nothing():
    model = log(lambda n: n % 3 == 0)
    assert arms_of(judged(WARY, model, Cascade("mix", WARY, model)))["mix"]["usd_per_1000"] == 0


@pytest.mark.parametrize("stakes", [None, Stakes(wrong=5)])
def test_small_clusters_cannot_outvote_most_of_the_packs(stakes):
    def clustered(made):
        return [replace(r, cluster="big" * (n >= 40)) for n, r in enumerate(made)]

    few, most = range(40), range(40, 200)
    for floor, model in ((most, few), (few, most)):
        arms = clustered(rows("strict", floor, 200)), clustered(rows("whole", model, 200))
        decision = analyse(run(*arms, packs=200, stakes=stakes)).decision
        assert (decision.verdict, decision.obstacle) == ("no verdict", "uneven")


def test_a_gap_in_a_log_does_not_end_its_part_in_a_run_until_decided():
    floor, model = rows("strict", range(100), 200), rows("whole", range(190), 200)
    [early] = buying_order({r.pack: "" for r in floor}, 0)[2]
    model = [r for r in model if r.pack != early]
    decision = analyse(run(floor, model, packs=200, sequential=Sequential(planned=200))).decision
    assert decision.verdict == "use the model"


def test_an_early_stop_on_f1_says_what_its_points_are():
    floor, model = matches("strict", 20, 80, 80, 220), matches("whole", 100, 0, 0, 300)
    bought = {pack for [pack] in buying_order({r.pack: "" for r in floor}, 0)[:60]}
    model = [r for r in model if r.pack in bought]
    found = analyse(run(floor, model, packs=400, measures=F1, sequential=Sequential(planned=400)))
    assert "points ahead in its share of right answers" in to_terminal(first_screen(found))


def test_holm_comes_back_to_the_best_arm_once_another_has_won():
    """The higher score has the wider interval, and passes only at the second step."""
    arms = (ArmInfo(name="strict", role="rival"), *(ArmInfo(name=n, role="paid") for n in "ab"))
    floor, steady = matches("strict", 60, 0, 40, 300), matches("a", 72, 0, 28, 300)
    bold = matches("b", 100, 36, 0, 264)
    decision = analyse(run(floor, steady, bold, packs=400, measures=F1, arms=arms)).decision
    assert [(c.arm.name, c.better, round(c.z, 2)) for c in decision.contests] == [
        ("a", True, 2.24),
        ("b", True, 1.96),
    ]
    assert decision.use == "b"


def test_a_field_that_the_stakes_leave_free_is_a_warning():
    arms = rows("strict", range(28)), rows("whole", range(40))
    stakes = Stakes(wrong={"total": 5, "date": 0})
    found = analyse(run(*arms, fields=("total", "date"), stakes=stakes))
    assert notices_of(as_dict(found))["fields-unpriced"] == {"fields": ["date"]}


def test_an_arm_that_stopped_late_is_not_said_to_have_gaps():
    floor, model = rows("strict", range(20), 40), rows("whole", range(40), 40)
    [last] = buying_order({r.pack: "" for r in floor}, 0)[-1]
    model = [r for r in model if r.pack != last]
    found = analyse(run(floor, model, sequential=Sequential(planned=40)))
    assert found.decision.subject.stopped == "win"
    assert "answers-missing" not in notices_of(as_dict(found))


def test_more_packs_are_counted_for_the_arm_that_is_open():
    same, close = log(lambda n: n % 3 < 2, range(2, 92, 3)), log(lambda n: n % 4, name="close")
    decision = judged(KEYWORDS, same, close).to_dict()["decision"]
    assert (decision["verdict"], decision["more_packs"] < 2000) == ("too close to call", True)


def test_the_planned_size_counts_clusters_and_not_packs():
    floor, model = (
        [replace(r, cluster=f"c{n % 100}") for n, r in enumerate(rows(arm, range(right), 400))]
        for arm, right in (("strict", 200), ("whole", 400))
    )
    order = buying_order({r.pack: r.cluster for r in floor}, 0)
    model = [r for r in model if any(r.pack in cluster for cluster in order[:30])]
    decision = analyse(run(floor, model, packs=400, sequential=Sequential(planned=100))).decision
    assert (decision.subject.stopped, decision.subject.bounds) == ("win", None)
