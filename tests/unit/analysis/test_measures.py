"""From a kit's measure, through grading and a baseline's lean rows, to a score."""

import json
from dataclasses import replace
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, create_model

from harness import Check, Field, Floor, InputError, Kit, Measure, Unreadable, compare
from harness.analysis import comparison
from harness.analysis.classes import by_class, class_fields, confusions
from harness.analysis.gathering import gather
from harness.analysis.measures import cluster_means, tallies
from harness.analysis.scores import score_rows
from harness.core.grading import ABSENT, Grading
from harness.records.rows import dump_row, load_row
from harness.run.cases import Case
from harness.run.replay import NOTHING
from harness.run.rows import graded_row
from harness.run.station import run_arm
from harness.stats.jackknife import merged
from support.runs import run

Letter = Literal["a", "b", "c", "d"]
KEY = "aabcabbcaacb" * 3
A = "aabcabbcaabb" * 2 + "aabcabbcaacb"
B = "abbaabccaabb" + "aabcabacbacb" + "aabaabbcaaab"


class Line(BaseModel):
    item: str
    amount: Decimal


def make_kit(measures, types, **parts):
    answer = create_model("Answer", **{name: (kind, ...) for name, kind in types.items()})
    return Kit(name="k", answer=answer, arms=[Floor("f", dict)], measures=measures, **parts)


def stored_rows(kit, answers, keys):
    """An answer of None is an unreadable reply."""

    def answer(pack):
        if (given := answers[int(pack.id)]) is None:
            raise Unreadable("no answer")
        return given

    rows = []
    for number, key in enumerate(keys):
        case = Case(kit=kit, arm=kit.arms[0], pack=kit.read(f"{number:03}", "text", key))
        row = graded_row(case, run_arm(kit, case.pack, answer), NOTHING, Grading(), key)
        rows.append(load_row(json.loads(dump_row(row.lean()))))
    return rows


def column(values):
    return [{"x": value} for value in values]


def items(kit, answers, keys):
    """Those that are right, those given, and those in the key."""
    found = tallies(stored_rows(kit, answers, keys), kit.scores[0]).values()
    [(_, tp, fp, fn)] = merged(one.counts for one in found) or [("", 0, 0, 0)]
    return tp, tp + fp, tp + fn


def scored(kit, answers, keys):
    rows = stored_rows(kit, answers, keys)
    return {m.name: score_rows(rows, m) for m in kit.scores}


def compared(kit, a, b):
    [ours], [theirs] = (gather(run(rows, measures=kit.scores)) for rows in (a, b))
    return comparison.compare(ours, theirs, kit.scores[0])


def pairs_of(values):
    return st.lists(st.tuples(values, values), min_size=1, max_size=25)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(pairs_of(st.sampled_from("abcd")))
@pytest.mark.untraced
def test_one_class_a_pack_agrees_with_scikit_learn(pairs):
    from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

    got, key = zip(*pairs, strict=True)
    names = ["precision:b", "recall=b", "f1:x=b", "macro-f1", "micro-f1", "accuracy"]
    kit = make_kit(names, {"x": Letter})
    table = precision_recall_fscore_support(key, got, labels=list("abcd"), zero_division=0)
    expected = [
        *(scores[1] for scores in table[:3]),
        f1_score(key, got, average="macro", labels=sorted(set(key))),
        f1_score(key, got, average="micro"),
        accuracy_score(key, got),
    ]
    found = scored(kit, column(got), column(key))
    assert [one.rate for one in found.values()] == pytest.approx(expected)
    for row in by_class(stored_rows(kit, column(got), column(key)), "x"):
        ours = row.precision or 0, row.recall or 0, row.f1, row.total
        assert ours == pytest.approx([scores["abcd".index(row.name)] for scores in table])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(pairs_of(st.sets(st.sampled_from("abcd"))).filter(lambda pairs: pairs[0][1]))
