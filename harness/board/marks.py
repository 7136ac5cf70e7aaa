"""One result as a sign and as words, so that nothing rests on colour."""

from typing import NamedTuple

from harness.analysis.scores import count
from harness.core.grading import Measure
from harness.records.rows import NOT_MEASURED, Row


class Mark(NamedTuple):
    # Also the name of its style.
    kind: str
    sign: str
    words: str


RIGHT = Mark("right", "✓", "right")
WRONG = Mark("wrong", "✗", "wrong")
UNMEASURED = Mark("none", "–", "not measured")
OUTDATED = Mark("none", "old", "out of date: recorded before a change")
_UNGRADED = Mark("plain", "○", "answered, with no key to grade it")
_BY_STATUS = {
    "refused": Mark("plain", "⊘", "refused by code"),
    "stale": Mark("none", "stale", "not measured: the reply is stale"),
    "unreadable": Mark("wrong", "✗ unreadable", "wrong: the reply cannot be read"),
    "crashed": Mark("wrong", "✗ error", "wrong: the arm raised an error"),
    "failed": Mark("wrong", "✗ failed", "the call failed"),
    "scan": Mark("wrong", "✗ scan", "no answer: it is a scan, and the arm reads text"),
}


def mark(row: Row | None, measure: Measure) -> Mark:
    if row and row.status in _BY_STATUS:
        return _BY_STATUS[row.status]
    if row is None or row.status in NOT_MEASURED:
        return UNMEASURED
    found = count(row, measure)
    if found is None:
        return _UNGRADED
    whole = RIGHT if found.right == found.total else WRONG
    if not any(
        check.unit for check in row.checks if measure.unit and check.field in measure.fields
    ):
        return whole
    share = f"{found.right}/{found.total}"
    return Mark(whole.kind, f"{whole.sign} {share}", f"{share} {measure.unit} right")
