from dataclasses import replace

import pytest

from harness.analysis.alternatives import frontier, near_ties
from harness.analysis.history import entries
from harness.analysis.overview import analyse
from harness.analysis.sequential import buying_order, stops
from harness.core.grading import Check, Measure
from harness.core.routing import Gate
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, ModelInfo, Projection, Route, Sequential
from harness.report.pages import as_dict, first_screen, render, to_terminal
from support.runs import ARMS, F1, MONTHS, call, matches, notices_of, row, rows, run

BAR = rows("strict", range(28))
RIVALS = BAR + rows("keyword", range(20))
HARD = {"sentence": range(28, 40)}


def judged(*groups, history=(), **changes):
    """The decision, and the first screen."""
    analysis = analyse(run(*groups, **changes), history)
    return analysis.decision, to_terminal(first_screen(analysis))


def outcome(*groups, **changes):
    decision, _ = judged(*groups, **changes)
    return decision.verdict, decision.use


def noticed(*groups, history=(), **changes):
    return notices_of(as_dict(analyse(run(*groups, **changes), history)))


def priced(arm, right, packs=40, **how):
    return [replace(r, calls=(call(arm + r.pack, **how),)) for r in rows(arm, right, packs)]


def paired(won, lost, tied, usd):
    """A floor and a model, which alone is right on `won` packs and alone wrong on `lost`."""
    packs = won + lost + tied
    model = priced("whole", {*range(won), *range(won + lost, packs)}, packs, usd=usd)
    return rows("strict", range(won, packs), packs), model


def test_the_best_model_is_recommended_and_a_cheaper_near_tie_is_named():
    floor = rows("strict", range(90), 200)
    best = priced("whole", range(139), 200, usd=0.01)
    for cheap, tied in ((range(121), False), (range(3, 140), True)):
        analysis = analyse(run(floor, best, priced("reader", cheap, 200, usd=0.0098), packs=200))
        assert (analysis.decision.verdict, analysis.decision.use) == ("use the model", "whole")
        assert [arm.name for arm in near_ties(analysis)] == ["reader"] * tied
        assert ("consider reader at $9.80" in to_terminal(first_screen(analysis))) == tied
        assert [arm.name for arm in frontier(analysis)] == ["strict", "reader", "whole"]


def test_the_frontier_keeps_twins_and_drops_the_dearer_and_the_unpriced():
    free = BAR, rows("keyword", range(28))
    best, dear = priced("whole", range(36), usd=9), priced("reader", range(36), usd=10)
    found = frontier(analyse(run(*free, best, dear, priced("cascade", range(40), usd=None))))
    assert [arm.name for arm in found] == ["strict", "keyword", "whole"]


def test_of_equal_scores_the_cheapest_is_used_and_a_cascade_is_for_part():
    arms = priced("reader", range(40), usd=0.01), priced("cascade", range(40), usd=0.002)
    assert outcome(RIVALS, *arms) == ("use the model for part", "cascade")


@pytest.mark.parametrize(
    ("packs", "floor", "model", "verdict"),
    [
        (5, range(5), range(5), "too close to call"),
        (40, range(28), range(10), "keep the free code"),
        (40, range(28), range(30), "too close to call"),
        (5000, range(4000), range(400, 4400), "keep the free code"),
        # A sure gain of one point is short of the margin.
        (5000, range(4000), range(4050), "keep the free code"),
    ],
)
def test_verdicts_without_stakes(packs, floor, model, verdict):
    arms = rows("strict", floor, packs), rows("whole", model, packs)
    assert analyse(run(*arms, packs=packs)).decision.verdict == verdict


def test_a_smaller_margin_lets_a_small_sure_gain_win():
    arms = paired(20, 0, 1980, usd=0.001)
    assert outcome(*arms, packs=2000)[0] == "keep the free code"
    analysis = analyse(run(*arms, packs=2000, margin=0.005))
    assert analysis.decision.verdict == "use the model"
    assert "when one wrong document costs you more than $0.10" in to_terminal(
        first_screen(analysis)
    )


