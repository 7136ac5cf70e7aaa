import pytest
from pydantic import BaseModel

from harness import (
    Cascade,
    Chain,
    Confident,
    Floor,
    InputError,
    Kit,
    Recorded,
    Review,
    Stakes,
    evaluate,
    load,
    whole_arm,
)
from support.loopback import Loopback
from support.tickets import (
    KEYWORDS,
    WHOLE,
    Ticket,
    arms_of,
    keywords,
    kit,
    models,
    right_reply,
    tickets,
)

# It is wrong on just the tickets that it is unsure of.
WARY = Floor("wary", lambda pack: Confident(keywords(pack), 0.2 if "refund" in pack.text else 0.9))


def logs(data, **options):
    return Recorded("logs", [{"id": t["id"], "queue": t["queue"]} for t in data], **options)


def cascade_rows(result):
    return [row for row in result.rows if row.arm == "mix" and row.status == "answered"]


def test_it_sends_only_what_the_floor_misses_and_is_scored_on_every_pack():
    data = tickets(300)
    paid = logs(data, usd_per_pack=0.003)
    result = evaluate(kit(WARY, paid, Cascade("mix", WARY, paid)), data)
    rows, texts = cascade_rows(result), {t["id"]: t["text"] for t in data}
    assert len(rows) == 300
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
    assert (len(server.requests), len(cascade_rows(result))) == (60, 60)
    assert all(row.checks[0].ok for row in cascade_rows(result))


def test_its_last_stage_is_paid():
    with pytest.raises(InputError, match="end in a paid arm"):
        Cascade("mix", WHOLE, WARY)


class Receipt(BaseModel):
    total: int
    street: int


def test_a_clerk_lowers_the_total_cost_and_is_sent_the_dear_doubts_first():
    def read(pack):
        """Its least sure answers are the cheap mistakes."""
        doubted = {"0": {"street": 0.1}, "1": {"total": 0.4}}.get(pack.text[-1], {})
        answer = {name: int(name not in doubted) for name in Receipt.model_fields}
        chances = dict.fromkeys(answer, 0.99) | doubted
        return Confident(answer, min(chances.values()), chances)

    floor = Floor("read", read)
    job = Kit(name="receipts", answer=Receipt, arms=[floor, Chain("mix", floor, Review(1))])
    data = [{"id": f"R{n}", "text": f"receipt {n}", "total": 1, "street": 1} for n in range(300)]
    result = evaluate(job, data, stakes=Stakes(wrong={"total": 5, "street": 0.05}))
    rows, arms = cascade_rows(result), arms_of(result)
    assert all((row.answered_by == "review") == row.pack.endswith("1") for row in rows)
    assert all(row.flaws == {} for row in rows if row.answered_by == "review")
    reviewed = arms["mix"]["shares"]["review"]
    assert arms["mix"]["usd_per_1000"] == pytest.approx(1000 * reviewed)
    total = arms["mix"]["monthly_call_usd"] + arms["mix"]["monthly_error_usd"]
    assert total < arms["read"]["monthly_error_usd"] / 3
    assert result.decision.use == "mix"
    assert "review-assumed-right" in [notice["code"] for notice in result.to_dict()["notices"]]


def test_a_review_is_not_weighed_without_stakes():
    result = evaluate(kit(WARY, Chain("mix", WARY, Review(1))), tickets(60))
    assert cascade_rows(result) == []
    assert "review-not-weighed" in [notice["code"] for notice in result.to_dict()["notices"]]


def garbling(body):
    """The cheap model's reply about a refund cannot be read."""
    garbled = body["model"] == "cheap-1" and "refund" in body["messages"][-1]["content"]
    return "Hard to say." if garbled else right_reply(body)


CHEAP, DEAR = (
    whole_arm(Ticket, "Choose.", name=n, model=n, max_tokens=32) for n in ("cheap", "dear")
)
TWO_MODELS = kit(KEYWORDS, CHEAP, DEAR, Chain("mix", CHEAP, DEAR))


@pytest.mark.slow
def test_the_dear_model_is_asked_when_the_cheap_reply_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Loopback(garbling) as server:
        settings = "version = 1\n"
        for name, usd in (("cheap", 1), ("dear", 30)):
            settings += f'[models.{name}]\nmodel = "{name}-1"\nbase_url = "{server.url}"\n'
            settings += f"price = {{ input = {usd}, output = {usd} }}\n"
        (tmp_path / "harness.toml").write_text(settings)
        result = evaluate(TWO_MODELS, tickets(60), run_paid=True, stakes=Stakes(wrong=5))
        assert len(server.requests) == 120
        for row in cascade_rows(result):
            refund = int(row.pack[1:]) % 3 == 2
            assert (row.answered_by, len(row.calls)) == (("dear", 2) if refund else ("cheap", 1))
        assert (len(cascade_rows(result)), result.decision.use) == (60, "mix (dear)")

        monkeypatch.setattr("harness.records.baseline.load_header", lambda *_: result._run.info)
        answer = load(TWO_MODELS, "mix", max_calls=9)
        assert [answer("a crash"), answer("a refund")] == [
            {"queue": "technical"},
            {"queue": "billing"},
        ]
        assert [r.body["model"] for r in server.requests[120:]] == ["cheap-1", "cheap-1", "dear-1"]


def test_the_last_stage_is_asked_where_the_first_two_disagree():
    data = tickets(150)
    unsure = Floor("unsure", lambda pack: Confident({"queue": "billing"}, 0.5))
    # It misses the charges of every other ticket, which the floor gets right.
    said = [t | {"queue": "technical"} if n % 6 == 0 else t for n, t in enumerate(data)]
    cheap = Recorded(
        "cheap", [{"id": t["id"], "queue": t["queue"]} for t in said], usd_per_pack=0.01
    )
    dear = logs(data, usd_per_pack=1)
    job = kit(unsure, cheap, dear, Chain("mix", unsure, cheap, dear))
    rows = cascade_rows(evaluate(job, data, stakes=Stakes(wrong=20)))
    disputed = {t["id"] for t in said if t["queue"] == "technical"}
    assert len(rows) == 150
    assert all(row.answered_by == ("logs" if row.pack in disputed else "cheap") for row in rows)


def test_an_optional_chain_that_sends_nothing_or_everything_is_not_listed():
    data = tickets(60)
    paid = logs(data, usd_per_pack=2)
    chains = [Cascade(f"{one.name}-mix", one, paid, optional=True) for one in (WARY, KEYWORDS)]
    for wrong, listed in ((1, []), (3, ["wary-mix"])):
        result = evaluate(kit(WARY, KEYWORDS, paid, *chains), data, stakes=Stakes(wrong=wrong))
        assert [name for name in arms_of(result) if name.endswith("mix")] == listed
