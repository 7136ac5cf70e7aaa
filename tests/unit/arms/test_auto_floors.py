import random
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel

from harness.arms.learned.likeness import Candidates
from harness.arms.learned.model import AutoFitted, AutoLearner
from harness.core.stakes import Stakes
from harness.errors import InputError
from support.learning import (
    TOPICS,
    Queue,
    accuracy,
    answers,
    fit,
    kit_for,
    offer,
    pack,
    receipt,
    rows,
    run,
    ticket,
    word,
)

TICKETS, FRAUD = kit_for({"queue": Queue}), kit_for({"fraud": bool})
FLOORS = ("commonest", "learned-rules", "learned")


@pytest.fixture
def tried(tmp_path):
    """Fit on generated rows, and give the arm and its accuracy on others."""

    def attempt(name, kit, make, count=120, stakes=None):
        packs = rows(make, 60, seed=1)
        arm = fit(name, kit, tmp_path, packs, rows(make, count), stakes)
        return arm, accuracy(arm, packs)

    return attempt


def test_text_is_sorted_and_the_rules_can_be_read(tried):
    assert tried("commonest", TICKETS, ticket)[1] < 0.5
    assert tried("learned", TICKETS, ticket)[1] > 0.95
    arm, score = tried("learned-rules", TICKETS, ticket)
    assert score == 1
    assert len(arm.details) == 7
    assert arm.details[-1].endswith("otherwise")


def test_a_script_without_spaces(tried):
    def make(rng):
        queue, said = rng.choice([("billing", "退款"), ("delivery", "快递"), ("account", "密码")])
        noise = ["".join(chr(rng.randrange(0x4E00, 0x4F00)) for _ in range(4)) for _ in "ab"]
        return said.join(noise), {"queue": queue}

    assert tried("learned", TICKETS, make, 45)[1] > 0.95


@pytest.mark.parametrize("name", FLOORS[1:])
def test_numbers_and_categories_together(tried, name):
    def make(rng):
        amount, land = rng.randrange(1000), rng.choice(["uk", "fr", ""])
        cells = {"amount": f"${amount}.00" if amount % 19 else "", "land": land}
        return cells, {"fraud": bool(amount > 500 and amount % 19 and land == "fr")}

    assert tried(name, FRAUD, make, 300)[1] > 0.93


def test_several_labels_for_a_row(tried):
    def make(rng):
        queues = [queue for queue in TOPICS if rng.random() < 0.4]
        said = [*(rng.choice(TOPICS[queue]) for queue in queues), word(rng), word(rng)]
        return " ".join(said), {"queues": queues}

    arm, packs = tried("learned", kit_for({"queues": set[Queue]}), make)[0], rows(make, 40, 2)
    assert [set(a["queues"]) for a in answers(arm, packs)] == [set(p.key["queues"]) for p in packs]


@pytest.mark.parametrize(
    "names",
    [
        ("title_left", "title_right", "price_left", "price_right"),
        ("shopName", "depotName", "shopPrice", "depotPrice"),
    ],
)
def test_pairs_are_found_by_name_or_by_content(tried, names):
    arm, score = tried("learned", kit_for({"match": bool}), offer(names), 45)
    assert score > 0.95
    assert "{} and {}".format(*sorted(names[2:])) in arm.about


def test_a_pair_sees_the_labels_of_other_pairs_and_never_its_own():
    def measures(own, other, **options):
        known = Candidates.of([(["a", "b"], 0.5, own), (["A", "c"], 0.9, other)])
        return list(known.measures(["a", "b"], 0.5, **options))

    assert measures(True, False) == measures(False, False) != measures(False, True)
    assert measures(False, True, new_left=True) == measures(False, False, new_left=True)


def plain(amount):
    return f"RM{amount:,.2f}"


def german(amount):
    return f"{amount:,.2f} €".translate(str.maketrans(".,", ",."))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("learned", receipt(lambda day: f"{day:%m/%d/%y}", plain)),
        ("learned-rules", receipt(lambda day: f"{day:%d %b %Y}", plain)),
        ("learned-rules", receipt(lambda d: f"{d.day}. mon{chr(96 + d.month)} 2025", german)),
        pytest.param(
            "learned", receipt(lambda d: f"{d:%d.%m.%Y}", german, 30), marks=pytest.mark.slow
        ),
    ],
)
def test_names_dates_and_amounts_are_spelled_as_the_keys_are(tried, name, make):
    kit = kit_for({"shop": str, "day": date, "total": Decimal})
    assert tried(name, kit, make, 45)[1] > 0.9


