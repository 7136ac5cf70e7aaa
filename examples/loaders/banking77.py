"""Banking77: customers' questions in 77 classes, labelled by PolyAI (Casanueva and others, 2020).

CC BY 4.0. The GPT-5.2 run is by the GitHub user Dinesh0401 (MIT). It is no benchmark: it asks 500
training questions, so they get a table of their own, `asked.csv`. GPT-4's answers are by
Stogiannidis and others (MIT), and the sets of 5 and 10 rows a class from Few-Shot-Intent-Detection.
"""

from pathlib import Path

from loaders.files import OUT, fetch, read_csv, write_table

_DATA = "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
_RUN = "Dinesh0401/Evaluating-LLM-on-Banking77-Intent-Classification"
_FEW = "jianguoz/Few-Shot-Intent-Detection/fa9553312b1dba54b1be0aae2d30b13171f898e5/Datasets"
_OCATS = "stoyian/OCaTS/26d5acf9298ef0336041b4ab6fada39d23ab5b70/data"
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
    "texts-5": (
        f"{_FEW}/BANKING77/train_5/seq.in",
        "09125b6aeb6852b07cf707c690fe23273217243ae259f49e26b0dc3f2f6d502b",
    ),
    "labels-5": (
        f"{_FEW}/BANKING77/train_5/label",
        "e6be8a04aba7c583474bb20595e36e3fd68845121dac2840e320e6398e2de3d2",
    ),
    "texts-10": (
        f"{_FEW}/BANKING77/train_10/seq.in",
        "3b9f7eebee78ed65ccb37fbc94f1be381f59860c83a2f855c59836d2fdcc73b4",
    ),
    "labels-10": (
        f"{_FEW}/BANKING77/train_10/label",
        "bbd4fc38a7bf95940f3d010453a7d3ed22641b0c211d76752f84c92421885b01",
    ),
    "gpt-4": (
        f"{_OCATS}/raw/banking77/test.csv",
        "a11f6bc990121b19f55b8cba0d0f3dcf54fa8bb962b16ee3b97342b580bf74c3",
    ),
    "gpt-4-dev": (
        f"{_OCATS}/processed/banking77/dev.csv",
        "4318d9f7890bb91c4fdd3ea4d713a40fa4f8c5fad96b2cc86c702738a62beed6",
    ),
}


def _class_names() -> dict[str, str]:
    """GPT-4's run has the test rows in their order, and numbers for the classes."""
    test, run = (read_csv(fetch(*FILES[name])) for name in ("test", "gpt-4"))
    return {theirs["label"]: ours["category"] for ours, theirs in zip(test, run, strict=True)}


def logged_answers() -> list[dict]:
    """All 4,081 questions that GPT-4 answered, with its answers and no labels."""
    names = _class_names()
    rows = [row for name in ("gpt-4", "gpt-4-dev") for row in read_csv(fetch(*FILES[name]))]
    return [{"text": r["text"], "gpt": names.get(r["gpt-label"], r["gpt-label"])} for r in rows]


def write_tables(folder: Path = OUT / "tickets") -> Path:
    for split in ("train", "test"):
        write_table(folder / f"{split}.csv", read_csv(fetch(*FILES[split])), split)
    for size in (5, 10):
        files = (fetch(*FILES[f"{part}-{size}"]) for part in ("texts", "labels"))
        pairs = zip(*(file.read_text("utf-8").splitlines() for file in files), strict=True)
        few = [{"text": text, "category": label} for text, label in pairs]
        write_table(folder / f"train-{size}.csv", few, "train")

    names, run = _class_names(), read_csv(fetch(*FILES["gpt-4"]))
    answers = [{"category": names.get(row["gpt-label"], row["gpt-label"])} for row in run]
    write_table(folder / "recorded" / "gpt-4.csv", answers)

    # The last row is a total.
    run = [row for row in read_csv(fetch(*FILES["gpt-5-2"])) if row["user_query"]]
    asked = [{"text": row["user_query"], "category": row["gold_label"]} for row in run]
    write_table(folder / "asked.csv", asked, "asked")
    answers = [{"category": row["prediction"]} for row in run]
    write_table(folder / "recorded" / "gpt-5-2.csv", answers, "asked")
    return folder
