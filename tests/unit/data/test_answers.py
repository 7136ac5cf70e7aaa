"""A key, a floor's answer and a model's reply all take one way to a grade."""

import json
import sys
from dataclasses import dataclass, make_dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    create_model,
    field_validator,
    model_validator,
)

from harness import Floor, Kit, Pack, evaluate, whole_arm
from harness.core.arms import Arm, dump_answer, load_answer
from harness.core.copies import own_copy
from harness.core.grading import Grading
from harness.core.training import Fit, Fittable
from harness.data.answers import answer_fields
from harness.data.key_values import key_fields
from harness.run.station import grade, run_arm
from harness.values.options import ParseOptions

JSONL, CELL = ParseOptions(decimal_mark="."), ParseOptions(decimal_mark=".", in_cell=True)


def kit_of(answer, **parts):
    return Kit(name="job", answer=answer, arms=[Floor("f", dict)], **parts)


def one(kind):
    return kit_of(create_model("One", a=(kind, ...)))


def floor(kit, answer):
    return run_arm(kit, kit.read("p", "text"), lambda pack: answer)


def reply(kit, answer, asked=None):
    arm = whole_arm(asked or kit.answer, "Read.")
    return run_arm(kit, kit.read("p", "text"), lambda pack: arm.answer(pack, [json.dumps(answer)]))


def checks(kit, checked, key):
    return grade(kit, Pack("p", "text", None), checked.rechecked, key, Grading())


class Side(Enum):
    LEFT = "left"
    RIGHT = "far right"


# A type, and its values: each as Python holds it, then the ways to write it in JSON.
LEAVES = [
    (int, st.integers(-(10**7), 10**7).map(lambda n: (np.int64(n), [n, str(n), f"{n:,}"]))),
    (bool, st.booleans().map(lambda b: (np.bool_(b), [b, str(b), "yes" if b else "N"]))),
    (float, st.integers(-999, 999).map(lambda n: (np.float32(n / 10), [n / 10, str(n / 10)]))),
    (Decimal, st.decimals(1, 10**6, places=2).map(lambda d: (d, [str(d), f"RM {d:,}"]))),
    (
        date,
        st.dates(date(1950, 1, 1), date(2100, 1, 1)).map(
            lambda d: (d, [str(d), f"{d:%d %B %Y}", f"{d} 00:00:00"])
        ),
    ),
    (
        datetime,
        st.just((datetime(2026, 3, 14, 15, 30), ["2026-03-14 15:30:00", "3/14/2026 3:30 PM"])),
    ),
    (str, st.just(("São João", [normalize("NFD", "São João"), "São\u00a0Jo\u200bão"]))),
    (Side, st.just((Side.RIGHT, ["far right", "FAR_RIGHT"]))),
    (Literal["a-b", "c"], st.just(("a-b", ["a-b", "A B "]))),
    (Annotated[int, AfterValidator(lambda n: n * 100)], st.integers(1, 9).map(lambda n: (n, [n]))),
]


@st.composite
def values(draw, depth):
    """A type, a value as code gives it, and two spellings of that value."""
    shape = draw(
        st.sampled_from(["leaf", "list", "dict", "pair", "null", "model"][: 1 + 5 * depth])
    )
    if shape == "leaf":
        kind, strategy = draw(st.sampled_from(LEAVES))
        native, spellings = draw(strategy)
        return kind, native, *(draw(st.sampled_from(spellings)) for _ in "ab")
    if shape == "model":
        return draw(models(depth - 1))
    kind, *forms = draw(values(depth - 1))
    if shape == "null":
        return kind | None, *draw(st.sampled_from([forms, [None] * 3]))
    if shape == "dict":
        return dict[str, kind], *({"k": form} for form in forms)
    return list[kind] if shape == "list" else tuple[kind, kind], *([f, f] for f in forms)


@st.composite
def models(draw, depth):
    fields, forms = {"spare": (int, 5)}, [{}, {}, {}]
    for name in "ab"[: draw(st.integers(1, 2))]:
        kind, *given = draw(values(depth))
        alias = draw(st.sampled_from([None, f"the{name}"]))
        fields[name] = (kind, Field(alias=alias))
        for form, value in zip(forms, given, strict=True):
            form[draw(st.sampled_from([name, alias or name]))] = value
    return create_model("Generated", **fields), *forms


