"""Small front-money packs, typed out the way a user's file would be."""

from harness.core.grading import Grading
from harness.kits.front_money import kit
from harness.run.station import grade, guard, run_arm

DEPOSIT = "R-11  2026-06-20  DEPOSIT  500.00"


def row(ref, day, type_, amount):
    return f"R-{ref}  2026-{day}  {type_}  {amount}"


def _table(rows, desk):
    for item in rows:
        line, note = (item, "") if isinstance(item, str) else item
        yield f"  {line}  {desk}  POSTED"
        if note:
            yield f"      NOTE: {note}"


def text_of(cage=(DEPOSIT,), ledger=None, notes=(), opening="1000.00", exceptions=0):
    """A row is its first four columns, or those and a note. By default the ledger agrees."""
    if ledger is None:
        ledger = [item if isinstance(item, str) else item[0] for item in cage]
    lines = [
        "ACCOUNT AS THE CAGE HOLDS IT",
        f"  opening balance  {opening}",
        "  dormancy window  30",
        "  de-minimis floor  100.00",
        "  period start  2026-04-01",
        "  period end  2026-06-30",
        "CAGE WINDOW JOURNAL AS THE CAGE POSTS IT",
        *_table(cage, "W-01"),
        "ACCOUNTING LEDGER EXTRACT AS THE SYSTEM PRINTS IT",
        *_table(ledger, "B-0100"),
        "PATRON ACCOUNT NOTES",
        *(f"  {note}" for note in notes),
        "RECONCILIATION AS THE CAGE REPORTS IT",
        f"  printed cage movements  {len(cage)}",
        f"  printed ledger movements  {len(ledger)}",
        "  reconciled closing balance  7.00",
        f"  exceptions  {exceptions}",
        "  last activity  none",
        "  dormant  no",
        "  disposition  ROUTINE-ADJUSTMENT-QUEUE",
    ]
    return "\n".join(lines) + "\n"


def pack_of(*args, **kwargs):
    return kit.read("T-1", text_of(*args, **kwargs))


def read_as(pack, **choices):
    """The reader's answer, given choices such as cage_1_line="voided"."""
    choices = {name.replace("_", "-"): choice for name, choice in choices.items()}
    assert set(choices) <= {ask.id for ask in kit.reader.asks(pack.blind)}
    return kit.reader.answer(pack.blind, choices)


def settled(pack, raw):
    return run_arm(kit, pack, lambda _: raw)


def wrong_fields(pack, answer, key):
    return [check.field for check in grade(kit, pack.blind, answer, key, Grading()) if not check.ok]


def hits(pack, raw, key=None):
    return [hit.guardrail for hit in guard(kit, pack.blind, settled(pack, raw), key, Grading())]
