"""Measure the harness beside empty pytest cases and its peers. Prints markdown.

`python bench/run.py [SECTION...]`; docs/performance.md has the method.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import projects
from projects import BENCH, ROOT
from tabulate import tabulate

from harness.project import Project

BIN = Path(sys.executable).parent
PYTEST = [BIN / "pytest", "-q", "-p", "no:cacheprovider"]
FLOORS = [*PYTEST, "-m", "floors"]
PEERS = [Path(os.environ.get("PEERS", ROOT / ".venv-peers")) / "bin/python", BENCH / "peers.py"]
QUIET = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "ERROR_REPORTING": "0", "OTEL_SDK_DISABLED": "true"}
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}
# A race has three rounds, and up to seven if they fit in this time.
ENOUGH_SECONDS = 30
# The peak that a child reports starts from its parent's size, so a bare Python launches it.
LAUNCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss} {status}", file=sys.stderr)
"""

Line = tuple[str, str, str, str]


@dataclass(frozen=True)
class Took:
    seconds: float
    megabytes: float
    runs: int = 1

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Job:
    command: list
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)
    # A folder to delete before each run.
    fresh: Path | None = None


def once(job: Job) -> Took:
    if job.fresh:
        shutil.rmtree(job.fresh, ignore_errors=True)
    words = list(map(str, job.command))
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCH, *words],
        cwd=job.folder,
        env=os.environ | QUIET | KEEP_BYTECODE | job.variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    seconds, kilobytes, status = done.stderr.split()[-3:]
    if status != "0":
        sys.exit(f"{' '.join(words)} failed in {job.folder}:\n{done.stderr[-2000:]}")
    return Took(float(seconds), int(kilobytes) / 1024)


def race(*jobs: Job) -> list[Took]:
    """Each job's best time. They take turns, so that a slow minute costs them alike."""
    rounds: list[list[Took]] = []
    start = time.monotonic()
    while len(rounds) < 3 or (len(rounds) < 7 and time.monotonic() - start < ENOUGH_SECONDS):
        rounds.append([once(job) for job in jobs])
    # The first round may compile bytecode, which takes memory that no later run needs.
    return [
        Took(min(run.seconds for run in runs), max(run.megabytes for run in runs[1:]), len(runs))
        for runs in zip(*rounds, strict=True)
    ]


def line(work: str, ours: Took, other: str, theirs: Took) -> Line:
    ratio = ours.seconds / theirs.seconds
    return work, str(ours), f"{other}: {theirs}", f"{ratio:.2f}×"


def empty_cases(scratch: Path, count: int) -> Job:
    return Job(PYTEST, projects.empty(scratch / f"empty-{count}", count))


@cache
def tenfold(scratch: Path) -> Path:
    return projects.shipped(scratch / "kits-10", 10)


def kits(scratch: Path) -> Iterator[Line]:
    once(Job(FLOORS, ROOT))
    record = (ROOT / "reports/latest/run.jsonl").read_text().splitlines()
    cases = sum("pack" in json.loads(row) for row in record)
    ours, empty = race(Job(FLOORS, ROOT), empty_cases(scratch, cases))
    yield line(f"five kits, {cases:,} cases", ours, "empty cases", empty)
    small = projects.shipped(scratch / "kits-1", 1)
    tenfold_took, once_took = race(Job(FLOORS, tenfold(scratch)), Job(FLOORS, small))
    yield line("five kits, ten times the packs", tenfold_took, "once", once_took)


def trivial(scratch: Path) -> Iterator[Line]:
    for count in (1448, 14480):
        folder = projects.trivial(scratch / f"trivial-{count}", count)
        peers = {"pydantic-evals": "pydantic_evals_graded"}
        peers |= {"DeepEval": "deepeval", "Inspect": "inspect"} if count == 1448 else {}
        rivals = [Job([*PEERS, function, count], folder) for function in peers.values()]
        ours, empty, *theirs = race(Job(FLOORS, folder), empty_cases(scratch, count), *rivals)
        work = f"trivial kit, {count:,} cases"
        yield line(work, ours, "empty cases", empty)
        for name, took in zip(peers, theirs, strict=True):
            yield line(work, ours, name, took)


def evaluate(scratch: Path) -> Iterator[Line]:
    script = [sys.executable, BENCH / "trivial_evaluate.py"]
    peer = Job([*PEERS, "pydantic_evals_graded", 14480], scratch)
    ours, theirs = race(Job([*script, 14480], scratch), peer)
    yield line("`evaluate`, 14,480 cases", ours, "pydantic-evals", theirs)
    [large] = race(Job([*script, projects.table(scratch / "rows.csv", 100_000)], scratch))
    yield line("`evaluate`, a CSV of 100,000 rows", large, "14,480 cases", ours)


def answer(scratch: Path) -> Iterator[Line]:
    home = projects.trivial(scratch / "answer", 10_000)
    folders = {"trivial": home / "corpora/trivial"}
    for name in Project(ROOT).kit_names:
        corpus = tenfold(scratch) / "corpora" / name
        folders[name] = projects.many_packs(scratch / name, corpus, 10_000)
    for name, packs in folders.items():
        command = [BIN / "harness", "answer", name, "--format", "jsonl"]
        peer = Job([*PEERS, "pydantic_evals_answers", name, packs], home)
        ours, theirs = race(Job([*command, packs], home), peer)
        work = f"`harness answer {name}`, 10,000 packs"
        yield line(work, ours, "pydantic-evals", theirs)
    [few] = race(Job([*command, projects.many_packs(scratch / "few", packs, 1000)], home))
    yield line(work, ours, "1,000 packs", few)


