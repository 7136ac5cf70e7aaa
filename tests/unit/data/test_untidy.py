"""Tables as people save them give what a person sees."""

from datetime import datetime

import pytest

from harness.data.table import read_table
from harness.errors import InputError

ROWS = "day,text,cost\n2026-01-01,a b,1\n2026-01-02,c d,2\n2026-01-03,e f,3\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="rows.csv", expect=()):
        (tmp_path / name).write_text(text, "utf-8")
        return read_table(tmp_path / name, expect=expect)

    return read


@pytest.fixture
def book(tmp_path):
    def book(*sheets, merged=(), expect=()):
        from openpyxl import Workbook

        made = Workbook()
        made.remove(made.active)
        for rows in sheets:
            sheet = made.create_sheet()
            for row in rows:
                if isinstance(row, str):
                    sheet[row] = "stray"
                else:
                    sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        made.save(tmp_path / "book.xlsx")
        return read_table(tmp_path / "book.xlsx", expect=expect)

    return book


def cells(table):
    assert not table.errors
    return [list(row.values.values()) for row in table.rows]


@pytest.mark.parametrize(
    "footer",
    [
        "\nNot a statement.\nMade on 1 April, 2025, by the bank\n",
        ",,\nNot a statement.,,\n",
        "End of report\n",
        "-----\n",
        "Total,6,6\n",
        "Gesamt,,6 EUR\n\nClosing balance,6\n",
        "Total,6\n",
        "Summe,,6\n,,\nOhne Gewähr.,,\nErstellt am,14.03.2026,\n",
    ],
)
def test_what_stands_under_a_table_is_left_out_with_a_notice(read, footer):
    table = read(ROWS + footer)
    assert cells(table) == cells(read(ROWS))
    assert table.notices


def test_a_last_row_that_is_damaged_or_unlabelled_is_no_footer(read):
    assert [error.line for error in read(ROWS + "2026-01-04,cut of").errors] == [5]
    assert len(read("text,queue\na b,x\nc d,x\nTotal loss,\n").rows) == 3
    assert len(read(ROWS + "\n2026-01-04,g h,4\n").rows) == 4


@pytest.mark.parametrize(
    "texts", [['"open', "plain", 'a 15"'], ['"Next day" they said', "x"], ["x", '"never closed']]
)
def test_a_plain_tsv_keeps_its_quotation_marks(read, texts):
    table = read("text\tqueue\n" + "".join(f"{text}\tq\n" for text in texts), "rows.tsv")
    assert cells(table) == [[text, "q"] for text in texts]
    assert [row.line for row in table.rows] == [*range(2, len(texts) + 2)]


def test_repeated_and_odd_headings_name_their_columns(read):
    text = "Sprint,Sprint,Fee ($),Fee (%),%,# of items,# boxes,# note\n1,2,3,4,5,6,7,8\n"
    names = ("sprint_1", "sprint_2", "Fee ($)", "Fee (%)", "%", "# of items", "# boxes")
    assert read(text, expect=["# Boxes"]).columns == names
    with pytest.raises(InputError, match="given twice"):
        read(text, expect=["Sprint"])


def test_json_as_python_writes_it(read):
    assert cells(read('{"id": 101.0, "fee": NaN}', "rows.jsonl")) == [["101", None]]


def test_an_export_named_xls_is_known_by_its_content(read):
    assert cells(read("text\tqueue\na\tb\n", "rows.xls")) == [["a", "b"]]
    with pytest.raises(InputError, match="HTML"):
        read("\n<html><table><tr><td>a</td></tr></table>", "rows.xls")


def test_merged_cells_count_in_each_row_and_column(book):
    rows = [["Title"], ["id", "Labels"], [None, "queue", "gpt"], [1, "a", "b"], [2, None, "c"]]
    table = book([*rows, [3, "d"]], merged=["A1:C1", "A2:A3", "B2:C2", "B4:B5", "B6:C6"])
    assert table.columns == ("id", "queue", "gpt")
    assert cells(table) == [["1", "a", "b"], ["2", "a", "c"], ["3", "d", "d"]]


def test_only_the_sheet_that_is_read_can_be_faulty_and_none_too_large(book):
    rows = [["text", "queue"], ["a", "b"]]
    table = book([["Notes", "#REF!", "=1+1"]], rows, expect=["queue"])
    assert cells(table) == [["a", "b"]]
    assert [notice.code for notice in table.notices] == ["one-sheet-read"]
    with pytest.raises(InputError, match="20,000,000 cells"):
        book([*rows, "BZ1048576"])
    with pytest.raises(InputError, match="formula in B3"):
        book([*rows, ["c", "=B2"]])


def test_narrow_floats_and_fine_times_read_as_they_print(tmp_path):
    import pyarrow as arrow
    from pyarrow import parquet

    at = arrow.array([1_000_000_001], arrow.timestamp("ns"))
    table = arrow.table({"fee": arrow.array([19.99], arrow.float32()), "at": at})
    parquet.write_table(table, tmp_path / "rows.parquet")
    for source in (tmp_path / "rows.parquet", table):
        assert cells(read_table(source)) == [[19.99, datetime(1970, 1, 1, 0, 0, 1).isoformat()]]
    assert cells(read_table(table.to_pandas()[["fee"]])) == [[19.99]]
