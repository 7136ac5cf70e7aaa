import re
from datetime import date

import pytest

from harness import InputError
from harness import toolkit as tk
from harness.toolkit.layout import numbered

PACK = """\
Depot report   Period: 2026-02-01 to 2026-04-30   Clerk: C-1
==========

SECTION 1 -- TERMS (as agreed (twice))
  Rate cards are kept at the depot.
  Rate                        +0.1250%   a month
  Rate class                  Bulk
  Band 1, first 600 kg (net)  $1,240.00

-- LOADS ------
  Loads are listed by date, and the load called
  LD-02 was weighed twice.
  id      dates                    cargo         weight  state
  LD-01   2026-02-06..2026-02-07   dry sand    1,200.50  NOT SENT  first run
      NOTE: weighed again after
      LD-02 Left the yard
  LD-02   2026-03-21..2026-03-21   gravel             -  SENT
  Weights are net.
  TOTAL                                        1,200.50

LOG
  LG-1   2026-02-08   The gate was shut, so
         LG-2 records a second visit.
  LG-2   2026-02-09
         Gate open.
  The log is kept by the depot.

NOTES
  One note that wraps
  over two lines.
  Another.
  NOTE: A marked one.
  It goes on.

END OF FILE D-1
"""
HEADINGS = {"terms": "TERMS", "loads": "LOADS", "log": "LOG", "notes": "NOTES"}
LOAD = (
    tk.ID,
    tk.DATE_RANGE,
    tk.TEXT,
    tk.or_dash(tk.AMOUNT),
    tk.choice("SENT", "NOT SENT"),
    tk.REST,
)


def parse(text):
    parts = tk.split_sections(text, HEADINGS)
    loads = tk.read_rows(parts["loads"], *LOAD, at_least=1)
    tk.unique(loads)
    return {
        "period": tk.labelled(parts[tk.TOP], "Period", tk.DATE_RANGE, anywhere=True).value,
        "rate": tk.labelled(parts["terms"], "Rate", tk.scaled(4, "%"), unless=["Rate class"]).value,
        "band": tk.labelled(parts["terms"], "Band 1, first", tk.INT, "kg (net)", tk.AMOUNT).values,
        "loads": [(row[0], *row.values[2:], row.note) for row in loads],
        "log": [row[2] for row in tk.read_rows(parts["log"], tk.ID, tk.DATE, tk.NOTE)],
        "notes": [note.text for note in tk.read_notes(parts["notes"])],
    }


def section(text):
    return tk.split_sections(text, {})[tk.TOP]


def respell(style):
    return lambda text: re.sub(
        r"\d{4}-\d\d-\d\d", lambda day: tk.spell_date(tk.parse_date(day[0]), style), text
    )


