"""Titles of UK laws in 21 topics, labelled by the Comparative Agendas Project.

The split and the GPT runs are from González-Bustamante's TextClass Benchmark. CC BY 4.0.
"""

from pathlib import Path

from loaders.files import OUT, fetch, read_csv, write_table

_DATA = "bgonzalezbustamante/TextClass-Benchmark/75d5a411312d6dc85e4685089e28f1f25eb51295/data"
_UK = f"{_DATA}/comparative_agendas_project/UK"
FILES = {
    "X_train": (
        f"{_UK}/X_train.csv",
        "489037e49755d5f1cdc092661c62c943eb81f721d85d7a9af7266435d36b4ee1",
    ),
    "y_train": (
        f"{_UK}/y_train.csv",
        "bdf6f8a0e7f87dc0cc68d550b0397d28517417055549e4ff753f4164a49adb87",
    ),
    "X_test": (
        f"{_UK}/X_test.csv",
        "9b6b058d2c2f4f85042bd6b40201d75e29799c2d3791f9058a7a94723c8b6a7d",
    ),
    "y_test": (
        f"{_UK}/y_test.csv",
        "0db1ee5b9ef337dbe9d4883560488b7d7bfcc07dc55770fb70e4b753a8548129",
    ),
    "gpt-4-1": (
        f"{_DATA}/policy_EN_cycle_11/gpt-4.1-2025-04-14.csv",
        "4840579c3826cee1ec65a5b4d30250ed1eab9be99bff34df9109284d862e8c85",
    ),
    "gpt-4o-mini": (
        f"{_DATA}/policy_EN_cycle_11/gpt-4o-mini-2024-07-18.csv",
        "1d14b1ef58e65a3a14df1ac9ffa85a0f5852fddf4cc8c4c7a3587086441e5aa8",
    ),
}


def _labelled(split: str) -> list[dict]:
    texts, topics = (read_csv(fetch(*FILES[f"{side}_{split}"])) for side in "Xy")
    pairs = zip(texts, topics, strict=True)
    return [{"text": text["text"], "category": topic["majortopic"]} for text, topic in pairs]


def write_tables(folder: Path = OUT / "laws") -> Path:
    train = _labelled("train")
    write_table(folder / "train.csv", train, "train")
    write_table(folder / "train-200.csv", train[:200], "train")
    write_table(folder / "test.csv", _labelled("test"))
    for model in ("gpt-4-1", "gpt-4o-mini"):
        answers = [{"category": row["annotation"]} for row in read_csv(fetch(*FILES[model]))]
        write_table(folder / "recorded" / f"{model}.csv", answers)
    return folder
