"""What sentence vectors add to `learned`, and that they take nothing away."""

import pickle
import random
from dataclasses import dataclass, replace
from math import prod

import numpy as np
import pytest

from harness import Confident
from harness.arms.encoders.encoder import Encoder
from harness.arms.learned import meaning
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoFitted, AutoLearner
from harness.arms.learner import Example
from harness.core.arms import dump_answer, load_answer
from support.learning import TOPICS, Queue, kit_for, pack, rows, ticket, word

QUEUES = list(TOPICS)
TICKETS = kit_for({"queue": Queue})


def sense(text):
    """A topic that no spelling shows."""
    return text if text in QUEUES else random.Random(text).choice(QUEUES)


@dataclass(frozen=True)
class Thesaurus(Encoder):
    """It knows the sense of a text of one word. Of any other it gives noise."""

    def vectors(self, texts):
        found = np.zeros((len(texts), 24), np.float32)
        for vector, text in zip(found, texts, strict=True):
            vector[:] = np.random.default_rng(list(text.encode())).normal(0, 0.1, 24)
            if len(text.split()) == 1:
                vector[QUEUES.index(sense(text))] += 1
        return found / np.linalg.norm(found, axis=1, keepdims=True)


THESAURUS = Thesaurus("thesaurus", "")


def synonym(rng):
    text = word(rng) + word(rng)
    return text, {"queue": sense(text)}


def fitted(packs, kit=TICKETS, encoder=THESAURUS):
    examples = [one if isinstance(one, Example) else Example.labelled(one) for one in packs]
    return AutoLearner("learned", Goal(kit, None), encoder=encoder).fit(examples)


def marks(value, packs, field="queue"):
    given = value.answer([one.blind for one in packs])
    right = [a.answer[field] == one.key[field] for a, one in zip(given, packs, strict=True)]
    return np.mean(right), np.mean([one.chances[field] for one in given])


def test_words_never_seen_are_sorted_by_meaning():
    taught, new = rows(synonym, 40), rows(synonym, 60, seed=1)
    assert marks(fitted(taught, encoder=None), new)[0] < 0.6
    assert marks(fitted(taught), new)[0] == 1
    assert "sentence encoder" in fitted(taught).about


def test_an_encoder_that_cannot_read_the_text_changes_nothing_and_is_not_kept():
    taught, new = rows(ticket, 90), [one.blind for one in rows(ticket, 30, seed=1)]
    value = fitted(taught)
    assert value.answer(new) == fitted(taught, encoder=None).answer(new)
    assert b"thesaurus" not in pickle.dumps(value)


def test_the_column_that_tells_is_found_among_others():
    def make(rng):
        text, key = synonym(rng)
        return {"footer": f"{word(rng)} {word(rng)}", "subject": text}, key

    assert marks(fitted(rows(make, 60)), rows(make, 60, seed=1))[0] > 0.95


def test_a_label_s_name_is_an_example():
    taught = [one for one in rows(synonym, 60) if one.key["queue"] != "billing"]
    # Its only row means nothing to the encoder.
    taught.append(pack("odd", "see attached", {"queue": "billing"}))
    new = [one for one in rows(synonym, 60, seed=1) if one.key["queue"] == "billing"]
    assert marks(fitted(taught), new)[0] > 0.9


def test_past_the_limit_the_heaviest_rows_are_kept(monkeypatch):
    monkeypatch.setattr(meaning, "MOST_ROWS", 30)
    logged = [Example(one.blind, {"queue": "billing"}, weight=0.01) for one in rows(synonym, 90, 2)]
    assert marks(fitted([*logged, *rows(synonym, 30)]), rows(synonym, 40, seed=1))[0] == 1


@pytest.mark.untraced
def test_with_shuffled_labels_it_does_no_better_than_chance_and_says_so():
    rng = random.Random(0)
    packs = [replace(one, key={"queue": rng.choice(QUEUES)}) for one in rows(synonym, 500)]
    # Each row comes twice, so held-out rows would look easy beside their twins.
    assert marks(fitted(packs[:150] * 2), packs[150:]) == pytest.approx((1 / 3, 1 / 3), abs=0.08)


def two_fields(rng):
    text, key = synonym(rng)
    return text, key | {"urgent": (key["queue"] == "billing") != (rng.random() < 0.25)}


@pytest.mark.untraced
def test_each_field_has_its_own_chance_though_some_rows_lack_a_label():
    taught, new = rows(two_fields, 400), rows(two_fields, 400, seed=1)
    for one in taught[:100]:
        del one.key["queue"]
    value = fitted(taught, kit_for({"queue": Queue, "urgent": bool}))
    assert marks(value, new) == pytest.approx((1, 1), abs=0.02)
    assert marks(value, new, "urgent") == pytest.approx((0.75, 0.75), abs=0.06)
    (given,) = value.answer([new[0].blind])
    assert given.confidence == pytest.approx(prod(given.chances.values()), rel=1e-4)
    sure = Confident({"urgent": True}, 0.5, {"urgent": 0.5})
    assert load_answer(dump_answer(sure)) == sure


def test_an_answer_is_the_same_alone_from_a_file_and_pickled(tmp_path):
    taught, new = rows(synonym, 200), [one.blind for one in rows(synonym, 40, seed=1)]
    value = fitted(taught)
    together = value.answer(new)
    assert [value.answer([one])[0] for one in new] == together
    value.save(tmp_path / "fit.npz")
    assert AutoFitted.load(tmp_path / "fit.npz").answer(new) == together
    stored = pickle.dumps(value)
    assert pickle.loads(stored).answer(new) == together
    assert not any(one.text.encode() in stored for one in taught)


@pytest.mark.parametrize("count", [2, 3, 7])
def test_tiny_sets_and_empty_cells(count):
    packs = [pack(n, "x" * n, {"queue": QUEUES[n % 3]}) for n in range(count)]
    (given,) = fitted(packs).answer([pack("new", "").blind])
    assert given.answer["queue"] in QUEUES
    assert 0 < given.confidence < 1


def test_no_row_s_own_vector_is_kept():
    taught = rows(lambda rng: (f"{word(rng)} {word(rng)}", {"queue": rng.choice(QUEUES)}), 60)
    vectors = THESAURUS.vectors([one.text for one in taught])
    assert (meaning._blends(meaning._rounded(vectors)) @ vectors.T).max() < 0.95 * meaning._ONE
    (ridge,) = fitted(taught := rows(synonym, 40)).parts[1].meanings[0].ridges
    own = meaning._rounded(THESAURUS.vectors([one.text for one in taught]))
    assert not (ridge.points[:, None] == own).all(2).any()
