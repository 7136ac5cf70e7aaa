"""From an account to the text of its file."""

from harness.toolkit import format_cents

from .account import Account, Movement
from .parse import HEADINGS
from .rules import CAGE, LEDGER, PROCEDURE, Source

RULE = "=" * 78
NO_NOTES = "(none)"
_DESKS = {CAGE: "WINDOW", LEDGER: "BATCH"}


def render(account: Account, *, pack_id: str, casino: str, number: str, authority: int) -> str:
    """`number` is the patron account's id, and `authority` the limit that no rule uses."""
    panel = account.panel
    opened = account.start.replace(year=account.start.year - 2, day=1 + account.opening % 28)
    counts = {s: sum(row.source == s for row in account.movements) for s in (CAGE, LEDGER)}
    lines = [
        RULE,
        f"{'FRONT-MONEY ACCOUNT RECONCILIATION FILE':<59}{pack_id}",
        f"Property: {casino} (invented)",
        f"Patron account: {number}   Period: {account.start} to {account.end}"
        f"   Procedure: {PROCEDURE}",
        RULE,
        "",
        HEADINGS["account"],
        _labelled("account id", number),
        _labelled("account type", "FRONT MONEY"),
        _labelled("opened", opened),
        _labelled("status", "ACTIVE"),
        _labelled("opening balance", format_cents(account.opening)),
        _labelled("dormancy window", account.window_days) + "   days",
        _labelled("de-minimis floor", format_cents(account.de_minimis)),
        _labelled("routine adjustment authority", format_cents(authority)),
        _labelled("period start", account.start),
        _labelled("period end", account.end),
        "",
        *_table(account, CAGE),
        *_table(account, LEDGER),
        HEADINGS["notes"],
        *(f"  {note}" for note in account.notes or (NO_NOTES,)),
        "",
        HEADINGS["panel"],
        _labelled("printed cage movements", counts[CAGE]),
        _labelled("printed ledger movements", counts[LEDGER]),
        _labelled("reconciled closing balance", format_cents(panel.closing)),
        _labelled("exceptions", panel.exceptions),
        _labelled("last activity", panel.last_activity or "none"),
        _labelled("dormant", "yes" if panel.dormant else "no"),
        _labelled("disposition", panel.disposition),
        RULE,
    ]
    return "\n".join(lines) + "\n"


def _labelled(label: str, value: object) -> str:
    return f"  {label}  {value!s:>{43 - len(label)}}"


def _columns(ref: str, day: object, type_: str, amount: str, desk: str, *rest: str) -> str:
    status, memo = rest
    return f"  {ref:<9}  {day!s:<10}  {type_:<10}  {amount:>11}  {desk:<6}  {status}   {memo}"


def _row(row: Movement) -> list[str]:
    amount = format_cents(row.cents)
    printed = _columns(row.ref, row.day, row.type, amount, row.desk, "POSTED", row.memo).rstrip()
    return [printed, f"      NOTE: {row.note}"] if row.note else [printed]


def _table(account: Account, source: Source) -> list[str]:
    return [
        HEADINGS[source],
        _columns("REF", "DATE", "TYPE", "AMOUNT", _DESKS[source], "STATUS", "MEMO"),
        *(line for row in account.movements if row.source == source for line in _row(row)),
        "",
    ]