def test_the_saving_in_money_has_the_check_values():
    stakes = Stakes(volume=10_000, wrong=20)
    found = as_dict(analyse(run(*paired(40, 10, 150, usd=0.5), packs=200, stakes=stakes)))
    floor, model = found["arms"]
    assert found["decision"]["verdict"] == "use the model"
    assert (floor["monthly_error_usd"], model["monthly_error_usd"]) == (40_000, 10_000)
    assert (model["monthly_call_usd"], model["usd_per_1000"]) == (5000, 500)
    saving = [model["over_best_free"][part] for part in ("gain", "low", "high")]
    assert saving == pytest.approx([25_000, 10_708, 39_250], abs=1)
    assert "$10,708 to $39,250" in found["decision"]["why"]

    decision, said = judged(*paired(12, 3, 49, usd=1), packs=64, stakes=stakes)
    assert (decision.verdict, decision.more_packs) == ("too close to call", 159)
    assert "about 160 more" in said
    assert outcome(*paired(0, 0, 64, usd=1.5), packs=64, stakes=stakes)[0] == "keep the free code"


def test_an_unknown_price_gives_the_most_that_a_call_could_cost():
    stakes = Stakes(volume=10_000, wrong=20)
    decision, said = judged(*paired(40, 10, 150, usd=None), packs=200, stakes=stakes)
    assert (decision.verdict, decision.obstacle, decision.use) == (
        "no verdict",
        "no price",
        "strict",
    )
    assert "breaks even at $3,000 per 1,000 documents, and safely pays at under $1,571" in said
    worse = paired(10, 40, 150, usd=None)
    assert outcome(*worse, packs=200, stakes=stakes)[0] == "keep the free code"


def test_what_a_mistake_costs_turns_the_decision():
    arms = (
        matches("constant", 0, 0, 234, 1000),
        matches("strict", 60, 60, 174, 940),
        matches("whole", 200, 134, 34, 866),
    )
    for false_yes, miss, verdict, use, errors in (
        (40, 5, "keep the free code", "constant", [18_963, 89_627]),
        (5, 40, "use the model", "whole", [151_702, 32_901]),
    ):
        stakes = Stakes(volume=20_000, wrong=miss, mistakes={("total", False, True): false_yes})
        found = as_dict(analyse(run(*arms, packs=1234, measures=F1, stakes=stakes)))
        assert (found["decision"]["verdict"], found["decision"]["use"]) == (verdict, use)
        assert [round(arm["monthly_error_usd"]) for arm in found["arms"][::2]] == errors
        assert found["arms"][2]["score"] == pytest.approx(0.7042, abs=5e-5)


def test_f1_and_not_accuracy_picks_the_best_prompt():
    arms = matches("strict", 60, 60, 174, 940), matches("whole", 200, 134, 34, 866)
    accurate = matches("reader", 126, 56, 108, 944)
    assert outcome(*arms, accurate, packs=1234, measures=F1) == ("use the model", "whole")
    assert outcome(*arms, accurate, packs=1234) == ("use the model", "reader")


def test_a_local_models_dollars_are_projected():
    local = {
        "models": (ModelInfo(name="m", id="m", local=True),),
        "projection": Projection(label="big", input=100, output=300),
    }
    assert (
        "a projected $12 per" in judged(RIVALS, priced("reader", range(40), usd=None), **local)[1]
    )


def test_replaced_prompts_count_as_tries():
    def prompt(tokens, right=range(35)):
        return priced("whole", right, tokens=tokens, digest=str(tokens))

    history = [entry for n in range(20, 29) for entry in entries(run(BAR, prompt(n)))]
    assert outcome(BAR, prompt(99))[0] == "use the model"
    decision, _ = judged(BAR, prompt(99), history=history)
    assert (decision.verdict, decision.replaced, decision.tries) == ("too close to call", 9, 10)
    assert noticed(BAR, prompt(99), history=history)["earlier-tries"] == {"tries": 9}
    assert judged(BAR, prompt(28), history=history)[0].replaced == 8
    regraded, fewer = entries(run(prompt(99, range(5)))), entries(run(prompt(99)[:9]))
    assert judged(BAR, prompt(99), history=[*fewer, *regraded])[0].replaced == 0
    assert judged(BAR, prompt(99), history=entries(run(rows("reader", ()))))[0].replaced == 1


