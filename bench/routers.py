"""Share against agreement on GPT-4's Banking77 answers, beside TRACER on the same vectors."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from projects import ROOT
from tabulate import tabulate

import harness
from harness.arms.encoders.encoder import Encoder

sys.path.insert(0, str(ROOT / "examples"))
from loaders import banking77
from loaders.files import write_table

FRESH = 1000
SHARES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
# For the fresh rows: the answers that it gives, with None where it passes a row on; then its guess
# at every row; then how sure it is of each.
Routed = tuple[list, list, list]


def ours(folder: Path, log: list[dict], fresh: list[dict]) -> Routed:
    def run(*words: str) -> str:
        command = [sys.executable, "-m", "harness", *words]
        return subprocess.check_output(command, cwd=folder, text=True)

    write_table(folder / "log.csv", log, "log")
    write_table(folder / "fresh.csv", [{"text": row["text"]} for row in fresh])
    run("compare", "log.csv", "--predicted", "gpt", "--out", "router")
    router = harness.load(folder / "router", then=lambda text: {"gpt": None})
    lines = run("answer", "router", "fresh.csv", "--arm", "learned", "--format", "jsonl")
    guesses = [json.loads(line) for line in lines.splitlines()]
    return (
        [router(row["text"])["gpt"] for row in fresh],
        [guess["gpt"] for guess in guesses],
        [guess["confidence"] for guess in guesses],
    )


def theirs(folder: Path, log: list[dict], fresh: list[dict], peers: list) -> Routed:
    encoder = Encoder.named("")
    for name, rows in {"log": log, "fresh": fresh}.items():
        np.save(folder / name, encoder.vectors([row["text"] for row in rows]))
    write_table(folder / "traces.jsonl", [{"input": r["text"], "teacher": r["gpt"]} for r in log])
    return json.loads(subprocess.check_output([*peers, "tracer_router"], cwd=folder))


def figures(routed: Routed, fresh: list[dict]) -> list[str]:
    """The point that it chose, and the share of all answers that stay the same at each share."""
    taken, guesses, confidences = routed
    logged = [row["gpt"] for row in fresh]
    same = np.mean([given in (None, theirs) for given, theirs in zip(taken, logged, strict=True)])
    surest_first = np.argsort(-np.array(confidences), kind="stable")
    changes = np.cumsum((np.array(guesses) != np.array(logged))[surest_first])
    curve = [1 - changes[round(share * FRESH) - 1] / FRESH for share in SHARES]
    chosen = f"takes {1 - taken.count(None) / FRESH:.1%}, keeps {same:.1%}"
    return [chosen, *(f"{value:.1%}" for value in curve)]


def split() -> tuple[list[dict], list[dict]]:
    rows = banking77.logged_answers()
    rows = random.Random(0).sample(rows, len(rows))
    return rows[FRESH:], rows[:FRESH]


def table(folder: Path, peers: list) -> str:
    log, fresh = split()
    lines = [
        ["pytest-floors", *figures(ours(folder, log, fresh), fresh)],
        ["TRACER", *figures(theirs(folder, log, fresh, peers), fresh)],
    ]
    return tabulate(lines, ["Router", "Asked for 95%", *(f"{s:.0%}" for s in SHARES)], "github")
