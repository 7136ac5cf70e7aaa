"""Made-up tickets with two systems' logged answers and no key, and a labeller who knows it."""

import random

from harness.board.label_queue import Queue
from harness.board.state import State
from harness.data.labels import Label, seen
from support.labelling import write_table

TOPICS = {
    "billing": ["invoice", "refund", "charge", "receipt"],
    "technical": ["crash", "login", "freeze", "upgrade"],
    "sales": ["quote", "discount", "demo", "seats"],
}


def write_tickets(file, count=300):
    """Returns the true queues. One ticket in eight names no topic, so no floor can route it."""
    rng, truth, rows = random.Random(2), {}, []
    filler = ["".join(rng.choices("bcdfgklmnprst", k=5)) for _ in range(60)]
    for n in range(count):
        right, wrong, other = rng.sample(sorted(TOPICS), 3)
        words = rng.sample(filler, 5) + (rng.sample(TOPICS[right], 2) if n % 8 else [])
        gpt = wrong if rng.random() < 0.02 else right
        mini = other if rng.random() < 0.2 else right
        truth[id := f"T{n:04}"] = right
        rows.append((id, " ".join(words), "" if n == 7 else gpt, "" if n % 100 == 3 else mini))
    write_table(file, [("id", "text", "gpt", "mini"), *rows])
    return truth


def queue_of(root):
    state = State(root)
    return Queue(state, state.view(state.project.kit_names[0]))


def label_queue(root, truth):
    """Label all that the queue holds. Returns how many labels that took."""
    queue = queue_of(root)
    done = {label.pack for label in queue.labels() if label.answer}
    left = {id: why for id, why in queue.why.items() if id not in done}
    for id, why in left.items():
        pack, answer = queue.view.corpus.pack(id), {queue.fields[0]: truth[id]}
        queue.files.add(Label(pack=id, seen=seen(pack), why=why, answer=answer))
    return len(left)
