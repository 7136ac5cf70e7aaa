"""Every way in which a server goes wrong, seen from `buy`."""

import json
import socket
from dataclasses import replace

import pytest
from pydantic import SecretStr

from harness.calls.cache import Usage
from harness.calls.config import Price
from harness.core.prompt import Part
from support.loopback import events, status

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def plain(server):
    return server.model(price=Price(input=1, output=2), api_key=SecretStr(KEY), key_variable="KEY")


@pytest.fixture(params=["openai", "anthropic"])
def model(request, plain):
    return replace(plain, provider=request.param)


@pytest.mark.parametrize(
    ("fault", "text", "finish"),
    [
        (None, "a\u2028b\u2029c\x85d", "stop"),
        (None, "lone \\\ud83d surrogate", "stop"),
        ("null-content", "", "stop"),
        ("length", '{"cut', "length"),
        ("linger", "whole", "stop"),
    ],
    ids=["separators", "surrogate", "null", "length", "linger"],
)
def test_a_whole_reply_is_admitted_unaltered(
    server, model, pending, run, cache, fault, text, finish
):
    server.respond, server.fault = lambda body: text, fault
    [call] = pending(model)
    assert run([call, call]).bought == 1
    reply = cache.get("loopback", call.key)
    assert (reply.text, reply.finish, reply.usage) == (text, finish, Usage(fresh=100, output=10))
    assert reply.usd == 0.00012
    assert (run([call]).cached, len(server.requests)) == (1, 1)


def test_a_character_split_between_events_is_joined(server, plain, pending, run, cache):
    server.respond = lambda body: "\ud83d\ude00"
    run(pending(plain))
    assert [reply.text for reply in cache.replies("loopback")] == ["\U0001f600"]


def test_a_reply_that_is_not_streamed(server, model, pending, run, cache):
    either_shape = {
        "choices": [{"message": {"content": "hi"}, "finish_reason": "stop"}],
        "type": "message",
        "content": [{"type": "text", "text": "hi"}],
        "stop_reason": "end_turn",
        "usage": {
            "prompt_tokens": 3,
            "completion_tokens": 1,
            "input_tokens": 3,
            "output_tokens": 1,
        },
    }
    server.script(status(200, either_shape))
    run(pending(model))
    assert [(r.text, r.usage.input) for r in cache.replies("loopback")] == [("hi", 3)]


def test_refusals_are_retried_at_no_charge_after_the_wait(server, model, pending, run, ledger):
    server.script(status(429, headers={"retry-after": "0.1"}), status(500), status(529, "<html>"))
    purchase = run(pending(model))
    assert (purchase.bought, purchase.usd, ledger().calls) == (1, pytest.approx(0.00012), 4)
    assert server.requests[1].at - server.requests[0].at >= 0.1


@pytest.mark.parametrize("fault", ["hang-up", "error-first", status(504)])
def test_silence_is_retried_and_counted_at_its_bound(server, model, pending, run, ledger, fault):
    server.script(fault)
    [call] = pending(model)
    purchase = run([call])
    assert (purchase.bought, purchase.assumed_usd) == (1, call.max_usd)
    assert ledger().usd == pytest.approx(call.max_usd + 0.00012)


def test_keep_alives_do_not_put_off_the_deadline(server, model, pending, run):
    server.fault = "stall"
    purchase = run(pending(replace(model, first_event_seconds=0.08, attempts=2)))
    [message] = purchase.failures.values()
    assert message == "the call stalled: first_event_seconds = 0.08 (2 attempts)"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("cut", "stream was cut"),
        ("no-finish", "cut before the reply ended"),
        ("error-midway", "Overloaded"),
        ("no-usage", "usage"),
        ("runaway", "runaway"),
        ("stall-midway", "deadline_seconds"),
    ],
)
def test_a_broken_reply_is_set_aside_and_not_bought_again_unasked(
    server, model, pending, run, cache, ledger, fault, reason
):
    server.script(fault)
    [call] = pending(replace(model, deadline_seconds=0.5) if "stall" in fault else model)
    for _ in range(2):
        assert reason in run([call]).failures[call.key]
    [kept] = cache.set_aside_replies("loopback")
    assert kept.text.startswith('{"fine"')
    assert cache.get("loopback", call.key) is None
    assert (len(server.requests), ledger().usd) == (1, call.max_usd)
    assert run(pending(model), retry_set_aside=True).bought == 1


