"""What runs today has the benefit of the doubt."""

import random
from dataclasses import replace

import pytest
from click.testing import CliRunner

from harness import Floor, Recorded, Stakes, evaluate, load
from harness.analysis.alternatives import among_the_paid
from harness.analysis.overview import analyse
from harness.analysis.sequential import buying_order
from harness.cli import main
from harness.errors import InputError
from harness.records.header import ArmInfo, Sequential
from harness.report.pages import as_dict, first_screen, to_terminal
from harness.report.verdict import headline
from support.runs import ARMS, call, row, rows, run
from support.tickets import KEYWORDS, keywords, kit, tickets

WITH_VENDOR = (*ARMS, ArmInfo(name="vendor", role="paid"))
FLOOR = rows("strict", range(300), 400)


def priced(arm, right, usd, packs=400):
    return [replace(r, calls=(call(arm + r.pack, usd=usd),)) for r in rows(arm, right, packs)]


def judged(*groups, current="vendor", packs=400, **changes):
    return analyse(run(*groups, packs=packs, arms=WITH_VENDOR, current=current, **changes))


def outcome(*groups, **changes):
    decision = judged(*groups, **changes).decision
    return decision.verdict, decision.use


@pytest.mark.parametrize("usd", [0.01, None])
@pytest.mark.parametrize(
    ("right", "expected"),
    [
        (range(300), ("keep the free code", "strict")),
        (range(20, 320), ("too close to call", "vendor")),
        (range(400), ("use the model", "vendor")),
    ],
)
def test_free_code_takes_over_only_when_it_is_shown_to_lose_little(right, expected, usd):
    assert outcome(FLOOR, priced("vendor", right, usd)) == expected


def test_the_page_says_what_a_switch_saves_and_risks():
    analysis = judged(FLOOR, priced("vendor", range(300), 0.01))
    said = " ".join(to_terminal(first_screen(analysis)).split())
    assert "Replace vendor with strict" in said
    assert "save $10 per 1,000" in said
    assert -0.02 < analysis.decision.switch.interval.low < 0
    assert as_dict(analysis)["decision"]["current"] == "vendor"


def test_a_dearer_arm_must_be_better_and_a_cheaper_one_only_no_worse():
    old = priced("vendor", range(380), 0.01)
    for right, usd, use in (
        (380, 0.001, "whole"),
        (382, 0.01, "vendor"),
        (382, 0.1, "vendor"),
        (382, None, "vendor"),
        (400, 0.1, "whole"),
    ):
        assert outcome(FLOOR, old, priced("whole", range(right), usd)) == ("use the model", use)


def test_with_stakes_a_switch_must_be_shown_to_cost_less_in_all():
    for usd, use in ((0.5, "strict"), (0.06, "vendor")):
        old = priced("vendor", range(320), usd)
        assert outcome(FLOOR, old, stakes=Stakes(wrong=1))[1] == use


def test_with_nothing_running_the_least_expected_cost_is_used_and_called_unproven():
    arms = FLOOR, priced("vendor", range(320), 0.04)
    analysis = judged(*arms, current="", stakes=Stakes(wrong=1))
    assert (analysis.decision.verdict, analysis.decision.use) == ("too close to call", "vendor")
    assert "unproven" in to_terminal(first_screen(analysis))
    arms = FLOOR, priced("vendor", range(20, 325), 0.04)
    assert outcome(*arms, current="") == ("too close to call", "strict")


def test_failed_or_missing_answers_of_the_current_arm_advise_no_step_down():
    old = priced("vendor", range(300), 0.01)
    failed = [row("vendor", n, False, status="failed", calls=()) for n in range(300, 400)]
    other = priced("whole", range(100), 0.01)
    for groups in ([old[:300], failed], [old[:330]], [old[:100], other]):
        assert outcome(FLOOR, *groups) == ("no verdict", "vendor")


def test_free_code_that_runs_today_stays_until_it_is_beaten():
    for right, use in ((range(10, 305), "keyword"), (range(200), "strict")):
        assert outcome(FLOOR, rows("keyword", right, 400), current="keyword")[1] == use


def test_an_arm_with_several_models_must_be_named_with_one():
    arms = [rows("whole", range(400), 400, model=model) for model in "ab"]
    assert judged(FLOOR, *arms, current="whole").decision.obstacle == "which model"
    assert judged(FLOOR, *arms, current="whole (b)").decision.current.model == "b"


def test_an_early_stop_gets_no_test_for_a_fixed_size():
    floor, plan = rows("strict", range(200), 400), Sequential(planned=400)
    bought = {pack for [pack] in buying_order({r.pack: "" for r in floor}, 0)[:40]}
    misses = {int(pack[1:]) for pack in sorted(bought)[:6]}
    old = rows("vendor", {*range(400)} - misses, 400)
    new = [r for r in rows("whole", range(400), 400) if r.pack in bought]
    assert outcome(floor, old, new, sequential=plan)[1] == "vendor"
    dropped = [r for r in rows("vendor", (), 400) if r.pack in bought]
    assert outcome(floor, dropped, sequential=plan) == ("keep the free code", "strict")