def test_attributes_go_into_a_dict_and_absent_ones_stay_out(tried):
    def make(rng):
        found = {"Brand": word(rng).title(), "Size": f"{rng.randrange(99)} oz"}
        found |= {"Colour": rng.choice(["Red", "Dark Blue"])} if rng.random() < 0.5 else {}
        text = f"{found['Brand']} {word(rng)} soap, {found['Size']} {found.get('Colour', '')}"
        return {"title": text, "category": "Soap"}, {"attributes": found}

    assert tried("learned", kit_for({"attributes": dict[str, str]}), make, 40)[1] > 0.95


def test_a_list_of_names_is_copied_from_the_text(tried):
    def make(rng):
        names = [f"{word(rng)} {word(rng)}".title() for _ in range(rng.randrange(3))]
        return f"{word(rng)} met {' and '.join(names)} at {word(rng)}", {"people": names}

    assert tried("learned", kit_for({"people": list[str]}), make, 40)[1] > 0.9


def test_nested_fields_accepted_values_and_unscored_keys(tmp_path, learning_curve):
    class Route(BaseModel):
        queue: Queue
        note: str | None

    def make(rng):
        text, key = ticket(rng)
        return text, {"route": {"queue": key["queue"], "note": None}}

    examples, packs = rows(make, 45), rows(make, 20, 1)
    for one in examples[:30]:
        one.key["route"]["queue"] = {"any_of": [one.key["route"]["queue"], "account"]}
    examples += [pack(n, f"invoice {n}", {"route": "?"}) for n in range(40)]
    arm = fit("learned", kit_for({"route": Route}), tmp_path, packs, examples)
    assert accuracy(arm, packs) > 0.9


def risky(rng):
    """A fifth of the rows are flagged, and a third of those are fraud."""
    flagged = rng.random() < 0.2
    text = f"{'flagged' if flagged else 'plain'} {word(rng)}"
    return text, {"fraud": flagged and rng.random() < 0.33}


def a_miss_costs(usd):
    return Stakes(wrong=1, mistakes={("fraud", True, False): usd})


@pytest.mark.parametrize("name", FLOORS[1:])
@pytest.mark.untraced
def test_thresholds_follow_the_stakes_or_f1_and_a_guess_is_unsure(tried, name):
    def given(stakes=None, **options):
        arm, _ = tried(name, kit_for({"fraud": bool}, **options), risky, 400, stakes)
        return [run(arm, pack(1, f"{kind} gokuba")) for kind in ("flagged", "plain")]

    assert [one.answer["fraud"] for one in given()] == [False, False]
    assert [one.answer["fraud"] for one in given(measures=["f1"])] == [True, False]
    assert not given(a_miss_costs(0.1), measures=["f1"])[0].answer["fraud"]
    guess, sure = given(a_miss_costs(9))
    assert (guess.answer["fraud"], sure.answer["fraud"]) == (True, False)
    assert guess.confidence < 0.6 < 0.9 < sure.confidence


def test_with_stakes_the_control_is_the_cheapest_constant(tried):
    assert tried("commonest", FRAUD, risky)[0].about == "fraud: always false"
    assert tried("commonest", FRAUD, risky, 120, a_miss_costs(100))[0].about == "fraud: always true"


def test_on_equal_classes_the_control_says_that_it_differs_by_fold(tmp_path):
    keys = [{"queue": queue} for queue in TOPICS] * 50
    packs = [replace(one, key=key) for one, key in zip(rows(ticket, 150), keys, strict=True)]
    assert "under chance" in fit("commonest", TICKETS, tmp_path, packs).about
    assert "under chance" not in fit("commonest", FRAUD, tmp_path, rows(risky, 50)).about


@pytest.mark.untraced
def test_with_shuffled_labels_no_floor_beats_the_control(tmp_path):
    from scipy.stats import binomtest

    rng, texts = random.Random(3), [one.text for one in rows(ticket, 100)]
    # One class is clearly the commonest, or the cross-fitted control would score under chance.
    keys = [{"queue": queue} for queue in rng.sample(list(TOPICS), 100, counts=(50, 25, 25))]
    # Each row comes twice, so a fit that saw a twin would know the answer.
    packs = [pack(f"{n}{twin}", texts[n] + twin, keys[n]) for twin in ("", "!") for n in range(100)]
    right = {}
    for name in FLOORS:
        given = answers(fit(name, TICKETS, tmp_path, packs), packs[:100])
        right[name] = {n for n in range(100) if given[n] == keys[n]}
    for name in FLOORS[1:]:
        wins, differing = right[name] - right["commonest"], right[name] ^ right["commonest"]
        assert binomtest(len(wins), len(differing) or 1, alternative="greater").pvalue > 0.05


