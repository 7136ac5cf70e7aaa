"""What holds over a whole run: its pace, its rounds, and its reasons to give up."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from harness.calls import pacing
from harness.calls.budget import Budget
from harness.calls.buying import Buyer
from harness.calls.config import Price
from harness.calls.ledger import CapReached, Ledger, ledger_path
from harness.calls.pending import PendingFunction
from harness.calls.settings import Limits
from harness.errors import Unreadable
from support.buying import buy
from support.loopback import status


@pytest.fixture
def model(server):
    return server.model(price=Price(input=1000, output=2000))


@pytest.mark.parametrize(
    ("limit", "most"), [({"requests_per_minute": 5}, 5), ({"tokens_per_minute": 1000}, 3)]
)
def test_no_minute_passes_a_limit(model, monkeypatch, limit, most):
    model, pacer, starts, now = replace(model, **limit), pacing.Pacer(), [], 1000.0
    monkeypatch.setattr(pacing.time, "monotonic", lambda: now)
    for _ in range(30):
        while (wait := pacer.start(model, 300)) > 0:
            now += wait + 1e-6
        starts.append(now)
    assert max(sum(first <= at <= first + 60 for at in starts) for first in starts) == most


def test_all_workers_share_a_limit(server, model, pending, run, monkeypatch):
    paced = pending(replace(model, requests_per_minute=600), 4)
    started, start = [], pacing.Pacer.start

    def noting(*call):
        now = pacing.time.monotonic()
        if not (wait := start(*call)):
            started.append(now)
        return wait

    monkeypatch.setattr(pacing.Pacer, "start", noting)
    assert run(paced).bought == 4
    assert started[-1] - started[0] >= 0.3


def test_a_429_that_names_no_wait_holds_everyone_for_longer_each_time(
    server, model, pending, run, monkeypatch
):
    held = []
    monkeypatch.setattr(pacing.Pacer, "hold", lambda _, seconds: held.append(seconds))
    server.script(*[status(429)] * 3)
    assert run(pending(model)).bought == 1
    assert list(filter(None, held)) == [0.002, 0.008, 0.032]


@pytest.mark.parametrize(("text", "calls"), [("", 3), ("<think>Let me", 3), ('{"a": ', 9)])
def test_empty_replies_at_the_ceiling_stop_the_run(server, model, pending, run, text, calls):
    server.respond, server.fault = lambda body: text, "length"
    purchase = run(pending(model, 9), concurrency=1)
    assert len(server.requests) == calls
    assert (purchase.stopped and purchase.stopped.args["room"]) == (4096 if calls == 3 else None)


def test_a_call_that_passed_its_bound_raises_the_next_ones(server, model, pending, run):
    server.usage = lambda body, text: (100, 300)
    assert run(pending(model, 9, max_tokens=5), max_usd=2, concurrency=1).usd == pytest.approx(1.4)


def test_an_unreadable_answer_is_kept_and_ten_in_a_row_stop_the_run(run, cache):
    def unreadable():
        raise Unreadable("no JSON")

    pair = {"bad": unreadable, "good": lambda: "1"}
    wanted = [
        PendingFunction("own", (f"{n:020}{len(name):04}",), call, name=name)
        for n in range(12)
        for name, call in pair.items()
    ]
    stopped = run(wanted).stopped
    assert (stopped.code, stopped.args) == ("failures_in_a_row", {"name": "bad"})
    assert [run(wanted).calls for _ in range(2)] == [5, 0]
    assert {(r.finish, r.text) for r in cache.replies("own")} == {
        ("unreadable", "no JSON"),
        ("stop", "1"),
    }


def test_rounds_share_their_caps(server, model, pending, cache):
    wanted = pending(model, 8)
    with Buyer([cache], Limits(max_calls=5)) as buyer:
        bought = [buyer.buy(wanted[:end]).bought for end in (2, 4, 6, 8)]
    assert bought == [2, 4, 5, 5]
    assert (buyer.purchase.cached, buyer.purchase.remaining, len(server.requests)) == (0, 3, 5)
    assert buyer.purchase.stopped.args == {"setting": "max_calls", "cap": 5, "shared": False}


@pytest.mark.parametrize(("setting", "cap"), [("max_calls", 3), ("max_usd", 0.6)])
def test_a_budget_holds_caps_over_purchases_at_once(server, model, pending, cache, setting, cap):
    # A call is bounded at $0.308 and costs $0.12.
    budget, limits = Budget(), Limits(**{setting: cap})

    def purchase(call):
        return buy([call], cache, limits, budget=budget, progress=False).stopped

    with ThreadPoolExecutor(5) as threads:
        stops = list(threads.map(purchase, pending(model, 5, max_tokens=100)))
    assert (budget.calls, budget.usd, len(server.requests)) == (3, pytest.approx(0.36), 3)
    assert [(s.args["setting"], s.args["cap"]) for s in stops if s] == [(setting, cap)] * 2


def test_purchases_of_one_budget_overlap_and_count_each_call_once(server, model, pending, cache):
    # No call is answered until four are under way.
    server.respond = lambda body: server.wait_for(4) or '{"fine": true}'
    budget, limits = Budget(), Limits(max_calls=15)

    def purchase(call):
        return buy([call], cache, limits, budget=budget, progress=False).bought

    with ThreadPoolExecutor(6) as threads:
        bought = sum(threads.map(purchase, pending(model, 24)))
    assert bought == budget.calls == len(server.requests) == 15


def test_a_call_that_breaks_off_counts_at_its_bound(model, pending, cache, monkeypatch, ledger):
    monkeypatch.setattr("harness.calls.client.judge_ending", lambda _: 1 / 0)
    budget, [call] = Budget(), pending(model)
    with pytest.raises(ZeroDivisionError):
        buy([call], cache, Limits(), budget=budget)
    assert (budget.calls, budget.usd, ledger().usd) == (1, call.max_usd, call.max_usd)


def test_an_open_run_holds_up_no_other(model, pending, cache, run):
    with Buyer([cache], Limits(max_calls=1), progress=False) as buyer:
        buyer.buy(pending(model, 3))
        assert run(pending(model, 3)).bought == 2


def test_buying_in_a_notebook(model, pending, run):
    async def in_a_running_loop():
        return run(pending(model, 2), progress=True)

    assert asyncio.run(in_a_running_loop()).bought == 2


def test_a_reservation_does_no_more_work_after_many(cache):
    def steps():
        taken = []
        ledger._db.set_progress_handler(lambda: taken.append(1), 1)
        ledger.settle(ledger.reserve("m", "k", 0.002), "admitted", 0.001)
        ledger._db.set_progress_handler(None, 1)
        return len(taken)

    with closing(Ledger(cache.root, Limits(max_usd=9, daily_usd=9))) as ledger:
        counts = [steps() for _ in range(300)]
    assert counts[-1] == counts[2]


def test_the_first_releases_ledger_counts_and_stays_in_its_format(cache):
    stored = Path(__file__).parents[1] / "stored/v1/ledger.sql"
    ledger_path().parent.mkdir(parents=True)
    with closing(sqlite3.connect(ledger_path())) as db:
        db.executescript(f"{stored.read_text()}; UPDATE attempts SET at = '9999-01-01T00:00:00'")
        with closing(Ledger(cache.root, Limits(daily_calls=15))) as ledger:
            ledger.cancel(ledger.reserve("m", "k", 0.1))
            assert ledger.reserve("m", "k", 0.1)
            with pytest.raises(CapReached):
                ledger.reserve("m", "k", 0.1)
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
