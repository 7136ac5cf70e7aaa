import pytest

from harness import InputError
from harness.data.table import read_table
from harness.starter.label_columns import infer


def inferred(cells, tmp_path, text="a note"):
    quoted = "".join(f'{text} {n},"{cell}"\n' for n, cell in enumerate(cells))
    (tmp_path / "t.csv").write_text(f"text,label\n{quoted}", "utf-8")
    [label] = infer(["label"], read_table(tmp_path / "t.csv", expect=["label"]).rows)
    return label.type.source, label.choice.labels if label.choice else ()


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
