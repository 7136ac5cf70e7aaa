"""A saved predictor beside its bare encoder and classifier, and sixteen threads that buy."""

import multiprocessing
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

from projects import ROOT

import harness

sys.path.insert(0, str(ROOT / "examples"))
sys.path.insert(0, str(ROOT / "tests/unit"))
from loaders import banking77
from loaders.files import write_table

from support import tickets
from support.loopback import Loopback

BATCH, THREADS, ROUNDS, LATENCY = 1000, 16, 10, 0.2
LOAD = "import harness; harness.load('router')"

Line = tuple[str, str, str, str]


def seconds(work: Callable[..., object], *args: object) -> float:
    start = time.perf_counter()
    work(*args)
    return time.perf_counter() - start


def saved(folder: Path) -> list[str]:
    """Save a router for GPT-4's log of Banking77, and give texts that it has not seen."""
    rows = banking77.logged_answers()
    rows = random.Random(0).sample(rows, len(rows))
    write_table(folder / "log.csv", rows[BATCH:], "log")
    command = ["compare", "log.csv", "--predicted", "gpt", "--save", "router"]
    subprocess.check_output([sys.executable, "-m", "harness", *command], cwd=folder)
    return [row["text"] for row in rows[:BATCH]]


def free(folder: Path, texts: list[str]) -> Iterator[Line]:
    from harness.arms.encoders.kept import unkept

    predictor = harness.load(folder / "router")
    fitted = predictor.answerer.stages[0].fitted
    [column] = fitted.columns.named("text")
    rows = [fitted.columns.row(predictor.answerer.kit.read("", text).blind) for text in texts]
    assert [row[column] for row in rows] == texts

    def bare() -> None:
        with unkept():
            for part in fitted.parts:
                part.answer(rows)

    rounds = [(seconds(predictor.predict, texts), seconds(bare)) for _ in range(5)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    beside = f"its encoder and classifier: {theirs:.2f} s"
    yield f"`predict`, {len(texts):,} rows", f"{ours:.2f} s", beside, f"{ours / theirs:.2f}×"
    one = median(seconds(predictor.predict, [text]) for text in texts[:200])
    yield "`predict`, one row (median)", f"{one * 1000:.1f} ms", "", ""


def serve(pipe: Connection) -> None:
    """Send the server's address, and when asked, the number of requests that it got."""
    with Loopback(tickets.right_reply, latency=LATENCY) as server:
        pipe.send(server.environ(model="gpt-4o-mini"))
        pipe.recv()
        pipe.send(len(server.requests))


def paid(folder: Path) -> Line:
    """Each thread asks for one row at a time, and the cap turns the last round away."""
    calls = THREADS * ROUNDS
    # A real server does not share the predictor's GIL.
    pipe, servers_end = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(servers_end,), daemon=True).start()
    with chdir(folder):
        before = dict(os.environ)
        os.environ.update(pipe.recv(), HARNESS_STATE_DIR=str(folder))
        try:
            predictor = harness.load(tickets.kit(), "whole", max_calls=calls + 1)
            predictor("the first charge")
            rows = [[f"{n} charge"] for n in range(calls + THREADS)]
            with ThreadPoolExecutor(THREADS) as threads:
                took = seconds(list, threads.map(predictor.predict, rows))
        finally:
            os.environ.clear()
            os.environ.update(before)
    pipe.send("count")
    assert pipe.recv() == calls + 1
    ideal = ROUNDS * LATENCY
    work = f"a predictor in {THREADS} threads, {calls} calls"
    return work, f"{took:.2f} s", f"the ideal: {ideal:g} s", f"{took / ideal:.2f}×"
