"""Buying in batches, against a fake that the makers' own clients can use."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from click.testing import CliRunner

from harness.calls.batches.api import LIMITS
from harness.calls.batches.collector import cancel_all
from harness.calls.buying import Buyer
from harness.calls.cache import Reply, Usage
from harness.calls.config import Price
from harness.calls.ledger import spend
from harness.calls.outstanding import outstanding
from harness.calls.planning import estimate
from harness.calls.settings import Limits
from harness.cli.cost import cost
from harness.errors import InputError
from support.batches import BatchServer
from support.buying import buy
from support.loopback import prompt_text, status

# Of 100 tokens in and 10 out, at half the price.
EACH = 0.06


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("harness.calls.batches.batch_buyer.FIRST_POLL_SECONDS", 0.001)
    monkeypatch.setattr("harness.calls.batches.collector.GRACE_SECONDS", 0.01)
    with BatchServer(lambda body: prompt_text(body) + "\u2028", usage=lambda *_: (100, 10)) as fake:
        yield fake


@pytest.fixture(params=["openai", "anthropic"])
def model(request, server):
    return server.model(provider=request.param, price=Price(input=1000, output=2000))


@pytest.fixture
def in_batch(cache):
    def in_batch(calls, **caps):
        # These calls are dear enough to meet the default cap.
        limits = Limits(**caps or {"max_usd": 1e6})
        return buy(calls, cache, limits, progress=False, batch=True)

    return in_batch


@pytest.fixture
def leave(server, in_batch):
    """Sends a batch, and stops with it outstanding."""

    def leave(calls):
        server.before = lambda step: step == "poll" and status(401)
        assert in_batch(calls).in_batches == len(calls)
        server.before = lambda step: None

    return leave


@pytest.mark.parametrize("ended", [True, False])
def test_a_batch_sent_under_older_keys_is_not_bought_again(
    server, model, pending, leave, in_batch, ended
):
    old = pending(model, 2)
    leave(old)
    if not ended:
        server.before = once("poll", status(500))
    purchase = in_batch([replace(call, keys=(call.key[::-1], call.key)) for call in old])
    assert (purchase.calls, purchase.remaining, purchase.stopped) == (2, 0, None)


def once(step, answer):
    answers = [answer]
    return lambda now: now == step and answers and answers.pop()


def by_pack(*outcomes):
    return lambda body: outcomes[int(prompt_text(body).split()[-1])]


def sizes(server):
    return [len(batch.bodies) for batch in server.batches.values()]


def test_replies_land_under_the_same_keys_at_half_the_price(
    server, model, pending, in_batch, run, cache, ledger
):
    server.polls = 3
    calls = pending(model, 5)
    bound = estimate(calls, [cache])
    assert bound.args["batch_usd"] == bound.args["usd"] / 2
    assert "With --batch-api" in bound.text
    purchase = in_batch(calls)
    assert (purchase.bought, purchase.remaining, purchase.stopped) == (5, 0, None)
    assert purchase.usd == ledger().usd == pytest.approx(5 * EACH)
    replies = [cache.get("loopback", call.key) for call in calls]
    assert [(r.text, r.batch) for r in replies] == [
        (f"Rules.\n\nPack {n}\u2028", True) for n in range(5)
    ]
    assert (run(pending(model, 6)).cached, sizes(server), len(server.requests)) == (5, [5], 1)
    assert sum('"batch"' in path.read_text() for _, path in cache.files()) == 5
    assert outstanding([cache]) == []


def test_failures_are_free_and_passing_ones_are_sent_again(
    server, model, pending, in_batch, ledger
):
    server.outcome = by_pack("ok", 400, 500, "ok")
    purchase = in_batch(calls := pending(replace(model, attempts=3), 4))
    assert (purchase.bought, purchase.stopped, sizes(server)) == (2, None, [4, 1, 1])
    assert ["HTTP 400" in purchase.failures[call.key] for call in calls[1:3]] == [True, False]
    assert ledger().usd == pytest.approx(2 * EACH)


def test_what_expired_is_left_for_the_next_run(server, model, pending, in_batch, ledger):
    server.outcome = by_pack("ok", "expired", "missing")
    purchase = in_batch(pending(model, 3))
    assert (purchase.bought, purchase.remaining, ledger().calls) == (1, 2, 1)
    assert (purchase.stopped.code, purchase.stopped.args["requests"]) == ("batch_expired", 2)
    server.outcome = lambda body: "ok"
    assert (in_batch(pending(model, 3)).bought, sizes(server)) == (2, [3, 2])


def test_a_cancelled_batch_gives_what_ran_and_the_rest_is_bought(
    server, model, pending, leave, run, cache
):
    server.polls = 99
    leave(calls := pending(model, 6))
    assert cancel_all(outstanding([cache]), [model]) == ["Batch batch_0 is being cancelled."]
    purchase = run(calls)
    assert (purchase.bought, len(server.requests)) == (6, 3)
    assert purchase.usd == pytest.approx(9 * EACH)


def test_any_buying_run_collects_on_any_machine(
    server, model, pending, leave, run, cache, monkeypatch, tmp_path
):
    leave(calls := pending(model, 4))
    assert (
        estimate(calls, [cache]).args["calls"],
        estimate(calls, [cache]).args["in_batches"],
    ) == (0, 4)
    monkeypatch.setenv("HARNESS_STATE_DIR", str(tmp_path / "elsewhere"))
    purchase = buy([], cache, Limits(), progress=False, models=[model])
    assert (purchase.bought, purchase.remaining, spend()[0].usd) == (4, 0, pytest.approx(4 * EACH))
    assert (run(calls).cached, sizes(server)) == (4, [4])


def test_a_reply_that_came_meanwhile_is_not_overwritten(model, pending, leave, run, cache):
    [call] = calls = pending(model)
    leave(calls)
    parts = {"usage": Usage(), "latency_ms": 1, "date": "", "usd": 0, "max_tokens": 1}
    cache.put(first := Reply(key=call.key, model="loopback", text="", finish="stop", **parts))
    assert run(calls).usd == pytest.approx(EACH)
    assert cache.get("loopback", call.key) == first
    assert len(list(cache.set_aside_replies("loopback"))) == 1


def test_the_cost_command_lists_and_cancels(server, model, pending, leave, cache, monkeypatch):
    root = cache.root.parent
    table = f'model = "loopback"\nbase_url = "{server.url}"\nprovider = "{model.provider}"'
    (root / "harness.toml").write_text(f"version = 1\n[models.m]\n{table}")
    monkeypatch.chdir(root)
    server.polls, cache.root = 99, root / "snapshots/replies"
    leave(pending(model, 2))
    assert "batch_0" in CliRunner().invoke(cost, ["--model", "m"]).output
    assert CliRunner().invoke(cost, ["--cancel-batches"]).exit_code == 0
    assert server.batches["batch_0"].cancelled


def test_a_plain_run_waits_for_what_is_in_a_batch(server, model, pending, leave, run):
    server.polls = 4
    leave(pending(model, 3))
    purchase = run(pending(model, 5), max_usd=100)
    assert (purchase.bought, len(server.requests), sizes(server)) == (5, 2, [3])


def test_caps_count_what_is_outstanding(server, model, pending, leave, run, ledger):
    server.polls = 99
    leave(calls := pending(model, 3, max_tokens=100))
    assert ledger().assumed_usd == pytest.approx(3 * calls[0].max_usd / 2)
    others = pending(model, 3, "Other rules.", max_tokens=100)
    assert run(others, max_usd=0.7).bought == 0
    assert run(others, max_calls=4).bought == 1
    assert run(others, daily_calls=5).bought == 1


def test_under_a_dollar_cap_batches_go_in_waves(server, model, pending, in_batch, ledger):
    # A request is bounded at $0.154 and costs $0.06.
    purchase = in_batch(pending(model, 30, max_tokens=100), max_usd=0.7)
    assert (sizes(server), ledger().usd) == ([4, 2, 2, 1, 1], pytest.approx(0.6))
    assert (purchase.stopped.code, purchase.stopped.args["cap"]) == ("cap_reached", 0.7)


def test_a_call_that_passed_its_bound_raises_those_of_the_next_wave(server, model, pending, cache):
    # A request is bounded at $0.06 and costs $0.35.
    server.usage = lambda body, text: (100, 300)
    with Buyer([cache], Limits(max_usd=1), progress=False, batch=True) as buyer:
        calls = pending(model, 9, max_tokens=5)
        buyer.buy(calls[:1])
        assert buyer.buy(calls).usd == pytest.approx(0.7)


def test_size_limits(server, model, pending, in_batch, monkeypatch):
    monkeypatch.setitem(LIMITS, model.provider, (3, 5000))
    large, huge = pending(model, 3, "x" * 2000), pending(model, 1, "x" * 5000)
    assert in_batch(pending(model, 7)).bought == 7
    assert "more than a batch may hold" in in_batch(huge + large).failures[huge[0].key]
    assert sizes(server) == [3, 3, 1, 2, 1]


def test_a_batch_that_the_service_finds_too_large_is_halved(server, model, pending, in_batch):
    server.most_queued = 3
    assert in_batch(pending(model, 10)).bought == sum(server.billed.values()) == 10


@pytest.mark.parametrize("answer", ["hang-up", status(500)])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("step", ["create", "poll", "results"])
@pytest.mark.untraced
def test_a_lost_answer_pays_for_nothing_twice(
    server, model, pending, in_batch, ledger, step, when, answer
):
    server.page_size = 1
    in_batch(pending(model, 3, "An earlier batch of the same size."))
    server.polls = 3
    setattr(server, when, once(step, answer))
    purchase = in_batch(pending(model, 3))
    assert (purchase.bought, purchase.stopped, sizes(server)) == (3, None, [3, 3])
    assert (ledger().calls, ledger().usd) == (6, pytest.approx(6 * EACH))


def test_results_that_come_short_are_fetched_again(server, model, pending, in_batch):
    server.before = once("results", status(200, ""))
    assert (in_batch(pending(model, 2)).bought, sizes(server)) == (2, [2])


@pytest.mark.parametrize(
    ("refusal", "code"),
    [(status(404), "no_batch_interface"), (status(402), "no_credit"), (status(429), "call_failed")],
)
def test_a_batch_that_is_refused_leaves_nothing(
    server, model, pending, in_batch, cache, refusal, code
):
    server.before = lambda step: step == "create" and refusal
    assert in_batch(pending(model, 2)).stopped.code == code
    assert (spend(), outstanding([cache])) == ([], [])


def test_a_batch_that_cannot_be_collected_is_not_bought_again(
    server, model, pending, leave, in_batch, cache
):
    leave(calls := pending(model, 2))
    [path] = cache.root.glob("batch-*.json")
    moved = replace(model, base_url=server.url + "/moved")
    stopped = in_batch(pending(moved, 2)).stopped
    assert (stopped.code, stopped.args) == ("batch_elsewhere", {"record": str(path)})
    server.batches.clear()
    stopped = in_batch(calls).stopped
    assert (stopped.code, stopped.args) == ("batch_gone", {"record": str(path)})
    assert in_batch([]).stopped is None
    path.write_text("{")
    with pytest.raises(InputError, match="no record of a batch"):
        in_batch(calls)
    assert not server.batches


def test_only_some_services_have_batches(server, model, pending, in_batch, cache):
    calls = pending(replace(model, service="deepseek"))
    assert in_batch(calls).stopped.code == "no_batch_interface"
    assert estimate(calls, [cache]).args["batch_usd"] is None
    assert in_batch(pending(replace(model, local=True))).bought == len(server.requests) == 1


def test_two_runs_send_each_request_once(server, model, pending, in_batch):
    server.polls = 5
    with ThreadPoolExecutor() as threads:
        purchases = list(threads.map(in_batch, [pending(model, 20)] * 2))
    assert [(p.bought + p.cached, p.stopped) for p in purchases] == [(20, None)] * 2
    assert sum(sizes(server)) == 20


KILLED_REQUESTS = 300
BUYER = """
import sys
from pathlib import Path
from harness.calls.batches import api, batch_buyer, collector
from harness.calls.buying import Buyer
from harness.calls.pending import PendingCall
from harness.calls.cache import ReplyCache
from harness.calls.config import Price
from harness.calls.settings import Limits, Model
from harness.core.prompt import Part, Prompt

