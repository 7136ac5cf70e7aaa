"""Runs that overlap, are interrupted or are killed."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.calls.config import Price

BUYER = """
import signal, sys
from pathlib import Path
from harness.core.prompt import Part, Prompt
from harness.calls.buying import Buyer
from harness.calls.pending import PendingCall
from harness.calls.cache import ReplyCache
from harness.calls.settings import Limits, Model
from harness.calls.config import Price
from harness.calls.streaming import StreamedReply

def read_aloud(stream, *event, read=StreamedReply.read):
    read(stream, *event)
    if stream.text == "wh":
        print("half a reply", file=sys.stderr, flush=True)

StreamedReply.read = read_aloud
signal.signal(signal.SIGINT, signal.default_int_handler)
model = Model(name="m", model="loopback", base_url=sys.argv[1], price=Price(input=1, output=2))
packs = [Part("pack", f"Pack {n}", "user", fixed=False) for n in range(8)]
pending = [PendingCall(model, Prompt(parts=(Part("rules", "Rules."), pack))) for pack in packs]
cache = ReplyCache(Path(sys.argv[2]))
with Buyer([cache], Limits(), concurrency=2, progress=False) as buyer:
    print(buyer.buy(pending).describe())
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")


@pytest.fixture
def wanted(server, pending):
    return pending(server.model(price=Price(input=1, output=2)), 8)


@pytest.fixture
def start(server, cache):
    """Starts another process that buys `wanted`, two at a time."""
    started = []

    def start():
        command = [sys.executable, "-c", BUYER, server.url, str(cache.root)]
        pipe = subprocess.PIPE
        started.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def test_a_killed_run_stays_counted_and_blocks_nothing(server, start, wanted, run, ledger):
    server.script(None, None, None, "stall", "stall")
    victim = start()
    server.wait_for(5)
    with ThreadPoolExecutor() as threads:
        second = threads.submit(run, wanted)
        # The second run takes the three that nobody holds, and waits for the other two.
        server.wait_for(8)
        assert not second.done()
        victim.kill()
        assert second.result().bought == 5
    assert ledger().calls == len(server.requests) == 10
    assert ledger().assumed_usd == pytest.approx(2 * wanted[0].max_usd)


@posix
def test_ctrl_c_keeps_what_is_under_way_and_a_second_sets_it_aside(server, start, cache, ledger):
    from time import sleep

    release = threading.Event()
    server.respond = lambda body: release.wait(30) and "whole"
    server.script(None, "stall-midway")
    buyer = start()
    server.wait_for(2)
    buyer.send_signal(signal.SIGINT)
    while "Ctrl-C again" not in buyer.stderr.readline():
        assert buyer.poll() is None
    release.set()
    while not any(cache.files()):
        assert buyer.poll() is None
        sleep(0.01)
    halves = 0
    while halves < 2:
        line = buyer.stderr.readline()
        assert line
        halves += line.count("half a reply")
    buyer.send_signal(signal.SIGINT)
    assert "Interrupted" in buyer.communicate(timeout=30)[0]
    assert [reply.text for reply in cache.replies("loopback")] == ["whole"]
    assert [reply.text for reply in cache.set_aside_replies("loopback")] == ["wh"]
    assert ledger().calls == len(server.requests) == 2


@pytest.fixture
def together(server, run, wanted, monkeypatch):
    """Two runs of `wanted`, of which neither begins to buy until both are in the ledger."""
    from harness.calls.ledger import Ledger

    both = threading.Barrier(2, timeout=30)

    def meet(*arguments):
        ledger = Ledger(*arguments)
        both.wait()
        return ledger

    monkeypatch.setattr("harness.calls.buying.Ledger", meet)
    server.latency = 0.02

    def together(**options):
        with ThreadPoolExecutor() as threads:
            return list(threads.map(lambda _: run(wanted, concurrency=2, **options), range(2)))

    return together


def test_two_runs_buy_each_reply_once(server, together):
    server.script("cut")
    first, second = together(retry_set_aside=True)
    assert len({request.text for request in server.requests}) == len(server.requests) == 8
    assert first.bought + second.bought == 7
    assert first.failures.keys() == second.failures.keys() != set()


def test_two_runs_share_a_call_cap(server, together):
    assert all(purchase.stopped.args["cap"] == 3 for purchase in together(max_calls=3))
    assert len(server.requests) == 3


def test_two_runs_share_a_dollar_cap(server, together, wanted, ledger):
    together(max_usd=wanted[0].max_usd + 0.0003)
    assert ledger().calls == len(server.requests) == 3
