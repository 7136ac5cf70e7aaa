from datetime import date

import pytest

from harness import InputError
from harness.kits.asof_record import kit
from support import asof_packets as p

TEXT = p.packet(p.entry(p.billed("1,200.00")), p.entry(p.marked("ON-HOLD")))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("READING GRANTS ON FILE", "", 11, "is missing"),
        ("the billed total", "the colour", 3, "just one of"),
        ("the billed total", "the status and billed total", 3, "just one of"),
        ("on ORD-77?", "on ORD-78?", 3, "asks about ORD-78"),
        ("2026-05-10", "05/10/2026", 4, "ambiguous"),
        ("STATUS    from 2026-01-01 open-ended", "STATUS from 2026-01-01", 9, "cannot read"),
        ("01 open-ended\nEVENT", "01 to 2025-12-31\nEVENT", 10, "ends before it starts"),
        ("EV-2", "EV-1", 14, "repeated"),
        ("EV-2", "GR-1", 14, "repeated"),
        ("01   STATUS", "01   PAYROLL", 14, "cannot read"),
        ("01   STATUS", "01   CREDITS", 14, "belongs to STATUS"),
        ("ORD-77 is marked", "ORD-78 is marked", 14, "about ORD-78"),
        ("ON-HOLD", "LOST", 14, "must open with"),
        ("1,200.00", "1,200.005", 12, "decimal places"),
    ],
)
def test_bad_input_names_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        kit.parse(TEXT.replace(old, new))
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("EVENT RECORD, APPEND-ONLY", "Event record, append-only (oldest first)"),
        ("   ", "\t"),
        ("2026-05-01", "1 May 2026"),
        ("2026-01-01", "January 1, 2026"),
        ("on invoice", "on\n      invoice"),
        ("billed total", "billed\n                 total"),
        ("desk 04\n", "desk 04  (collections)\n"),
        ("open-ended", "open-ended  (renewed yearly)"),
        ("ON FILE\n", "ON FILE\n  Grants are listed as issued; see GR-1 for the oldest.\n"),
    ],
)
def test_other_layouts_read_the_same(old, new):
    assert kit.parse(TEXT.replace(old, new)) == kit.parse(TEXT)


def test_all_that_follows_the_act_is_the_closing_clause():
    text = p.packet(p.entry(p.corrected("1 250,50"), clause="by café staff.\n   NOTE: A test"))
    (entry,) = kit.parse(text).entries
    assert (entry.cents, entry.recorded) == (125050, date(2026, 5, 1))
    assert entry.clause == "by café staff. A test"
