"""Seeded simulations through the whole decision, in which no model is better than the floor."""

import random
from dataclasses import replace

import pytest

from harness import Floor, PaidFunction
from harness.analysis.handover import held_out
from harness.analysis.overview import analyse
from harness.analysis.sequential import buying_order, stops
from harness.core.routing import Signal
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, Route, Sequential
from harness.records.runs import KitRun
from harness.stats.routing import learn_routing
from support.runs import call, info, row

pytestmark = pytest.mark.slow


def world(models, prompts, packs, cluster=1, **changes):
    """A function from a generator, and each paid arm's lead, to one run."""
    paid = [(f"m{m}", f"p{p}") for m in range(models) for p in range(prompts)]
    arms = [ArmInfo(name=f"p{p}", role="paid") for p in range(prompts)]
    header = info(packs, arms=(ArmInfo(name="strict", role="rival"), *arms), **changes)
    made = {
        (model, arm): [
            [
                row(
                    arm,
                    n,
                    ok,
                    model=model,
                    cluster=f"c{n // cluster}" * (cluster > 1),
                    calls=(call(f"{arm}{n}", usd=0.0),) * bool(model),
                )
                for ok in (False, True)
            ]
            for n in range(packs)
        ]
        for model, arm in [("", "strict"), *paid]
    }

    def draw(rng, lead=0.0):
        ease = [rng.uniform(0.45, 0.75) for _ in range(packs // cluster)]
        rows = []
        for (model, _), cases in made.items():
            # An arm that misreads a template does so on most of its packs.
            luck = [rng.random() for _ in ease]
            for n, two in enumerate(cases):
                roll = luck[n // cluster] if rng.random() < 0.8 else rng.random()
                rows.append(two[roll < ease[n // cluster] + lead * bool(model)])
        return KitRun(header, tuple(rows))

    return draw


def until_decided(run):
    """The rows that buying ten packs at a time would have got."""
    order = [p for [p] in buying_order({r.pack: "" for r in run.rows}, run.info.sequential.seed)]
    place, ends = {pack: n for n, pack in enumerate(order)}, {}
    paid = {(r.model, r.arm) for r in run.rows if r.model}
    for size in range(10, len(order) + 1, 10):
        rows = (
            r for r in run.rows if not r.model or place[r.pack] < ends.get((r.model, r.arm), size)
        )
        so_far = replace(run, rows=tuple(rows))
        stopped = stops(so_far)
        ends = dict.fromkeys(stopped, size) | ends
        if "win" in stopped.values() or ends.keys() == paid:
            break
    return so_far


def seen(row):
    """There are two answers, so arms agree when both are right or both wrong."""
    return Signal(str(row.checks[0].ok), row.confidence)


def through(stages, gates):
    """A chain's row, from its stages' rows for one pack."""
    stop = 0
    while stop < len(gates) and gates[stop].passes_on(seen(stages[stop]), map(seen, stages[:stop])):
        stop += 1
    calls = tuple(call for one in stages[: stop + 1] for call in one.calls)
    return replace(stages[stop], model="m0", calls=calls, answered_by=stages[stop].arm)


def with_chains(run, rng):
    """The run, with the four chains that are tried for two models. Confidence is noise."""
    rows = [replace(r, confidence=rng.random()) for r in run.rows]
    by_arm, arms = {(r.arm, r.pack): r for r in rows}, [*run.info.arms]
    table = held_out(replace(run, rows=tuple(rows)), [arm.name for arm in arms], seen)
    floor, cheap, dear = (
        Floor("strict", dict),
        *(PaidFunction(name, dict, version="1") for name in ("p0", "p1")),
    )
    for stages in ((floor, cheap), (floor, dear), (cheap, dear), (floor, cheap, dear)):
        names, routing = tuple(stage.name for stage in stages), learn_routing(table, stages)
        name = "-then-".join(names)
        route = Route(model="m0", stages=names, gates=routing.shipped, sent=routing.sent)
        ends = {"first": names[0], "shares": names[-1]}
        arms.append(ArmInfo(name=name, role="paid", optional=True, routes=(route,), **ends))
        for pack, gates in routing.by_pack.items():
            rows.append(replace(through([by_arm[n, pack] for n in names], gates), arm=name))
    return KitRun(replace(run.info, arms=tuple(arms)), tuple(rows))


def false_wins(draw, runs):
    rng = random.Random(7)
    verdicts = [analyse(draw(rng)).decision.verdict for _ in range(runs)]
    assert "no verdict" not in verdicts
    return sum(verdict.startswith("use") for verdict in verdicts) / runs


def test_fifty_equal_arms():
    assert false_wins(world(5, 10, 64), 60) <= 0.05


def test_equal_arms_in_money():
    assert false_wins(world(2, 3, 64, stakes=Stakes(wrong=5)), 100) <= 0.05


@pytest.mark.parametrize("stakes", [None, Stakes(wrong=5)])
def test_equal_arms_with_chains_among_the_tries(stakes):
    draw = world(1, 2, 100, stakes=stakes)
    # At a true 2.5%, two of 30 or more come once in six, and more than two once in 26.
    assert false_wins(lambda rng: with_chains(draw(rng), rng), 30) <= 2 / 30


def test_chains_are_judged_too():
    rng = random.Random(7)
    run = with_chains(world(1, 2, 100)(rng, lead=0.2), rng)
    assert any(arm.route and arm.complete for arm in analyse(run).arms)


def test_equal_arms_on_packs_that_share_a_template():
    draw = world(1, 3, 160, cluster=8)
    assert false_wins(draw, 100) <= 0.05

    def undeclared(rng):
        run = draw(rng)
        return replace(run, rows=tuple(replace(r, cluster="") for r in run.rows))

    assert false_wins(undeclared, 40) > 0.1


def test_equal_arms_bought_until_decided():
    draw = world(1, 2, 60, sequential=Sequential(planned=60))
    assert false_wins(lambda rng: until_decided(draw(rng)), 60) <= 0.05


@pytest.mark.parametrize(
    ("lead", "verdict"), [(-0.3, "keep the free code"), (0.3, "use the model")]
)
def test_stopping_early_spares_most_calls(lead, verdict):
    draw, rng = world(1, 1, 400, sequential=Sequential(planned=400)), random.Random(7)
    runs = [until_decided(draw(rng, lead)) for _ in range(10)]
    assert {analyse(run).decision.verdict for run in runs} == {verdict}
    assert sum(bool(r.model) for run in runs for r in run.rows) < 0.3 * 4000
