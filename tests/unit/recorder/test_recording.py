import asyncio
import json
import os
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

import harness
from harness.calls.ledger import spend
from harness.calls.recorder import wires
from support import tickets
from support.loopback import Loopback, events, status
from support.three_wires import KEY, ThreeWires

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def chat(text, **more):
    messages = [{"role": "user", "content": text}]
    return {"model": "fake-1", "messages": messages, "max_tokens": 50} | more


def client(url=None):
    headers = {"authorization": f"Bearer {KEY}"}
    return httpx.Client(
        base_url=url or os.environ["OPENAI_BASE_URL"], headers=headers, verify=False
    )


def ask(http, text, **more):
    body = {name: value for name, value in chat(text, **more).items() if value is not None}
    said = http.post("chat/completions", json=body).raise_for_status().json()
    return said["choices"][0]["message"]["content"]


def two_steps(http, **more):
    def answer(pack):
        return {"queue": ask(http, "route: " + ask(http, f"read: {pack.text}", **more), **more)}

    return answer


def run(service, answer, packs=3, version="1", **options):
    kit = tickets.kit(tickets.KEYWORDS, harness.Pipeline("ours", answer, version=version))
    options = {"run_paid": True, "models": service.models(), "progress": False} | options
    result = harness.evaluate(kit, tickets.tickets(packs), **options)
    return result, [row for row in result.rows if row.arm == "ours"]


def tokens(row):
    return sorted((call.fresh, call.cached, call.output) for call in row.calls)


def stored():
    return "".join(path.read_text() for path in Path(".harness").rglob("*.json"))


def by_urllib(text):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(url, json.dumps(chat(text)).encode()) as response:
        return json.load(response)["choices"][0]["message"]["content"]


def test_calls_go_to_their_packs_when_packs_run_at_once(service):
    steps, together, met = two_steps(client()), threading.Barrier(2, timeout=30), []

    def answer(pack):
        if pack.id in ("T001", "T002"):  # The first pack runs alone.
            met.append(together.wait())
        return steps(pack)

    service.latency = 0.05
    result, rows = run(service, answer, 12, concurrency=4)
    assert sorted(met) == [0, 1]
    assert [tokens(row) for row in rows] == [service.tokens(f"ticket {n} ") for n in range(12)]
    arm = tickets.arms_of(result)["ours"]
    assert (arm["score"], arm["usd_per_1000"]) == (1, pytest.approx(service.usd / 12 * 1000, 0.01))
    assert result.receipt.startswith("Bought 24 replies in 24 calls")
    assert os.environ["OPENAI_BASE_URL"] == service.url


@pytest.mark.parametrize("from_pack", [0, 3])
@pytest.mark.parametrize("way", ["thread", "urllib"])
def test_packs_take_turns_only_after_a_call_that_names_no_pack(service, way, from_pack):
    service.latency, http = 0.02, client()

    def answer(pack):
        text = "route: " + ask(http, f"read: {pack.text}")
        if int(pack.id[1:]) < from_pack:
            return {"queue": ask(http, text)}
        with ThreadPoolExecutor() as pool, suppress(Exception):
            return {
                "queue": by_urllib(text)
                if way == "urllib"
                else pool.submit(ask, http, text).result()
            }
        return {"queue": "gave up"}

    result, rows = run(service, answer, 7, concurrency=3)
    assert [tokens(row) for row in rows] == [service.tokens(f"ticket {n} ") for n in range(7)]
    assert (len(service.requests), tickets.arms_of(result)["ours"]["score"]) == (14, 1)
    # A thread inherits its pack, so only a call from outside the HTTP clients names none.
    assert ("one pack at a time" in result.receipt) == (way == "urllib")


def test_a_new_version_pays_only_for_new_calls(service):
    http = client()
    run(service, two_steps(http))

    def changed(pack):
        return {"queue": ask(http, "route: now " + ask(http, f"read: {pack.text}"))}

    assert {row.status for row in run(service, changed, version="2", run_paid=False)[1]} == {
        "unmeasured"
    }
    _, rows = run(service, changed, version="2")
    assert (len(service.requests), [len(row.calls) for row in rows]) == (9, [2, 2, 2])