def cold_compare(folder: Path, *words: object) -> Job:
    """With no stored fit, and no kept vector."""
    stored = folder / ".harness"
    variables = {"HARNESS_STATE_DIR": str(stored / "state")}
    return Job([BIN / "harness", "compare", *words], folder, variables, stored)


def compare(scratch: Path) -> Iterator[Line]:
    """Its races have one round, since each has a job of over 30 seconds."""
    sys.path.insert(0, str(ROOT / "examples"))
    from loaders import banking77

    folder = banking77.write_tables(scratch / "banking")
    # This compiles the bytecode, and downloads the encoder.
    once(
        cold_compare(folder, ROOT / "examples/helpdesk.csv", "--label", "queue", "--input", "text")
    )
    ours = once(cold_compare(folder, "test.csv", "--label", "category", "--train", "train.csv"))
    theirs = once(Job([sys.executable, BENCH / "bare_fits.py", "train.csv", "test.csv"], folder))
    yield line("`harness compare` on Banking77", ours, "the bare encoder and fits", theirs)
    tables = [projects.tickets(scratch / f"{rows}.csv", rows) for rows in (100_000, 10_000)]
    for form, labels in {"": ["--label", "queue"], ", no labels": []}.items():
        words = [*labels, "--predicted", "logged", "--input", "text", "--encoder", "none"]
        large, small = (once(cold_compare(scratch, table, *words)) for table in tables)
        yield line(f"`harness compare`, 100,000 rows{form}", large, "10,000 rows", small)
        if labels:
            yield from kept(scratch, tables[1], words, small)


def kept(scratch: Path, table: Path, words: list[str], alone: Took) -> Iterator[Line]:
    """What `--out` adds to a comparison that has been timed, and what git would commit of it."""
    both = once(cold_compare(scratch, table, *words, "--out", "kept"))
    added = Took(both.seconds - alone.seconds, both.megabytes)
    yield line("what `--out` adds, 10,000 rows", added, "the comparison", alone)
    root = scratch / "kept"
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=root, text=True).splitlines()
    size, data = sum((root / name).stat().st_size for name in names), table.stat().st_size
    sizes = f"{size / 1e6:.2f} MB", f"its data: {data / 1e6:.2f} MB"
    yield "what that project commits", *sizes, f"{size / data:.2f}×"


def decision(scratch: Path) -> Iterator[Line]:
    script = [sys.executable, BENCH / "many_arms.py"]
    seconds = min(float(subprocess.check_output(script)) for _ in range(3))
    yield "the decision, 50 arms on 10,000 packs", f"{seconds:.2f} s", "", ""


def buying(scratch: Path) -> Iterator[Line]:
    sys.path.insert(0, str(ROOT / "tests/unit"))
    from support.loopback import Loopback

    folder, paid = projects.trivial(scratch / "buying", 312), [*PYTEST, "-m", "paid"]
    with Loopback(lambda body: '{"a": 1}', latency=0.2) as server:
        variables = server.environ() | {"HARNESS_STATE_DIR": str(scratch / "state")}
        bought, replay = race(
            Job(
                [*paid, "--run-paid", "--concurrency", 16], folder, variables, folder / "snapshots"
            ),
            Job(paid, folder, variables),
        )
        assert len(server.requests) == bought.runs * 312
    extra = bought.seconds - replay.seconds
    work = "buying 312 replies, less a replay"
    yield work, f"{extra:.2f} s", "the ideal: 4 s", f"{extra / 4:.2f}×"


def predict(scratch: Path) -> Iterator[Line]:
    import predicting

    folder = scratch / "predict"
    yield from predicting.free(folder, predicting.saved(folder))
    [loading] = race(Job([sys.executable, "-c", predicting.LOAD], folder))
    yield "`load` of that folder, in a new process", str(loading), "", ""
    yield predicting.paid(folder)


def start_up(scratch: Path) -> Iterator[Line]:
    bare = Job([sys.executable, "-c", "import click"], scratch)
    ours, theirs = race(Job([BIN / "harness", "--help"], scratch), bare)
    yield line("`harness --help`", ours, "importing click", theirs)


SECTIONS = {
    section.__name__: section
    for section in (kits, trivial, evaluate, answer, predict, compare, decision, buying, start_up)
}


def main() -> None:
    lines, names = [], sys.argv[1:] or [*SECTIONS, "routers"]
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            if name == "routers":  # It measures no time, and so has a table of its own.
                import routers

                print(routers.table(Path(scratch) / name, PEERS), end="\n\n")
                continue
            for found in SECTIONS[name](Path(scratch)):
                print(time.strftime("%H:%M:%S"), *found, sep=" | ", file=sys.stderr)
                lines.append(found)
    if lines:
        print(tabulate(lines, ["Work", "pytest-floors", "Beside", "Ratio"], "github"))


if __name__ == "__main__":
    main()
