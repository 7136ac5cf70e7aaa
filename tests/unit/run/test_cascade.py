import pytest

from harness import Cascade, Confident, Floor, InputError, Recorded, Stakes, evaluate
from support.loopback import Loopback
from support.tickets import WHOLE, arms_of, keywords, kit, models, right_reply, tickets

# It is wrong on just the tickets that it is unsure of.
WARY = Floor("wary", lambda pack: Confident(keywords(pack), 0.2 if "refund" in pack.text else 0.9))


def logs(data, **options):
    return Recorded("logs", [{"id": t["id"], "queue": t["queue"]} for t in data], **options)


def cascade_rows(result):
    return [row for row in result.rows if row.arm == "mix" and row.status == "answered"]


def test_it_sends_only_what_the_floor_misses_and_is_scored_on_four_fifths():
    data = tickets(300)
    paid = logs(data, usd_per_pack=0.003)
    result = evaluate(kit(WARY, paid, Cascade("mix", WARY, paid)), data)
    rows, texts = cascade_rows(result), {t["id"]: t["text"] for t in data}
    assert len(rows) == 240
    assert all(bool(row.calls) == ("refund" in texts[row.pack]) for row in rows)
    assert arms_of(result)["mix"]["score"] == 1
    assert arms_of(result)["mix"]["usd_per_1000"] == pytest.approx(1, abs=0.15)
    assert result.decision[:2] == ("use the model for part", "mix")


def test_with_stakes_it_sends_nothing_that_costs_more_than_the_mistake():
    data = tickets(90)
    paid = logs(data, usd_per_pack=2)
    job = kit(WARY, paid, Cascade("mix", WARY, paid))
    for wrong, sends in ((1, False), (3, True)):
        rows = cascade_rows(evaluate(job, data, stakes=Stakes(wrong=wrong)))
        assert any(row.calls for row in rows) == sends


def test_no_pack_has_a_part_in_its_own_threshold():
    """Each confidence is seen once, and the model helps on the one pack that is scored last."""
    from harness.stats.betting import seeded_order

    data = [row | {"queue": "technical"} for row in tickets(40)]
    last = seeded_order([row["id"] for row in data])[-1]
    data = [row | {"queue": "billing"} if row["id"] == last else row for row in data]
    floor = Floor("flat", lambda p: Confident({"queue": "technical"}, 0.1 if p.id == last else 0.9))
    paid = logs(data)
    result = evaluate(kit(floor, paid, Cascade("mix", floor, paid)), data, margin=0)
    assert [row.pack for row in cascade_rows(result) if not row.checks[0].ok] == [last]


def test_it_learns_nothing_from_too_few_packs():
    paid = logs(tickets(29))
    assert cascade_rows(evaluate(kit(WARY, paid, Cascade("mix", WARY, paid)), tickets(29))) == []


def test_it_buys_nothing_beyond_the_models_own_replies():
    job = kit(WARY, WHOLE, Cascade("mix", WARY, WHOLE))
    with Loopback(right_reply) as server:
        result = evaluate(job, tickets(60), models=models(server), run_paid=True)
    assert (len(server.requests), len(cascade_rows(result))) == (60, 48)
    assert all(row.checks[0].ok for row in cascade_rows(result))


def test_its_last_stage_is_paid():
    with pytest.raises(InputError, match="end in a paid arm"):
        Cascade("mix", WHOLE, WARY)
