import pytest

from harness.analysis.changes import moves
from harness.analysis.history import entries
from harness.analysis.overview import analyse
from harness.errors import InputError
from harness.records import history
from harness.records.header import ArmInfo
from harness.records.runs import KitRun
from harness.report.diff import describe_moves
from harness.report.pages import render
from support.runs import ARMS, call, info, row, rows, run

BAR = rows("strict", range(28))


def test_only_a_changed_result_adds_a_row(tmp_path):
    first, second = (run(BAR, rows("reader", range(right))) for right in (30, 33))
    lean = KitRun(first.info, tuple(r.lean() for r in first.rows))
    assert history.load(tmp_path, ["toy"]) == {}
    for accepted in (first, lean, second, second, first):
        history.record(tmp_path, "toy", entries(accepted))
    loaded = history.load(tmp_path, ["toy"])
    results = [(entry.arm, entry.right) for entry in loaded["toy"]]
    assert results == [("strict", 28), ("reader", 30), ("reader", 33), ("reader", 30)]
    shown = render([first], loaded)["toy.details.md"]
    assert "| 3 | `reader` | `m` | 33/40 (82.5%) | 0/40 | $0.0400 | 4,000 | 0.20 s |" in shown


def test_the_same_score_on_other_packs_is_a_change(tmp_path):
    history.record(tmp_path, "toy", entries(run(BAR)))
    history.record(tmp_path, "toy", entries(run(rows("strict", range(1, 29)))))
    assert len(history.load(tmp_path, ["toy"])["toy"]) == 2


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [('"right":28', '"right":"28"', 2), ('{"kit"', "<<<<", 2), ('"version":3', '"version":9', 1)],
)
def test_a_damaged_history_is_named_and_left_alone(tmp_path, old, new, line):
    history.record(tmp_path, "toy", entries(run(BAR)))
    path = tmp_path / "reports/history/toy/strict.jsonl"
    path.write_text(damaged := path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"strict.jsonl:{line}:"):
        history.record(tmp_path, "toy", entries(run(rows("strict", ()))))
    assert path.read_text() == damaged


def test_moves_name_the_fixed_and_broken_packs():
    found = moves(info(), rows("reader", range(30)), rows("reader", range(8, 31)))
    assert (found.comparison.won, len(found.comparison.lost)) == (("P030",), 8)
    assert (found.comparison.p, found.significant_loss) == (0.0390625, True)
    assert describe_moves(found).startswith("30 -> 23 of 40 packs right: 1 fixed (P030), 8 broken")
    assert describe_moves(found).endswith("p = 0.0391, a significant loss")


@pytest.mark.parametrize(("right", "where"), [(31, "inside"), (33, "outside"), (29, "outside")])
def test_moves_are_set_against_the_band(right, where):
    before = rows("reader", range(30)) + rows("reader", range(32), repeat=1)
    said = describe_moves(moves(info(), before, rows("reader", range(right))))
    assert said.endswith(f"; {where} the band of 30/40 to 32/40 from 2 repeats")


def test_a_pack_whose_input_changed_is_not_a_move():
    found = moves(info(), [row("reader", 0)], [row("reader", 0, False, input="other")])
    assert found is None
    assert "no pack" in describe_moves(found)


def logged(right, answers="a", corpus="c", packs=40, **changes):
    """A log with no usage, whose score moves with its answers and with the key."""
    bare = {"tokens": 10, "output": 0, "latency_ms": 0, "date": "", "digest": answers}
    own = [row("whole", n, n < right, calls=(call(str(n), **bare),)) for n in range(packs)]
    return run(BAR, own, corpus_digest=corpus, **changes)


@pytest.mark.parametrize(
    ("runs", "tries"),
    [
        ([logged(30), logged(31), logged(33)], 0),
        ([logged(30), logged(34, "b", "more rows", 45)], 0),
        ([logged(30), logged(31, "b", "a row replaced")], 0),
        ([logged(30), logged(31), logged(35, "b"), logged(36, "b")], 1),
        ([logged(30), logged(35, "b"), logged(31)], 1),
    ],
    ids=["labels", "rows added", "rows changed", "labels and answers", "answers put back"],
)
def test_only_new_answers_to_the_same_rows_are_a_try(tmp_path, runs, tries):
    for accepted in runs:
        history.record(tmp_path, "toy", entries(accepted))
        found = analyse(accepted, history.load_kit(tmp_path, "toy")).decision.replaced
    assert found == tries


def test_a_chain_that_new_labels_leave_idle_is_no_try():
    arms = (*ARMS, ArmInfo(name="chain", role="paid", first="strict", optional=True))
    before = run(BAR, rows("chain", range(30), model="m"), arms=arms)
    assert analyse(logged(30, arms=arms), entries(before)).decision.replaced == 0
