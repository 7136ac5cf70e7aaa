"""A floor knows a row that is unlike its training rows, and keeps the text of none of those."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from zipfile import ZipFile

import pytest

from harness import Confident
from harness.analysis.agreement import certify_rows
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoLearner
from harness.arms.learner import Example
from harness.core.arms import dump_answer, load_answer
from harness.core.grading import Check
from harness.core.routing import Gate, Signal
from harness.records.rows import Row
from support.learning import Queue, kit_for, offer, pack, rows, ticket, word


def fitted(types, packs, method="learned"):
    return AutoLearner(method, Goal(kit_for(types), None)).fit([*map(Example.labelled, packs)])


def marks(value, *cells):
    return [one.unfamiliar for one in value.answer([pack(0, some).blind for some in cells])]


def test_a_ticket_of_no_known_class_is_answered_and_marked():
    value = fitted({"queue": Queue}, rows(ticket, 150))
    known = [one.text for one in rows(ticket, 200, seed=1)]
    new = [one.text for one in rows(lambda rng: (f"job {word(rng)} {word(rng)}", {}), 50)]
    assert sum(marks(value, *known)) <= 20
    assert sum(marks(value, *new)) >= 40
    assert value.answer([pack(0, new[0]).blind])[0].answer["queue"]


@pytest.mark.parametrize("method", ["learned-rules", "learned"])
def test_a_table_is_judged_by_the_columns_that_bear_on_the_answer(method):
    def make(rng):
        amount, plan = rng.randrange(1000), rng.choice(["gold", "basic"])
        cells = {"amount": amount, "plan": plan, "serial": rng.randrange(1000)}
        return cells | {"month": rng.choice("AB")}, {"pay": amount < 500 and plan == "gold"}

    value = fitted({"pay": bool}, rows(make, 120), method)
    usual = {"amount": 1100, "plan": "Gold", "serial": 5, "month": "A"}
    odd = [{}, {"serial": 10**6, "month": "C"}, {"amount": 9000}, {"plan": "staff"}]
    assert marks(value, *(usual | cells for cells in odd)) == [False, False, True, True]


def test_a_page_to_copy_from_and_a_pair_are_judged_by_their_words():
    def page(rng):
        return f"Invoice from {(name := word(rng))} is due now", {"who": name}

    def pair(rng):
        cells, key = offer(("a_1", "a_2", "b_1", "b_2"))(rng)
        return {side: f"steel garden hose reel {cells[side]}" for side in ("a_1", "a_2")}, key

    value = fitted({"who": str}, rows(page, 30))
    assert marks(value, "Invoice from Zed is due now", "Faktura fra Zed forfalder") == [False, True]
    value, usual = fitted({"match": bool}, rows(pair, 40)), rows(pair, 1, seed=1)[0].blind.doc
    assert marks(value, usual, {"a_1": "red wine", "a_2": "white wine"}) == [False, True]


def test_every_gate_passes_it_on_and_no_promise_counts_it_as_kept():
    assert Gate().passes_on(Signal("a", 1.0, unfamiliar=True))
    assert not Gate().passes_on(Signal("a", 1.0))
    same = Row(kit="k", arm="a", pack="p", confidence=0.9, checks=(Check("queue", True),))
    found = certify_rows([same] * 90 + [replace(same, unfamiliar=True)] * 10, 0.95)
    assert (found.rows, found.chosen.kept) == (100, 90)
    marked = Confident({"queue": "a"}, 0.5, unfamiliar=True)
    assert load_answer(dump_answer(marked)) == marked


PLANTED = "Zyxwen Quorbalt", "zq@vexmail.example", "48151623"


def everything(rng):
    cells, key = offer(("a_1", "a_2", "b_1", "b_2"))(rng)
    (text, queue), name = ticket(rng), word(rng)
    cells |= {"note": f"{text} from {name} {word(rng)}", "desk": rng.choice(["north", "south"])}
    return cells, key | queue | {"who": name}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A fit that chooses, matches and copies, and its file."""
    packs = rows(everything, 60)
    for at, one in enumerate(packs[:8]):
        cells = {name: f"{one.blind.doc[name]} {' '.join(PLANTED)}" for name in ("a_1", "note")}
        cells |= {"desk": PLANTED[0], "b_1": PLANTED[2]}
        packs[at] = pack(at, {**one.blind.doc, **cells}, one.key)
    value = fitted({"match": bool, "queue": Queue, "who": str}, packs)
    value.save(path := tmp_path_factory.mktemp("fit") / "fit.npz")
    return value, path


def test_a_stored_fit_holds_no_word_or_number_of_a_row(planted):
    value, path = planted
    with ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"billing" in content
    for secret in ("zyxwen", "quorbalt", "vexmail", "48151623", "north", "#zyx"):
        assert secret.encode() not in content + pickle.dumps(value).lower()


def test_threads_share_a_fit(planted):
    value = pickle.loads(pickle.dumps(planted[0]))
    packs = [one.blind for one in rows(everything, 24, seed=1)]
    with ThreadPoolExecutor(8) as pool:
        alone = [given for [given] in pool.map(value.answer, ([one] for one in packs))]
    assert alone == planted[0].answer(packs)


@pytest.mark.slow
def test_a_fit_loads_and_answers_without_scikit_learn(planted):
    program = (
        "import sys, pathlib; sys.modules['sklearn'] = None\n"
        "from harness.arms.learned.model import AutoFitted, Pack\n"
        "fit = AutoFitted.load(pathlib.Path(sys.argv[1]))\n"
        "print(fit.answer([Pack('1', '', {'note': 'refund invoice'})])[0].answer['queue'])"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program, planted[1]]).strip() == b"billing"
    )