@settings(max_examples=120, derandomize=True, deadline=None)
@given(models(2))
@pytest.mark.untraced
def test_the_same_value_gets_the_same_grade_from_every_kind_of_arm(generated):
    contract, native, written, rewritten = generated
    kit = kit_of(contract)
    cells = {name.removeprefix("the"): value for name, value in rewritten.items()}
    key = key_fields(kit, {**cells, "spare": 5}, JSONL)
    assert not key.misfits
    instance = contract.model_validate(as_python(native), by_name=True)
    answers = [
        native,
        written,
        instance,
        *(load_answer(dump_answer(a)) for a in (native, instance)),
    ]
    for checked in (reply(kit, written), *(floor(kit, answer) for answer in answers)):
        assert checked.rechecked == key.fields
        assert all(check.ok for check in checks(kit, checked, key.fields))
        assert not all(check.ok for check in checks(kit, checked, {**key.fields, "spare": 6}))


def as_python(value):
    if isinstance(value, dict):
        return {name: as_python(item) for name, item in value.items()}
    if isinstance(value, np.generic):
        return float(str(value)) if isinstance(value, np.floating) else value.item()
    return list(map(as_python, value)) if isinstance(value, list) else value


class Line(BaseModel):
    ref: str
    cents: Annotated[int, AfterValidator(lambda n: n * 100)] = 0


class Invoice(BaseModel):
    model_config = ConfigDict(strict=True, str_strip_whitespace=True)

    code: str = Field(alias="invoiceCode")
    start: date
    end: date
    share: float = 0.5
    why: str

    @field_validator("code")
    @classmethod
    def prefixed(cls, code):
        return {"a": "X-a", "b": "X-b"}[code]

    @field_validator("share", mode="before")
    @classmethod
    def percent(cls, share):
        return float(share.rstrip("%")) / 100 if isinstance(share, str) else share

    @field_validator("end")
    @classmethod
    def not_before_start(cls, end, info):
        return max(end, info.data["start"])

    @model_validator(mode="after")
    def whole(self):
        if self.start.year != self.end.year:
            raise ValueError("it spans two years")
        self.code += "!"
        return self


INVOICE = kit_of(Invoice, free_text=("why",))
SAID = {"code": " a ", "start": "2 Mar 2026", "end": "2026-03-01", "share": "25%"}
READ = {"code": "X-a!", "start": "2026-03-02", "end": "2026-03-02", "share": 0.25}


@pytest.mark.parametrize("more", [{}, {"why": "x"}])
def test_every_validator_runs_once_on_each_side(more):
    key = key_fields(INVOICE, SAID | more, CELL)
    assert (key.fields, key.misfits) == (READ | more, {})
    for arm in (floor, reply):
        checked = arm(INVOICE, SAID | more)
        assert checked.rechecked == READ | more


def test_an_instance_is_not_validated_again_even_inside_a_dict():
    checked = floor(one(list[Line]), {"a": [Line(ref="x", cents=2), {"ref": "y", "cents": "3"}]})
    assert [line["cents"] for line in checked.rechecked["a"]] == [200, 300]


@pytest.mark.parametrize("arm", [floor, reply])
def test_a_refusal_costs_its_own_field_or_for_a_model_validator_all(arm):
    checked = arm(INVOICE, {**SAID, "code": "z", "start": "soon", "why": ""})
    assert checked.misfits.keys() == {"code", "start"}
    assert checked.fitting == {"end": "2026-03-01", "share": 0.25, "why": ""}
    checked = arm(INVOICE, {**SAID, "end": "2027-01-01", "why": ""})
    assert set(checked.misfits.values()) == {"it spans two years"}


def test_a_key_that_only_a_validator_refuses_is_kept_and_named():
    key = key_fields(INVOICE, {"code": "z", "start": "soon"}, CELL)
    assert (key.fields, key.misfits.keys()) == ({"code": "z"}, {"code", "start"})


@pytest.mark.parametrize("arm", [floor, reply])
@pytest.mark.parametrize(
    ("kind", "value", "code"),
    [
        (Literal["a", "b"], "c", "not-a-choice"),
        (list[Side], ["left", "up"], "not-a-choice"),
        (int, True, "misread"),
        (int, "5k", "invalid"),
        (Decimal, "12 kg", "invalid"),
        (Decimal, "INV 204", "invalid"),
        (float, "inf", "misread"),
        (str, None, "invalid"),
        (date, "03/04/2026", "invalid"),
        (date, "30 Feb 2026", "no-such-day"),
        (datetime, 46095, "misread"),
        (Annotated[int, Field(ge=0)], -1, "invalid"),
        (list[Line], [{"cents": 1}], "missing-field"),
    ],
)
def test_a_value_that_does_not_fit_is_wrong_and_shown_as_it_came(arm, kind, value, code):
    checked = arm(one(kind), {"a": value})
    assert answer_fields(one(kind).answer, {"a": value}).faults["a"].code == code
    assert checked.misfits.keys() == {"a"}
    assert (checked.rechecked, checked.fitting) == ({"a": value}, {})
    assert checks(one(kind), checked, {"a": value})[0][1:3] == (False, value)


