import json
from dataclasses import replace

import pytest
from pydantic import BaseModel

from harness import Dataset, Floor, InputError, Kit
from harness.core.decoding import LIMIT
from harness.data.corpus import load_corpus
from harness.data.new_packs import sources as packs_at
from harness.data.sources import read_pack
from harness.data.table import table_rows


class Verdict(BaseModel):
    is_urgent: bool


KIT = Kit(name="mail", answer=Verdict, arms=[Floor("f", dict)])
SHEET = 'id,text\nA,"Café, ""open""\n  late"\n007,plain\n'
ROWS = [{"id": "A", "text": 'Café, "open"\n  late'}, {"id": "007", "text": "plain"}]


def separated(mark):
    return SHEET.replace("id,", f"id{mark}").replace("A,", f"A{mark}").replace("7,", f"7{mark}")


SAVED = {
    "clean": SHEET.encode(),
    **{name: SHEET.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    **{f"separator {mark!r}": separated(mark).encode() for mark in (";", "\t", "|", ", ")},
    "sep line": f"sep=:\n{separated(':')}".encode(),
    "crlf": SHEET.replace("\n", "\r\n").encode(),
    "cr": SHEET.replace("\n", "\r").encode(),
    "titles": f'"Mail, by id"\nSaved; today\n,\n{SHEET},\n\n'.encode(),
    "headings": SHEET.replace("id,text", " ID ,Text\u00a0").encode(),
    "joined exports": SHEET.replace("007", "\ufeffid,text\n007").encode(),
    "kept zeros": SHEET.replace("007", '="007"').encode(),
    "decomposed": SHEET.replace("é", "e\u0301").encode(),
    "spare columns": ',id,text,#,\n0,A,"Café, ""open""\n  late",x,\n1,007,plain\n'.encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(data, name="packs.csv"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return save


def sources(path):
    return packs_at(path, KIT, Dataset(path), [])


def read_rows(path):
    return table_rows(path, [])


def outcome(path):
    return [
        f"{row.line}: {row.cause}" if isinstance(row, InputError) else row.id
        for row in read_rows(path)
    ]


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(saved, how):
    assert [row.values for row in read_rows(saved(SAVED[how]))] == ROWS


def test_the_only_accent_may_be_far_down_the_file(saved):
    data = f"id,text\nA,{'x' * 300_000}\nB,café\n".encode("cp1252")
    assert list(read_rows(saved(data)))[1].values["text"] == "café"


def test_a_line_separator_inside_json_ends_no_row(saved):
    path = saved('{"ID": "A", "text": "a\u2028b\\u00a0c", "#": 1}\r\n\n', "packs.jsonl")
    assert [row.values for row in read_rows(path)] == [{"id": "A", "text": "a\nb c"}]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,1,2,50", "4 cells, and the headings 3; quote"),
        ("B", "1 cells"),
        (",1", "no id"),
        ("A,1", "the id A is repeated; it first stands on line 2"),
        ("B,1,x", "column 3 holds 'x', and has no heading"),
        ('B,"1"2', "quotation mark"),
        pytest.param("B,\x07" + "x" * 200, "U+0007", id="bell"),
    ],
)
def test_a_bad_csv_row_costs_only_itself(saved, row, cause):
    first, fault, last = outcome(saved(f'id,text,\nA,"two\nlines"\n{row}\nC,1\n'))
    assert (first, last) == ("A", "C")
    assert fault.startswith("4: ")
    assert cause in fault


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not valid JSON"),
        ("[1]", "one JSON object"),
        ('{"text": "x"}', "no id"),
        ('{"id": true}', "text or a whole number"),
        ('{"id": "B", "id": "C"}', "given twice"),
        ('{"id": 1.5}', "text or a whole number"),
        pytest.param("[" * 60 + "]" * 60, "too deeply", id="deep"),
        pytest.param("[" * 100_000, "too deeply", id="deeper"),
        pytest.param("x" * (LIMIT + 5), "too large", id="large"),
    ],
)
def test_a_bad_jsonl_row_costs_only_itself(saved, line, cause):
    first, fault, last = outcome(saved(f'{{"id": "A"}}\n{line}\n{{"id": "C"}}', "packs.jsonl"))
    assert (first, last) == ("A", "C")
    assert fault.startswith("2: ")
    assert cause in fault


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ("", "the file is empty"),
        ("id,text,Text\nA,1,2\n", "1: the name 'text' is given twice"),
        ('id,text\nA,"open\nB,1\n', "2: a quotation mark is out of place; no later row was read"),
        (b"PK\x03\x04", "zip"),
        (b"\xef\xbb\xbfid,text\n\xff", "damaged"),
        pytest.param(f"id,text\nA,{'x' * LIMIT}\n", "2: this row is too large", id="large"),
        pytest.param(
            'id,text\nA,"' + f"{'x' * 999}\n" * 5001, "2: this row is too large", id="tall"
        ),
    ],
)
def test_a_file_that_cannot_be_trusted_gives_one_error(saved, data, fault):
    [found] = outcome(saved(data))
    assert fault in found