url, provider, root, count = sys.argv[1:]
batch_buyer.FIRST_POLL_SECONDS = collector.GRACE_SECONDS = 0.01
api.LIMITS[provider] = (int(count) // 2, 10**9)
price = Price(input=1000, output=2000)
model = Model(name="m", model="loopback", provider=provider, base_url=url, price=price)
packs = (Part("pack", f"Pack {n}", "user", fixed=False) for n in range(int(count)))
calls = [PendingCall(model, Prompt(parts=(Part("rules", "Rules."), pack))) for pack in packs]
with Buyer([ReplyCache(Path(root))], Limits(max_usd=1e6), batch=True) as buyer:
    sys.exit(buyer.buy(calls).stopped)
"""


@pytest.mark.slow
def test_a_kill_at_each_stage_pays_for_nothing_twice(server, model, cache, ledger):
    count = KILLED_REQUESTS
    command = [sys.executable, "-c", BUYER, server.url, model.provider, str(cache.root), str(count)]
    stages = [("after", "upload")] if model.provider == "openai" else []
    stages += [("before", "create"), ("after", "create"), ("after", "list"), ("after", "poll")]
    for when, step in [*stages, ("after", "results")]:
        reached, killed = threading.Event(), threading.Event()

        def hold(now, step=step, reached=reached, killed=killed):
            return now == step and not reached.set() and killed.wait(60) and "hang-up"

        setattr(server, when, hold)
        with subprocess.Popen(command) as buyer:
            in_time = reached.wait(60)
            buyer.kill()
        killed.set()
        assert in_time, step
        setattr(server, when, lambda step: None)
    folder = cache.root / "loopback"
    with subprocess.Popen(command) as buyer:
        while len(list(folder.glob("*.json"))) < count // 10 and buyer.poll() is None:
            time.sleep(0.002)
        buyer.kill()
    assert 0 < len(list(folder.glob("*.json"))) < count
    subprocess.run(command, check=True)
    assert list(server.billed.values()) == [1] * count
    assert len({reply.text for reply in cache.replies("loopback")}) == sum(sizes(server)) == count
    assert (ledger().calls, ledger().usd) == (count, pytest.approx(count * EACH))


BODY = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Pack 0"}]}
FAILING = BODY | {"messages": [{"role": "user", "content": "Pack 1"}]}


@pytest.mark.slow
def test_openais_own_client_works_against_the_fake(server):
    openai = pytest.importorskip("openai")
    server.outcome, server.page_size = by_pack("ok", 500), 1
    route = {"method": "POST", "url": "/v1/chat/completions"}
    lines = [
        json.dumps({"custom_id": id, "body": body, **route})
        for id, body in (("a", BODY), ("b", FAILING))
    ]
    with openai.OpenAI(
        base_url=server.url, api_key="k", _strict_response_validation=True
    ) as client:
        file = client.files.create(file=("a.jsonl", "\n".join(lines).encode()), purpose="batch")
        fields = {"input_file_id": file.id, "endpoint": route["url"], "completion_window": "24h"}
        first, second = client.batches.create(**fields), client.batches.create(**fields)
        assert (first.status, client.batches.cancel(second.id).status) == (
            "in_progress",
            "cancelling",
        )
        assert [batch.status for batch in client.batches.list()] == ["cancelled", "completed"]
        done = client.batches.retrieve(first.id)
        good, bad = (
            client.files.content(id).json() for id in (done.output_file_id, done.error_file_id)
        )
    reply = openai.types.chat.ChatCompletion.model_validate(good["response"]["body"])
    assert (good["custom_id"], reply.usage.prompt_tokens) == ("a", 100)
    assert (bad["custom_id"], bad["response"]["status_code"]) == ("b", 500)


@pytest.mark.slow
def test_anthropics_own_client_works_against_the_fake(server):
    anthropic = pytest.importorskip("anthropic")
    server.outcome, server.page_size = by_pack("ok", 529), 1
    requests = [{"custom_id": "a", "params": BODY}, {"custom_id": "b", "params": FAILING}]
    url = server.url.removesuffix("/v1")
    with anthropic.Anthropic(base_url=url, api_key="k", _strict_response_validation=True) as client:
        batches = client.messages.batches
        first, second = batches.create(requests=requests), batches.create(requests=requests)
        assert batches.cancel(second.id).processing_status == "canceling"
        assert [batch.request_counts.canceled for batch in batches.list()] == [1, 0]
        results = {line.custom_id: line.result for line in batches.results(first.id)}
    assert results["a"].message.usage.input_tokens == 100
    assert results["b"].error.error.type == "overloaded_error"