@pytest.mark.parametrize("arm", [floor, reply])
@pytest.mark.parametrize(
    ("kind", "value", "read"),
    [
        (Side, "**Left**.", "left"),
        (Side, ["left"], "left"),
        (Literal["yes", "no"], True, "yes"),
        (int, {"value": "7", "unit": "days"}, 7),
        (int, '"7"', 7),
        (str, {"a": "x"}, "x"),
        (str, 204, "204"),
        (list[str], '["x", "y"]', ["x", "y"]),
        (list[str], {"items": ["x", "y"]}, ["x", "y"]),
        (list[str], "[urgent] call", ["[urgent] call"]),
        (Line, '{"Ref": "x"}', {"ref": "x", "cents": 0}),
        (Line, [{"ref": "x"}], {"ref": "x", "cents": 0}),
        (list[Line], {"lines": [{"ref": "x"}]}, [{"ref": "x", "cents": 0}]),
        (make_dataclass("Fee", [("amount", Decimal)]), {"amount": "$1"}, {"amount": "1"}),
        (Decimal, "$1,234", "1234"),
        (Decimal, "1E+3", "1E+3"),
        (float | None, float("nan"), None),
    ],
)
def test_a_value_wrapped_or_encoded_once_too_often_is_read(arm, kind, value, read):
    checked = arm(one(kind), {"a": value})
    assert (checked.rechecked, checked.misfits) == ({"a": read}, {})


@pytest.mark.parametrize(
    ("kind", "cell", "read"),
    [
        *(
            (list[str], cell, ["a", "it's"])
            for cell in ("['a', \"it's\"]", "['a'\n \"it's\"]", "('a', \"it's\")")
        ),
        (list[str], "[np.str_('a'), 'b' ]", ["a", "b"]),
        (list[float | None], "[ 1.  -2.5  nan]", [1.0, -2.5, None]),
        (set[int], "{2, 1}", [1, 2]),
        (set[int], "set()", []),
        (list[Decimal], "[Decimal('1.50')]", ["1.50"]),
        *(
            (list[date], cell, ["2026-03-14"])
            for cell in ("[datetime.date(2026, 3, 14)]", "[Timestamp('2026-03-14 00:00:00')]")
        ),
        (dict[str, bool | None], "{'a': True, 'b': None}", {"a": True, "b": None}),
        *((k | None, c, None) for k in (int, str, date) for c in ("nan", "<NA>", "NaT", "#N/A")),
        (str | None, "Nan", "Nan"),
        (bool, "1.0", True),
        (Literal[1, 2], "2.0", 2),
        (date, "2026-03-14 00:00:00+01:00", "2026-03-14"),
        (datetime, "14.03.2026 9:05", "2026-03-14T09:05:00"),
        (datetime, "2026-03-14 09:05:00+01:00", "2026-03-14T09:05:00+01:00"),
        (time, "12:05 AM", "00:05:00"),
        *(
            (Decimal, cell, "31.20")
            for cell in ("RM31.20", "31,20 zł", "R$ 31,20", "kr. 31,20", "₩31.20", "R 31.20")
        ),
        (Decimal, "-SEK 31.20", "-31.20"),
        (Decimal, "Rs.1,23,456.50", "123456.50"),
        (int, "１２００円", 1200),
    ],
)
def test_a_cell_is_read_as_pandas_or_a_spreadsheet_wrote_it(kind, cell, read):
    key = key_fields(one(kind), {"a": cell}, CELL)
    assert (key.fields, key.misfits) == ({"a": read}, {})


