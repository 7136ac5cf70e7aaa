"""Amazon-Google: pairs of product titles, labelled by the authors of the Leipzig benchmark.

The GPT-4o-mini and Llama 3.1 8B runs are by Steiner, Peeters and Bizer (arXiv 2409.08185). Their
repository states no licence.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from loaders.files import OUT, fetch, read_csv, write_table

_FIRST = "wbsg-uni-mannheim/TailorMatch/4d802c85fa813c48fe2b1742bf236050b8cc9f98"
_SECOND = "wbsg-uni-mannheim/TailorMatch/651032546da4d5df46f8ab54be85f02d9f8dfe55"
FILES = {
    "train": (
        f"{_FIRST}/data/amazon-google/amazon-google-train-domain-complex-free-(Product).csv",
        "7ee58f3545371e28dc08ae1a5d93db25e2386f23e6733c2451261030540385d9",
    ),
    "gpt": (
        f"{_FIRST}/results/gpt-4o-mini/amazon-google/2024-07-29-16-31-53.json",
        "20742eb00a9145e17332d3b7820829eadc4175798c637c5d00ecac535d1665b6",
    ),
    "llama": (
        f"{_SECOND}/results/lama3.1/8B-Instruct/baseline/amazon-google/"
        "2024-07-24-13-24-17_lama3.json",
        "d6d1f57cc35c507b17e8f7554e11817adac7531d897993e88e30169359c8f5c2",
    ),
}
_TITLES = re.compile(r"Entity 1: '(.*)'\. Entity 2: '(.*)'\.", re.DOTALL)


def _runs(model: str) -> dict[str, list[dict]]:
    """By arm, from a data frame that was saved by column. Every run has the pairs in one order."""
    columns = json.loads(fetch(*FILES[model]).read_bytes())
    runs = defaultdict(list)
    for index, task in columns["task"].items():
        prompt = task.removeprefix("domain-").removesuffix(" (Product)")
        runs[f"{model}-{prompt}"].append({name: cells[index] for name, cells in columns.items()})
    return runs


def _pair(left: str, right: str, match: bool) -> dict:
    return {"title_left": left, "title_right": right, "match": match}


def write_tables(folder: Path = OUT / "matching") -> Path:
    runs = _runs("gpt") | _runs("llama")
    for name, rows in runs.items():
        # As in the paper, a reply that could not be parsed (-1) is no match.
        answers = [{"match": row["chatbot_response_clean"] == 1} for row in rows]
        write_table(folder / "recorded" / f"{name}.csv", answers)

    test = [
        _pair(r["title_left"], r["title_right"], r["label"] == 1) for r in runs["gpt-simple-free"]
    ]
    write_table(folder / "test.csv", test)

    # Some training pairs are test pairs too, and a floor must not learn from those.
    tested = {(pair["title_left"], pair["title_right"]) for pair in test}
    train = [
        _pair(*titles, row["completion"] == "Yes")
        for row in read_csv(fetch(*FILES["train"]))
        if (titles := _TITLES.search(row["prompt"]).groups()) not in tested
    ]
    write_table(folder / "train.csv", train, "train")
    return folder