def test_copies_of_one_arm_cost_the_family_nothing():
    copies = [r for model in "abcdefghij" for r in rows("whole", range(37), model=model)]
    assert outcome(BAR, copies) == ("use the model", "whole (a)")


def test_packs_of_one_cluster_count_once():
    def clustered(made):
        return [replace(r, cluster=f"c{n // 4}") for n, r in enumerate(made)]

    model = rows("whole", range(40))
    assert outcome(BAR, model)[0] == "use the model"
    assert outcome(clustered(BAR), clustered(model))[0] == "too close to call"
    assert noticed(clustered(BAR), clustered(model))["clustered"] == {"clusters": 10}


def test_a_win_on_a_slice_says_what_is_lost_elsewhere():
    arms = rows("strict", range(28), **HARD), rows("reader", range(8, 40), **HARD)
    decision, _ = judged(*arms, slices=("sentence",))
    assert (decision.verdict, decision.subject.slice) == ("use the model for part", "sentence")
    found = noticed(*arms, slices=("sentence",))
    scores = {"score": 20 / 28, "best_free_score": 1}
    assert found["loses-elsewhere"] == {"arm": "reader", "slices": ["sentence"], **scores}
    assert found["floors-not-run"] == {"arms": ["keyword"]}
    assert outcome(*arms)[0] == "too close to call"
    rival = rows("keyword", range(20, 38), **HARD)
    assert outcome(*arms, rival, slices=("sentence",))[0] == "too close to call"
    hard = (Measure("hard", ("total",), where="sentence"),)
    assert outcome(*arms, measures=hard)[0] == "use the model"
    assert noticed(*arms, measures=hard)["loses-elsewhere"]["slices"] == ["sentence"]


@pytest.mark.parametrize(
    "groups",
    [
        (BAR, rows("reader", range(40))[:31]),
        (BAR[9:], rows("reader", range(40))),
        (rows("strict", (), 39), rows("reader", range(39), 39)),
        (BAR, [row("reader", 0, input="edited"), *rows("reader", range(40))[1:]]),
        (BAR, [row("reader", 0, status="stale"), *rows("reader", range(40))[1:]]),
    ],
    ids=["arm", "bar", "both", "other input", "stale"],
)
def test_no_verdict_is_drawn_from_part_of_a_run(groups):
    decision, _ = judged(*groups)
    assert (decision.verdict, decision.obstacle) == ("no verdict", "part of a run")


def test_why_there_is_no_verdict():
    assert outcome(RIVALS) == ("no verdict", "strict")
    assert judged(RIVALS)[0].obstacle == "no model"
    assert judged(rows("reader", range(40)))[0].obstacle == "no floor"
    assert judged(rows("strict", (), checks=()), keyed=0)[0].obstacle == "no key"


def broken(arm, lost, **how):
    return [row(arm, n, False, **how) if n in lost else row(arm, n) for n in range(40)]


@pytest.mark.parametrize(
    ("groups", "remedy"),
    [
        ((BAR, broken("whole", range(40), status="failed", calls=())), "attempts"),
        ((BAR, broken("whole", range(0, 40, 2), status="failed", calls=())), "attempts"),
        (
            (
                BAR,
                broken(
                    "whole", range(30), status="unreadable", calls=(call("k", finish="length"),)
                ),
            ),
            "extra_output_tokens",
        ),
        (
            (broken("strict", range(15), status="crashed"), rows("whole", range(40))),
            "Mend its code",
        ),
    ],
)
@pytest.mark.parametrize("stakes", [None, Stakes(wrong=5)])
def test_a_broken_run_gives_no_verdict(groups, remedy, stakes):
    decision, said = judged(*groups, stakes=stakes)
    assert (decision.verdict, decision.obstacle, decision.use) == ("no verdict", "broken", "strict")
    assert remedy in said.split("\n\n")[2]


