import csv
import json
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator

from harness import Floor, Kit
from harness.cli.answer_formats import csv_cell
from harness.data.corpus import load_corpus
from harness.data.keys import type_keys
from harness.data.table import read_table
from support.shipped import KITS, PROJECT


class Grade(Enum):
    GOOD = "in order"
    NONE = "none"


class Item(BaseModel):
    ref: str
    count: int = 1


class Claim(BaseModel):
    paid: bool
    amount: Decimal
    units: int | None
    rate: float = Field(ge=0)
    fee_cents: int
    due: date | None
    route: Literal["FAST-TRACK", "HOLD", "a b", "A-B"]
    grade: Grade | None
    tags: list[str]
    months: set[int]
    days: list[date]
    prices: list[Decimal]
    items: list[Item]
    flags: dict[str, bool]
    memo: str | None


def kit_of(answer):
    return Kit(name="claims", answer=answer, arms=[Floor("f", dict)], slices=["late note"])


KIT = kit_of(Claim)


def read_key(kit, path):
    table = read_table(path)
    errors = [*table.errors, *type_keys(kit, table.rows, path, [])]
    faulty = {error.line for error in errors}
    rows = {row.id: row for row in table.rows if row.values or row.line not in faulty}
    return rows, sorted(errors, key=lambda error: error.line)


@pytest.fixture
def read(tmp_path):
    def read(text, name="gold.csv", kit=KIT):
        (tmp_path / name).write_text(text, "utf-8")
        rows, errors = read_key(kit, tmp_path / name)
        assert all(error.file == tmp_path / name for error in errors)
        return {id: row.values for id, row in rows.items()}, [
            f"{e.line}: {e.cause}" for e in errors
        ]

    return read


def one_cell(column, cell, separator=","):
    return f'id{separator}{column}\nA{separator}"{cell.replace(chr(34), chr(34) * 2)}"\n'


@pytest.mark.parametrize("name", KITS)
def test_a_committed_key_loads_to_just_what_it_says(name):
    path = PROJECT.key_path(name)
    rows, errors = read_key(PROJECT.kit(name), path)
    assert not errors
    assert [json.dumps(row.values) for row in rows.values()] == path.read_text().splitlines()


