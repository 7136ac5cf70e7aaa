"""Caps, estimates, full disks and a user's own functions."""

import errno
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from harness.calls.config import OffPeak, Price
from harness.calls.ledger import ledger_path
from harness.calls.pending import PendingFunction
from harness.calls.planning import estimate
from harness.errors import InputError
from support.loopback import status


@pytest.fixture
def model(server):
    return server.model(price=Price(input=1000, output=2000))


def test_a_call_cap_counts_retries_and_the_next_run_resumes(server, model, pending, run):
    server.script(status(500))
    purchase = run(pending(model, 5), max_calls=3, concurrency=1)
    assert (purchase.bought, purchase.remaining, len(server.requests)) == (2, 3, 3)
    assert "--max-calls 3" in purchase.describe()
    again = run(pending(model, 5), max_calls=3)
    assert (again.bought, again.stopped, len(server.requests)) == (3, None, 6)


def test_a_dollar_cap_waits_for_reservations_to_settle(server, model, pending, run, ledger):
    # A call is bounded at $0.308 and costs $0.12, so the seventh could pass $1.
    purchase = run(pending(model, 20, max_tokens=100), max_usd=1)
    assert (purchase.bought, ledger().usd) == (6, pytest.approx(0.72))
    assert purchase.stopped.args == {"setting": "max_usd", "cap": 1, "shared": False}


def test_a_daily_cap_spans_runs_and_ends_with_the_day(server, model, pending, run):
    run(pending(model, 2))
    assert run(pending(model, 9), daily_calls=3).stopped.args["setting"] == "daily_calls"
    assert run(pending(model, 9), daily_usd=0.3).stopped.args["setting"] == "daily_usd"
    assert len(server.requests) == 3
    with closing(sqlite3.connect(ledger_path())) as db, db:
        db.execute("UPDATE attempts SET at = '2020-01-01T00:00:00'")
    assert run(pending(model, 9), daily_calls=3).bought == 3


def test_an_unknown_price(server, pending, run, cache):
    wanted = pending(server.model())
    assert "Cost: unknown" in estimate(wanted, [cache]).text
    assert run(wanted, max_usd=100).stopped.code == "unknown_price"
    assert not server.requests
    assert "cost unknown" in run(wanted).describe()


def test_the_estimate_bounds_the_worst_bill(server, model, pending, run, cache):
    server.usage = lambda body, text: (len(server.requests[-1].text.encode()) + 30, 50)
    wanted = pending(model, 3, rules="\u20ac" * 100, max_tokens=50)
    run(wanted[:1])
    bound = estimate([*wanted, *wanted], [cache])
    assert (bound.args["calls"], bound.args["cached"], bound.args["output_tokens"]) == (2, 1, 100)
    assert "2 calls to buy" in bound.text
    assert len(server.requests) == 1
    assert run(wanted).usd <= bound.args["usd"]


def test_off_peak_only(server, model, pending, run):
    later = datetime.now(UTC) + timedelta(hours=5)
    closed = OffPeak(windows=[f"{later:%H}:00-{later:%H}:30"], only=True)
    opens = run(pending(replace(model, off_peak=closed))).stopped.args["opens"]
    assert datetime.fromisoformat(opens) == later.replace(minute=0, second=0, microsecond=0)
    assert not server.requests
    always = OffPeak(windows=["00:00-24:00"], factor=0.5, only=True)
    assert run(pending(replace(model, off_peak=always))).usd == pytest.approx(0.06)


def test_requests_are_grouped_by_prefix(server, model, pending, run):
    pairs = zip(pending(model, 2, "A"), pending(model, 2, "B"), strict=True)
    run([call for pair in pairs for call in pair], concurrency=1)
    assert [request.text[0] for request in server.requests] == list("AABB")


def test_one_call_warms_a_long_prefix_for_the_rest(server, model, pending, run):
    def respond(body):
        if len(server.requests) > 1:
            server.wait_for(3)  # Which never happens if the rest go one at a time.
        return '{"fine": true}'

    server.latency, server.respond = 0.1, respond
    run(pending(model, 7, "rule " * 500), concurrency=3, max_calls=7)
    assert server.requests[1].at - server.requests[0].at >= 0.1
    assert (len(server.requests), server.most_at_once <= 3) == (7, True)