def test_a_fault_that_cannot_decide_it_is_a_warning():
    failed = broken("whole", [39], status="failed", calls=())
    assert outcome(BAR, failed)[0] == "use the model"
    assert noticed(BAR, failed)["run-fault"] == {"arm": "whole", "kind": "failed", "packs": 1}
    unreadable = broken("whole", range(40), status="unreadable")
    assert outcome(BAR, unreadable)[0] == "no verdict"


def test_failed_calls_could_decide_f1_too():
    floor, lost = matches("strict", 20, 5, 10, 65), matches("whole", 0, 0, 30, 70, status="failed")
    assert judged(floor, lost, packs=100, measures=F1)[0].obstacle == "broken"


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
def test_the_best_free_arm(others, bar):
    assert analyse(run(BAR, others)).bar.name == bar


def test_a_named_bar_that_is_beaten_is_said():
    arms = BAR, rows("keyword", range(35))
    assert "names strict as its default, but keyword" in judged(*arms, bar_named=True)[1]
    assert "default" not in judged(*arms)[1]


def test_a_control_that_matches_the_best_arm_is_a_warning():
    assert "control-matches-best" in noticed(RIVALS, rows("constant", range(1, 29)))
    assert "control-matches-best" not in noticed(RIVALS, rows("constant", range(27)))


def test_what_counts_in_a_denominator():
    statuses = ["answered", "unreadable", "crashed", "failed", "refused", "stale", "missing"]
    mixed = [row("reader", n, not n, status=status) for n, status in enumerate(statuses)]
    ignored = [row("reader", 0, repeat=1), row("reader", 1, probe="w"), row("reader", 9, checks=())]
    assert analyse(run(mixed, ignored)).arms[0].score.count == (1, 4)


def test_refused_and_unkeyed_packs_do_not_make_an_arm_partial():
    arms = BAR, rows("reader", range(40))
    assert outcome(*arms, packs=47, refused=7)[0] == "use the model"
    assert outcome(*arms, packs=90, keyed=40)[0] == "use the model"
    assert noticed(*arms, packs=90, keyed=40)["key-partial"] == {"labelled": 40, "packs": 90}


def test_a_headline_counts_only_its_slice_and_its_fields():
    checks = (Check("total", True), Check("mine", False))
    measures = (Measure("hard", ("total",), where="sentence"),)
    found = analyse(run(rows("strict", (), sentence=range(9), checks=checks), measures=measures))
    assert found.bar.score.count == (9, 9)


def test_many_small_wins_do_not_outweigh_a_few_whole_losses():
    floor = [row("strict", n, [True] * 5 + [n >= 18]) for n in range(64)]
    model = [row("reader", n, [n < 63] * 6) for n in range(64)]
    assert outcome(floor, model, packs=64, measures=MONTHS)[0] == "too close to call"


def test_one_pack_does_not_show_that_two_arms_are_alike():
    assert "Label many more" in judged(rows("strict", [0], 1), rows("whole", [0], 1), packs=1)[1]


def learned(right, usd):
    route = Route(
        model="m",
        stages=("strict", "whole"),
        gates=(Gate(0.6),),
        sent=0.3,
        curve=((0, 0.7, 0), (0.3, 0.9, 0.003), (1, 0.9, 0.01)),
    )
    info = ArmInfo(name="both", role="paid", first="strict", shares="whole", routes=(route,))
    scored = [
        replace(r, model="m", answered_by="whole" if n % 5 == 1 else "strict")
        for n, r in enumerate(priced("both", right, 200, usd=usd))
    ]
    return scored, {"packs": 200, "arms": (*ARMS, info)}


def test_a_cascade_that_format_2_scored_on_four_fifths_is_still_the_one_to_use():
    floor, model = rows("strict", range(140), 200), priced("whole", range(180), 200, usd=0.01)
    cascade, kit = learned(range(180), usd=0.003)
    stored = [replace(r, answered_by="") for n, r in enumerate(cascade) if n % 5 and n != 1]
    analysis = analyse(run(floor, model, stored, **kit))
    assert analysis.decision.use == "both"
    assert [arm.score.packs for arm in analysis.figures.arms.values()] == [159] * 3


