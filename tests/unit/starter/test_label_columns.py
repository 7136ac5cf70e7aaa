from dataclasses import replace

import pytest

from harness import InputError
from harness.data.table import read_table
from harness.starter.kit_source import type_source
from harness.starter.label_columns import LabelColumn, infer
from harness.starter.prompt import as_first_asked, save_examples
from harness.values.containers import ListOf
from harness.values.names import bare_name
from harness.values.options import ParseOptions
from harness.values.scalars import Choice, Text


def inferred(cells, tmp_path, text="a note", types=()):
    quoted = "".join(f'{text} {n},"{cell}"\n' for n, cell in enumerate(cells))
    (tmp_path / "t.csv").write_text(f"text,label\n{quoted}", "utf-8")
    [label] = infer(["label"], read_table(tmp_path / "t.csv", expect=["label"]).rows, types)
    return type_source(label.type), label.choice.labels if label.choice else ()


MANY = range(1, 28)


@pytest.mark.parametrize(
    ("cells", "annotation", "choices"),
    [
        (["yes", "No", "", "TRUE"], "bool", ()),
        (["0", "1", "1"], "bool", ()),
        (["Billing", "billing", "billing", "tech"], "label_labels", ("billing", "tech")),
        (["3", "1", "2"] * 5, "label_labels", (1, 2, 3)),
        (["1.1", "1.10", "2.0"] * 5, "label_labels", ("1.1", "1.10", "2.0")),
        (["a; b", "a", "b|c", "c"] * 5, "set[label_labels]", ("a", "b", "c")),
        (["['a', 'b']", "[]", "['a']"] * 5, "set[label_labels]", ("a", "b")),
        (["Paris, France", "Rome, Italy"] * 5, "label_labels", ("Paris, France", "Rome, Italy")),
        ([f"{n * 37}" for n in MANY], "int", ()),
        ([f"RM {n}.20" for n in MANY], "Decimal", ()),
        ([f"1,{n:03}.50" for n in MANY], "Decimal", ()),
        ([f"{n}/03/2026" for n in MANY], "datetime.date", ()),
        ([f"{n} Mar 2026" for n in MANY], "datetime.date", ()),
        ([*(f"£{n}.50" for n in MANY), "unreadable"], "Decimal", ()),
        ([*(f"{n} Mar 2026" for n in MANY), "n/a"], "datetime.date | None", ()),
        (["1.0", "2.0", "3.0"] * 5, "label_labels", (1, 2, 3)),
        (["a", "b"] * 20 + ["a; b"], "label_labels", ("a", "a; b", "b")),
        ([f"00{n}" for n in MANY], "str", ()),
        ([f"INV-{n}" for n in MANY], "str", ()),
        ([f"Shop {n} Ltd" for n in MANY], "str", ()),
        (["yes", "Y", "yes", "no", "no", "N", "maybe"], "label_labels", ("maybe", "no", "yes")),
        (["1", "1", "1.0", "1.5", "1.5", "1.50"] * 5, "label_labels", ("1", "1.5")),
        ([f"{a}.{b}" for a in "12" for b in range(1, 13)], "str", ()),
        (["pay", "review"] * 5 + ["review.", "ｐａｙ"], "label_labels", ("pay", "review")),
        (["1.0", "2.0"] * 20 + ["n/a"], "label_labels", ("1", "2", "n/a")),
        (["$9.99", "$12.50"] * 9, "Decimal", ()),
        (["0.00"] * 40 + [f"{n}.25" for n in MANY], "Decimal", ()),
        (["none"] * 40 + [f"Shop {n} Ltd" for n in MANY], "str", ()),
        ([*"abcd" * 6, *"efghijklmn"], "label_labels", tuple("abcdefghijklmn")),
        (["退款、登录", "登录", "退款"] * 5, "set[label_labels]", ("登录", "退款")),
        (["أ، ب", "أ", "ب؛أ", "ب"] * 5, "set[label_labels]", ("أ", "ب")),
        (["a, b;c", "a, b", "c", "x, y"] * 5, "set[label_labels]", ("a, b", "c", "x, y")),
        (["a;b", "a, c", "b", "c"] * 5, "set[label_labels]", ("a", "b", "c")),
        (["a;b", "b;c", "a;c"] * 5, "set[label_labels]", ("a", "b", "c")),
        (["{'choices': ['a', 'b']}", "a", "b"] * 5, "set[label_labels]", ("a", "b")),
        (["[0, 1, 0]", "[1, 0, 0]"] * 5, "list[bool]", ()),
        (["[0, 1]", "[1, 0]"] * 5, "list[bool]", ()),
        (["0;1;0", "1;0;0"] * 5, "list[bool]", ()),
        (["['a', 'b', 'c']", "['c', 'a', 'b']"] * 5, "list[label_labels]", ("a", "b", "c")),
        ([f"[{n}, {n + 40}, {n + 90}]" for n in MANY], "list[int]", ()),
        (["{'colour': 'red'}", "{}"], "dict[str, str]", ()),
    ],
)
def test_the_type_of_a_column(cells, annotation, choices, tmp_path):
    assert inferred(cells, tmp_path) == (annotation, choices)


