"""Extraction: the brand, colour, size and so on that stand in a product's title."""

from pathlib import Path

from loaders import oa_mine
from pydantic import BaseModel

from harness import Field, Kit, Recorded, Result, auto_floors, evaluate


class Product(BaseModel):
    attributes: dict[str, str]


def run(tables: Path, extra: str) -> Result:
    published = [Recorded(path.stem, path) for path in sorted(tables.glob("recorded/*.jsonl"))]
    kit = Kit(
        name="attributes",
        about="Read a product's attributes from its title.",
        answer=Product,
        arms=[*auto_floors(), *published],
        fields=[Field("attributes", extra=extra)],
        measures=["micro-f1", "precision", "recall"],
    )
    return evaluate(kit, tables / "test.jsonl", train=tables / "train.jsonl")


if __name__ == "__main__":
    tables = oa_mine.write_tables()
    # The paper scores only the attributes that a title's key names, which makes guessing free.
    # For a job of your own, count an attribute that is not in the key as wrong.
    for extra, folder in (("ignore", "paper-report"), ("wrong", "report")):
        result = run(tables, extra)
        result.write(tables / folder)
        print(f"With extra={extra!r}: {result}\n")