def test_a_learned_cascade_takes_part():
    floor, model = rows("strict", range(140), 200), priced("whole", range(180), 200, usd=0.01)
    cascade, kit = learned(range(180), usd=0.003)
    decision, said = judged(floor, model, cascade, **kit)
    assert (decision.verdict, decision.use) == ("use the model for part", "both")
    assert (len(decision.subject.packs), decision.tries) == (200, 2)
    assert "strict answers 80%, whole answers 20%" in said
    assert "toy.cascade-1.svg" in render([run(floor, model, cascade, **kit)])
    assert outcome(floor, model, learned(range(170), usd=0.003)[0], **kit)[1] == "whole"


def test_a_cascade_whose_threshold_moved_is_no_new_try():
    cascade, kit = learned(range(180), usd=0.003)
    history = entries(run([replace(cascade[0], calls=()), *cascade[1:]], **kit))
    assert judged(rows("strict", (), 200), cascade, history=history, **kit)[0].replaced == 0


def test_a_cascade_that_learned_nothing_does_not_keep_the_question_open():
    cascade, kit = learned(range(140), usd=0)
    arms = rows("strict", range(140), 200), rows("whole", range(90), 200), cascade
    assert analyse(run(*arms, **kit, margin=0.01)).decision.verdict == "keep the free code"


def bought(made, packs):
    order = [pack for [pack] in buying_order({r.pack: "" for r in made}, 0)]
    return [r for r in made if r.pack in order[:packs]]


@pytest.mark.parametrize("stakes", [None, Stakes(wrong=5)])
def test_arms_that_were_stopped_early_are_judged_by_the_betting_rule(stakes):
    kit = {"packs": 400, "sequential": Sequential(planned=400), "stakes": stakes}
    floor = rows("strict", range(200), 400)
    good, bad = rows("whole", range(400), 400), rows("reader", (), 400)
    early = floor, bought(good, 60), bought(bad, 30)
    assert stops(run(*early, **kit)) == {("m", "whole"): "win", ("m", "reader"): "drop"}
    decision, _ = judged(*early, **kit)
    assert (decision.verdict, decision.use) == ("use the model", "whole")
    stopped = noticed(*early, **kit)["stopped-early"]
    assert stopped == {"arms": ["whole", "reader"], "spared": pytest.approx(1 - 45 / 400)}
    assert "<0.0001" not in render([run(*early, **kit)])["toy.details.md"]
    assert outcome(floor, bought(bad, 30), **kit)[0] == "keep the free code"
    assert outcome(floor, bought(good, 5), **kit)[0] == "too close to call"
    capped = noticed(floor, bought(good, 5), bought(bad, 30), **kit)
    assert capped["cut-short"] == {"arm": "whole", "packs": 5}
    assert capped["stopped-early"] == {"arms": ["reader"], "spared": pytest.approx(1 - 30 / 400)}
    assert "cut-short" not in noticed(floor, bought(good, 60), bought(bad, 5), **kit)
    # Neither the first packs by id, nor a run that was not bought in that order, will do.
    assert outcome(floor, good[200:260], **kit)[0] != "use the model"
    assert outcome(*early, packs=400)[0] == "no verdict"


@pytest.mark.parametrize(
    ("key", "right", "obstacle"),
    [("a summary {}", 2, "free text"), ("a summary {}", 30, ""), ("{}.50", 2, ""), ("red", 2, "")],
)
def test_free_text_that_no_arm_matches_gets_no_verdict(key, right, obstacle):
    def answers(arm, right):
        checks = (Check("total", n < right, "other", key.format(n)) for n in range(40))
        return [row(arm, n, checks=(check,)) for n, check in enumerate(checks)]

    decision, screen = judged(answers("strict", 0), answers("whole", right))
    assert decision.obstacle == obstacle
    assert (decision.verdict == "no verdict") == ("free text" in screen) == bool(obstacle)
