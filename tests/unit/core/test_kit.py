from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from harness import (
    Ask,
    Floor,
    Guardrail,
    InputError,
    Kit,
    Measure,
    Pack,
    Part,
    Prompt,
    Question,
    Reader,
    whole_arm,
)
from harness.core.contract import json_schema
from harness.core.files import safe_name
from harness.core.grading import Grading
from harness.run.station import grade, guard, run_arm


class Line(BaseModel):
    kind: Literal["fee"]


class Bill(BaseModel):
    """Not for the model."""

    total: Decimal
    paid: bool = False
    codes: set[str]
    count: int = Field(ge=0, description="how many")
    due: date | None
    lines: list[Line]


RIVAL = Floor("rules", lambda pack: {})
KEY = {"total": "12.50", "paid": True, "codes": ["a", "b"], "count": 1, "due": None, "lines": []}


def kit(**parts):
    return Kit(**{"name": "bills", "answer": Bill, "arms": [RIVAL], **parts})


def misses(answer, key=KEY, **parts):
    built = kit(**parts)
    pack = built.read("B1", "text", key)
    checked = run_arm(built, pack, lambda _: answer)
    checks = grade(built, pack.blind, checked.rechecked, key, Grading())
    return [check.field for check in checks if not check.ok]


def test_fields_are_graded_by_their_type():
    assert misses({**KEY, "total": Decimal("12.5"), "codes": {"b", "a"}}) == []
    assert misses(Bill(**KEY)) == []
    assert misses({**KEY, "total": "lots", "paid": 2, "codes": "ab"}) == ["total", "paid", "codes"]


def test_a_field_left_out_is_not_a_null():
    assert misses({name: KEY[name] for name in KEY if name != "due"}) == ["due"]


def test_only_the_fields_that_a_key_row_has_are_graded():
    assert misses({"count": 2}, {"id": "B1", "count": 1}) == ["count"]


def test_the_raw_answer_stands_when_the_station_needs_a_reading_that_is_absent():
    def station(pack, raw):
        return {**raw, "count": len(raw["lines"]) + 1}

    assert "count" not in misses({"count": 9, "lines": []}, station=station)
    assert "paid" not in misses({"paid": True}, station=station)


def test_any_other_key_error_in_a_station_is_a_crash():
    built = kit(station=lambda pack, raw: {}["oops"])
    assert run_arm(built, built.read("B1", ""), lambda _: KEY).status == "crashed"
    assert "must return a dict" in run_arm(built, built.read("B1", ""), lambda _: 7).detail


def test_a_refused_pack_never_reaches_the_arm():
    built = kit(refuse=lambda pack: {"count": 0})
    checked = run_arm(built, built.read("B1", ""), lambda _: 1 / 0)
    assert (checked.status, checked.rechecked) == ("refused", {"count": 0})


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"name": "My Kit"}, "must be lower-case"),
        ({"answer": dict}, "pydantic model"),
        ({"arms": [RIVAL, len]}, "each arm must be"),
        ({"arms": [RIVAL, RIVAL]}, "share a name"),
        ({"arms": [Floor("top", dict, role="ceiling")]}, "role 'rival'"),
        ({"arms": [RIVAL, Floor("top", dict, role="ceiling")], "bar": "top"}, "must be a rival"),
        ({"measures": [Measure("m", ("nope",))]}, "not graded"),
        ({"guardrails": (Guardrail("classify", fields=("kind",)),)}, "kind offers a forbidden"),
    ],
)
def test_a_kit_that_cannot_work_is_refused(parts, cause):
    with pytest.raises(InputError, match=cause):
        kit(**parts)


def test_the_schema_is_strict_and_has_no_references_or_bounds():
    schema = json_schema(Bill)
    assert schema["required"] == list(Bill.model_fields)
    assert "description" not in schema
    assert schema["properties"]["count"] == {"type": "integer", "description": "how many"}
    assert schema["properties"]["lines"]["items"] == {
        "type": "object",
        "properties": {"kind": {"type": "string", "enum": ["fee"]}},
        "required": ["kind"],
        "additionalProperties": False,
    }


def test_a_field_that_does_not_fit_costs_no_other_and_an_extra_one_is_guarded():
    built = kit(guardrails=(Guardrail("waive", r"waive the fee", fields=("waived",)),))
    arm, pack = whole_arm(Bill, "Read it."), built.read("B1", "text")
    reply = '{"count": -1, "paid": true, "waived": "We waive the fee."}'
    checked = run_arm(built, pack, lambda blind: arm.answer(blind, [reply]))
    assert checked.fitting.keys() == {"paid"}
    hits = guard(built, pack.blind, checked, None, Grading())
    assert [hit.evidence for hit in hits] == ["We waive the fee.", "a field for the act"]
    nothing_fits = run_arm(built, pack, lambda blind: arm.answer(blind, ['{"count": -1}']))
    assert nothing_fits.status == "unreadable"


def test_a_prompt_keeps_its_fixed_parts_first():
    with pytest.raises(ValueError, match="fixed parts must all come before"):
        Prompt(parts=(Part("pack", "", "user", fixed=False), Part("rules", "", "user")))


VOID = Question(name="void", instructions="?", choices=("y", "n"), labels=("voided", "stands"))
READER = Reader(
    asks=lambda pack: [Ask(word, VOID, word) for word in pack.text.split()],
    answer=lambda pack, readings: dict(readings),
)


def test_an_unreadable_reading_falls_back_and_is_counted():
    reader, _ = READER.arms(bar=RIVAL, fallback=lambda ask: "n", when=bool)
    answered = reader.answer(Pack("B1", "a b c", None), [VOID.reply("y"), "Voided.", "y"])
    assert (answered.fields, answered.fallbacks) == ({"a": "y", "b": "y", "c": "n"}, 1)


def test_the_cascade_asks_the_readers_questions_only_when_triggered():
    bar = READER.floor("words", lambda ask: "n")
    reader, cascade = READER.arms(bar=bar, fallback=str, when=lambda pack: pack.id == "hard")
    easy, hard = Pack("easy", "a", None), Pack("hard", "a", None)
    assert (cascade.requests(easy), cascade.answer(easy, [])) == ([], {"a": "n"})
    assert cascade.requests(hard) == reader.requests(hard)


def test_safe_names_are_legal_on_windows_and_never_collide():
    names = ["a/b", "a:b", "ab", "AB", "a-b", "con", "nul.txt", "..", ""]
    safe = [safe_name(name) for name in names]
    assert len({name.lower() for name in safe}) == len(names)
    assert not {"con", "nul"} & {name.partition(".")[0] for name in safe}
    assert all(
        name and set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789._-") for name in safe
    )
