import random

import pytest
from pydantic import BaseModel

from harness import Dataset, Floor, InputError, Kit, evaluate
from harness.data.leaks import load_screened


class Ticket(BaseModel):
    queue: str


class Claim(BaseModel):
    approved: bool


KIT = Kit(name="tickets", answer=Ticket, arms=[Floor("f", lambda pack: {"queue": "billing"})])
QUEUES = ["account"] * 30 + ["billing"] * 30 + ["delivery"] * 30


def noise(n, below):
    return random.Random(n).randrange(below)


def rows(column, cell):
    return [
        {"body": f"please help with {noise(n, 10**9):x}", "queue": queue, column: cell(n, queue)}
        for n, queue in enumerate(QUEUES)
    ]


def screened(given, kit=KIT, **options):
    corpus = load_screened(kit, Dataset(given), chosen=False, **options)[1]
    return {n.args["column"]: n.args.get("reason") for n in corpus.notices if "column" in n.args}


@pytest.mark.parametrize(
    ("column", "cell", "reason"),
    [
        ("team", lambda n, queue: f" {queue.upper()}", "copies"),
        ("team", lambda n, queue: queue if n % 3 == 0 else "", "copies"),
        ("desk", lambda n, queue: ord(queue[0]), "copies"),
        ("cost_centre", lambda n, queue: ord(queue[0]) if n % 5 else "#N/A", "copies"),
        ("closing", lambda n, queue: f"moved to {queue} at {n}", "copies"),
        ("path", lambda n, queue: f"{queue}/{n}.txt", "copies"),
        ("sub_queue", lambda n, queue: f"{queue[0]}{n % 3}", "copies"),
        ("old", lambda n, queue: queue if n % 2 else "billing", "answers"),
        ("out", lambda n, queue: f'{{"queue": "{queue if n % 5 else "billing"}"}}', "answers"),
        ("model", lambda n, queue: queue[:3] if n % 7 else "bil", "answers"),
        ("gpt_score", lambda n, queue: noise(n, 100) / 100, "answers"),
        ("Zeile", lambda n, queue: str(n + 2), "numbers"),
        ("x", lambda n, queue: 9000 - 10 * n - noise(n, 9), "numbers"),
        ("ticket", lambda n, queue: f"T-{n * 7:04}", "numbers"),
        ("exported", lambda n, queue: f"2026-01-05 10:{n // 60:02}:{n % 60:02}", "numbers"),
        ("amount", lambda n, queue: 100 + n, None),
        ("betrag", lambda n, queue: f"{n * 3}.50", None),
        ("weight", lambda n, queue: noise(n, 10**6), None),
        ("channel", lambda n, queue: queue[0] * 3 if n % 4 else "web", None),
        ("llm_response", lambda n, queue: f"we are on it {noise(n, 10**6)}", None),
    ],
)
def test_what_is_left_out_of_the_default_inputs(column, cell, reason):
    assert screened(rows(column, cell)) == ({column: reason} if reason else {})


@pytest.mark.parametrize(
    "cell",
    [lambda n, queue: f"{queue[0]}{queue[0]}-{n % 3}x", lambda n, q: q[0] * 3 if n % 12 else "aaa"],
)
def test_a_column_that_may_be_a_true_predictor_is_for_the_user_to_settle(cell):
    with pytest.raises(InputError, match=r"agent.*`inputs`"):
        screened(rows("agent", cell))


def test_a_yes_or_no_is_a_copy_in_any_spelling_and_another_flag_is_an_input():
    kit = Kit(name="claims", answer=Claim, arms=[Floor("f", dict)])
    given = [
        {"text": f"claim {n}", "approved": n % 2 == 0, "paid": "YN"[n % 2], "vip": noise(n, 2)}
        for n in range(60)
    ]
    assert screened(given, kit) == {"paid": "copies"}


def test_training_data_need_not_have_the_column():
    train = [{"body": "a new text", "queue": "billing"}]
    assert screened(rows("team", lambda n, queue: queue), train=train) == {"team": "copies"}


@pytest.mark.parametrize(
    ("inputs", "seen"), [(None, {"body"}), (["body", "team"], {"body", "team"})]
)
def test_evaluate_shows_an_arm_the_column_only_if_it_is_named(inputs, seen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = set()
    spy = Floor("spy", lambda pack: columns.update(pack.doc) or {"queue": "billing"})
    data = Dataset(rows("team", lambda n, queue: queue), inputs=inputs)
    evaluate(Kit(name="tickets", answer=Ticket, arms=[spy]), data, progress=False)
    assert columns == seen