@pytest.mark.parametrize("name", KITS)
def test_a_committed_key_is_the_same_as_a_sheet(name, tmp_path):
    rows = [pack.key for pack in PROJECT.corpus(name).packs]
    names = list(dict.fromkeys(column for row in rows for column in row))
    with (tmp_path / "gold.csv").open("w", encoding="utf-16", newline="") as file:
        file.write("Key, second draft\r\n\r\n")
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(column.replace("_", " ").title() for column in names)
        writer.writerows([csv_cell(row.get(column, "?")) for column in names] for row in rows)
    loaded, errors = read_key(PROJECT.kit(name), tmp_path / "gold.csv")
    assert not errors
    for row in rows:
        got = loaded[row["id"]].values
        # An empty cell says nothing about a pack, and so an empty list of slices is left out.
        assert {"slices": [], "planted": [], **got} == {"slices": [], "planted": [], **row}


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        *(("paid", cell, True) for cell in ("Yes", "TRUE", "1", "WAHR")),
        ("paid", " no ", False),
        *(
            ("amount", c, "-1240.50")
            for c in ("-$1,240.50", "(1 240,50)", "-1.240,50 €", "1240.50-")
        ),
        ("amount", "EUR 1,234,567", "1234567"),
        ("amount", "1.64823E+03", "1648.23"),
        *(("units", cell, 1234) for cell in ("1,234", "1234.0", "1'234", "1.234E+03")),
        *(("units", cell, None) for cell in ("", "n/a", "-", "NULL")),
        ("rate", "1.234", 1.234),
        ("rate", "0,125", 0.125),
        ("rate", "2E+05", 200000.0),
        ("fee_cents", "5216.0", 5216),
        *(("due", c, "2026-03-14") for c in ("14 Mar 2026", "3/14/2026", "2026-03-14 00:00:00")),
        ("route", "fast track", "FAST-TRACK"),
        ("route", "a b", "a b"),
        ("grade", "In Order", "in order"),
        ("grade", "None", "none"),
        *(("tags", cell, ["a", "b"]) for cell in ("a, b", "a;b;", "a|b", "a\nb", '["a", "b"]')),
        ("tags", "a, b; c", ["a, b", "c"]),
        *(("tags", cell, []) for cell in ("", "none")),
        ("months", "4,3", [3, 4]),
        ("days", "March 4, 2026, 2026-03-05", ["2026-03-04", "2026-03-05"]),
        ("prices", "1,50; 2,25", ["1.50", "2.25"]),
        ("items", '[{"Ref": 7}]', [{"ref": "7", "count": 1}]),
        ("flags", '{"late": "yes"}', {"late": True}),
        ("flags", "", {}),
        ("memo", "[none]", "[none]"),
        ("memo", "none", "none"),
        ("memo", "", None),
    ],
)
def test_a_cell_takes_its_fields_type(read, column, cell, value):
    assert read(one_cell(column, cell)) == ({"A": {"id": "A", column: value}}, [])


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("paid", "perhaps", "is not yes or no"),
        ("amount", "1,234", "ambiguous; write 1234 or 1.2340"),
        ("amount", "#DIV/0!", "is not a number"),
        ("amount", "1,23,4", "check its separators"),
        ("units", "1.000", "ambiguous"),
        ("units", "2.5", "not a whole number"),
        ("units", "1.23E+11", "lost digits"),
        ("rate", "12%", "ambiguous"),
        ("rate", "-1", "must be greater than or equal to 0"),
        *(("fee_cents", cell, "count of cents") for cell in ("$52", "52.00")),
        ("due", "03/04/2026", "ambiguous"),
        ("due", "46023", "not a date"),
        ("route", "SLOW", "is not one of FAST-TRACK, HOLD"),
        ("route", "a_b", "could be a b, A-B"),
        ("months", "1,234", "ambiguous"),
        ("prices", "1,50", "ambiguous"),
        ("items", "R-1", "not a JSON object"),
        ("items", "[{", "not valid JSON"),
        ("items", '[{"count": 1}]', "item 1: ref: Field required"),
        ("items", '[{"ref": "a", "cuont": 1}]', "did you mean count"),
        ("items", '[{"ref": "a", "REF": "b"}]', "given twice"),
        ("items", '[{"ref": 1.5}]', "ref: 1.5 is not text"),
        ("items", '[{"ref": "a", "count": true}]', "not a number"),
    ],
)
def test_a_value_that_does_not_fit_is_an_error(read, column, cell, cause):
    rows, [error] = read(one_cell(column, cell))
    assert not rows
    assert error.startswith(f"2: {column}: ")
    assert cause in error


def test_a_files_other_values_settle_a_mark_or_a_date(read):
    rows, errors = read("id;amount;rate;due\nA;1.234;1,234;03.04.2026\nB;2,50;1;31.01.2026\n")
    assert rows["A"] == {"id": "A", "amount": "1234", "rate": 1.234, "due": "2026-04-03"}
    assert not errors
    assert read("id,due\nA,3/4/2026\nB,1/31/2026\n")[0]["A"]["due"] == "2026-03-04"


@pytest.mark.parametrize(
    "text",
    [
        "id;rate\nA;1.234\n",
        "id;rate\nA;1.234\nB;2,50\nC;2.50\n",
        "id,due\nA,3/4/2026\nB,1/31/2026\nC,31/1/2026\n",
    ],
)
def test_a_file_that_proves_nothing_settles_nothing(read, text):
    [error] = read(text)[1]
    assert error.startswith("2: ")
    assert "ambiguous" in error


