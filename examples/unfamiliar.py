"""Teach eight of Banking77's classes, ship the floor, and send it questions from the other 69."""

import random
import shutil
from pathlib import Path
from statistics import fmean
from typing import Literal

from loaders import banking77
from loaders.files import read_csv, write_table
from pydantic import create_model

from harness import Cascade, Kit, Recorded, auto_floors, evaluate, load

KNOWN, DRAWS = 8, 5


def run(tables: Path, seed: int, encoder: str) -> list[float]:
    """The shares of known and of new rows that it marks alone, and that a chain passes on."""
    train, test, logged = (
        read_csv(tables / f"{name}.csv") for name in ("train", "test", "recorded/gpt-4")
    )
    topics = random.Random(seed).sample(sorted({row["category"] for row in train}), KNOWN)
    test = [row | {"gpt": theirs["category"]} for row, theirs in zip(test, logged, strict=True)]
    known = [row for row in test if row["category"] in topics]
    new = [row for row in test if row["category"] not in topics][::4]
    folder = tables / "unfamiliar"
    shutil.rmtree(folder, ignore_errors=True)
    write_table(folder / "train.csv", [row for row in train if row["category"] in topics])
    write_table(folder / "test.csv", known)

    floor, gpt = auto_floors(encoder=encoder)[-1], Recorded("gpt", "gpt")
    answer = create_model("Ticket", category=(Literal[*topics], ...))
    kit = Kit(name="tickets", answer=answer, arms=[floor, gpt, Cascade("chain", floor, gpt)])
    result = evaluate(kit, folder / "test.csv", train=folder / "train.csv", current="none")
    alone, chain = (load(result.save(folder / arm, arm)) for arm in ("learned", "chain"))
    texts = [[row["text"] for row in rows] for rows in (known, new)]
    marked = [fmean(one.unfamiliar for one in alone.predict(some)) for some in texts]
    return marked + [fmean(bool(one.send_to) for one in chain.predict(some)) for some in texts]


if __name__ == "__main__":
    tables = banking77.write_tables()
    said = "marked {:.1%} of known rows and {:.1%} of new; passed on {:.1%} and {:.1%}"
    for encoder in ("", "none"):
        for seed in range(DRAWS):
            shares = run(tables, seed, encoder)
            print(f"Encoder {encoder or 'default'}, draw {seed}:", said.format(*shares), flush=True)