def test_several_classes_a_pack_agree_with_scikit_learn(pairs):
    from sklearn.metrics import f1_score, precision_recall_fscore_support

    got, key = ([sorted(members) for members in side] for side in zip(*pairs, strict=True))
    ours, truth = ([[c in row for c in "abcd"] for row in side] for side in (got, key))
    in_key = [place for place in range(4) if any(row[place] for row in truth)]
    expected = [
        *precision_recall_fscore_support(truth, ours, average="micro", zero_division=0)[:3],
        f1_score(truth, ours, average="macro", labels=in_key),
    ]
    kit = make_kit(["precision", "recall", "f1", "macro-f1"], {"x": set[Letter]})
    found = scored(kit, column(got), column(key))
    assert [one.rate for one in found.values()][:4] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        ("f1=c", 1, (0.8750 - 0.6667, -0.1801, 0.5867, 0.3295)),
        ("macro-f1", 1, (0.9327 - 0.7597, -0.0469, 0.3780, 0.1369)),
        ("macro-f1", 3, (0.9327 - 0.7597, -0.1834, 0.4591, 0.5148)),
    ],
)
def test_the_paired_test_goes_by_cluster(name, size, expected):
    kit = make_kit([name], {"x": Letter})
    sides = (stored_rows(kit, column(letters), column(KEY)) for letters in (A, B))
    a, b = ([replace(r, cluster=f"c{n // size}") for n, r in enumerate(rows)] for rows in sides)
    found = compared(kit, a, b)
    assert (found.difference, *found.interval, found.p) == pytest.approx(expected, abs=1e-4)
    assert not found.exact


def test_right_and_wrong_keep_mcnemar_unless_packs_are_clustered():
    kit = make_kit([], {"x": Letter})
    a, b = (stored_rows(kit, column(letters), column(KEY)) for letters in (KEY, B))
    assert not any(row.counts for row in b)
    found = compared(kit, a, b)
    assert (found.exact, found.difference, found.p) == (True, pytest.approx(8 / 36), 2 / 2**8)
    few = [replace(row, cluster=f"c{n % 4}") for n, row in enumerate(a)]
    found = compared(kit, few, b)
    assert (found.exact, found.interval, found.p) == (False, None, None)
    assert cluster_means({"3": 5, "1": 1, "2": 0}, {"1": "3", "2": "3"}) == [5, 0.5]


def line(item, amount):
    return {"item": item, "amount": amount}


@pytest.mark.parametrize(
    ("field", "kind", "got", "key", "counts", "credit"),
    [
        ("x", str | None, None, "Acme", (0, 0, 1), 0),
        ("x", str | None, "Acme", None, (0, 1, 0), 0),
        ("x", str | None, None, None, (0, 0, 0), 1),
        ("x", str | None, "b", {"any_of": ["a", "b"]}, (1, 1, 1), 1),
        ("x", str | None, None, {"any_of": ["a", None]}, (0, 0, 0), 1),
        ("x", dict[str, int], {"a": 1, "b": 2, "c": 3}, {"a": 1, "b": 0, "c": "?"}, (1, 2, 2), 0.5),
        (
            Field("x", extra="ignore"),
            dict[str, int],
            {"a": 1, "z": 9},
            {"a": 1, "b": 0},
            (1, 1, 2),
            0.5,
        ),
        ("x", dict[str, list[int]], {"a": [1, 2]}, {"a": [2], "b": [3, 4, 5]}, (1, 2, 4), 0.25),
        ("x", Line, line("ink", "2"), line("pen", "2.0"), (1, 2, 2), 0.5),
        (
            "x",
            list[Line],
            [line("pen", "2"), line("ink", "1.5"), line("ink", "1.5"), line("pad", "9")],
            [line("ink", "1.50"), line("pad", "3"), line("pen", "2.00")],
            (2, 4, 3),
            0.5,
        ),
        (Field("x", likeness=0.8), set[str], ["Jon Smith", "Ann"], ["John Smith"], (1, 2, 1), 0.5),
        (Field("x", lambda attempt: 0.1), str, "near", "far", (0, 1, 1), 0.1),
        (Field("x", lambda attempt: Check("x", True)), str, "near", "far", (1, 1, 1), 1),
        (Field("x", lambda attempt: Check("x", False)), str, "same", "same", (0, 1, 1), 0),
    ],
)
def test_items_are_counted_at_any_depth(field, kind, got, key, counts, credit):
    kit = make_kit(["f1", "partial-credit"], {"x": kind}, fields=[field])
    found = scored(kit, column([got]), column([key]))
    assert items(kit, column([got]), column([key])) == counts
    assert found["partial-credit"].rate == credit
    assert found["every field right"].rate == (credit == 1)


