"""The six graded fields, the two measures, and the two mistakes that are counted apart."""

from collections.abc import Iterator

from harness import Attempt, Check, Field, Measure, compare, set_field
from harness.toolkit import same_cents

from .rules import NOT_HELD, RECONCILED


def _plain(ids: object) -> object:
    if isinstance(ids, list):
        return {str(name).strip().upper() for name in ids}
    return ids.strip().upper() if isinstance(ids, str) else ids


def _ids(name: str) -> Field:
    """An id, or a set of them. The parser puts ids in upper case, and a key need not."""

    def grade(attempt: Attempt) -> Check:
        return compare(name, attempt.answer, attempt.key, same=lambda a, b: _plain(a) == _plain(b))

    return Field(name, grade)


def _amount(attempt: Attempt) -> Check:
    return compare("recomputed_amount", attempt.answer, attempt.key, same=same_cents)


FIELDS = (
    _ids("schedule_version"),
    _ids("schedule_rows"),
    _ids("activity"),
    Field("recomputed_amount", _amount),
    set_field("exceptions"),
    Field("verdict"),
)
MEASURES = (
    Measure("all six right", tuple(field.name for field in FIELDS)),
    Measure("verdict right", ("verdict",)),
)


def tally(attempt: Attempt) -> Iterator[str]:
    got, expected = attempt.answer.get("verdict"), attempt.key.get("verdict")
    if got == RECONCILED and expected not in (RECONCILED, None):
        yield "false RECONCILED"
    if expected == NOT_HELD and got != NOT_HELD:
        yield "missed block"