@pytest.mark.parametrize("cell", ["[a, b]", "['a' ... 'z']", "[open('x')]"])
def test_a_list_that_cannot_be_read_is_refused_with_advice(cell):
    assert "write a list as" in key_fields(one(list[str]), {"a": cell}, CELL).misfits["a"]


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [
        (str, {"any_of": ["x", None]}, {"any_of": ["x", None]}),
        (Side, {"any_of": ["LEFT", "far-right"]}, {"any_of": ["left", "far right"]}),
        (dict[str, int], {"x": "?", "y": {"any_of": ["1"]}}, {"x": "?", "y": {"any_of": [1]}}),
        (
            list[Line],
            [{"Ref": "?", "cents": {"any_of": [1, 2]}}, {"ref": "?"}],
            [{"ref": "?", "cents": {"any_of": [100, 200]}}, {"ref": "?", "cents": 0}],
        ),
    ],
)
def test_a_key_may_accept_several_values_or_leave_one_unscored(kind, written, read):
    assert key_fields(one(kind), {"a": written}, JSONL).fields == {"a": read}
    assert key_fields(one(kind), {"a": json.dumps(written)}, CELL).fields == {"a": read}
    for bad in ({"any_of": []}, {"any_of": [1.5]}):
        assert key_fields(one(kind), {"a": bad}, JSONL).misfits


def test_a_station_gets_undeclared_names_and_part_objects_from_code_but_no_misfit():
    contract = create_model("Two", a=(list[Line], ...), b=(int, ...))
    kit = kit_of(contract, station=lambda pack, raw: {"saw": dict(raw)})
    answer = {"a": [{"ref": 1, "row": 2}], "b": "?", "own": (1,)}
    saw = {"a": [{"ref": "1", "cents": 0, "row": 2}], "own": [1]}
    assert floor(kit, answer).rechecked == {"saw": saw, "b": "?"}
    assert reply(kit, answer).fitting == {"saw": {"a": [{"ref": "1", "cents": 0}]}}
    assert floor(kit, {"a": [{"row": 2}]}).rechecked == {"saw": {"a": [{"row": 2}]}}


def test_a_reply_is_read_in_the_type_that_it_was_asked_for():
    asked = create_model("Asked", steps=(list[int], ...), a=(str, ...))
    assert reply(one(int), {"steps": "1; 2", "a": "7"}, asked).raw == {"steps": [1, 2], "a": 7}


def test_an_answer_is_always_valid_json():
    odd = {"a": float("nan"), "own": [float("inf"), np.float64("nan"), np.array([[1]])]}
    checked = floor(one(float), odd)
    assert checked.rechecked == {"a": "nan", "own": ["inf", None, [[1]]]}
    assert floor(one(list[int]), {"a": map(str, (1, 2))}).rechecked == {"a": [1, 2]}
    assert floor(one(int), {"a": object()}).rechecked == {"a": "<object object>"}
    assert reply(one(str), {"a": "x\ud83d"}).rechecked == {"a": "x?"}


def test_an_arm_cannot_end_the_run():
    checked = run_arm(INVOICE, INVOICE.read("p", "text"), lambda pack: sys.exit(0))
    assert (checked.status, type(checked.error)) == ("crashed", RuntimeError)


@dataclass(frozen=True)
class Doc:
    fixed: tuple
    rows: list


def test_an_arm_changes_only_its_own_copy_of_a_doc():
    kit = kit_of(Line, parse=lambda text: Doc((date.min, object()), [[1], {"a": 2}]))
    pack = kit.read("p", "text")

    def spoil(own):
        assert own.doc.fixed is pack.doc.fixed
        return {"ref": str(own.doc.rows[0].pop() + own.doc.rows.pop().pop("a"))}

    assert [run_arm(kit, pack, spoil).raw["ref"] for _ in "ab"] == ["3", "3"]
    frozen = Pack("p", "", Doc((Decimal(1), Side.LEFT), ()))
    assert own_copy(frozen) is frozen


def test_planning_and_fitting_spoil_no_later_arm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    class Spoiler(Fittable):
        name = "fitted"

        def prepare(self, training):
            for pack in training.packs:
                pack.doc.clear()
            return Fit(Floor(self.name, lambda pack: sys.exit(0)))

    class Planner(Arm):
        name, paid = "planned", True

        def plan(self, pack):
            pack.doc.clear()
            sys.exit(0)

    arms = [Spoiler(), Planner(), Floor("last", lambda pack: {"a": pack.doc.pop()})]
    kit = Kit(name="job", answer=one(int).answer, arms=arms, parse=str.split)
    rows = evaluate(kit, [{"text": f"1 {n}", "a": n} for n in (2, 3)]).rows
    assert {(row.arm, row.status) for row in rows} == {
        ("fitted", "crashed"),
        ("planned", "crashed"),
        ("last", "answered"),
    }
    assert {row.answer["a"] for row in rows if row.arm == "last"} == {2, 3}
