"""Replay GPT-4's answers as traffic, let new classes come in, and train again from the log."""

import json
import random
import shutil
import subprocess
import sys

from loaders import banking77
from loaders.files import OUT, write_table

import harness

NEW_CLASSES, LEARNED_FROM, USUAL, FRESH = 26, 1000, 600, 300
HARNESS = [sys.executable, "-m", "harness"]


def run(seed: int) -> None:
    folder, draw = OUT / "watching" / str(seed), random.Random(seed)
    rows = banking77.logged_answers()
    draw.shuffle(rows)
    gpt = {row["text"]: row["gpt"] for row in rows}
    new_classes = set(draw.sample(sorted({*gpt.values()}), NEW_CLASSES))
    known = [text for text in gpt if gpt[text] not in new_classes]
    new = [text for text in gpt if gpt[text] in new_classes]
    first, usual, rest = known[:LEARNED_FROM], known[LEARNED_FROM:][:USUAL], known[LEARNED_FROM:]
    rest = rest[USUAL:]
    mixed = [*rest, *new[: len(rest) // 2]]
    draw.shuffle(mixed)
    fresh = new[-FRESH:]

    def command(*words: str) -> str:
        done = subprocess.run([*HARNESS, *words], cwd=folder, stdout=subprocess.PIPE, text=True)
        if done.returncode > (words[0] == "watch"):
            sys.exit(done.returncode)
        return done.stdout

    def alarms() -> dict[str, int]:
        found = json.loads(command("watch", "router", "answered.jsonl", "--format", "json"))
        return {name: found[name]["alarm"] - USUAL for name in found["alarms"]}

    def on_fresh_rows(saved: str) -> str:
        answers = [one.answer for one in harness.load(folder / saved).predict(fresh)]
        same = [a["gpt"] == gpt[text] for a, text in zip(answers, fresh, strict=True) if a]
        return f"free code kept {len(same)}, and {sum(same)} of those were GPT-4's answer"

    shutil.rmtree(folder, ignore_errors=True)
    write_table(folder / "log.csv", [{"text": text, "gpt": gpt[text]} for text in first])
    command("compare", "log.csv", "--predicted", "gpt", "--save", "router")
    predictor = harness.load(
        folder / "router", then=lambda text: {"gpt": gpt[text]}, log=folder / "answered.jsonl"
    )
    predictor.predict(usual)
    print(f"Seed {seed}. Alarms in {USUAL} usual rows: {list(alarms()) or 'none'}")
    predictor.predict(mixed)
    print(f"In {len(mixed):,} more, a third of them new, they rang at: {alarms()}")
    command("compare", "answered.jsonl", "--save", "retrained")
    print(f"Of {FRESH} fresh rows of the new classes, {on_fresh_rows('router')}.")
    print(f"Trained again from the log, {on_fresh_rows('retrained')}.")


if __name__ == "__main__":
    for given in sys.argv[1:] or "012":
        run(int(given))
