"""Matching: whether two shops' titles are one product, when a false match is the dear mistake."""

from pathlib import Path

from loaders import amazon_google
from pydantic import BaseModel

from harness import Kit, Recorded, Result, Stakes, auto_floors, evaluate

# By field, the key's value and the given one: a false match costs $40, and a missed one $5.
STAKES = Stakes(volume=20_000, mistakes={("match", False, True): 40, ("match", True, False): 5})
SWAPPED = Stakes(volume=20_000, mistakes={("match", False, True): 5, ("match", True, False): 40})


class Pair(BaseModel):
    match: bool


def run(tables: Path, stakes: Stakes | None) -> Result:
    published = [Recorded(path.stem, path) for path in sorted(tables.glob("recorded/*.csv"))]
    kit = Kit(
        name="matching",
        about="Say whether two titles describe the same product.",
        answer=Pair,
        arms=[*auto_floors(), *published],
        measures=["f1", "precision", "recall"],
    )
    return evaluate(
        kit, tables / "test.csv", train=tables / "train.csv", stakes=stakes, current="none"
    )


if __name__ == "__main__":
    tables = amazon_google.write_tables()
    for folder, stakes in {"f1-report": None, "report": STAKES, "swapped-report": SWAPPED}.items():
        result = run(tables, stakes)
        result.write(tables / folder)
        print(result, end="\n\n")
