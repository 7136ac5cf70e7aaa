"""`harness answer` in batches: in this process, and on real Dask clusters on 127.0.0.1."""

import csv
import io
import re
import sys
from itertools import count, islice
from pathlib import Path

import pandas
import psutil
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

import harness
from harness.cli import main
from harness.serving import batches
from harness.serving.cluster import _connected, on_dask
from harness.serving.log import read_log
from support import tickets
from support.loopback import Loopback
from support.manual import DOCS, shell

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
ROWS = tickets.tickets(60)
RULES = """
from typing import Literal
from pydantic import BaseModel
from harness import Cascade, Confident, Floor, Kit, whole_arm

class Ticket(BaseModel):
    queue: Literal["billing", "technical"]

def keywords(pack):
    queue = "billing" if "charge" in pack.text else "technical"
    return Confident({"queue": queue}, 0.1 if "refund" in pack.text else 0.9)

FLOOR, WHOLE = Floor("keywords", keywords), whole_arm(Ticket, "Choose the queue.", max_tokens=32)
kit = Kit(name="tickets", answer=Ticket, arms=[FLOOR, WHOLE, Cascade("both", FLOOR, WHOLE)])
"""


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "_BATCH_PACKS", 4)


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def router():
    result = harness.evaluate(
        tickets.kit(*harness.auto_floors()), tickets.tickets(), arms="learned"
    )
    result.save("router", "learned")


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A model, and a saved `chain` that asks it about refunds: every third row of `new.csv`."""
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    Path("desk_rules.py").write_text(RULES)
    import desk_rules

    with Loopback(tickets.right_reply) as fake:
        models = tickets.models(fake)
        result = harness.evaluate(desk_rules.kit, ROWS, models=models, run_paid=True, max_usd=1)
        result.save("chain", "both")
        fake.requests.clear()
        write("new.csv", [row | {"text": f"new {row['text']}"} for row in ROWS])
        yield fake
    del sys.modules["desk_rules"]


def write(name, rows):
    frame = pandas.DataFrame(rows).drop(columns="queue")
    if name.endswith(".csv"):
        frame.to_csv(name, index=False)
    else:
        frame.to_parquet(name)


def answer(command):
    run = CliRunner().invoke(main, ["answer", *command.split()], catch_exceptions=False)
    return run, list(csv.DictReader(io.StringIO(run.stdout)))


def keyed(rows):
    return [(row["id"], row["queue"]) for row in rows]


@pytest.mark.parametrize("file", ["new.csv", "new.parquet"])
def test_a_cluster_gives_what_one_process_gives(router, address, file):
    write(file, ROWS)
    Path("broken.jsonl").write_text('{"id": "a", "text": "a crash"}\n{"id": \n')
    alone, _ = answer(f"router {file} broken.jsonl")
    shared, rows = answer(f"router {file} broken.jsonl --dask {address}")
    assert keyed(rows) == [*keyed(ROWS), ("a", "technical")]
    assert (shared.exit_code, shared.stdout, shared.stderr) == (2, alone.stdout, alone.stderr)


def test_only_a_few_batches_are_read_ahead(address):
    source = count()
    results = on_dask(address, lambda: str, source)
    assert list(islice(results, 2)) == [(0, "0"), (1, "1")]
    results.close()
    assert next(source) < 10


def test_the_client_keeps_no_batch_that_it_has_sent(address):
    with _connected(address) as client:
        assert client.submit(len, b"batch").result() == 5
        assert not client.scheduler_comm.recent_message_log


def test_workers_never_spend_and_one_cap_holds_over_all_batches(server, address):
    command = f"chain new.csv --import desk_rules --dask {address}"
    run, rows = answer(command)
    assert (run.exit_code, len(rows), len(server.requests)) == (2, 40, 0)
    run, rows = answer(f"{command} --run-paid --max-calls 7")
    assert (run.exit_code, len(rows), len(server.requests)) == (2, 47, 7)
    run, rows = answer(f"{command} --run-paid")
    assert (run.exit_code, keyed(rows), len(server.requests)) == (0, keyed(ROWS), 20)


@pytest.mark.parametrize("on_a_cluster", [False, True])
def test_a_log_holds_each_row_once_and_its_audit_is_bought(server, address, on_a_cluster):
    options = "--import desk_rules --run-paid --log answered.jsonl --audit 1"
    _, rows = answer(f"chain new.csv {options} {f'--dask {address}' if on_a_cluster else ''}")
    logged = read_log(Path("answered.jsonl")).entries
    assert [(entry.id, entry.answer["queue"]) for entry in logged] == keyed(ROWS)
    assert [row["answered_by"] for row in rows] == ["keywords", "keywords", "whole"] * 20
    assert len(server.requests) == 60


def test_an_audit_needs_a_log():
    run, _ = answer("router new.csv --audit 0.1")
    assert (run.exit_code, "--log" in run.stderr) == (2, True)


def test_a_worker_that_cannot_load_the_arm_is_named_as_the_cause(address):
    with pytest.raises(harness.InputError, match="ModuleNotFoundError"):
        list(on_dask(address, lambda: __import__("not_on_the_worker"), [1]))


@pytest.mark.slow
def test_with_a_worker_killed_each_row_is_answered_once_and_bought_once(server):
    with LocalCluster(n_workers=2, **LOCAL) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)

        def reply(body):
            if "ticket 14 " in body["messages"][-1]["content"]:
                victim.kill()
            return tickets.right_reply(body)

        server.respond = reply
        options = f"--import desk_rules --run-paid --dask {cluster.scheduler_address}"
        run, rows = answer(f"chain new.csv {options}")
        assert not victim.is_running()
    assert (run.exit_code, keyed(rows)) == (0, keyed(ROWS))
    assert [row["answered_by"] for row in rows] == ["keywords", "keywords", "whole"] * 20
    assert len(server.requests) == len({request.text for request in server.requests}) == 20


@pytest.mark.slow
def test_the_manual_s_dask_job_answers(router):
    Path("tickets").mkdir()
    write("tickets/0.parquet", ROWS[:30])
    write("tickets/1.parquet", ROWS[30:])
    page = (DOCS / "batches.md").read_text("utf-8")
    Path("job.py").write_text(re.search(r"`job.py`:\s+```python\n(.*?)```", page, re.S)[1])
    with LocalCluster(n_workers=1, **LOCAL) as cluster:
        run = shell(f"python job.py {cluster.scheduler_address}", Path.cwd())
    assert run.returncode == 0, run.stdout
    assert keyed(pandas.read_parquet("answers").to_dict("records")) == keyed(ROWS)
