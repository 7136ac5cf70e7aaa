"""Banking77: customers' questions in 77 classes, labelled by PolyAI (Casanueva and others, 2020).

CC BY 4.0. The GPT-5.2 run is by the GitHub user Dinesh0401 (MIT). It is no benchmark: it asks 500
training questions, so they get a table of their own, `asked.csv`.
"""

from pathlib import Path

from loaders.files import OUT, fetch, read_csv, write_table

_DATA = "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
_RUN = "Dinesh0401/Evaluating-LLM-on-Banking77-Intent-Classification"
FILES = {
    "train": (
        f"{_DATA}/train.csv",
        "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    ),
    "test": (
        f"{_DATA}/test.csv",
        "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
    ),
    "gpt-5-2": (
        f"{_RUN}/d550d06e4e78438ed3616f6ab1f6b40c2cf90afa/"
        "Banking77_Eval_3_Models-Regular/Banking77_Eval_3_Models - gpt_5_2.csv",
        "7bbc6a67d78bf6a2261a40a82e6f03efe17a62b4699a66c9374c449ef6c1555c",
    ),
}


def write_tables(folder: Path = OUT / "tickets") -> Path:
    for split in ("train", "test"):
        write_table(folder / f"{split}.csv", read_csv(fetch(*FILES[split])), split)

    # The last row is a total.
    run = [row for row in read_csv(fetch(*FILES["gpt-5-2"])) if row["user_query"]]
    asked = [{"text": row["user_query"], "category": row["gold_label"]} for row in run]
    write_table(folder / "asked.csv", asked, "asked")
    answers = [{"category": row["prediction"]} for row in run]
    write_table(folder / "recorded" / "gpt-5-2.csv", answers, "asked")
    return folder