def test_paid_systems_are_compared_with_each_other():
    systems = (("vendor", 380), ("whole", 378), ("reader", 340))
    analysis = judged(FLOOR, *(priced(name, range(n), 0.01) for name, n in systems), current="")
    found = {(c.arm.name, c.against.name): c.better for c in among_the_paid(analysis)}
    assert found == {("vendor", "whole"): False, ("vendor", "reader"): True}


def test_which_arm_is_current():
    data = tickets(30)
    a, b = (Recorded(name, data, usd_per_pack=0.01) for name in "ab")
    old = Floor("old", keywords, role="incumbent")

    def current(*arms, **options):
        result = evaluate(kit(KEYWORDS, *arms), data, progress=False, **options)
        return result.to_dict()["decision"]["current"]

    assert [current(a), current(a, b), current(a, old)] == ["a", None, "old"]
    assert [current(a, current="none"), current(a, b, old, current="b")] == [None, "b"]
    with pytest.raises(InputError, match="unknown arm"):
        current(a, current="c")


@pytest.mark.slow
@pytest.mark.untraced
@pytest.mark.parametrize("stakes", [None, Stakes(wrong=1)])
def test_a_wrong_step_down_is_rare(stakes):
    """Every cheaper arm loses exactly the margin, or with stakes exactly what it saves."""
    rng, packs, runs = random.Random(7), 150, 400
    prices = {"vendor": 0.1, "whole": 0.05, "reader": 0.05, "strict": 0, "keyword": 0}
    made = {
        arm: [
            priced(arm, right, usd, packs) if usd else rows(arm, right, packs)
            for right in ((), range(packs))
        ]
        for arm, usd in prices.items()
    }

    def steps_down():
        drawn = []
        for arm, sides in made.items():
            loss = 0.1 - prices[arm] if stakes else 0.1 * (arm != "vendor")
            drawn += [sides[rng.random() < 0.8 - loss][n] for n in range(packs)]
        return outcome(drawn, packs=packs, margin=0.1, stakes=stakes)[1] != "vendor"

    wrong = sum(steps_down() for _ in range(runs))
    # At a true 2.5%, more than 16 of 400 comes less than once in 40.
    assert 0 < wrong <= 16


@pytest.mark.slow
def test_a_kept_project_keeps_its_current_log_and_load_hands_everything_to_it(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lines = [f"{t['text'].replace(',', '')},{t['queue']},{t['queue']},billing" for t in tickets(40)]
    (tmp_path / "job.csv").write_text("\n".join(["text,queue,Old Model,other", *lines]))
    logs = ["--predicted", "Old Model", "--predicted", "other", "--current", "Old Model"]
    done = CliRunner().invoke(main, ["compare", "job.csv", "--label", "queue", *logs, "--out", "p"])
    assert done.exit_code == 0, done.output
    assert 'current = "old-model"' in (tmp_path / "p" / "harness.toml").read_text()
    with pytest.raises(InputError, match="only a log"):
        load("p")
    assert load("p", then=lambda _: {"queue": "asked"})("Hello") == {"queue": "asked"}


def test_a_logs_answers_to_unlabelled_rows_do_not_put_its_chain_out():
    chain = ArmInfo(name="both", role="paid", first="strict", shares="vendor")
    unlabelled = [row("vendor", n, checks=()) for n in range(400, 1000)]
    groups = FLOOR, rows("vendor", range(400), 400), unlabelled, rows("both", range(400), 400)
    analysis = analyse(run(*groups, packs=1000, keyed=400, arms=(*WITH_VENDOR, chain)))
    assert {found.arm.name for found in analysis.decision.overall} == {"vendor", "both"}


@pytest.mark.parametrize(("today", "use"), [(range(200), "whole"), (range(5, 305), "keyword")])
def test_a_close_call_with_stakes_goes_to_the_cheapest_arm_that_beats_todays_free_one(today, use):
    arms = FLOOR, rows("keyword", today, 400), priced("whole", range(20, 330), 0.001)
    found = outcome(*arms, current="keyword", stakes=Stakes(volume=1000, wrong=1))
    assert found == ("too close to call", use)


def test_a_safe_switch_in_a_close_call_says_so_in_its_title():
    arms = FLOOR, priced("vendor", range(200), 0.01), priced("whole", range(20, 330), 0.001)
    analysis = judged(*arms, stakes=Stakes(volume=1000, wrong=1))
    assert headline(analysis.decision) == "too close to call, but switch"
