"""A reply is priced by what it says of itself, however it was bought."""

import json
from datetime import UTC, datetime

import pytest

from harness.calls.config import Price
from harness.calls.prices import price_of_reply
from harness.calls.recorder.wires import CHAT, MESSAGES, RESPONSES, read_body
from harness.calls.settings import Model
from support.loopback import events

WHEN = datetime(2026, 12, 21, tzinfo=UTC)
ENDED = [{"delta": {"content": "a"}, "finish_reason": "stop"}]
PRIORITY = {"extra_body": {"service_tier": "priority"}}
OWN = {"price": Price(input=7, output=7)}


def chat(usage=(), **said):
    counts = {"prompt_tokens": 100_000, "completion_tokens": 0, **dict(usage)}
    return {"choices": ENDED, "usage": counts, **said}


def priced(wire, body, model_id, batch=False, **settings):
    model = Model(name="m", model=model_id, base_url="http://127.0.0.1:9", **settings)
    return price_of_reply(read_body(wire, json.dumps(body)), model, WHEN, batch=batch)


@pytest.mark.parametrize(
    ("asked", "reply", "usd"),
    [
        ({"model": "gpt-6-luna"}, chat(service_tier="priority"), 0.02),
        ({"model": "gpt-6-luna", **PRIORITY}, chat(service_tier="default"), 0.01),
        ({"model": "gpt-6-luna", **PRIORITY}, chat(), 0.02),
        ({"model": "prod", "service": "azure"}, chat(model="gpt-4o-2024-08-06"), 0.25),
        ({"model": "gpt-4o"}, chat(model="nobody-lists-this"), 0.25),
        ({"model": "prod", **OWN}, chat(model="gpt-4o"), 0.7),
        ({"model": "x/y:nitro", "service": "openrouter"}, chat({"cost": 0.3}), 0.3),
        ({"model": "gpt-4o", "service": "openrouter"}, chat({"cost": 0}), 0),
        ({"model": "gpt-4o"}, chat({"cost": 0}), 0.25),
        ({"model": "gpt-4o"}, chat({"cost": {"total": 9}}), 0.25),
        (
            {"model": "x/y", "service": "openrouter"},
            chat({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}),
            2.1,
        ),
    ],
)
def test_a_direct_call_is_charged_what_its_reply_says(server, pending, run, asked, reply, usd):
    server.script(events(reply, "[DONE]"))
    assert run(pending(server.model(**asked))).usd == pytest.approx(usd)


def test_a_response_names_its_model_and_tier_too():
    usage = {"input_tokens": 100_000, "output_tokens": 0}
    body = {"output": [], "usage": usage, "model": "gpt-6-luna", "service_tier": "flex"}
    assert priced(RESPONSES, body, "prod") == pytest.approx(0.005)


def test_steps_that_the_totals_leave_out_are_paid_for():
    counts = {"input_tokens": 100_000, "output_tokens": 0}
    steps = [
        {"type": "compaction", **counts},
        {"type": "advisor_message", "model": "claude-opus-4-5", **counts},
        {"type": "message", **counts},
    ]
    body = {"type": "message", "stop_reason": "end_turn", "usage": counts | {"iterations": steps}}
    assert priced(MESSAGES, body, "claude-haiku-4-5") == pytest.approx(0.1 + 0.1 + 0.5)


def test_a_batch_has_its_list_rate_or_else_half():
    cached = chat({"prompt_tokens_details": {"cached_tokens": 100_000}}, service_tier="default")
    assert priced(CHAT, cached, "gpt-4o", batch=True) == pytest.approx(0.125)
    assert priced(CHAT, chat(), "gpt-4o", batch=True) == pytest.approx(0.125)
    assert priced(CHAT, chat(), "gpt-4o", batch=True, **OWN) == pytest.approx(0.35)