def test_fields_are_pooled_and_an_unreadable_reply_only_misses():
    kit = make_kit(["f1", "macro-f1"], {"who": str, "total": Decimal})
    answers = [{"who": "A", "total": "1"}, {"who": "B", "total": "9"}, None]
    keys = [{"who": who, "total": "1.0"} for who in "ABC"]
    assert items(kit, answers, keys) == (3, 4, 6)
    assert scored(kit, answers, keys)["macro-f1"].rate == pytest.approx((4 / 5 + 2 / 5) / 2)


def test_a_graders_fraction_is_kept_by_unit_and_before_the_station():
    def months(attempt):
        given = attempt.answer.get("x", 0)
        return [compare("x", {"x": given}, {"x": 0}, same=lambda got, _: got, unit=u) for u in "12"]

    kit = make_kit([], {"x": float}, fields=[Field("x", months)], station=lambda _, raw: {"x": 0.5})
    rows = stored_rows(kit, column([1.0, 0.25]), column([0, 0]))
    credit = Measure("credit", ("x",), metric="partial-credit")
    shares = ([t.share for t in tallies(rows, credit, raw=raw).values()] for raw in (False, True))
    assert list(shares) == [[0.5, 0.5], [1, 0.25]]
    assert tallies(rows, Measure("f1", ("x",), metric="f1")) == {}


def test_a_field_that_stays_wrong_can_still_change_the_result():
    kit, key = make_kit(["f1"], {"x": set[int]}), column([[1, 2, 3]])
    one, other, two = (stored_rows(kit, column([got]), key)[0] for got in ([1], [3], [1, 2]))
    assert one.result == other.result != two.result


def test_the_table_by_class_and_the_confusions():
    kit = make_kit(["accuracy", "accuracy:note"], {"x": Letter, "note": str})
    keys = [{"x": letter, "note": str(n)} for n, letter in enumerate("aaaaabb")]
    rows = stored_rows(kit, [*column("aabbda"), None], keys)
    assert class_fields(rows) == ["x"]
    table = by_class(rows, "x")
    assert table == [("a", 2, 3, 5), ("b", 0, 2, 2), ("d", 0, 1, 0)]
    assert [row.rare for row in table] == [False, True, False]
    assert confusions(rows, "x") == [
        ("a", "b", ("002", "003")),
        ("a", "d", ("004",)),
        ("b", ABSENT, ("006",)),
        ("b", "a", ("005",)),
    ]


TICKET = {"queue": Literal["billing", "tech"], "urgent": bool}


@pytest.mark.parametrize(
    ("types", "name", "fields", "label", "title"),
    [
        ({"match": bool}, "f1", ("match",), "true", "F1 of match"),
        ({"spam": Literal["No", "Yes"]}, "recall", ("spam",), "Yes", "recall of spam"),
        (TICKET, "precision:urgent=False", ("urgent",), "false", "precision of urgent = false"),
        (TICKET, "f1:billing", ("queue",), "billing", "F1 of billing"),
        (TICKET, "macro_f1:queue", ("queue",), "", "macro-F1 of queue"),
        (TICKET, "Micro F1", ("queue", "urgent"), "", "micro-F1"),
        ({"who": str, "when": str}, "recall", ("who", "when"), "", "recall"),
        (
            TICKET,
            Measure("calm", ("urgent",), metric="f1", label=False),
            ("urgent",),
            "false",
            "calm",
        ),
    ],
)
def test_a_name_says_the_fields_and_the_class(types, name, fields, label, title):
    headline, every = make_kit([name], types).scores
    assert (headline.fields, headline.label, headline.title) == (fields, label, title)
    assert every.right_or_wrong
    assert not headline.right_or_wrong


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("f1", "f1:urgent"),
        ("f1:queue", "f1:queue=billing"),
        ("f1:queue=biling", "did you mean billing"),
        ("f1=sales", "f1:queue=sales"),
        ("f1:team", "queue, urgent"),
        ("macro-f2", "did you mean macro-f1"),
        ("macro-f1:queue=tech", "only precision"),
        ("", "accuracy, precision"),
        (len, "a name or a Measure"),
    ],
)
def test_a_name_that_is_wrong_or_ambiguous_is_refused_with_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        make_kit([name], TICKET)
