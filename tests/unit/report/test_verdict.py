import random
from dataclasses import replace

import pytest

from harness.analysis.overview import analyse
from harness.core.grading import Check, Measure
from harness.records.header import ArmInfo, ModelInfo, Projection
from harness.report import sentences
from harness.report.renderers.terminal import bare
from harness.stats.power import packs_needed
from support.runs import ARMS, MONTHS, call, row, rows, run

BAR = rows("strict", range(28))
RIVALS = BAR + rows("keyword", range(20))


def judged(*groups, **changes):
    analysis = analyse(run(*groups, **changes))
    verdict = analysis.verdicts[0]
    said = [sentences.reason(analysis, verdict), *sentences.details(analysis, verdict)]
    return verdict, " ".join(map(bare, [*said, *sentences.warnings(analysis)]))


def priced(arm, right, **how):
    return [replace(r, calls=(call(arm + r.pack, **how),)) for r in rows(arm, right)]


def test_buy_names_the_cheapest_arm_that_is_significantly_better():
    verdict, said = judged(
        RIVALS,
        priced("whole", range(40), usd=0.01),
        priced("reader", range(38), usd=0.002, tokens=900),
        priced("cascade", range(30), usd=0.0001),
    )
    assert bare(sentences.verdict_name(verdict)) == "buy reader"
    assert verdict.best.arm.name == "whole"
    assert verdict.subject.p_holm == 2 * 2 / 2**10
    assert "each extra right one costs $0.00800 or 3,600 tokens" in said
    assert "no cheaper: whole" in said


def test_tokens_decide_where_a_price_is_unknown():
    verdict, said = judged(
        RIVALS,
        priced("whole", range(40), usd=0.0001, tokens=900),
        priced("reader", range(40), usd=None),
    )
    assert verdict.subject.arm.name == "reader"
    assert verdict.subject.cost.usd is None
    assert "its price is unknown" in said


def test_a_local_models_dollars_are_labelled_as_projected():
    local = {
        "models": (ModelInfo(name="m", id="m", local=True),),
        "projection": Projection(label="big", input=100, output=300),
    }
    verdict, said = judged(RIVALS, priced("reader", range(40), usd=None), **local)
    assert verdict.subject.cost.usd == 0
    assert "$0.0400 projected" in said


def test_comparisons_that_did_not_run_still_count_in_the_correction():
    six_wins = rows("reader", range(34))
    assert judged(BAR, six_wins, arms=(ARMS[1], ARMS[5]))[0].outcome == "buy"
    verdict, said = judged(RIVALS, six_wins, slices=("sentence",))
    assert (verdict.outcome, len(verdict.family)) == ("not demonstrated", 6)
    assert verdict.best.p_holm == 6 * 0.03125
    assert verdict.packs_needed == packs_needed([1] * 6 + [0] * 34, 0.05 / 6) > 40
    assert f"about {verdict.packs_needed} packs would show it" in said


def test_buy_only_on_a_slice_warns_of_the_key_and_of_losses_elsewhere():
    hard = {"sentence": range(28, 40)}
    arms = rows("strict", range(28), **hard), rows("reader", range(8, 40), **hard)
    verdict, said = judged(*arms, slices=("sentence",))
    assert bare(sentences.verdict_name(verdict)) == "buy only on this slice: reader on sentence"
    assert "marked in the key alone" in said
    assert "Outside sentence, reader loses: 20/28 packs to the bar's 28/28" in said
    assert "not every rival was measured in full (keyword)" in said
    assert judged(*arms)[0].outcome == "not demonstrated"


def test_on_a_slice_a_paid_arm_must_beat_the_best_rival_there():
    hard = {"sentence": range(28, 40)}
    arms = rows("strict", range(28), **hard), rows("reader", range(8, 40), **hard)
    verdict, _ = judged(*arms, rows("keyword", range(20, 38), **hard), slices=("sentence",))
    [member] = [m for m in verdict.family if (m.name, m.slice) == ("reader", "sentence")]
    assert (member.against, member.comparison.gain) == ("keyword", 2)
    assert verdict.outcome == "not demonstrated"


def test_a_lead_on_a_slice_alone_gets_its_own_power_figure():
    hard = {"sentence": range(28, 40)}
    arms = rows("strict", range(28), **hard), rows("reader", range(5, 32), **hard)
    verdict, said = judged(*arms, slices=("sentence",))
    assert (verdict.outcome, verdict.subject.slice) == ("not demonstrated", "sentence")
    assert "no number of packs" in said
    assert "packs in sentence would show it" in said


@pytest.mark.parametrize(
    ("bar", "arm", "ground"),
    [
        (28, 10, "significantly worse"),
        (28, 22, "rules out a gain"),
        (40, 40, "right on every pack"),
    ],
)
def test_do_not_buy(bar, arm, ground):
    verdict, said = judged(rows("strict", range(bar)), rows("reader", range(arm)))
    assert verdict.outcome == "do not buy"
    assert ground in said


def test_one_arm_with_a_chance_keeps_the_question_open():
    verdict, said = judged(RIVALS, rows("whole", range(5)), rows("reader", range(2, 29)))
    assert (verdict.outcome, verdict.packs_needed) == ("not demonstrated", None)
    assert "no number of packs would settle it in the model's favour" in said


