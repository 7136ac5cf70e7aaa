"""Take work from GPT-4 with nothing but its log, and then check the promise on fresh rows."""

import random
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from loaders import banking77
from loaders.files import OUT, write_table

import harness

FRESH, SHUFFLES = 1000, 5


def run(folder: Path, rows: list[dict], seed: int) -> tuple[float, float]:
    """Of the fresh rows: the share that free code took, and the share that stayed the same."""
    rows = random.Random(seed).sample(rows, len(rows))
    fresh, log = rows[:FRESH], rows[FRESH:]
    shutil.rmtree(folder / "router", ignore_errors=True)
    write_table(folder / "log.csv", log, "log")
    command = ["compare", "log.csv", "--predicted", "gpt", "--out", "router"]
    subprocess.run([sys.executable, "-m", "harness", *command], cwd=folder, check=True)

    # In place of a call to GPT-4, whose answers to these rows are known already.
    answer = harness.load(folder / "router", then=lambda text: {"gpt": None})
    given = [(answer(row["text"])["gpt"], row["gpt"]) for row in fresh]
    same = [free == logged for free, logged in given if free is not None]
    return len(same) / FRESH, 1 - same.count(False) / FRESH


if __name__ == "__main__":
    logged = banking77.logged_answers()
    found = [run(OUT / "no-labels" / str(seed), logged, seed) for seed in range(SHUFFLES)]
    for free, same in found:
        print(f"Of {FRESH:,} fresh rows, free code took {free:.1%}; {same:.1%} stayed the same.")
    print(f"The median share is {median(free for free, _ in found):.1%}.")
