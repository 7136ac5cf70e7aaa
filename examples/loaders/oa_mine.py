"""OA-Mine: attributes in product titles, labelled by its annotators (Zhang and others, 2022).

The GPT runs are by Brinkmann, Shraga and Bizer (arXiv 2310.12537). Apache-2.0.
"""

import gzip
import json
from pathlib import Path

from loaders.files import OUT, fetch, write_table

_REPO = "wbsg-uni-mannheim/ExtractGPT/3f96461b28bd3f0c8ac7c479d595969a9b77d0ab"
_DATA = f"{_REPO}/data/processed_datasets/oa-mine"
_GPT_3 = f"{_REPO}/prompts/past_runs/gpt_3.5-turbo-0613"
_GPT_4 = f"{_REPO}/prompts/past_runs/gpt_4-0613/schema_oa_mine_gpt_4_0613"
_ONE, _ENSEMBLE = f"{_GPT_4}_shots_10_SemanticSimilarity", f"{_GPT_4}_10_SemanticSimilarity"
FILES = {
    "train": (
        f"{_DATA}/train.jsonl",
        "df04c9ac98e7a15776fa37aff1c486cba4a299d510e0d597d88a3e3df862279e",
    ),
    "test": (
        f"{_DATA}/test.jsonl",
        "36fa25fae436de9b36e41203aca1162e0b062d8da489045e60459877deb74f29",
    ),
    "gpt-3-5": (
        f"{_GPT_3}/list-oa-mine-10-shots_2023-10-08_12-31-04.gz",
        "460734e6e95ee80f900362a95fd410e32f3135aa65405b1db9aff5ac29844ed2",
    ),
    # The prompts' examples were drawn from a fifth of the training titles, or from all of them.
    "gpt-4-fifth": (
        f"{_ONE}_0_2___json_schema_2023-10-10_15-04-06.gz",
        "55f4b9c83cd2579de642919554deb2f1adc921a53a874c695b7db229b126b07f",
    ),
    "gpt-4-all": (
        f"{_ONE}_1_0___json_schema_2023-10-10_16-58-05.gz",
        "86e8b1608b7a41d76c252da4748cdecb0a15a8c627c9b01069ca7e766a4a97e7",
    ),
    "gpt-4-fifth-ensemble": (
        f"{_ENSEMBLE}_0_2___json_schema_ensembling_shuffle_2024-01-10_17-14-40.gz",
        "c821b403661715ee512738c2099066e4658d239ff461a75046a4e3aa20c5719f",
    ),
    "gpt-4-all-ensemble": (
        f"{_ENSEMBLE}_1_0___json_schema_ensembling_shuffle_2024-01-17_11-34-21.gz",
        "fbd7703ec7b7aaad1a015efb9f4edd9ba6fd3999d2d1361284c5dfe1ecfbda3b",
    ),
}


def _accepted(values: dict) -> object:
    accepted = [None if value == "n/a" else value.strip() for value in values]
    return accepted[0] if len(accepted) == 1 else {"any_of": accepted}


def _titles(split: str) -> list[dict]:
    return [
        {
            "title": row["input"],
            "category": row["category"],
            "attributes": {name: _accepted(of) for name, of in row["target_scores"].items()},
        }
        for row in map(json.loads, fetch(*FILES[split]).read_bytes().splitlines())
    ]


def _given(reply: str) -> dict:
    values = json.loads(reply).items()
    return {"attributes": {name: v for name, v in values if v not in ("n/a", "None", None)}}


def write_tables(folder: Path = OUT / "attributes") -> Path:
    test = _titles("test")
    write_table(folder / "train.jsonl", _titles("train"), "train")
    write_table(folder / "test.jsonl", test)
    for name in FILES.keys() - {"train", "test"}:
        run = json.loads(gzip.decompress(fetch(*FILES[name]).read_bytes()))
        replies = {(one["category"], one["input"]): one["post_pred"] for one in run["examples"]}
        answers = [_given(replies[row["category"], row["title"]]) for row in test]
        write_table(folder / "recorded" / f"{name}.jsonl", answers)
        # The authors' canary line, which keeps benchmarks out of training data, goes with any copy.
        (folder / "CANARY.txt").write_text(run["canary"] + "\n", encoding="utf-8")
    return folder
