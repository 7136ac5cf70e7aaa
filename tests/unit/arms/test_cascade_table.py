"""A cascade is fitted from a table, with no evaluation."""

from harness import Cascade, Confident, Floor, Pack, PaidFunction
from harness.stats.cascade import HeldOut, Outcome

FIRST = Floor("first", lambda pack: Confident({"by": "first"}, 1 / int(pack.text)))
THEN = PaidFunction("then", lambda pack: {}, version="1")
MIX = Cascade("mix", FIRST, THEN)


def table(count, usd=0.5, sure=True):
    """The floor's mistakes cost $1, and it makes them at confidences of 0.1 and 0.2."""
    tenths = {str(n): 1 + n % 5 for n in range(count)}
    first = {id: Outcome(n / 10 if sure else None, -(n <= 2), 0) for id, n in tenths.items()}
    then = dict.fromkeys(tenths, Outcome(None, 0, usd))
    arms = {"first": first, "then": then}
    return HeldOut(clusters=[[id] for id in tenths], arms=arms, in_dollars=True)


def test_it_sends_what_is_cheaper_to_send():
    routing = MIX.fit(FIRST, THEN, table(50)).routing
    assert (routing.shipped, routing.sent, len(routing.thresholds)) == (0.2, 0.4, 40)
    assert MIX.fit(FIRST, THEN, table(50, usd=2)).routing.sent == 0


def test_it_says_why_it_learned_nothing():
    (few,) = MIX.fit(FIRST, THEN, table(29)).notices
    assert (few.code, few.args) == ("cascade-few-rows", {"least": 30})
    (unsure,) = MIX.fit(FIRST, THEN, table(30, sure=False)).notices
    assert (unsure.code, unsure.args) == ("cascade-no-confidence", {"arm": "first"})
    assert MIX.fit(FIRST, THEN, None).notices == ()


def test_in_a_batch_it_sends_on_what_the_floor_doubts_or_crashes_on():
    packs = [Pack(text, text, None) for text in ("2", "5", "0")]
    replies = [(), ['{"by": "then"}'], ['{"by": "then"}']]
    given = MIX.ship(FIRST, THEN, 0.2).run_batch(packs, replies)
    assert given == [Confident({"by": "first"}, 0.5), {"by": "then"}, {"by": "then"}]