def test_a_repeated_call_is_new_and_one_that_packs_share_is_not(service):
    async def vote(pack):
        async with httpx.AsyncClient(base_url=service.url, verify=False) as http:
            asked = ["read: the rules", *[f"route: {pack.text}"] * 3]
            said = await asyncio.gather(
                *(http.post("chat/completions", json=chat(t)) for t in asked)
            )
        return {"queue": said[-1].json()["choices"][0]["message"]["content"]}

    _, rows = run(service, vote, concurrency=3)
    assert [len({call.key for call in row.calls}) for row in rows] == [4, 4, 4]
    assert len(service.requests) == 10


def test_an_answer_made_up_after_the_cap_is_not_kept(service):
    steps = two_steps(client())

    def forgiving(pack):
        with suppress(Exception):
            return steps(pack)
        return {"queue": "technical"}

    _, rows = run(service, forgiving, max_calls=3)
    assert [row.status for row in rows] == ["answered", "unmeasured", "unmeasured"]
    service.script(status(503))
    assert [row.status for row in run(service, forgiving)[1]] == ["answered", "failed", "answered"]
    result, _ = run(service, forgiving)
    assert (tickets.arms_of(result)["ours"]["score"], len(service.billed)) == (1, 6)


@pytest.mark.parametrize(
    ("model", "cap", "added"),
    [
        ("gpt-4o-mini", 1, {"max_tokens": 16_384}),
        ("fake-1", 1, {"max_tokens": 8192}),
        ("gpt-4o-mini", None, {}),
    ],
)
def test_a_request_with_no_ceiling_gets_one_under_a_dollar_cap(service, model, cap, added):
    answer = two_steps(client(), model=model, max_tokens=None)
    _, [row] = run(service, answer, 1, max_usd=cap)
    assert {k: v for k, v in service.requests[0].body.items() if "max" in k} == added
    assert all(call.usd for call in row.calls)


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ({"model": "unheard-of"}, "price of unheard-of is unknown"),
        ({"max_tokens": None}, "max_usd"),
        ({"n": 100}, "max_usd"),
        ({"previous_response_id": "resp-1"}, "max_usd"),
    ],
)
def test_a_call_that_could_pass_the_cap_is_not_sent(service, more, why):
    result, _ = run(service, two_steps(client(), **more), max_usd=0.01)
    assert why in result.stopped
    assert not service.requests


@pytest.mark.parametrize("fault", ["hang-up", status(429), events({"choices": []})])
def test_a_failed_call_that_the_code_retries_is_no_failure(service, fault):
    steps = two_steps(client())

    def patient(pack):
        with suppress(httpx.HTTPStatusError):
            return steps(pack)
        return steps(pack)

    service.script(fault)
    result, [row] = run(service, patient, 1)
    assert (row.status, tokens(row)) == ("answered", service.tokens())
    assert result.receipt.startswith("Bought 2 replies in 3 calls")
    assert "failed" not in result.receipt


def test_a_refused_key_stops_the_run_and_fails_no_pack(service):
    service.fault = status(401, {"error": {"message": f"Incorrect API key: {KEY}"}})
    result, rows = run(service, two_steps(client()))
    assert "HTTP 401: Incorrect API key: [key]" in result.stopped
    assert (len(service.requests), {row.status for row in rows}) == (1, {"unmeasured"})


def test_a_crash_keeps_its_cost_and_is_tried_again_for_nothing(service):
    http = client()
    crash = lambda pack: json.loads(ask(http, f"read: {pack.text}"))  # noqa: E731
    run(service, crash, 1)
    _, [row] = run(service, crash, 1, run_paid=False)
    assert (row.status, tokens(row)) == ("failed", service.tokens())
    assert "JSONDecodeError" in row.detail
    _, [row] = run(service, two_steps(http), 1)
    assert (row.status, len(service.requests)) == ("answered", 2)


def test_no_key_is_stored_even_if_it_is_echoed(service):
    http = client()

    def leaky(pack):
        raise ValueError(ask(http, f"read: {KEY}") + KEY)

    result, [row] = run(service, leaky, 1)
    assert service.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert "[key]" in stored()
    assert KEY not in stored() + row.detail + result.receipt


@pytest.mark.parametrize(
    "more",
    [
        {"mcp_servers": [{"authorization_token": "mcp-0123456789abcdef"}]},
        {"tools": [{"headers": {"Authorization": "Bearer mcp-0123456789abcdef"}}]},
        {"api_key": "mcp-0123456789abcdef"},
    ],
)
def test_no_key_is_stored_from_the_body_of_a_request(service, more):
    _, [row] = run(service, two_steps(client(), **more), 1)
    assert (row.status, service.requests[0].body | more) == ("answered", service.requests[0].body)
    assert "mcp-0123456789abcdef" not in stored()