def test_an_empty_cell_is_null_only_where_the_field_can_be(read):
    rows, errors = read("id,paid,units,family\nA,yes,,\nB,,4,x\nC,no,?,\nD,,,x\n")
    assert not errors
    assert rows == {
        "A": {"id": "A", "paid": True, "units": None},
        "B": {"id": "B", "units": 4, "family": "x"},
        "C": {"id": "C", "paid": False},
        "D": {},
    }


def test_what_a_key_says_about_a_pack_passes_through(read):
    text = 'ID,Paid,Decided By,slices,planted,# why\nA,y,Late Note,odd; big,"{""n"": [1]}",hm\n'
    about = {"decided_by": "late note", "slices": ["odd", "big"], "planted": {"n": [1]}}
    assert read(text) == ({"A": {"id": "A", "paid": True, **about}}, [])
    assert read(text.replace("Late", "ｌａｔｅ")) == read(text)


def test_an_unknown_column_is_reported_once_at_its_heading(read):
    rows, [error] = read("Claims\nid,amuont\nA,1\nB,2\n")
    assert rows == {"A": {}, "B": {}}
    assert error.startswith("2: unknown key column 'amuont'; did you mean amount?")


def test_a_type_that_allows_extra_fields_takes_any_column(read):
    class Open(BaseModel):
        model_config = ConfigDict(extra="allow")
        paid: bool

    assert read("id,paid,own\nA,y,x\n", kit=kit_of(Open))[0]["A"]["own"] == "x"


def test_jsonl_is_typed_too_and_one_bad_row_costs_no_other(read):
    rows = [
        {"id": 1, "paid": "yes", "amount": 2.5, "memo": "", "family": None, "months": 3},
        {"id": "B", "paid": 7},
        {"id": "1", "paid": True},
        {"id": "C", "paid": True, "Paid": False},
        {"id": "D", "zzz": 1},
    ]
    loaded, errors = read("\n".join(map(json.dumps, rows)), "gold.jsonl")
    assert loaded == {
        "1": {"id": "1", "paid": True, "amount": "2.5", "memo": "", "months": [3]},
        "C": {"id": "C", "paid": False},
    }
    assert [error[:30] for error in errors] == [
        "2: paid: 7 is not yes or no",
        "3: the id 1 is repeated; it fi",
        "4: paid is given twice",
        "5: unknown key column 'zzz'; t",
    ]


def test_a_bad_cell_costs_no_other_in_its_row(read):
    rows, [error] = read("id,paid,units\nA,perhaps,4\n")
    assert rows == {"A": {"id": "A", "units": 4}}
    assert error.startswith("2: paid: ")


@pytest.mark.parametrize("missing", ["nan", "<NA>", "#N/A"])
def test_a_missing_value_is_an_empty_cell(read, missing):
    text = f"id,paid,units,tags,rate\nA,{missing},{missing},{missing},1\nB,{missing},,,{missing}\n"
    assert read(text) == ({"A": {"id": "A", "units": None, "tags": [], "rate": 1}, "B": {}}, [])


def test_null_leaves_a_field_unkeyed_only_where_it_cannot_be_null(read):
    text = '{"id": "A", "paid": null, "units": null}\n{"id": "B", "paid": null}'
    assert read(text, "gold.jsonl") == ({"A": {"id": "A", "units": None}, "B": {}}, [])


def test_a_validator_cleans_the_key_or_is_named():
    class Coded(BaseModel):
        code: str = Field(alias="Cost Centre")

        @field_validator("code")
        @classmethod
        def upper(cls, code):
            assert code.isalpha()
            return code.upper()

    rows = [{"text": f"t{n}", "cost centre": code} for n, code in enumerate(["A", "b", "7"])]
    corpus = load_corpus(kit_of(Coded), rows)
    assert [pack.key["code"] for pack in corpus.packs] == ["A", "B", "7"]
    assert not corpus.errors
    assert "refuse 1 value" in corpus.notices[0].text