def test_a_folder_gives_its_text_files_in_order(saved, tmp_path):
    for name in ("b.TXT", "a.txt", ".hidden.txt", "~$a.txt", "gold.csv"):
        saved("x", name)
    assert [source.id for source in sources(tmp_path)] == ["a", "b"]


def test_a_place_with_no_packs_is_an_error(saved, tmp_path):
    assert "no rows" in str(*sources(saved("id,text\n")))
    assert "no packs" in str(*sources(tmp_path))


def test_a_rows_columns_become_its_text_and_doc(saved):
    row = {"id": "A", "subject": "Hi", "copies": [1, None]}
    pack = read_pack(KIT, *sources(saved(json.dumps(row), "packs.jsonl")))
    assert (pack.text, pack.doc) == ("subject: Hi\ncopies: [1, null]\n", row)


def test_a_parser_gets_the_text_column_and_its_errors_name_the_row(saved):
    def parse(text):
        if text == "bad":
            raise InputError("no total", line=7)
        return int(text)

    kit = replace(KIT, parse=parse)
    good, bad, crash, empty = sources(saved("id,from,text\nA,x,5\nB,x,bad\nC,x,five\nD,,\n"))
    assert read_pack(kit, good).doc == 5
    for source, message in (
        (bad, "csv:3: pack B, line 7 of its text: no total"),
        (crash, "csv:4: the parser raised ValueError"),
        (empty, "csv:5: pack D is empty"),
    ):
        with pytest.raises(InputError, match=message):
            read_pack(kit, source)


@pytest.mark.parametrize("column", ["Is Urgent", "isUrgent", "family"])
def test_a_row_never_carries_the_key_to_an_arm(saved, column):
    path = saved(f"id,text,{column}\nA,Help,yes\n")
    corpus = load_corpus(KIT, path, key=saved("id,is_urgent\nA,no\n", "key.csv"))
    assert not corpus.packs
    assert any("belongs in the key" in e.cause and e.line == 1 for e in corpus.errors)
    for key in (None, path):
        assert load_corpus(KIT, path, key=key).packs[0].doc == {"id": "A", "text": "Help"}


@pytest.mark.parametrize("title", ["Text", "Is urgent,as of May", "Is urgent,or not,\nText"])
def test_a_title_that_names_a_column_is_not_taken_for_the_headings(saved, title):
    saved("id,is_urgent\nA,no\n", "gold.csv")
    corpus = load_corpus(KIT, saved(f"{title}\nid,body\nA,text\n"))
    assert [pack.doc for pack in corpus.packs] == [{"id": "A", "body": "text"}]


@pytest.mark.parametrize("named", [{"labels": "is_urgent"}, {"inputs": "text"}])
def test_a_key_file_stands_over_a_rows_label_where_columns_are_named(saved, named):
    data = Dataset(saved("id,text,is_urgent\nA,Help,yes\nB,Hi,yes\n"), **named)
    corpus = load_corpus(KIT, data, key=saved("id,is_urgent\nA,no\n", "key.csv"))
    assert [(pack.text, pack.key) for pack in corpus.packs] == [
        ("Help", {"id": "A", "is_urgent": False}),
        ("Hi", None),
    ]
