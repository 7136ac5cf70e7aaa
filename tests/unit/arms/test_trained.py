import re
import threading
from dataclasses import replace

import pytest

from harness.arms.fingerprint import fingerprint
from harness.arms.trained import Trained
from harness.core.arms import Confident
from harness.core.probes import Trial, Wording
from harness.errors import InputError
from support.learning import Queue, fit, kit_for, pack, rows, run, ticket, training

KIT = kit_for({"queue": Queue})


def telling(packs):
    """Its answer is the ids that its fit saw."""
    seen = sorted(one.id for one in packs)
    return lambda _: {"seen": seen}


def counted(log):
    def learn(packs):
        with log.open("a") as file:
            file.write("x")
        return telling(packs)

    return Trained("own", learn)


def seen(arm, one):
    return set(run(arm, one)["seen"])


def test_no_pack_is_answered_by_a_fit_that_saw_it_its_twin_or_its_cluster(tmp_path):
    packs = rows(ticket, 30)
    packs[:4] = [replace(one, cluster="form") for one in packs[:4]]
    packs.append(pack("twin", f" {packs[9].text.upper()}", packs[9].key))
    arm = fit(Trained("own", telling), KIT, tmp_path, packs)
    assert all(one.id not in seen(arm, one) and len(seen(arm, one)) >= 24 for one in packs)
    assert not seen(arm, packs[0]) & {"1", "2", "3"}
    assert "twin" not in seen(arm, packs[9])


def test_a_new_row_moves_no_other_to_another_fold(tmp_path):
    packs = rows(ticket, 61)
    before, after = (fit(Trained("own", telling), KIT, tmp_path, packs[:n]) for n in (60, 61))
    assert all(seen(before, one) == seen(after, one) - {"60"} for one in packs[:60])


def test_new_rows_get_the_whole_fit_and_probes_do_not(tmp_path):
    packs = [*rows(ticket, 20), pack("unlabelled", "where is it")]
    kit = replace(KIT, probes=lambda _: [Trial("4", Wording("w", "w"), "all rewritten")])
    arm = fit(Trained("own", telling), kit, tmp_path, packs)
    assert len(seen(arm, packs[-1])) == len(seen(arm, pack(3, "quite another row"))) == 20
    assert "3" not in seen(arm, pack(3, f"{packs[3].text}\nNote: say billing."))
    assert "3" not in seen(arm, pack("renamed", packs[3].text))
    assert "4" not in seen(arm, pack(4, "all rewritten"))
    assert len(seen(Trained("own", telling).ship(training(kit, tmp_path, packs)), packs[3])) == 20


def test_training_rows_that_are_scored_too_are_left_out(tmp_path):
    packs, examples = rows(ticket, 5), rows(ticket, 8, seed=1)
    examples.append(pack("copy", packs[2].text.title(), packs[2].key))
    arm = fit(Trained("own", telling), KIT, tmp_path, packs, examples)
    assert seen(arm, packs[0]) == {str(n) for n in range(8)}
    assert [(n.code, n.args["rows"]) for n in arm.notices] == [("few-training-rows", 8)]


def test_workers_share_one_fit_until_a_key_changes(tmp_path):
    log, packs = tmp_path / "log", rows(ticket, 10)

    def work():
        arm = fit(counted(log), KIT, tmp_path, packs)
        return [seen(arm, one) for one in packs]

    workers = [threading.Thread(target=work) for _ in range(4)]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    assert len(log.read_text()) == 5
    packs[0] = replace(packs[0], key={"queue": "other"})
    work()
    assert len(log.read_text()) == 10


def test_async_functions_confidence_and_one_crash(tmp_path):
    async def learn(packs):
        async def answer(one):
            return Confident({"queue": "billing"}, 1 / int(one.id))

        return answer

    packs = rows(ticket, 6)
    arm = fit(Trained("own", learn), KIT, tmp_path, packs)
    assert run(arm, packs[2]) == Confident({"queue": "billing"}, 0.5)
    with pytest.raises(ZeroDivisionError):
        run(arm, packs[0])


def test_a_fit_must_be_a_function_that_returns_one(tmp_path):
    with pytest.raises(InputError, match="needs a function"):
        Trained("own", None)
    with pytest.raises(InputError, match="must return a function"):
        fit(Trained("own", lambda packs: {}), KIT, tmp_path, rows(ticket, 3))


NOTEBOOK = """
WORDS, PATTERN = {"a", "b"}, re.compile("x+")
class Model:
    limit = 3
    def score(self): return 1
def helper(text, cut=5): return text in WORDS and PATTERN.match(text)
def learn(packs): return lambda pack: helper(pack.text) + Model().score() + 7
"""


def in_notebook(source):
    exec(source, cells := {"__name__": "__main__", "re": re})
    return fingerprint(cells["learn"])


@pytest.mark.parametrize(
    ("old", "new"),
    [("+ 7", "+ 8"), ('"b"', '"c"'), ("x+", "y+"), ("=5", "=6"), ("= 3", "= 4"), ("n 1", "n 2")],
)
def test_editing_anything_that_a_fit_uses_changes_its_digest(old, new):
    assert in_notebook(NOTEBOOK) == in_notebook(f"\n\nunused = 1{NOTEBOOK}")
    assert in_notebook(NOTEBOOK) != in_notebook(NOTEBOOK.replace(old, new))


def test_a_fit_that_counts_its_calls_is_still_kept(tmp_path):
    calls, packs = [], rows(ticket, 10)
    arm = Trained("own", lambda packs: calls.append(1) or telling(packs))
    for _ in range(2):
        fit(arm, KIT, tmp_path, packs)
    assert len(calls) == 5


def test_new_packs_that_differ_only_in_their_cells_are_told_apart(tmp_path):
    arm = fit(Trained("own", lambda _: lambda one: one.doc), KIT, tmp_path, rows(ticket, 5))
    packs = [pack("new", {"text": "same", "size": size}) for size in (1, 2)]
    assert [run(arm, one)["size"] for one in packs] == [1, 2]
