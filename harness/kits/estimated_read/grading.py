"""The seven graded fields, the measures, and the kinds of mistake worth counting."""

from collections.abc import Iterator, Mapping

from harness import Attempt, Check, Field, Measure, compare

from .answer import DRIFT_FIELDS, TRUE_UP_FIELDS
from .drift import BROKEN, EXPLAINED, PERSISTENT
from .station import cited_id
from .trueup import DEFECTIVE


def _is_located(attempt: Attempt, cite: Mapping[str, str]) -> bool:
    line = attempt.pack.doc.lines.get(cited_id(cite))
    return line is not None and attempt.quotes(cite["line"], line)


def grade_cites(attempt: Attempt) -> Check:
    """The ids must be the key's, as a set, and each quote must be that id's line."""
    if "cites" not in attempt.answer:
        return compare("cites", attempt.answer, attempt.key)
    expected = sorted({id.strip().upper() for id in attempt.key["cites"] or ()})
    got = sorted(
        {
            cited_id(cite) + ("" if _is_located(attempt, cite) else " (quote not located)")
            for cite in attempt.answer["cites"]
        }
    )
    return Check("cites", got == expected, got, expected)


def tally(attempt: Attempt) -> Iterator[str]:
    answer, key = attempt.answer, attempt.key
    got, expected = answer.get("drift_verdict"), key.get("drift_verdict")
    if got and expected and got != expected:
        if got in PERSISTENT:
            yield "false drift alarm"
        if expected in PERSISTENT:
            yield "drift missed"
        if got in (BROKEN, EXPLAINED):
            yield "event wrongly accepted"
        if expected in (BROKEN, EXPLAINED):
            yield "real event missed"
    if key.get("rebill_status") == DEFECTIVE and answer.get("adjustment_kwh") is not None:
        yield "adjustment on a defective read"
    for cite in answer.get("cites", ()):
        if not _is_located(attempt, cite):
            yield "quote not located"


FIELDS = (*TRUE_UP_FIELDS, "drift_verdict", "drift_cause", Field("cites", grade_cites))
MEASURES = (Measure("drift call", DRIFT_FIELDS), Measure("true-up", TRUE_UP_FIELDS))
