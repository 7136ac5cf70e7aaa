"""A chain is fitted from a table, with no evaluation."""

from dataclasses import replace

import pytest

from harness import Cascade, Chain, Floor, InputError, PaidFunction, Review, Stakes
from harness.core.routing import Gate, Signal, risk
from harness.records.header import load_info
from harness.stats.routing import HeldOut, Outcome

FIRST = Floor("first", dict)
THEN = PaidFunction("then", dict, version="1")
MIX = Cascade("mix", FIRST, THEN)


def table(count, usd=0.5, sure=True):
    """The floor's mistakes cost $1, and it makes them at confidences of 0.1 and 0.2."""
    tenths = {str(n): 1 + n % 5 for n in range(count)}
    first = {
        id: Outcome(Signal("", n / 10 if sure else None), -(n <= 2), 0) for id, n in tenths.items()
    }
    then = dict.fromkeys(tenths, Outcome(Signal(), 0, usd, calls=1))
    arms = {"first": first, "then": then}
    return HeldOut(clusters=[[id] for id in tenths], arms=arms, in_dollars=True)


def test_it_sends_what_is_cheaper_to_send():
    routing, _ = MIX.learn(table(50))
    assert (routing.shipped, routing.sent, len(routing.by_pack)) == ((Gate(0.2),), 0.4, 50)
    assert MIX.learn(table(50, usd=2))[0].sent == 0


@pytest.mark.parametrize(("margin", "threshold"), [(0.02, 0.2), (0.9, 0.2), (1.1, None)])
def test_without_stakes_a_call_costs_the_margin(margin, threshold):
    routing, _ = MIX.learn(replace(table(50), in_dollars=False, margin=margin))
    assert routing.shipped == (Gate(threshold),)


def test_it_says_why_it_learned_nothing():
    _, (few,) = MIX.learn(table(29))
    assert (few.code, few.args) == ("cascade-few-rows", {"least": 30})
    _, (unsure,) = MIX.learn(table(30, sure=False))
    assert (unsure.code, unsure.args) == ("cascade-no-confidence", {"arm": "first"})
    assert MIX.learn(None)[1] == ()


def test_risk_takes_the_cost_of_the_mistake_that_this_answer_would_be():
    stakes = Stakes(mistakes={("match", False, True): 40, ("match", True, False): 5})
    assert [risk(stakes, {"match": said}, {"match": 0.9}) for said in (True, False)] == [4, 0.5]


@pytest.mark.parametrize(
    "stages", [(THEN,), (THEN, THEN), (Review(1), THEN), (FIRST, MIX), (FIRST, "gpt")]
)
def test_stages_that_make_no_chain_are_refused(stages):
    with pytest.raises(InputError, match="the chain mix"):
        Chain("mix", *stages)


@pytest.mark.parametrize("stored", [{"threshold": 0.4}, {}])
def test_a_stored_threshold_of_version_2_becomes_a_gate(stored):
    arm = {"name": "mix", "role": "paid", "first": "a", "shares": "b", "routes": [stored]}
    header = {"name": "k", "packs": 1, "keyed": 1, "fields": [], "measures": [], "bar": "a"}
    [route] = load_info({**header, "arms": [arm]}).arms[0].routes
    assert (route.stages, route.gates) == (("a", "b"), (Gate(stored.get("threshold")),))