@pytest.mark.untraced
def test_a_pack_s_own_key_and_the_order_of_rows_change_nothing(tmp_path):
    packs = rows(ticket, 30)
    changed = [*packs[:0:-1], replace(packs[0], key={"queue": "other"})]
    first, second = (fit("learned", TICKETS, tmp_path, some) for some in (packs, changed))
    assert first.files != second.files
    assert run(first, packs[0]) == run(second, packs[0])


@pytest.mark.parametrize("name", FLOORS)
@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_tiny_sets_one_class_and_empty_cells(tmp_path, name, count):
    kit = kit_for({"queue": Queue, "one": bool, "who": str | None, "tags": list[Literal["a"]]})
    packs = []
    for n, queue in enumerate([*TOPICS, *TOPICS, "billing"][:count]):
        cells = {"name_a": f"Ann{n}" * (n % 2), "name_b": None, "size": "nan" if n else "1"}
        key = {"queue": queue, "one": True, "who": cells["name_a"] or None, "tags": ["a"] * (n % 2)}
        packs.append(pack(n, {**cells, "note": "x" * n}, key))
    arm = fit(name, kit, tmp_path, packs)
    given = answers(arm, [*packs, pack("new", {"note": "\ud800"}), pack("empty", {})])
    assert arm.notices[0].code == "few-training-rows"
    assert given[-1].get("one") is (True if count else None)
    assert all(kit.answer(**answer) for answer in given if count > 1)


@pytest.mark.untraced
def test_it_says_whether_more_labels_would_help(tried, learning_curve):
    def many(rng):
        topic = rng.randrange(100)
        return f"{word(random.Random(topic))} {word(rng)}", {"queue": list(TOPICS)[topic % 3]}

    for make, verdict in ((many, "helps"), (ticket, "adds-little")):
        (notice,) = tried("learned", TICKETS, make, 300)[0].notices
        assert (notice.code, notice.args["verdict"]) == ("learning-curve", verdict)


def test_a_copied_fit_is_not_made_again_and_a_damaged_one_is(tmp_path, monkeypatch):
    packs, new = rows(ticket, 30), rows(ticket, 10, seed=1)
    arm = fit("learned", TICKETS, tmp_path / "a", packs)
    graded = [run(arm, one) for one in (*packs, *new)]
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b") / arm.weights.name
    with monkeypatch.context() as patch:
        patch.setattr(AutoLearner, "fit", None)
        again = fit("learned", TICKETS, tmp_path / "b", packs)
        assert [run(again, one) for one in (*packs, *new)] == graded
        assert AutoFitted.load(copy).answer([one.blind for one in new]) == graded[30:]
    np.savez(copy, json=np.array([print], object))
    with pytest.raises(InputError, match="cannot be read"):
        AutoFitted.load(copy)
    assert run(fit("learned", TICKETS, tmp_path / "b", packs), new[0]) == graded[30]


@pytest.mark.slow
def test_a_fit_is_the_same_in_any_process_and_loads_without_scikit_learn(tmp_path, monkeypatch):
    fits = """
import sys; from pathlib import Path; from support.learning import *
def make(rng):
    cells, key = offer("a_1 a_2 b_1 b_2".split())(rng)
    return cells | {"note": ticket(rng)[0]}, key | {"code": cells["a_1"].split()[-1]}
kit, packs = kit_for({"match": bool, "code": str}), rows(make, 9, 1)
for name in ("learned-rules", "learned"):
    arm = fit(name, kit, Path(sys.argv[1]), packs, rows(make, 40))
    print(arm.files[0].name, [run(arm, one) for one in packs])
print("sklearn" in sys.modules)
"""
    said = []
    for store, number in (("a", "1"), ("b", "2"), ("a", "3")):
        for name in ("PYTHONHASHSEED", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            monkeypatch.setenv(name, number)
        command = [sys.executable, "-c", fits, tmp_path / store]
        said.append(subprocess.check_output(command, cwd=Path(__file__).parents[1]).splitlines())
    assert said[0] == said[1] == [*said[2][:2], b"True"]
    assert said[2][2] == b"False"
