"""Measure the harness beside empty pytest cases and its peers. Prints markdown.

`python bench/run.py [SECTION...]`; docs/performance.md has the method.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import projects
from projects import BENCH, ROOT
from tabulate import tabulate

from harness.project import Project

BIN = Path(sys.executable).parent
PYTEST = [BIN / "pytest", "-q", "-p", "no:cacheprovider"]
PEERS = [Path(os.environ.get("PEERS", ROOT / ".venv-peers")) / "bin/python", BENCH / "peers.py"]
QUIET = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "ERROR_REPORTING": "0", "OTEL_SDK_DISABLED": "true"}
# A command is run up to five times, until it has taken this long in all.
ENOUGH_SECONDS = 5
# The peak that a child reports starts from its parent's size, so a bare Python launches it.
LAUNCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss} {status}", file=sys.stderr)
"""

Line = tuple[str, str, str, str, str]


@dataclass(frozen=True)
class Took:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def once(command: list, folder: Path, **variables: str) -> Took:
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCH, *map(str, command)],
        cwd=folder,
        env=os.environ | QUIET | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    seconds, kilobytes, status = done.stderr.split()[-3:]
    if status != "0":
        sys.exit(f"{' '.join(map(str, command))} failed in {folder}:\n{done.stderr[-2000:]}")
    return Took(float(seconds), int(kilobytes) / 1024)


def timed(command: list, folder: Path, **variables: str) -> Took:
    runs = [once(command, folder, **variables)]
    while len(runs) < 5 and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        runs.append(once(command, folder, **variables))
    return Took(statistics.median_low(r.seconds for r in runs), max(r.megabytes for r in runs))


def line(work: str, ours: Took, other: str, theirs: Took, most: float | None = None) -> Line:
    ratio = ours.seconds / theirs.seconds
    target = "" if most is None else f"{most:g}×: {'met' if ratio <= most else '**missed**'}"
    return work, str(ours), f"{other}: {theirs}", f"{ratio:.2f}×", target


def empty_cases(scratch: Path, count: int) -> Took:
    return timed(PYTEST, projects.empty(scratch / f"empty-{count}", count))


@cache
def tenfold(scratch: Path) -> Path:
    return projects.shipped(scratch / "kits-10", 10)


def kits(scratch: Path) -> Iterator[Line]:
    floors = [*PYTEST, "-m", "floors"]
    ours = timed(floors, ROOT)
    record = (ROOT / "reports/latest/run.jsonl").read_text().splitlines()
    cases = sum("pack" in json.loads(row) for row in record)
    yield line(f"five kits, {cases:,} cases", ours, "empty cases", empty_cases(scratch, cases), 2.5)
    small = timed(floors, projects.shipped(scratch / "kits-1", 1))
    yield line("five kits, ten times the packs", timed(floors, tenfold(scratch)), "once", small, 11)


def trivial(scratch: Path) -> Iterator[Line]:
    for count in (1448, 14480):
        folder = projects.trivial(scratch / f"trivial-{count}", count)
        ours, work = timed([*PYTEST, "-m", "floors"], folder), f"trivial kit, {count:,} cases"
        yield line(work, ours, "empty cases", empty_cases(scratch, count), 1.5)
        peers = {"pydantic-evals": "pydantic_evals_graded"}
        peers |= {"DeepEval": "deepeval", "Inspect": "inspect"} if count == 1448 else {}
        for name, function in peers.items():
            once([*PEERS, function, 2], folder)
            yield line(work, ours, name, timed([*PEERS, function, count], folder))


def answer(scratch: Path) -> Iterator[Line]:
    home = projects.trivial(scratch / "answer", 10_000)
    jobs = {"trivial": home / "corpora/trivial"}
    for name in Project(ROOT).kit_names:
        jobs[name] = projects.many_packs(
            scratch / name, tenfold(scratch) / "corpora" / name, 10_000
        )
    once([*PEERS, "pydantic_evals_graded", 2], home)
    for name, packs in jobs.items():
        command = [BIN / "harness", "answer", name, "--format", "jsonl"]
        ours = timed([*command, packs], home)
        theirs = timed([*PEERS, "pydantic_evals_answers", name, packs], home)
        work = f"`harness answer {name}`, 10,000 packs"
        yield line(work, ours, "pydantic-evals", theirs, 0.5 if name == "trivial" else 1)
    few = projects.many_packs(scratch / "few", packs, 1000)
    yield line(work, ours, "1,000 packs", timed([*command, few], home))


def buying(scratch: Path) -> Iterator[Line]:
    sys.path.insert(0, str(ROOT / "tests/unit"))
    from support.loopback import Loopback

    folder, paid = projects.trivial(scratch / "buying", 312), [*PYTEST, "-m", "paid"]
    with Loopback(lambda body: '{"a": 1}', latency=0.2) as server:
        variables = server.environ() | {"HARNESS_STATE_DIR": str(scratch / "state")}
        runs = []
        for _ in range(3):
            shutil.rmtree(folder / "snapshots", ignore_errors=True)
            runs.append(once([*paid, "--run-paid", "--concurrency", 16], folder, **variables))
        assert len(server.requests) == 3 * 312
        replay = timed(paid, folder, **variables)
    extra = statistics.median(run.seconds for run in runs) - replay.seconds
    met = "met" if extra <= 5 else "**missed**"
    work = "buying 312 replies, less a replay"
    yield work, f"{extra:.2f} s", "the ideal: 4 s", f"{extra / 4:.2f}×", f"1.25×: {met}"


def start_up(scratch: Path) -> Iterator[Line]:
    bare = timed([sys.executable, "-c", "import click"], scratch)
    yield line("`harness --help`", timed([BIN / "harness", "--help"], scratch), "click", bare, 5)


SECTIONS = {section.__name__: section for section in (kits, trivial, answer, buying, start_up)}


def main() -> None:
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or SECTIONS:
            for found in SECTIONS[name](Path(scratch)):
                print(time.strftime("%H:%M:%S"), *found, sep=" | ", file=sys.stderr)
                lines.append(found)
    print(tabulate(lines, ["Work", "pytest-floors", "Beside", "Ratio", "Target"], "github"))


if __name__ == "__main__":
    main()
