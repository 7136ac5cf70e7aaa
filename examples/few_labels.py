"""Classification from a few hundred labels, which is what most teams have."""

from pathlib import Path
from typing import Literal

from loaders import banking77, uk_laws
from loaders.files import read_csv
from pydantic import BaseModel

from harness import Cascade, Kit, Recorded, Result, auto_floors, evaluate


def run(tables: Path, train: str, *models: str) -> Result:
    topics = sorted({row["category"] for row in read_csv(tables / "train.csv")})

    class Topic(BaseModel):
        category: Literal[*topics]

    published = [Recorded(model, tables / "recorded" / f"{model}.csv") for model in models]
    floors = auto_floors()
    cascades = [Cascade(f"learned-then-{arm.name}", floors[-1], arm) for arm in published]
    kit = Kit(name="topics", answer=Topic, arms=[*floors, *published, *cascades])
    return evaluate(kit, tables / "test.csv", train=tables / f"{train}.csv", current="none")


if __name__ == "__main__":
    tickets, laws = banking77.write_tables(), uk_laws.write_tables()
    for tables, train, *models in (
        (tickets, "train-5", "gpt-4"),
        (tickets, "train-10", "gpt-4"),
        (laws, "train-200", "gpt-4-1", "gpt-4o-mini"),
    ):
        result = run(tables, train, *models)
        result.write(tables / f"{train}-report")
        print(result, end="\n\n")