VARIANTS = {
    "clean": str,
    "tabs": lambda text: re.sub(r"(?<=\S)  +", "\t", text),
    "single spaces": lambda text: re.sub(r"(?<=\S)  +", " ", text),
    "stretched": lambda text: text.replace(" ", "  "),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "headings": lambda text: text.replace("SECTION 1 -- TERMS", "Section 1 — Terms"),
    "spaced thousands": lambda text: text.replace("1,2", "1 2"),
    "huge gap": lambda text: text.replace("gravel", "gravel" + " " * 300_000),
    **{style: respell(style) for style in tk.DATE_STYLES},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_layout_reads_the_same(variant):
    assert parse(VARIANTS[variant](PACK)) == {
        "period": (date(2026, 2, 1), date(2026, 4, 30)),
        "rate": 1250,
        "band": (600, 124000),
        "loads": [
            (
                "LD-01",
                "dry sand",
                120050,
                "NOT SENT",
                "first run",
                "weighed again after LD-02 Left the yard",
            ),
            ("LD-02", "gravel", None, "SENT", "", ""),
        ],
        "log": [
            "The gate was shut, so LG-2 records a second visit.",
            "Gate open. The log is kept by the depot.",
        ],
        "notes": ["One note that wraps over two lines.", "Another.", "A marked one. It goes on."],
    }


@pytest.mark.parametrize("variant", ["clean", "single spaces"])
@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\nLOG\n", "\n\n", 28, "'LOG' is missing"),
        ("  Another.", "LOG", 31, "repeated"),
        ("LD-02   2026", "LD-01   2026", 17, "id 'LD-01' is repeated"),
        ("LD-02   2026", "???   2026", 17, "expected an id"),
        ("LD-02   2026", "2026", 17, "expected an id"),
        ("2026-03-21..", "2026-03-22..", 17, "ends before"),
        ("2026-03-21..", "03/04/2026..", 17, "ambiguous"),
        ("-  SENT", "-  LOST", 17, "cannot read this row"),
        ("..2026-03-21   gravel             -  SENT", "", 17, "expected a range"),
        ("LG-2   2026-02-09", "LG-2   Monday", 24, "expected a date"),
        ("+0.1250%", "high", None, "cannot read 'Rate'"),
        ("Rate class                  Bulk", "Rate   9%", 7, "another value"),
        ("Band 1", "Band 2", 4, "missing from TERMS"),
    ],
)
def test_faults_name_their_line(variant, old, new, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(VARIANTS[variant](PACK.replace(old, new)))
    assert line is None or caught.value.line == line


def test_a_row_keeps_what_was_printed():
    row = tk.read_rows(tk.split_sections(PACK, HEADINGS)["log"], tk.ID, tk.DATE, tk.NOTE)[0]
    assert (row.number, row.text) == (22, "LG-1   2026-02-08   The gate was shut, so")
    assert PACK[slice(*tk.locate(PACK, row.whole))].endswith("second visit.")


def test_an_id_that_starts_a_wrapped_line_is_no_row():
    text = "  N-1  Holds until\n  N-2 starts.\n  N-2  Holds\nAfter That.\n  N-1 is the older."
    rows = tk.read_rows(section(text), tk.ID, tk.NOTE)
    assert [row.values for row in rows] == [
        ("N-1", "Holds until N-2 starts."),
        ("N-2", "Holds After That. N-1 is the older."),
    ]


def test_figures_never_slide_into_the_next_column():
    cells = (tk.ID, tk.INT, tk.INT, tk.REST)
    assert tk.read_rows(section("v1  1 155  23  1, 2"), *cells)[0].values == (
        "v1",
        1155,
        23,
        "1, 2",
    )
    with pytest.raises(InputError):
        tk.read_rows(section("v1  1155  1, 2"), *cells)
    with pytest.raises(InputError):
        tk.read_rows(section("A-1 switch 210 450"), tk.ID, tk.TEXT, tk.INT)
    with pytest.raises(InputError, match="expected the end of the row"):
        tk.read_rows(section("A-1  5  6"), tk.ID, tk.INT)


def test_things_that_may_be_absent():
    empty = tk.split_sections("title", {"a": "ANNEX"}, optional=["a"])["a"]
    assert (empty.text, tk.labelled_or_none(empty, "Rate", tk.INT)) == ("", None)
    with pytest.raises(InputError, match="at least 1"):
        tk.read_rows(empty, tk.ID, at_least=1)
    cells = (
        tk.matching(r"g\d", "a grant", str.upper),
        tk.choice("open-ended", "to"),
        tk.maybe(tk.MONTH),
    )
    rows = tk.read_rows(section("g1 Open ended\ng2 to May 2026"), *cells)
    assert [row.values for row in rows] == [
        ("G1", "open-ended", None),
        ("G2", "to", date(2026, 5, 1)),
    ]


def test_a_label_beats_prose_and_keeps_its_remark():
    row = tk.labelled(section("Meter readings vary.\nmeter (old):  M-1  sealed"), "Meter", tk.WORD)
    assert (row.value, row.remark, row.number) == ("M-1", "sealed", 2)


def test_at_line_numbers_an_error():
    with pytest.raises(InputError, match="line 7"), tk.at_line(7):
        tk.parse_date("soon")


def test_a_broken_first_row_is_not_taken_for_more_of_the_column_heading():
    text = "row driver batch source count state\nA-1 AUTH B-7 auth switch 410 PSTED"
    with pytest.raises(InputError, match="line 2"):
        tk.read_rows(section(text), tk.ID, tk.WORD, tk.ID, tk.TEXT, tk.INT, tk.choice("POSTED"))


@pytest.mark.parametrize("variant", ["clean", "single spaces"])
@pytest.mark.parametrize("place", range(4))
def test_a_word_in_place_of_any_cell_never_loses_the_row(variant, place):
    cells = ["E-1", "2026-03-02", "2026-03-04", "OPEN"]
    cells[place] = "unknown"
    text = VARIANTS[variant]("id  seen  due  state\n" + "   ".join(cells))
    with pytest.raises(InputError, match="line 2"):
        tk.read_rows(section(text), tk.ID, tk.DATE, tk.DATE, tk.choice("OPEN"), tk.NOTE)


def test_a_note_with_a_damaged_id_is_refused():
    with pytest.raises(InputError, match="expected an id"):
        tk.read_rows(section("N-?   It holds from today."), tk.ID, tk.NOTE)


def test_ids_of_mixed_forms_are_refused_only_in_a_uniform_table():
    section = tk.split_sections("ROWS\nA-1  5\nA-2  6\nA3  7\n", {"rows": "ROWS"})["rows"]
    assert [row[0] for row in tk.read_rows(section, tk.ID, tk.INT)] == ["A-1", "A-2", "A3"]
    with pytest.raises(InputError, match="line 4"):
        tk.read_rows(section, tk.ID, tk.INT, uniform=True)


def test_two_dashes_are_a_hyphen_only_in_an_id_that_is_printed_elsewhere():
    assert numbered("MG-301, MG--301, M--301")[0].text == "MG-301, MG-301, M--301"


def test_a_dash_in_an_id_is_a_hyphen_and_prose_keeps_its_own():
    text = "EV\u201412, INV\u201326\u2013001\nsee ev \u2013 12\u2014paid\u201420, PAID\u201420.00"
    assert [line.text for line in numbered(text)] == [
        "EV-12, INV-26-001",
        "see ev-12\u2014paid\u201420, PAID\u201420.00",
    ]
