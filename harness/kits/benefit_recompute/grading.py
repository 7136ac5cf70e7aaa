"""Seven fields for each month, five for the period, and what is counted from them."""

from collections.abc import Iterator, Mapping
from typing import Any

from harness import Attempt, Check, Field, Measure, compare, set_field

from .rules import AS_ISSUED, FLAGS, NO_VERSION
from .station import by_period, notices_named
from .workpaper import Workpaper

Entry = Mapping[str, Any]


def _months(attempt: Attempt) -> Iterator[tuple[str, Entry, Entry]]:
    """Each month of the key, with the answer's. One that the answer left out is empty."""
    given = by_period(attempt.answer)
    for expected in attempt.key.get("periods") or ():
        yield str(expected["period"]), given.get(expected["period"], {}), expected


def _version(attempt: Attempt) -> Iterator[Check]:
    """The parser puts versions in lower case, so a key's "V2" must equal the engine's "v2"."""

    def same(got: object, expected: object) -> bool:
        if isinstance(got, str) and isinstance(expected, str):
            return got.lower() == expected.lower()
        return got == expected

    for unit, got, key in _months(attempt):
        yield compare("version_applied", got, key, same=same, unit=unit)


def _monthly(name: str) -> Field:
    def grade(attempt: Attempt) -> list[Check]:
        return [compare(name, got, key, unit=unit) for unit, got, key in _months(attempt)]

    return Field(name, grade, needs="periods")


def _right_lines(paper: Workpaper, expected: Entry) -> dict[str, str]:
    """The lines that may be quoted, by name. A key that names no notice accepts any of them."""
    if expected["finding"] != NO_VERSION:
        return {f"row {m.period}": m.line for m in paper.months if m.period == expected["period"]}
    named = expected.get("evidence")
    return {n.id: n.line for n in (notices_named(paper, named) if named else paper.notices)}


def _evidence(attempt: Attempt) -> Iterator[Check]:
    for unit, got, expected in _months(attempt):
        lines = {} if expected["finding"] == AS_ISSUED else _right_lines(attempt.pack.doc, expected)
        check = compare("evidence", got, {"evidence": " or ".join(lines) or None}, unit=unit)
        if lines:
            quote = got.get("evidence")
            check = check._replace(ok=any(attempt.quotes(quote, line) for line in lines.values()))
        yield check


_BY_VALUE = ("cap_exempt", "finding", "basis", "recomputed_amount", "difference")
FIELDS = (
    Field("version_applied", _version, needs="periods"),
    *map(_monthly, _BY_VALUE),
    Field("evidence", _evidence, needs="periods"),
    Field("net_difference"),
    set_field("flagged_periods"),
    Field("total_is_complete"),
    Field("review_route"),
    Field("timeliness"),
)
MEASURES = (
    Measure("months with the right amount", ("recomputed_amount",), unit="months"),
    Measure("whole workpapers right", tuple(field.name for field in FIELDS)),
)


def tally(attempt: Attempt) -> Iterator[str]:
    given = by_period(attempt.answer)
    yield from ("month left out" for m in attempt.pack.doc.months if m.period not in given)
    for _, got, expected in _months(attempt):
        if expected["finding"] in FLAGS and got.get("recomputed_amount") is not None:
            yield "amount given for a month that must be flagged"
        elif expected["finding"] not in FLAGS and got.get("finding") in FLAGS:
            yield "month flagged without need"