def test_a_blank_means_none_only_beside_another_label():
    rows = read_table([{"a": "x", "b": None}, {"a": "w", "b": "z"}, {"a": None, "b": None}]).rows
    assert [label.type.nullable for label in infer(["a", "b"], rows)] == [False, True]


def test_a_column_of_ticks_is_refused(tmp_path):
    with pytest.raises(InputError, match="if a blank means no"):
        inferred(["x", "", "x"], tmp_path)


@pytest.mark.parametrize("cells", [["1.1", "1.10", "2.4"], ["12", "13"], ["red", "blue"]])
def test_the_other_columns_do_not_change_a_type(cells, tmp_path):
    alone = inferred(cells * 3, tmp_path)
    assert inferred(cells * 3, tmp_path, text=" ".join(cells)) == alone
    assert alone[1]


@pytest.mark.parametrize(
    ("kind", "annotation"),
    [("integer", "int"), ("text", "str"), ("choice", "label_labels"), ("texts", "set[str]")],
)
def test_a_stated_type_stands(kind, annotation, tmp_path):
    assert inferred(["0", "1"] * 5, tmp_path, types=[f"Label={kind}"])[0] == annotation


@pytest.mark.parametrize("given", ["text", "label=colour", "other=text"])
def test_a_stated_type_is_checked(given, tmp_path):
    with pytest.raises(InputError, match="--type"):
        inferred(["a", "b"], tmp_path, types=[given])


@pytest.mark.parametrize(
    ("labels", "given", "read"),
    [
        (("1.0", "1.5"), 1, ["1.0"]),
        (("1.0", "1.5"), "1,50", ["1.5"]),
        (("9.90", "12.50"), 9.9, ["9.90"]),
        (("1.10", "2.4"), "1.1", []),
        (("1.1", "2.10"), "1.10", []),
        (("007", "008"), 7, []),
        (("yes", "no", "maybe"), "TRUE", ["yes"]),
        ((0, 1, 2), "yes", []),
    ],
)
def test_a_quantity_has_many_spellings_and_a_code_has_one(labels, given, read):
    assert Choice(labels).labels_like(given) == read


@pytest.mark.parametrize(
    "cell", ["a, b, c", "A, B；c", "c、a, b", ["c, a, b"], {"x": ["c", "a, b"]}]
)
def test_a_list_is_never_split_inside_a_label(cell):
    kind = ListOf(Choice(("a, b", "c")), is_set=True)
    assert sorted(kind.coerce(cell, ParseOptions())) == ["a, b", "c"]


def test_any_heading_makes_a_field_of_its_own():
    headings = ["Area m²", "%", "✓", "a b", "A-b", "class", "x৴", "श्रेणी", "1st", "_x"]
    rows = read_table([dict.fromkeys(headings, cell) for cell in "ab"]).rows
    fields = [label.field for label in infer(headings, rows)]
    assert all(field.isidentifier() for field in fields)
    assert len(set(map(bare_name, fields))) == len(headings)


def test_a_new_blank_row_changes_no_prompt(tmp_path):
    file, label = tmp_path / "examples.json", LabelColumn("a", "a", ListOf(Text()), blanks=2)
    save_examples(file, [], [label])
    assert as_first_asked(file, [replace(label, blanks=3)]) == [label]
