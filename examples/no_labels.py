"""Take work from GPT-4 with nothing but its log, and then check the promise on fresh rows."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from loaders import banking77
from loaders.files import OUT, write_table

FRESH, SHUFFLES = 1000, 5
HARNESS = [sys.executable, "-m", "harness"]


def run(folder: Path, rows: list[dict], seed: int) -> tuple[float, float]:
    """Of the fresh rows: the share that free code took, and the share that stayed the same."""
    rows = random.Random(seed).sample(rows, len(rows))
    fresh, log = rows[:FRESH], rows[FRESH:]
    shutil.rmtree(folder / "router", ignore_errors=True)
    write_table(folder / "log.csv", log, "log")
    write_table(folder / "fresh.csv", [{"text": row["text"]} for row in fresh])
    compare = ["compare", "log.csv", "--predicted", "gpt", "--out", "router"]
    subprocess.run([*HARNESS, *compare], cwd=folder, check=True)
    answer = ["answer", "router", "fresh.csv", "--recommended", "--format", "jsonl"]
    lines = subprocess.check_output([*HARNESS, *answer], cwd=folder).splitlines()

    # A row that is passed on has no answer here, and would get GPT-4's.
    answers = [json.loads(line).get("gpt") for line in lines]
    same = [free == row["gpt"] for free, row in zip(answers, fresh, strict=True) if free]
    return len(same) / FRESH, 1 - same.count(False) / FRESH


if __name__ == "__main__":
    logged = banking77.logged_answers()
    found = [run(OUT / "no-labels" / str(seed), logged, seed) for seed in range(SHUFFLES)]
    for free, same in found:
        print(f"Of {FRESH:,} fresh rows, free code took {free:.1%}; {same:.1%} stayed the same.")
    print(f"The median share is {median(free for free, _ in found):.1%}.")
