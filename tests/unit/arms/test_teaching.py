"""Logged answers on unlabelled rows teach the automatic floors, and labels alone grade them."""

import random
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel

from harness import Dataset, Kit, Recorded, Trained, auto_floors, evaluate
from harness.arms.folds import Split
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoLearner
from harness.arms.learner import Example
from harness.core.training import Training

QUEUES = ("billing", "delivery")


class Ticket(BaseModel):
    queue: Literal["billing", "delivery"]


KIT = Kit(name="tickets", answer=Ticket, arms=auto_floors())


def tickets(count, seed, words=40):
    """One word of many decides the queue, so a few labels meet only some of those words."""
    draw = random.Random(seed)
    vocabulary = ["".join(random.Random(n).choices("abcdefghijklmnop", k=7)) for n in range(words)]
    for number in range(count):
        word = draw.randrange(words)
        text = f"{draw.randrange(10**9)} {vocabulary[word]} {draw.randrange(10**9)}"
        yield KIT.read(f"{seed}-{number}", text, {"queue": QUEUES[word % 2]})


def logged(packs, teacher="gpt"):
    return [replace(Example.labelled(pack), source="log", teacher=teacher) for pack in packs]


def guessed(packs):
    draw = random.Random(0)
    return [replace(pack, key={"queue": draw.choice(QUEUES)}) for pack in packs]


def reversed_keys(packs):
    return [replace(p, key={"queue": QUEUES[p.key["queue"] == "billing"]}) for p in packs]


def fit(method, labels, log):
    return AutoLearner(method, Goal(KIT, None)).fit([*map(Example.labelled, labels), *log])


def score(fitted, words=40):
    fresh = list(tickets(200, "fresh", words))
    answers = fitted.answer([pack.blind for pack in fresh])
    right = [one.answer["queue"] == p.key["queue"] for one, p in zip(answers, fresh, strict=True)]
    return sum(right) / len(right)


@pytest.mark.parametrize("method", ["learned", "learned-rules"])
def test_a_good_log_teaches_what_the_labels_do_not_show(method):
    labels = list(tickets(40, "labels"))
    taught = fit(method, labels, logged(tickets(600, "log")))
    assert taught.taught == {"gpt": 600}
    assert score(taught) > 0.95 > 0.88 > score(fit(method, labels, []))


@pytest.mark.parametrize("method", ["learned", "learned-rules"])
@pytest.mark.parametrize("spoil", [guessed, reversed_keys])
@pytest.mark.untraced
def test_a_poor_log_does_no_harm(method, spoil):
    labels, log = list(tickets(120, "labels", 10)), logged(spoil(tickets(600, "log", 10)))
    assert score(fit(method, labels, log), 10) >= score(fit(method, labels, []), 10) > 0.95


@pytest.mark.parametrize("method", ["learned", "learned-rules"])
def test_of_two_teachers_the_one_that_helps_is_followed(method):
    packs = list(tickets(500, "log"))
    log = [*logged(reversed_keys(packs), "contrary"), *logged(packs, "good")]
    fitted = fit(method, tickets(60, "labels"), log)
    assert fitted.taught == {"good": 500}
    assert score(fitted) > 0.95


@pytest.mark.parametrize("labels", [0, 5])
def test_too_few_labels_to_judge_a_log_are_pooled_with_it(labels):
    assert score(fit("learned", tickets(labels, "labels"), logged(tickets(400, "log")))) > 0.95


def test_labels_and_not_the_log_calibrate_the_chances():
    """The log follows the words without fail, but three labels in ten go against them."""
    labels = list(tickets(200, "labels"))
    labels[:60] = reversed_keys(labels[:60])
    fitted = fit("learned", labels, logged(tickets(600, "log")))
    answers = fitted.answer([pack.blind for pack in tickets(100, "fresh")])
    assert sum(one.confidence for one in answers) / 100 == pytest.approx(0.7, abs=0.06)


@pytest.mark.parametrize("with_training_file", [False, True])
def test_no_fit_answers_a_row_whose_logged_answer_or_kin_it_saw(tmp_path, with_training_file):
    def long(pack):
        words = random.Random(pack.id).sample(range(10**6), 30)
        return KIT.read(pack.id, " ".join(map(str, words)), pack.key)

    scored = [replace(long(p), cluster=f"c{n}") for n, p in enumerate(tickets(60, "labels"))]
    log = [long(pack) for pack in tickets(60, "log")]
    kin = {pack.id: {pack.id} for pack in (*scored, *log)}
    for pack in scored:
        copies = [
            KIT.read(f"{pack.id}-same", pack.text + "!", pack.key),
            KIT.read(f"{pack.id}-near", pack.text + " thanks", pack.key),
            replace(KIT.read(f"{pack.id}-mate", f"see {pack.id}", pack.key), cluster=pack.cluster),
        ]
        kin[pack.id] |= {copy.id for copy in copies}
        log += copies
    training = Training(
        kit=KIT,
        packs=[*scored, *(replace(pack, key=None) for pack in log)],
        train=list(tickets(40, "train")) if with_training_file else (),
        logs={"gpt": log},
        root=tmp_path,
        store=tmp_path,
    )
    split = Split(training)
    seen = {
        fold: {example.pack.id for example in split.sample.without(fold).examples}
        for fold in (None, *split.folds)
    }
    for pack in (*scored, *log[:60]):
        assert not kin[pack.id] & seen[split.fold_of(pack.blind)]
    assert {pack.id for pack in log[:60]} <= seen[None]


def table(labels=40, unlabelled=500):
    return [
        {
            "text": pack.text,
            "queue": pack.key["queue"] if n < labels else None,
            "gpt": pack.key["queue"],
        }
        for n, pack in enumerate(tickets(labels + unlabelled, "table"))
    ]


def test_evaluate_says_what_taught_and_keeps_the_log_from_a_users_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = []

    def own(packs):
        sizes.append(len(packs))
        return lambda pack: {"queue": "billing"}

    arms = [auto_floors()[-1], Trained("own", own), Recorded("gpt", "gpt", usd_per_pack=0.01)]
    result = evaluate(replace(KIT, arms=arms), Dataset(table(), inputs=["text"])).to_dict()
    [said] = [one["args"] for one in result["notices"] if one["code"] == "learned-from"]
    assert said == {"arm": "learned", "labels": 40, "logged": {"gpt": 500}}
    assert next(arm["score"] for arm in result["arms"] if arm["name"] == "learned") > 0.95
    assert max(sizes) <= 40


@pytest.mark.untraced
def test_a_scored_rows_own_logged_answer_is_no_help(tmp_path, monkeypatch):
    """The log is always right, on texts that say nothing, and each scored text is logged again."""
    monkeypatch.chdir(tmp_path)
    rows = [
        {"text": pack.text, "queue": key, "gpt": pack.key["queue"]}
        for pack in guessed(tickets(150, "noise"))
        for key in (pack.key["queue"], None)
    ]
    kit = replace(KIT, arms=[auto_floors()[-1], Recorded("gpt", "gpt", usd_per_pack=0.01)])
    arms = evaluate(kit, Dataset(rows, inputs=["text"])).to_dict()["arms"]
    assert next(arm["score"] for arm in arms if arm["name"] == "learned") < 0.65
