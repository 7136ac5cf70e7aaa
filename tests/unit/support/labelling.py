"""A routing project with no key, whose floor and recorded model disagree on about 15%."""

import csv
import random

from harness import evaluate
from harness.data.labels import Label, seen
from harness.project import Project
from harness.stats.few_labels import to_label

QUEUES = ("billing", "technical", "sales")
KIT = """
from typing import Literal
from pydantic import BaseModel
import harness as h

class Ticket(BaseModel):
    queue: Literal["billing", "technical", "sales"]

def keyword(pack):
    return h.Confident({"queue": pack.text.split()[2]}, 0.2 if "perhaps" in pack.text else 0.9)

FLOOR, MODEL = h.Floor("keyword", keyword), h.Recorded("model", "model.csv", usd_per_pack=0.002)
ARMS = [h.Floor("always", lambda pack: {"queue": "sales"}, role="control"), FLOOR, MODEL]
KIT = h.Kit(name="tickets", answer=Ticket, arms=ARMS)
"""


def write_table(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def make(root, count=500, *, floor_misses=0.13, model_misses=0.03, settings="", tail=""):
    """Returns the true queue of each ticket, and the floor's and the model's answers."""
    rng, truth, floor, model = random.Random(1), {}, {}, {}
    for id in (f"T{n:05}" for n in range(count)):
        right, wrong, _ = rng.sample(QUEUES, 3)
        truth[id], luck = right, rng.random()
        floor[id] = wrong if luck < floor_misses or luck > 0.95 else right
        model[id] = wrong if luck > 0.95 - model_misses else right
    unsure = {id: " perhaps" * (floor[id] != truth[id] or rng.random() < 0.1) for id in truth}
    texts = [(id, f"ticket {id} {floor[id]}{unsure[id]}{tail}") for id in truth]
    write_table(root / "tickets.csv", [("id", "text"), *texts])
    write_table(root / "model.csv", [("id", "queue"), *model.items()])
    (root / "tickets_kit.py").write_text(KIT)
    table = '[kits.tickets]\nmodule = "tickets_kit"\npacks = "tickets.csv"\n'
    (root / "harness.toml").write_text(table + settings)
    return truth, floor, model


def label(root, answers, why):
    project = Project(root)
    files, packs = (
        project.label_files("tickets"),
        {p.id: p for p in project.corpus("tickets").packs},
    )
    for id, queue in answers.items():
        files.add(Label(pack=id, seen=seen(packs[id]), why=why, answer={"queue": queue}))


def label_few(root, truth, floor, model, sample=50):
    disputed = [id for id in truth if floor[id] != model[id]]
    drawn = to_label(truth, disputed, sample)
    label(root, {id: truth[id] for id in disputed}, "disagreement")
    label(root, {id: truth[id] for id in drawn}, "sample")
    return disputed, drawn


def with_full_key(root, truth, kit="tickets"):
    """The result in a project that has every label."""
    write_table(root / "gold.csv", [("id", "queue"), *truth.items()])
    try:
        return evaluate(kit, progress=False)
    finally:
        (root / "gold.csv").unlink()
