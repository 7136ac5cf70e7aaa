import pytest

from harness import InputError
from harness.kits.network_fee import kit
from support.network_fee import pack_with, text_with


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("SV-2     2026-02-01", "SV-1     2026-02-01", "repeated"),
        ("R-4  SV-2", "R-3  SV-2", "repeated"),
        ("A-2  AUTH", "A-1  AUTH", "repeated"),
        ("L2  ZZ-20", "L1  ZZ-20", "repeated"),
        ("R-4  SV-2", "R-4  SV-8", "not in the register"),
        ("40         HELD", "40         PARKED", "cannot read"),
        ("0.0300 ", "0.03001 ", "decimal places"),
        ("TOTAL   90.00", "TOTAL   90.01", "add up to 90.00"),
        ("2026-04-09", "04/09/2026", "ambiguous"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, cause):
    with pytest.raises(InputError, match=cause) as caught:
        pack_with((old, new))
    assert caught.value.line == text_with().partition(old)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ("BT-12 was voided on 04/10/2026.", "ambiguous"),
        (" ".join(f"BT-{n}" for n in range(101)), "more than 100 ids"),
    ],
    ids=["date", "ids"],
)
def test_a_note_that_cannot_be_read_safely_is_refused(note, cause):
    with pytest.raises(InputError, match=cause) as caught:
        pack_with(notes=[note])
    assert caught.value.line == text_with().count("\n") + 1


def test_a_missing_section_is_named():
    with pytest.raises(InputError, match="INVOICE LINES"):
        pack_with(("-- INVOICE LINES --", ""))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "Fee check, März\n" + text.replace("INVOICE LINES", "Invoice lines (copy)"),
        lambda text: text.replace("2026-04-09", "9 April 2026  (close of day)"),
        lambda text: text.replace("1,200 ", "+1200 ").replace("A-1 ", "a-1 "),
        lambda text: text.replace("was voided", "was\n    voided"),
    ],
)
def test_layout_changes_nothing(change):
    text = text_with(notes=["BT-12 was voided."])
    assert kit.parse(change(text)) == kit.parse(text)


@pytest.mark.parametrize(
    ("status", "verdict"), [("SCHEDULE-VERSION", "SCHEDULE-VERSION"), ("QUERY", "RATE-VARIANCE")]
)
def test_the_desk_floor_repeats_the_printed_check(status, verdict):
    pack = pack_with(("RATE CHECK      PASS", "RATE CHECK      FAIL  (L1)"), ("RECONCILED", status))
    assert kit.arm("desk").answer(pack)["verdict"] == verdict
