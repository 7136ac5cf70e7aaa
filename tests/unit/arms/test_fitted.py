"""A fitted floor as a value: its batches, its file, and the examples that it is taught by."""

import pickle
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from harness.arms import learner
from harness.arms.fingerprint import source_digest
from harness.arms.learned import features
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoFitted, AutoLearner
from harness.arms.learner import Example, FittedArm
from harness.errors import InputError
from support.learning import (
    TOPICS,
    Queue,
    answers,
    fit,
    kit_for,
    offer,
    pack,
    rows,
    run,
    ticket,
    word,
)

TICKETS = kit_for({"queue": Queue})


def fitted(method, kit, examples):
    return AutoLearner(method, Goal(kit, None)).fit(examples)


def mixed(rng):
    cells, key = offer(("a_1", "a_2", "b_1", "b_2"))(rng)
    text, queue = ticket(rng)
    return cells | {"note": text}, key | queue | {"code": cells["a_1"].split()[-1]}


@pytest.mark.parametrize("method", ["learned-rules", "learned"])
def test_an_answer_is_the_same_alone_in_a_batch_from_a_file_and_pickled(tmp_path, method):
    kit = kit_for({"match": bool, "queue": Queue, "code": str})
    value = fitted(method, kit, [Example.labelled(one) for one in rows(mixed, 40)])
    packs = [one.blind for one in rows(mixed, 25, seed=1)]
    together = value.answer(packs)
    assert {one.answer["queue"] for one in together} == set(TOPICS)
    assert [value.answer([one])[0] for one in packs] == together
    assert value.answer(packs[::-3]) == together[::-3]
    assert value.answer([]) == []
    value.save(tmp_path / "fit.npz")
    assert AutoFitted.load(tmp_path / "fit.npz").answer(packs) == together
    assert pickle.loads(pickle.dumps(value)).answer(packs) == together


def test_a_crash_in_a_batch_costs_one_pack(monkeypatch):
    sizes = []

    class Inverse:
        def answer(self, packs):
            sizes.append(len(packs))
            return [1 / int(one.text) for one in packs]

    monkeypatch.setattr(learner, "BATCH_SIZE", 3)
    packs = [pack(n, text).blind for n, text in enumerate("124805")]
    given = FittedArm("inverse", Inverse()).run_batch(packs, [()] * 6)
    assert isinstance(given.pop(4), ZeroDivisionError)
    assert given == [1, 0.5, 0.25, 0.125, 0.2]
    assert sizes == [3, 3, 1, 1, 1]


def disputed(rng):
    """A document, and what a label and a log say of it, both to be chosen and to be copied."""
    flagged, first, second = rng.random() < 0.5, word(rng), word(rng)
    cells = {
        "text": f"{'flagged' if flagged else 'plain'} from {first} to {second} end",
        "size": rng.randrange(100),
    }
    return cells, ({"fraud": flagged, "who": first}, {"fraud": not flagged, "who": second})


@pytest.mark.parametrize("method", ["learned-rules", "learned"])
@pytest.mark.parametrize("heavier", [0, 1])
@pytest.mark.untraced
def test_of_two_targets_for_a_pack_the_heavier_is_learned(method, heavier):
    examples = [
        Example(one.blind, target, weight=1 if side == heavier else 0.05)
        for one in rows(disputed, 40)
        for side, target in enumerate(one.key)
    ]
    value = fitted(method, kit_for({"fraud": bool, "who": str}), examples)
    new = rows(disputed, 10, seed=1)
    for one, given in zip(new, value.answer([one.blind for one in new]), strict=True):
        assert given.answer.items() >= one.key[heavier].items()


@pytest.mark.untraced
def test_a_copied_field_s_chance_allows_for_keys_that_are_not_on_the_page():
    def make(rng):
        name, code = word(rng), word(rng)
        key = {"who": name if rng.random() < 0.7 else word(rng), "code": code}
        return f"from {name} code {code} end", key

    kit = kit_for({"who": str, "code": str})
    value = fitted("learned", kit, [Example.labelled(one) for one in rows(make, 200)])
    (given,) = value.answer([pack(0, "from gokuba code mitara end").blind])
    assert given.chances == pytest.approx({"who": 0.7, "code": 1}, abs=0.13)


def test_the_commonest_answer_goes_by_weight():
    examples = [Example(one.blind, {"queue": "billing"}) for one in rows(ticket, 3)]
    examples.append(Example(pack(9, "locked").blind, {"queue": "account"}, weight=9))
    (given,) = fitted("commonest", TICKETS, examples).answer([examples[0].pack])
    assert (given.answer["queue"], given.confidence) == ("account", 0.75)
    with pytest.raises(InputError, match="weight"):
        replace(examples[0], weight=0)


def test_all_folds_share_features_and_each_pack_is_answered_once(tmp_path, monkeypatch):
    made, batches = Counter(), []
    blocks, answer = features._text_blocks, AutoFitted.answer
    monkeypatch.setattr(features, "_text_blocks", lambda *a: made.update(a[:1]) or blocks(*a))
    monkeypatch.setattr(AutoFitted, "answer", lambda s, p: batches.append(len(p)) or answer(s, p))
    monkeypatch.setattr("harness.arms.learned.arm.rows_per_second", lambda *_: None)
    packs = rows(ticket, 45)
    crossed = fit("learned", TICKETS, tmp_path, packs)
    # There are six fits, and the two that run at once may both make a text's.
    assert (len(made), max(made.values()) <= 2) == (45, True)
    together = answers(crossed, packs)
    run(crossed, packs[0]).answer.clear()
    assert answers(crossed, packs) == together
    assert (len(batches), sum(batches)) == (5, 45)


@pytest.mark.parametrize("method", ["learned-rules", "learned"])
def test_an_amount_in_brackets_is_copied_as_less_than_nothing(tmp_path, method):
    def make(rng):
        amount = f"{rng.randrange(100, 90_000) / 100:.2f}"
        return f"{word(rng)} {rng.randrange(99)}\nRefund ({amount})", {"total": f"-{amount}"}

    packs = rows(make, 5, seed=1)
    taught = fit(method, kit_for({"total": Decimal}), tmp_path, packs, rows(make, 30))
    assert answers(taught, packs) == [one.key for one in packs]


def test_only_an_edit_to_what_our_code_does_changes_its_digest(tmp_path):
    def digest_of(source):
        (tmp_path / "module.py").write_text(source)
        return source_digest([tmp_path / "module.py"])

    plain = digest_of("def f():\n    return 'a'\n")
    assert digest_of('"""Why."""\n\n# How.\ndef f():\n    """What."""\n    return ("a")') == plain
    assert digest_of("def f():\n    return 'b'\n") != plain
