from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import permutations
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import AwareDatetime, BaseModel, create_model

from harness import Attempt, Check, Field, Floor, InputError, Kit, Pack, compare, set_field
from harness.core.accepted import first_accepted
from harness.core.comparing import pair_up
from harness.core.grading import Grading


class Line(BaseModel):
    item: str
    amount: Decimal | None = None
    tags: set[str] = set()


@dataclass
class Fee:
    amount: Decimal


class Tree(BaseModel):
    amount: Decimal
    parts: list["Tree"] = []


def checks(kind, got, expected, field=None):
    answer = create_model("Answer", x=(kind, ...))
    kit = Kit(name="k", answer=answer, arms=[Floor("f", dict)], fields=[field or "x"])
    attempt = Attempt(Pack("1", "", None), {"x": got}, {"x": expected}, Grading())
    return kit.graded[0].checks(attempt)


def any_of(*values):
    return {"any_of": list(values)}


@pytest.mark.parametrize(
    ("kind", "expected", "right", "wrong"),
    [
        (Decimal, "12.50", "12.5", "12.51"),
        (Decimal, "1", 1.0, True),
        (Decimal, "0", "-0.00", "NaN"),
        (list[Annotated[Decimal, []]] | None, ["3.00", "4"], ["3", "4.0"], ["4", "3"]),
        (list[str], ["1.0"], ["1.0"], ["1"]),
        (tuple[str, Decimal], ["1.0", "1.0"], ["1.0", "1"], ["1", "1.0"]),
        (set[Decimal], ["10", "9.0"], ["9", "10.00"], ["9"]),
        (dict[str, list[Decimal]], {"a": ["1.10"]}, {"a": ["1.1"]}, {"a": ["1.1"], "b": []}),
        (dict[str, str | None], {"a": "x"}, {"a": "x", "b": None}, {"a": None}),
        (Line, {"item": "a", "amount": "1.0"}, {"item": "a", "amount": "1", "note": 1}, {}),
        (Line, {"tags": ["a", "b"]}, {"tags": ["b", "a"]}, {"tags": ["a"]}),
        (Fee, {"amount": "1.0"}, {"amount": "1"}, "1"),
        (Tree, {"parts": [{"amount": "2.0"}]}, {"parts": [{"amount": "2"}]}, {"parts": []}),
        (
            list[datetime],
            ["2026-01-02T12:00:00Z"],
            ["2026-01-02T13:00:00+01:00"],
            ["2026-01-02T12:00:00"],
        ),
        (AwareDatetime, "2026-01-02T12:00:00Z", "2026-01-02T13:00:00+01:00", "noon"),
        (list[str], ["Zoe\u0308\u00a0Li\u200b"], [" Zo\u00eb Li "], ["Zoe Li"]),
        (str | None, any_of("UK", None), None, "?"),
        (list[Decimal], [any_of("1", "2"), "?"], ["2.0", "7"], ["3", "7"]),
        (set[str], ["a", "?"], ["z", "a"], ["a", "y", "z"]),
        (dict[str, str], {"a": "x", "b": "?"}, {"a": "x"}, {"b": "x"}),
        (str | None, None, "null", "nil"),
        (str | None, "", None, "0"),
        (str, "", " ", "null"),
        (Literal["?", "!"], "?", "?", "!"),
    ],
)
def test_values_compare_by_their_type_at_every_depth(kind, expected, right, wrong):
    assert checks(kind, right, expected) == [Check("x", True, right, expected)]
    assert checks(kind, wrong, expected) == [Check("x", False, wrong, expected)]


@pytest.mark.parametrize(
    ("options", "kind", "expected", "right", "wrong"),
    [
        ({"ignore_case": True}, str, "Große  Str. 5", "GROSSE STR.5", "Grosse Str 5"),
        ({"ignore_case": True}, dict[str, str], {"Size": "XL"}, {"size": "xl"}, {"size": "L"}),
        ({"tolerance": 0.01}, float, 1.1, 1.11, 1.12),
        ({"tolerance": 0.01}, str, "1.10", "1.11", "about 1.1"),
        ({"rel_tolerance": 0.1}, list[int], [-100], [-110], [-111]),
        ({"likeness": 0.9}, str, "Acme Trading", "Acme Tradng", "Acme"),
        ({"any_order": True}, list[int], [1, 1, 2], [2, 1, 1], [1, 2, 2]),
        ({"any_order": True, "tolerance": 1}, list[int], [2, 0], [1, 3], [3, 3]),
        ({"extra": "ignore"}, dict[str, str], {"a": "x"}, {"a": "x", "b": "y"}, {"b": "y"}),
    ],
)
def test_ready_made_comparisons(options, kind, expected, right, wrong):
    for got, ok in ((right, True), (wrong, False)):
        assert checks(kind, got, expected, Field("x", **options))[0].ok is ok
        if "extra" not in options:
            assert compare("x", {"x": got}, {"x": expected}, **options).ok is ok


def test_an_option_touches_only_its_own_type():
    loose = Field("x", tolerance=1, likeness=0.8)
    assert not checks(Line, {"item": "7"}, {"item": "8"}, loose)[0].ok
    assert not checks(list[date], ["2026-01-02"], ["2026-01-03"], loose)[0].ok


def test_a_set_field_knows_its_members_type():
    assert checks(list[Decimal], ["2.0", "1", "1"], ["1", "2"], set_field("x"))[0].ok
    assert checks(list[int], [2, 1, 1], [1, 2], set_field("x"))[0].ok


def test_a_grader_that_returns_nothing_is_an_error_and_not_a_miss():
    with pytest.raises(TypeError, match="None"):
        checks(int, 1, 1, Field("x", lambda attempt: None))


def test_a_key_can_leave_a_field_unscored():
    assert checks(int, 3, "?") == []
    assert first_accepted({"a": any_of(["x", "?"], []), "b": "?"}) == {"a": ["x"]}


@pytest.mark.parametrize(
    ("said", "ok"),
    [
        (0.1, False),
        (Fraction(1, 2), False),
        (Decimal("0.9"), False),
        (float("nan"), False),
        (-1.0, False),
        (0, False),
        (None, False),
        (1.0, True),
        (sum([0.1] * 10), True),
        (2, True),
        ("yes", True),
    ],
)
def test_only_full_credit_is_right(said, ok):
    for grade in (
        lambda attempt: Check("x", said),
        lambda attempt: compare("x", attempt.answer, attempt.key, same=lambda *_: said),
    ):
        [check] = checks(int, 1, any_of(2, 3), Field("x", grade))
        assert (check.ok, len(check)) == (ok, 5)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Field("x", likeness=90),
        lambda: Field("x", tolerance="1%"),
        lambda: Field("x", extra="allow"),
        lambda: Field("x", lambda attempt: 1, ignore_case=True),
        lambda: compare("x", {}, {"x": 1}, same=max, tolerance=1),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(make):
    with pytest.raises(InputError):
        make()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4))))
def test_as_many_members_are_paired_as_can_be(fits):
    pairs = pair_up(5, 5, lambda g, w: (g, w) in fits)
    assert {(g, w) for w, g in pairs.items()} <= fits
    most = max(len(fits & set(enumerate(order))) for order in permutations(range(5)))
    assert len(set(pairs.values())) == len(pairs) == most
