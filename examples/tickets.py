"""Classification: which of 77 topics a bank's customer is asking about."""

from pathlib import Path
from typing import Literal

from loaders import banking77
from loaders.files import read_csv
from pydantic import BaseModel

from harness import Kit, Recorded, Result, auto_floors, evaluate


def run(tables: Path, data: str, *published: Recorded) -> Result:
    topics = sorted({row["category"] for row in read_csv(tables / "train.csv")})

    class Ticket(BaseModel):
        category: Literal[*topics]

    kit = Kit(
        name="tickets",
        about="Sort a bank's support tickets by topic.",
        answer=Ticket,
        arms=[*auto_floors(), *published],
        measures=["accuracy", "macro-f1"],
    )
    return evaluate(kit, tables / data, train=tables / "train.csv", current="none")


def run_gpt(tables: Path) -> Result:
    """A run with two mistakes to catch: a wrong list of topics, and questions from training."""
    gpt = Recorded("gpt-5-2", tables / "recorded" / "gpt-5-2.csv")
    return run(tables, "asked.csv", gpt)


if __name__ == "__main__":
    tables = banking77.write_tables()
    for folder, result in {
        "report": run(tables, "test.csv", Recorded("gpt-4", tables / "recorded" / "gpt-4.csv")),
        "gpt-report": run_gpt(tables),
    }.items():
        result.write(tables / folder)
        print(result, end="\n\n")
