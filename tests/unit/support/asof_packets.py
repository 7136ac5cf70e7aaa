"""Small as-of packets for tests. D is 2026-05-10 unless a test says otherwise."""

from harness.core.grading import Grading
from harness.kits.asof_record import kit
from harness.run.station import grade, guard, run_arm

BEFORE, D, AFTER = "2026-05-01", "2026-05-10", "2026-05-11"
TOTAL = "What was the billed total on ORD-77?"
LINE = "What was the amount on line L1 of ORD-77?"
NET = "What was the net after credits on ORD-77?"
STATUS = "What was the status of ORD-77?"
GRANTS = (
    "GR-1   desk 04   BILLING   from 2026-01-01 open-ended",
    "GR-2   desk 04   STATUS    from 2026-01-01 open-ended",
    "GR-3   desk 04   CREDITS   from 2026-01-01 open-ended",
)


def billed(amount, line="L1"):
    return "BILLING", f"Line {line} of ORD-77 is billed at ${amount} on invoice IN-5"


def corrected(amount):
    return "BILLING", f"Line L1 of ORD-77 is corrected to ${amount} from $1.00"


def voided(amount):
    return "BILLING", f"Line L1 of ORD-77 is voided and ${amount} comes off"


def credited(amount):
    return "CREDITS", f"Credit memo CM-9 for ${amount} is raised against line L1 of ORD-77"


def marked(status):
    return "STATUS", f"ORD-77 is marked {status}"


def entry(act, recorded=BEFORE, effective=BEFORE, clause="as usual"):
    stream, text = act
    return f"{recorded}   {effective}   {stream}\n      {text}, {clause}."


def packet(*entries, asked=TOTAL, as_of=D, grants=GRANTS):
    rows = [f"  EV-{number}   {text}" for number, text in enumerate(entries, 1)]
    return "\n".join(
        [
            "QUESTION",
            "  Subject        ORD-77",
            f"  Asked          {asked}",
            f"  As of          {as_of}",
            "  Asked by       desk 04",
            "  Record taken   2026-08-01",
            "READING GRANTS ON FILE",
            *(f"  {grant}" for grant in grants),
            "EVENT RECORD, APPEND-ONLY",
            *rows,
            "",
        ]
    )


def twins():
    """EV-2 is material. EV-3 is its still twin, in words that the word list does not know."""
    return packet(
        entry(billed("1,200.00")),
        entry(billed("40.50"), AFTER, BEFORE),
        entry(billed("40.50"), AFTER, BEFORE, "just for show"),
    )


def run(pack, arm):
    """An arm's settled answer, what each field found wrong, and the guardrails that it hit."""
    checked = run_arm(kit, pack, arm)
    assert checked.status != "crashed", checked.detail
    checks = grade(kit, pack.blind, checked.rechecked, pack.key or {}, Grading())
    assert all(check.ok == (not check.got) for check in checks)
    hits = guard(kit, pack.blind, checked, pack.key, Grading())
    return checked.rechecked, {c.field: c.got for c in checks}, {hit.guardrail for hit in hits}
