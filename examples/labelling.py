"""How many labels `harness label` asks for on real logs, and whether they decide as all would.

The published key stands in for a labeller. The prices are made up.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loaders import uk_laws
from loaders.files import read_csv, write_table

from harness.board.label_queue import Queue
from harness.board.state import State
from harness.data.labels import Label, seen
from harness.starter.compare_options import CompareOptions
from harness.starter.label_project import project_to_label

ROWS, SEEDS = 600, 3
MODELS = ("gpt-4-1", "gpt-4o-mini")


def give_labels(root: Path, truth: dict[str, str], *, every: bool) -> str:
    """Label the queue, or else every row that is left. Says what the board then decides."""
    state = State(root)
    [name] = state.project.kit_names
    queue = Queue(state, state.view(name))
    wanted = dict.fromkeys(truth.keys() - queue.why.keys(), "random") if every else queue.why
    for id, why in wanted.items():
        pack = queue.view.corpus.pack(id)
        queue.files.add(Label(pack=id, seen=seen(pack), why=why, answer={"label": truth[id]}))
    analysis = State(root).view(name).analysis
    decision = analysis.decision
    return f"{analysis.info.keyed} labels: {decision.verdict}, {decision.use}"


def run(tables: Path, seed: int, folder: Path) -> None:
    rows = read_csv(tables / "test.csv")
    topics = ",".join(sorted({row["category"] for row in rows}))
    for model in MODELS:
        for row, said in zip(rows, read_csv(tables / "recorded" / f"{model}.csv"), strict=True):
            row[model] = said["category"]
    rows = random.Random(seed).sample(rows, ROWS)
    truth = {row["id"]: row.pop("category") for row in rows}
    write_table(file := folder / f"laws{seed}.csv", rows)
    asked = CompareOptions(
        file=file,
        labels=(),
        to_label=True,
        choices=[topics],
        predicted=MODELS,
        usd_per_row=["gpt-4-1=0.001", "gpt-4o-mini=0.0001"],
        error_cost=1,
    )
    root, _ = project_to_label(asked, folder / "project")
    for every in (False, True):
        print(f"Seed {seed}, {give_labels(root, truth, every=every)}", flush=True)


if __name__ == "__main__":
    laws = uk_laws.write_tables()
    for seed in map(int, sys.argv[1:] or range(SEEDS)):
        with TemporaryDirectory() as temporary:
            run(laws, seed, Path(temporary))