@pytest.mark.parametrize(("terminal", "shown"), [(True, "3/5"), (False, "Buying: 3 of 5")])
def test_progress_is_shown_and_taken_down(
    model, pending, run, capsys, monkeypatch, terminal, shown
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("harness.core.progress._BEFORE_BAR", 0)
    monkeypatch.setattr("harness.core.progress._BETWEEN_LINES", 0)
    stderr = sys.stderr
    run(pending(model, 5), progress=True, max_calls=3)
    assert sys.stderr is stderr
    assert shown in capsys.readouterr().err


@pytest.fixture
def full(monkeypatch):
    """The folders in this list have no room."""
    from harness.core.files import write_atomic

    folders = []

    def write(path, text, **options):
        if any(path.is_relative_to(folder) for folder in folders):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_atomic(path, text, **options)

    monkeypatch.setattr("harness.calls.cache.write_atomic", write)
    return folders


@pytest.mark.parametrize(("also_full", "shelter"), [("none", "state"), ("state", "temporary")])
def test_a_full_disk_loses_nothing(
    server, model, pending, run, cache, full, tmp_path, also_full, shelter
):
    full += [cache.root, tmp_path / also_full]
    wanted = pending(model, 6)
    # Neither call is answered until both are under way.
    server.respond = lambda body: server.wait_for(2) or '{"fine": true}'
    stopped = run(wanted, concurrency=2).stopped
    [folder] = stopped.args["shelters"]
    assert (stopped.args["sheltered"], Path(folder).parent) == (2, tmp_path / shelter)
    assert run(wanted).stopped.code == "disk_full"
    assert estimate(wanted, [cache]).args["calls"] == 4
    full.clear()
    purchase = run(wanted)
    assert (purchase.recovered, purchase.bought, len(server.requests)) == (2, 4, 6)


def test_with_every_disk_full_the_reply_is_printed(model, pending, run, cache, full, tmp_path):
    full.append(tmp_path)
    [call] = pending(model)
    path = cache.path("loopback", call.key)
    printed = run([call]).stopped.text.partition(f"{path}:\n")[2]
    path.parent.mkdir(parents=True)
    path.write_text(printed)
    assert cache.get("loopback", call.key).text == '{"fine": true}'


@pytest.mark.parametrize(("step", "bought"), [("__init__", 0), ("reserve", 0), ("settle", 1)])
def test_a_full_ledger_stops_the_run(server, model, pending, run, monkeypatch, step, bought):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(f"harness.calls.ledger.Ledger.{step}", fail)
    purchase = run(pending(model, 3), concurrency=1)
    assert purchase.stopped.code == "ledger_unwritable"
    assert purchase.bought == len(server.requests) == bought


def test_a_newer_or_damaged_ledger_is_named(model, pending, run):
    run(pending(model))
    with closing(sqlite3.connect(ledger_path())) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="upgrade"):
        run(pending(model, 2))
    ledger_path().write_text("not a database" * 100)
    with pytest.raises(InputError, match="damaged ledger"):
        run(pending(model, 2))


@pytest.mark.parametrize("option", [{"concurrency": 0}, {"max_usd": float("nan")}])
def test_a_senseless_option_is_refused(model, pending, run, option):
    with pytest.raises(InputError, match="or more"):
        run(pending(model), **option)


def test_a_function_of_ones_own(run, cache):
    calls = (lambda: 1 / 0, lambda: None, lambda: "answer", lambda: "past the cap")
    wanted = [PendingFunction("own", (str(n) * 24,), call) for n, call in enumerate(calls)]
    assert estimate(wanted, [cache]).args["usd"] is None
    assert run(wanted, daily_usd=5).stopped.args == {"model_id": "own", "setting": "daily_usd"}
    purchase = run(wanted, max_calls=3)
    assert list(purchase.failures.values()) == [
        "the function raised ZeroDivisionError: division by zero",
        "the function returned NoneType, and must return text",
    ]
    assert [(reply.text, reply.usd) for reply in cache.replies("own")] == [("answer", None)]
