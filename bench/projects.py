"""The scratch projects that the benchmark runs in."""

import csv
import json
import random
import shutil
import string
from itertools import accumulate
from pathlib import Path

from trivial import FIELDS, solve, text

from harness.data.generated import build_corpus, write_corpus
from harness.project import Project

BENCH = Path(__file__).parent
ROOT = BENCH.parent


def _write(folder: Path, files: dict[str, str]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    return folder


def empty(folder: Path, cases: int) -> Path:
    test = f'import pytest\n@pytest.mark.parametrize("n", range({cases}))\ndef test_n(n): pass\n'
    return _write(folder, {"pytest.ini": "[pytest]\n", "test_empty.py": test})


def trivial(folder: Path, packs: int) -> Path:
    """One text file a pack, as in the shipped kits."""
    ids = {f"T{number:06}": text(number) for number in range(packs)}
    key = "".join(json.dumps({"id": id, **solve(given)}) + "\n" for id, given in ids.items())
    test = (ROOT / "tests/evals/test_front_money.py").read_text().replace("front-money", "trivial")
    files = {f"corpora/trivial/{id}.txt": given for id, given in ids.items()}
    files |= {name: (BENCH / name).read_text() for name in ("trivial.py", "trivial_kit.py")}
    files |= {
        "corpora/trivial/gold.jsonl": key,
        "harness.toml": '[kits.trivial]\nmodule = "trivial_kit"\n',
        "conftest.py": (ROOT / "conftest.py").read_text(),
        "pytest.ini": "[pytest]\ntestpaths = test_trivial.py\n",
        "test_trivial.py": test,
    }
    return _write(folder, files)


def table(file: Path, rows: int) -> Path:
    """The trivial job's inputs and labels in one CSV."""
    lines = ([given, *solve(given).values()] for given in map(text, range(rows)))
    with file.open("w", newline="") as out:
        csv.writer(out).writerows([["text", *FIELDS], *lines])
    return file


def shipped(folder: Path, times: int) -> Path:
    """This repository's kits and tests, with corpora `times` as large and no baseline."""
    shutil.copytree(ROOT / "tests", folder / "tests")
    for name in ("conftest.py", "pytest.ini", "harness.toml"):
        shutil.copy(ROOT / name, folder)
    project = Project(folder)
    for name in project.kit_names:
        kit = project.kit(name)
        write_corpus(project.packs_path(name), build_corpus(kit, count=kit.generator.count * times))
    return folder


def many_packs(folder: Path, corpus: Path, packs: int) -> Path:
    """A corpus's packs, copied round and round under new names."""
    texts = [path.read_text("utf-8") for path in sorted(corpus.glob("*.txt"))]
    return _write(folder, {f"{n:06}.txt": texts[n % len(texts)] for n in range(packs)})


def tickets(file: Path, rows: int) -> Path:
    """Made-up tickets in 20 queues, each with its label and a system's logged answer."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(5000)]
    # As in a language, a few words are common and most are rare.
    often = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    topics = {f"queue-{letter}": rng.sample(words, 60) for letter in string.ascii_lowercase[:20]}
    queues = list(topics)
    with file.open("w", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["text", "queue", "logged"])
        for _ in range(rows):
            queue, other = rng.choices(queues, k=2)
            said = rng.choices(words, cum_weights=often, k=rng.randint(6, 20))
            said += rng.choices(topics[queue] * 5 + topics[other], k=3)
            rng.shuffle(said)
            writer.writerow([" ".join(said), queue, queue if rng.random() < 0.9 else other])
    return file