@pytest.mark.parametrize(
    ("fault", "message", "calls"),
    [
        (status(503), "HTTP 503: scripted 503 (4 attempts)", 4),
        (status(500, headers={"x-should-retry": "false"}), "HTTP 500", 1),
        (status(400, {"error": {"code": "context_length_exceeded"}}), "too long", 1),
        (status(200, "<html>"), "not in the openai wire shape", 1),
        (events({"choices": [{"delta": {"content": 5}}]}), "wire shape", 1),
        (events({"choices": [{"finish_reason": "aborted"}]}, "[DONE]"), "gave up", 4),
    ],
)
def test_a_request_fails_alone(server, plain, pending, run, fault, message, calls):
    server.script(*[fault] * calls)
    first, second = pending(plain, 2)
    purchase = run([first, second], concurrency=1)
    assert message in purchase.failures[first.key]
    assert (purchase.bought, purchase.stopped, len(server.requests)) == (1, None, calls + 1)


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (status(401, {"error": {"message": f"Bad key {KEY}"}}), "key_refused"),
        (status(402), "no_credit"),
        (status(429, {"error": {"type": "insufficient_quota"}}), "no_credit"),
        (status(404), "unknown_model"),
        (status(400, {"error": {"message": "Model Not Exist"}}), "unknown_model"),
        (status(307, headers={"location": "/v1/messages"}), "redirect"),
        (status(429, headers={"retry-after": "3600"}), "long_wait"),
    ],
)
def test_the_run_stops_at_once(server, plain, pending, run, fault, code):
    server.fault = fault
    purchase = run(pending(plain, 5), concurrency=1)
    assert purchase.stopped.code == code
    assert KEY not in purchase.describe()
    assert (len(server.requests), purchase.remaining, purchase.failures) == (1, 5, {})


def test_a_server_that_never_reports_usage_stops_the_run(server, plain, pending, run):
    server.fault = "no-usage"
    assert run(pending(plain, 30), concurrency=1).stopped.code == "failures_in_a_row"
    assert len(server.requests) == 10


def test_no_server(plain, pending, run):
    from harness.calls.ledger import spend

    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        purchase = run(pending(replace(plain, base_url=url), 9), max_calls=2)
    assert f"at {url}" in purchase.stopped.text
    assert purchase.stopped.code == "unreachable"
    assert (purchase.calls, purchase.failures, spend()) == (0, {}, [])


@pytest.mark.parametrize(
    ("change", "variable"),
    [
        ({"api_key": None}, "KEY"),
        ({"api_key": SecretStr("two\nlines")}, "KEY"),
        ({"base_url": None}, "HARNESS_BASE_URL"),
    ],
)
def test_a_missing_setting_sends_nothing(server, plain, pending, run, change, variable):
    assert run(pending(replace(plain, **change))).stopped.args["variable"] == variable
    assert not server.requests


def test_an_echoed_key_reaches_no_file(server, model, pending, run, tmp_path):
    server.respond = lambda body: json.dumps(server.requests[-1].headers)
    assert run(pending(model)).bought == 1
    assert KEY in str(server.requests[0].headers)
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


@pytest.fixture
def ollama(server):
    loaded = {"name": "loopback:latest", "context_length": 4096}
    server.pages["/api/ps"] = status(200, {"models": [loaded]})
    return server.model(service="ollama", local=True, context_tokens=8192)


@pytest.mark.parametrize(
    ("rules", "counted", "admitted"),
    [("1234    " * 900, 4000, True), ("1234    " * 900, 4096, False), ("a " * 3000, 2048, False)],
    ids=["fits", "fills the real window", "counted short"],
)
def test_truncation_is_judged_by_the_count(server, ollama, pending, run, rules, counted, admitted):
    server.usage = lambda body, text: (counted, 10)
    purchase = run(pending(ollama, rules=rules))
    assert (purchase.bought, "truncated" in str(purchase.failures)) == (admitted, not admitted)


def test_a_prompt_that_cannot_fit_is_not_sent(server, ollama, pending, run):
    assert "would be truncated" in str(run(pending(ollama, rules="word " * 9000)).failures)
    assert not server.requests


@pytest.mark.parametrize(
    ("answer", "bought"),
    [(status(200), 1), (status(400, "exceeds the context"), 0), (status(500), 0)],
)
def test_ollama_is_asked_if_it_dropped_a_message(server, ollama, pending, run, answer, bought):
    server.pages["/api/chat"] = answer
    server.usage = lambda body, text: (4000, 10)
    [call] = pending(ollama)
    example = (Part("question", "x" * 200, "user"), Part("answer", "y", "assistant"))
    prompt = replace(call.prompt, parts=(*example, call.prompt.parts[-1]))
    assert run([replace(call, prompt=prompt)]).bought == bought
