"""Where a person finds each pack: the row as a spreadsheet numbers it, the line, or the file."""

import json

import pytest
from pydantic import BaseModel

from harness import Floor, Kit
from harness.data.corpus import load_corpus


class Answer(BaseModel):
    queue: str


KIT = Kit(name="tickets", answer=Answer, arms=[Floor("same", lambda pack: {"queue": "a"})])
ROWS = [{"text": "one", "queue": "a"}, {"text": "two", "queue": "b"}]


def places(source):
    corpus = load_corpus(KIT, source)
    assert not corpus.errors
    return [corpus.places[pack.id] for pack in corpus.packs]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.csv", "text,queue\none,a\ntwo,b\n", ["row 2", "row 3"]),
        ("t.csv", 'text,queue\r\n"one\r\n\r\nmore",a\r\n\r\ntwo,b\r\n', ["row 2", "row 4"]),
        ("t.csv", '"Tickets\nof May",\n\ntext,queue\none,a\ntwo,b\n', ["row 4", "row 5"]),
        ("t.csv", "sep=;\ntext;queue\none;a\ntwo;b\n", ["row 2", "row 3"]),
        ("t.csv", "text,queue\none,a\ntext,queue\ntwo,b\n", ["row 2", "row 4"]),
        ("t.jsonl", "\n\n".join(map(json.dumps, ROWS)), ["line 1", "line 3"]),
        ("t.json", json.dumps(ROWS), ["item 1", "item 2"]),
        ("t.json", json.dumps({"rows": ROWS}, indent=1), ["item 1", "item 2"]),
    ],
)
def test_a_text_file(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text.encode())
    assert places(tmp_path / name) == expected


def test_a_sheet_whose_table_starts_further_down(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for row in ([], ["Tickets"], [], ["text", "queue"], ["one\nmore", "a"], [], [], ["two", "b"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert places(tmp_path / "t.xlsx") == ["row 5", "row 8"]


def test_a_folder_and_dicts(tmp_path):
    (tmp_path / "first.txt").write_text("one")
    assert places(tmp_path) == ["first.txt"]
    assert places(ROWS) == ["item 1", "item 2"]