def test_ten_unreadable_answers_in_a_row_stop_the_run(service):
    http = client()

    def answer(pack):
        raise harness.Unreadable(ask(http, f"read: {pack.text}"))

    assert "10 requests in a row" in run(service, answer, 12)[0].stopped
    assert len(service.requests) == 10


def test_another_purchase_in_the_process_is_not_taken_for_the_pipelines(service):
    def answer(pack):
        with Loopback(tickets.right_reply) as other:
            models = tickets.models(other)
            harness.evaluate(tickets.kit(), tickets.tickets(2), models=models, run_paid=True)
        return two_steps(client())(pack)

    _, [row] = run(service, answer, 1)
    assert len(row.calls) == 2


def test_the_recorder_answers_only_its_run_and_each_call_keeps_its_destination(service):
    service.pages["/v1/models"] = status(200, {"data": []})
    kept = []

    def answer(pack):
        kept.append(client())
        bare = kept[0].base_url.copy_with(path="/v1/chat/completions")
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(str(bare), json.dumps(chat("read: x")).encode())
        assert kept[0].get("models").json() == {"data": []}
        return {"queue": ask(client(other.url), "route: " + ask(kept[0], f"read: {pack.text}"))}

    with ThreeWires() as other:
        _, [row] = run(service, answer, 1)
    assert (len(row.calls), len(service.requests), len(other.requests)) == (2, 1, 1)
    # A client that was built during the run works after it.
    assert ask(kept[0], "read: later") == "later"


def test_a_pipeline_with_no_visible_call_is_said_to_have_none(service):
    mocked = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200)))

    def answer(pack):
        mocked.post(f"{service.url}/chat/completions", json=chat("read: x"))
        return tickets.keywords(pack)

    result, _ = run(service, answer)
    assert "no call that could be seen" in result.receipt
    assert not service.requests
    replayed, _ = run(service, answer, run_paid=False)
    assert tickets.arms_of(replayed)["ours"]["usd_per_1000"] is None
    assert "no call that could be seen" in " ".join(repr(replayed).split())


def test_embeddings_are_priced(service):
    def answer(pack):
        client().post("embeddings", json={"model": "fake-1", "input": pack.text}).raise_for_status()
        return tickets.keywords(pack)

    _, [row] = run(service, answer, 1, max_usd=0.01)
    assert [(call.fresh, call.usd) for call in row.calls] == [(7, 7e-6)]


@pytest.mark.parametrize(
    ("wire", "body"),
    [
        (
            wires.CHAT,
            {
                "choices": [
                    {
                        "message": {"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]},
                        "finish_reason": "tool_calls",
                    }
                ]
            },
        ),
        (wires.RESPONSES, {"output": [{"type": "function_call", "name": "f", "arguments": "{}"}]}),
        (
            wires.MESSAGES,
            {
                "type": "message",
                "content": [{"type": "tool_use", "name": "f", "input": {"a": 1}}],
                "stop_reason": "tool_use",
            },
        ),
    ],
)
def test_a_tool_call_is_a_whole_reply_that_can_be_read(wire, body):
    reply = wires.read_body(wire, json.dumps(body))
    assert reply.finish
    assert reply.text.strip().startswith("f {")


def test_files_stay_out_of_a_stored_request():
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 9000}}
    sent = wires.without_files(chat([{"type": "text", "text": "Read it."}, picture]))
    assert len(sent) < 300
    assert wires.as_prompt(sent).parts[-1].text.startswith("Read it.")


def test_a_stream_is_sent_as_written_where_its_usage_cannot_be_asked_for(service):
    chunk = {"choices": [{"delta": {"content": "billing"}, "finish_reason": "stop"}]}
    with Loopback() as server, client(server.url) as http:
        server.script(status(422, "stream_options: extra inputs are not permitted"))
        server.script(events(chunk | {"usage": {"cost": 0.25}}, "[DONE]"))

        def answer(pack):
            http.post("chat/completions", json=chat(pack.text, stream=True)).raise_for_status()
            return {"queue": "billing"}

        run(service, answer, packs=1, max_calls=5)
    assert ["stream_options" in request.body for request in server.requests] == [True, False]
    assert [row.usd for row in spend()] == [0.25]
