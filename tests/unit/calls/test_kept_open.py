"""What one purchase leaves to the next: its event loop, its connections and the ledger's."""

import asyncio
import multiprocessing
import sys
import threading
from contextlib import closing

import httpx
import pytest
from pydantic import SecretStr

from harness.calls import connections
from harness.calls.ledger import Ledger, ledger_path
from harness.calls.loops import run_to_the_end
from harness.calls.settings import Limits


def test_purchases_share_a_connection_unless_the_key_differs(server, pending, run):
    # The server has a thread for each connection.
    threads = []
    server.respond = lambda body: threads.append(threading.current_thread()) or "{}"
    for n, key in enumerate(["one", "one", "two"]):
        assert run(pending(server.model(api_key=SecretStr(key)), rules=f"{n}")).bought == 1
    assert threads[0] is threads[1] is not threads[2]
    keys = [request.headers["authorization"] for request in server.requests]
    assert keys == ["Bearer one", "Bearer one", "Bearer two"]


def test_an_idle_connection_is_closed(server, pending, run, monkeypatch):
    closed, close = threading.Event(), httpx.AsyncClient.aclose

    async def aclose(http):
        await close(http)
        closed.set()

    monkeypatch.setattr(httpx.AsyncClient, "aclose", aclose)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    assert run(pending(server.model())).bought == 1
    assert closed.wait(30)
    assert run(pending(server.model(), 2)).bought == 1


def test_a_loop_outlives_work_that_exits():
    async def leave():
        sys.exit(3)

    with pytest.raises(SystemExit):
        run_to_the_end(leave(), print)
    run_to_the_end(asyncio.sleep(0), print)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork safe")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_buys_on_its_own(server, pending, run, ledger):
    calls = pending(server.model(), 3)
    run(calls[:1])
    child = multiprocessing.get_context("fork").Process(target=run, args=(calls[:2],), daemon=True)
    child.start()
    child.join(30)
    assert (child.exitcode, run(calls).bought, ledger().calls) == (0, 1, 3)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_deleted_ledger_is_made_again_while_a_run_has_the_old_one(cache, ledger):
    Ledger(cache.root, Limits()).close()
    with closing(Ledger(cache.root, Limits())):
        for file in ledger_path().parent.glob("ledger.sqlite3*"):
            file.unlink()
        with closing(Ledger(cache.root, Limits())) as new:
            new.reserve("m", "k", 0.1)
            assert ledger().calls == 1
