"""The tree of an answer type, to and from pydantic and source."""

from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Literal, NewType

import pytest
from pydantic import BaseModel, Field, TypeAdapter, create_model, field_validator, model_validator

from harness import InputError
from harness.data.answers import answer_fields
from harness.starter.kit_source import _IMPORTS, _definition, type_source
from harness.values.annotations import record_of
from harness.values.containers import DictOf, ListOf, Record, TupleOf
from harness.values.options import FROM_AN_ARM, ParseOptions
from harness.values.plain import jsonable
from harness.values.scalars import SCALARS, Amount, Choice, Date, Float, Integer, Text
from harness.values.tree import ANYTHING, Either, optional
from harness.values.validation import validate

NODES = [
    *(scalar() for scalar in SCALARS),
    Choice(("a", 'say "b"')),
    Choice((1, 2), alias="Stars"),
    Choice(tuple(f"label number {n}" for n in range(20)), alias="Many"),
    optional(Date()),
    Either((Integer(), Text())),
    ListOf(Choice(("x", "y")), is_set=True),
    ListOf(DictOf(Text(), Amount())),
]


def tree_of(annotation):
    return record_of(create_model("One", a=(annotation, ...))).fields["a"]


@pytest.mark.parametrize("node", NODES, ids=type_source)
def test_a_node_comes_back_from_its_annotation_and_from_its_source(node):
    record = Record("Answer", {"a": node})
    assert record_of(record.python_type) == record
    lines = [line for _, line in _IMPORTS]
    lines += [_definition(part) for part in node.walk() if getattr(part, "alias", "")]
    namespace = {}
    exec("\n".join([*lines, f"annotation = {type_source(node)}"]), namespace)
    assert tree_of(namespace["annotation"]) == node


@pytest.mark.parametrize(
    ("annotation", "node"),
    [
        (Annotated[int | None, Field(ge=0)], optional(Integer())),
        (NewType("Day", date), Date()),
        (tuple[str, ...], ListOf(Text())),
        (tuple[int, date], TupleOf((Integer(), Date()))),
        (frozenset, ListOf(ANYTHING, is_set=True)),
        (Literal["a", None], optional(Choice(("a",)))),
    ],
)
def test_other_ways_to_write_a_type_give_the_same_node(annotation, node):
    assert tree_of(annotation) == node


class Folder(BaseModel):
    size: int
    inside: list["Folder"] = []

    @field_validator("size")
    @classmethod
    def doubled(cls, size):
        return 2 * size

    @model_validator(mode="after")
    def not_huge(self):
        if self.size > 100:
            raise ValueError("too large")
        return self


def test_a_type_that_contains_itself_is_walked_once_and_read_at_any_depth():
    assert len(list(record_of(Folder).walk())) < 10
    typed = validate(Folder, {"size": "x", "inside": [{"Size": "(3)"}]}, FROM_AN_ARM)
    assert typed.fields == {"inside": [{"size": -6, "inside": []}]}
    assert typed.faults.keys() == {"size"}
    with pytest.raises(ValueError, match="too large"):
        Folder(size=51)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(date, "2026-02-30"), (Annotated[list[int], Field(max_length=1)], [1, 2])],
)
def test_a_value_that_only_looks_typed_is_still_checked(annotation, value):
    typed = answer_fields(create_model("One", a=(annotation, ...)), {"a": value})
    assert (typed.fields, typed.as_given) == ({}, {"a": value})


@pytest.mark.parametrize(
    ("node", "cell", "read"),
    [
        (optional(Integer()), "NA", None),
        (optional(Choice(("EU", "NA"))), "na", "NA"),
        (ListOf(Text()), "NA", ["NA"]),
        (ListOf(Text()), "none", []),
        (ListOf(optional(Date())), "March 4, 2026, 5 May 2026", ["2026-03-04", "2026-05-05"]),
    ],
)
def test_a_word_is_a_blank_only_where_it_cannot_be_a_value(node, cell, read):
    assert node.coerce(cell, ParseOptions(in_cell=True)) == read


@pytest.mark.parametrize("member", [Float(), Either((Float(), Integer()))])
def test_a_comma_that_may_be_a_decimal_mark_parts_no_list(member):
    with pytest.raises(InputError, match="ambiguous"):
        ListOf(member).coerce("1,5", ParseOptions(in_cell=True))


SAMPLES = {
    str: "Crème",
    bool: False,
    int: 1234,
    float: 1.234,
    Decimal: Decimal("1.234"),
    date: date(2026, 3, 4),
    datetime: datetime(2026, 3, 4, 9, 30),
    time: time(9, 30),
}


@pytest.mark.parametrize("scalar", SCALARS)
def test_a_scalar_reads_its_own_stored_form(scalar):
    sample = SAMPLES[scalar.python_type]
    read = scalar().coerce(jsonable(sample), FROM_AN_ARM)
    assert TypeAdapter(scalar.python_type).validate_python(read) == sample