@pytest.mark.parametrize(
    "groups",
    [
        (BAR, rows("reader", range(40))[:39]),
        (BAR[1:], rows("reader", range(40))),
        (rows("strict", (), 20), rows("reader", range(20), 20)),
        (BAR, [row("reader", 0, input="edited"), *rows("reader", range(40))[1:]]),
        (BAR, [row("reader", 0, status="stale"), *rows("reader", range(40))[1:]]),
    ],
    ids=["arm", "bar", "both", "other input", "stale"],
)
def test_no_verdict_is_drawn_from_part_of_a_run(groups):
    verdict, said = judged(*groups)
    assert verdict.outcome == "not measured"
    assert {member.p_holm for member in verdict.family} == {1}
    assert "part of a run" in said


def test_why_there_is_no_verdict():
    assert "No paid arm has been scored" in judged(BAR)[1]
    assert "no paid arm" in judged(BAR, arms=ARMS[:3])[1]
    assert "no bar" in judged(rows("reader", range(40)))[1]


def test_each_model_and_a_users_own_function_get_a_verdict():
    arms = (*ARMS, ArmInfo(name="mine", role="paid"))
    groups = rows("mine", range(40)), rows("reader", ()), rows("reader", range(40), model="n")
    analysis = analyse(run(RIVALS, *groups, arms=arms))
    outcomes = {verdict.model: verdict.outcome for verdict in analysis.verdicts}
    assert outcomes == {"": "buy", "m": "do not buy", "n": "buy"}
    assert "at an unknown cost" in bare((*sentences.details(analysis, analysis.verdicts[0]),))


@pytest.mark.parametrize(
    ("others", "bar"),
    [
        (rows("keyword", range(29)), "keyword"),
        (rows("keyword", range(1, 29)), "strict"),
        (rows("keyword", range(40))[:30], "strict"),
        (rows("tuned", range(40)) + rows("constant", range(40)), "strict"),
    ],
    ids=["better", "tied", "on fewer packs", "not a rival"],
)
def test_the_bar(others, bar):
    assert analyse(run(BAR, others)).bar.name == bar


def test_a_control_that_matches_the_best_arm_is_a_warning():
    assert "can be gamed" in judged(RIVALS, rows("constant", range(1, 29)))[1]
    assert "gamed" not in judged(RIVALS, rows("constant", range(27)))[1]


def test_what_counts_in_a_denominator():
    statuses = ["answered", "unreadable", "crashed", "failed", "refused", "stale", "missing"]
    mixed = [row("reader", n, not n, status=status) for n, status in enumerate(statuses)]
    ignored = [row("reader", 0, repeat=1), row("reader", 1, probe="w"), row("reader", 9, checks=())]
    score = analyse(run(mixed, ignored)).arms[0].score
    assert (score.right, score.total) == (1, 4)


def test_refused_and_unkeyed_packs_do_not_make_an_arm_partial():
    arms = rows("strict", range(28)), rows("reader", range(40))
    assert judged(*arms, packs=47, refused=7)[0].outcome == "buy"
    assert judged(*arms, packs=90, keyed=40)[0].outcome == "buy"


def test_a_headline_counts_only_its_slice_and_its_fields():
    checks = (Check("total", True), Check("mine", False))
    measures = (Measure("hard", ("total",), where="sentence"),)
    found = analyse(run(rows("strict", (), sentence=range(9), checks=checks), measures=measures))
    assert (found.bar.score.right, found.bar.score.total) == (9, 9)


def test_months_are_tested_by_whole_pack():
    bar = [row("strict", n, [n >= 3] * 6) for n in range(40)]
    verdict, _ = judged(bar, [row("reader", n, [True] * 6) for n in range(40)], measures=MONTHS)
    found = verdict.best.comparison
    assert (found.gain, found.total, found.p, found.mid_p) == (18, 240, 0.25, None)
    assert verdict.outcome == "not demonstrated"


@pytest.mark.usefixtures("unmeasured")
def test_equal_arms_are_bought_in_at_most_five_runs_in_a_hundred():
    rng, runs, bought = random.Random(7), 500, 0
    made = {
        arm: [rows(arm, right, 64, range(24)) for right in ((), range(64))]
        for arm in ("strict", "whole", "reader", "cascade")
    }
    for _ in range(runs):
        chances = [rng.uniform(0.3, 0.9) for _ in range(64)]
        drawn = [two[rng.random() < p][n] for two in made.values() for n, p in enumerate(chances)]
        verdict = analyse(run(drawn, packs=64, slices=("sentence",))).verdicts[0]
        assert verdict.outcome != "not measured"
        bought += verdict.outcome.startswith("buy")
    assert 0 < bought / runs <= 0.05


def test_a_verdict_that_rests_on_failed_calls_says_so():
    verdict, said = judged(RIVALS, rows("reader", (), status="failed", calls=()))
    assert verdict.outcome == "do not buy"
    assert "A call failed on 40 of the 40 packs that reader is scored on" in said
    assert "failed" not in judged(RIVALS, rows("reader", ()))[1]


def test_a_win_on_a_sliced_headline_says_what_is_lost_on_the_other_packs():
    hard = {"sentence": range(28, 40)}
    arms = rows("strict", range(28), **hard), rows("reader", range(8, 40), **hard)
    verdict, said = judged(*arms, measures=(Measure("hard", ("total",), where="sentence"),))
    assert verdict.outcome == "buy"
    assert "Outside sentence, reader loses: 20/28 packs to the bar's 28/28" in said
