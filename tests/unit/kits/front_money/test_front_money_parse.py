import pytest

from harness import InputError
from harness.kits.front_money.parse import parse
from support.front_money import DEPOSIT, text_of

TEXT = text_of([(DEPOSIT, "slip filed")], notes=["Card on file."])


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("PATRON ACCOUNT NOTES", "OTHER", 14, "section .* is missing"),
        ("  dormancy window  30\n", "", 1, "'dormancy window' is missing"),
        ("window  30", "window  -30", 3, "cannot be negative"),
        ("end  2026-06-30", "end  2026-03-31", 6, "ends before its start"),
        ("DEPOSIT  500.00  W", "TRANSFER  500.00  W", 8, "cannot read this row"),
        ("500.00  B", "5OO.00  B", 11, "cannot read this row"),
        ("B-0100  POSTED", "B-0100  VOID", 11, "expected 'POSTED'"),
        ("500.00  W", "-500.00  W", 8, "is negative"),
        ("2026-06-20", "06/05/2026", 8, "ambiguous"),
        ("slip filed", "voided 06/07/2026", 8, "ambiguous"),
        ("Card on file", "Dispute closed 06/07/2026", 13, "ambiguous"),
        ("ledger movements  1", "ledger movements  2", 16, "2 ledger movements are reported"),
    ],
)
def test_bad_input_names_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse(TEXT.replace(old, new))
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1000.00", "+1,000.00   brought forward"),
        ("2026-06-20", "20 June 2026"),
        ("slip filed", "slip\n            filed"),
        ("R-11", "r-11"),
        ("  ", "\t"),
        ("PATRON ACCOUNT NOTES", "\nPatron account notes (newest last)\n"),
    ],
)
def test_other_spellings_read_the_same(old, new):
    assert parse(TEXT.replace(old, new)) == parse(TEXT)


def test_the_count_may_leave_out_late_rows():
    text = text_of([DEPOSIT, "R-12  2026-07-02  DRAW  5.00"])
    assert parse(text.replace("movements  2", "movements  1")) == parse(text)
