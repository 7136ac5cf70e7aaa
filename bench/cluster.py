"""Memory of `harness answer --dask` at two sizes, on two workers of this machine.

One worker is killed midway, and every row must still be answered once, in order.

python bench/cluster.py ARM [ROWS...]
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil
from distributed import LocalCluster
from tabulate import tabulate

HARNESS = [sys.executable, "-m", "harness"]
TOPICS = {
    "billing": "charge invoice refund card receipt fee",
    "technical": "crash error login screen update slow",
    "delivery": "parcel courier late address tracking box",
}
FILLER = "please my the again today help with since last week order account"


def tickets(seed: int) -> Iterator[tuple[str, str]]:
    """Made-up texts, all different, so that no cache can help."""
    chance = random.Random(seed)
    while True:
        queue = chance.choice(list(TOPICS))
        words = [*chance.sample(TOPICS[queue].split(), 2), *chance.sample(FILLER.split(), 6)]
        chance.shuffle(words)
        yield f"{' '.join(words)} ref {chance.randrange(10**9)}", queue


def write(file: Path, rows: int, seed: int) -> None:
    with file.open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "text", "queue"])
        table.writerows((f"{n:08}", *row) for n, row in enumerate(islice(tickets(seed), rows)))


def resident(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().rss // 10**6
    except psutil.NoSuchProcess:
        return 0


def measure(folder: Path, rows: int) -> list[object]:
    """Peak resident memory, looked at five times a second. Each size gets a new cluster."""
    table, answers = folder / "new.csv", folder / "answers.csv"
    write(table, rows, seed=1)
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(**shape, dashboard_address="127.0.0.1:0") as cluster,
        answers.open("w") as out,
    ):
        command = [*HARNESS, "answer", "router", table.name, "--dask", cluster.scheduler_address]
        start, run = time.monotonic(), subprocess.Popen(command, cwd=folder, stdout=out)
        peaks, killed = [0, 0, 0], False
        while run.poll() is None:
            # Dask starts a new worker in a dead one's place.
            workers = [nanny.pid for nanny in cluster.workers.values() if nanny.pid]
            now = [resident(run.pid), resident(os.getpid()), max(map(resident, workers))]
            peaks = list(map(max, peaks, now))
            # A row of answers is about half as long as a row of the table.
            if not killed and answers.stat().st_size > table.stat().st_size / 4:
                psutil.Process(workers[0]).kill()
                killed = True
            time.sleep(0.2)
        seconds = time.monotonic() - start
    assert killed
    assert run.returncode == 0
    with answers.open(newline="") as stream:
        pairs = zip(range(rows), csv.DictReader(stream), strict=True)
        assert all(row["id"] == f"{n:08}" and row["queue"] for n, row in pairs)
    return [f"{rows:,}", round(seconds), *peaks]


def main(arm: str, *sizes: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "labelled.csv", 300, seed=0)
        compare = (
            f"compare labelled.csv --label queue --encoder none --save router --save-arm {arm}"
        )
        subprocess.run([*HARNESS, *compare.split()], cwd=folder, check=True, capture_output=True)
        lines = [measure(folder, int(rows)) for rows in sizes or (100_000, 1_000_000)]
    headings = ["Rows", "Seconds", "Command, MB", "Scheduler, MB", "Largest worker, MB"]
    print(tabulate(lines, headings, tablefmt="github"))


if __name__ == "__main__":
    main(*sys.argv[1:])
