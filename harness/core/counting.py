"""Count what a graded field adds to precision, recall, F1 and partial credit."""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Any, NamedTuple

from harness.core.accepted import alternatives, first_accepted
from harness.core.grading import ABSENT, Attempt, Check, Field, PartlyRight, class_name
from harness.values.tree import ANYTHING, ValueType

# A class, with its true positives, false positives and false negatives.
ClassCount = tuple[str, int, int, int]


class Counts(NamedTuple):
    """What one field of one pack adds to the measures."""

    # Out of one for each of the field's checks.
    credit: float
    # None where no measure asked for them.
    classes: tuple[ClassCount, ...] | None = None

    @property
    def totals(self) -> tuple[int, int, int]:
        return _totals(self.classes or ())

    def __str__(self) -> str:
        credit = f"credit {self.credit:g}"
        if not self.classes:
            return credit
        right, wrong, missed = self.totals
        return f"{right} right, {wrong} wrongly given, {missed} missed; {credit}"


def _totals(found: Sequence[ClassCount]) -> tuple[int, int, int]:
    return sum(c[1] for c in found), sum(c[2] for c in found), sum(c[3] for c in found)


def _is_nothing(value: Any, kind: ValueType) -> bool:
    return kind.is_null(value) or value in ("", ABSENT)


def _items(
    field: Field, got: Any, expected: Any, kind: ValueType, by_value: bool
) -> Iterator[ClassCount]:
    """Count single values, an object's entries and a list's members. Null is no item."""

    def named(value: Any, kind: ValueType) -> str:
        is_class = kind.choices or (by_value and not isinstance(first_accepted(value), dict | list))
        return class_name(value) if is_class else ""

    if options := alternatives(expected):
        readings = [list(_items(field, got, option, kind, by_value)) for option in options]
        yield from min(readings, key=lambda found: sum(fp + fn - tp for _, tp, fp, fn in found))
        return
    held = type(got if _is_nothing(expected, kind) else expected)
    if held not in (dict, list) or kind.is_tuple:
        if not _is_nothing(expected, kind) and field.same(got, expected, kind):
            yield named(expected, kind), 1, 0, 0
            return
        if not _is_nothing(got, kind):
            yield named(got, kind), 0, 1, 0
        if not _is_nothing(expected, kind):
            yield named(expected, kind), 0, 0, 1
        return
    got, expected = (side if isinstance(side, held) else held() for side in (got, expected))
    if held is dict:
        for name, ours, theirs, inner in field.entries(got, expected, kind):
            yield from ((name, *found[1:]) for found in _items(field, ours, theirs, inner, False))
        return
    found, extra, missed = field.members(got, expected, kind)
    yield from ((named(member, kind.item()), 1, 0, 0) for member in found)
    yield from ((named(member, kind.item()), 0, 1, 0) for member in extra)
    yield from ((named(member, kind.item()), 0, 0, 1) for member in missed)


def _items_of(field: Field, check: Check, attempt: Attempt, by_value: bool) -> list[ClassCount]:
    got, expected = check.got, check.expected
    if field.by_type:
        return list(_items(field, got, expected, field.kind, by_value))
    if expected is None and not check.unit and got in (None, ABSENT) and field.name in attempt.key:
        got, expected = attempt.answer.get(field.name), attempt.key[field.name]
    kind = ANYTHING if check.unit and field.kind.has_parts else field.kind
    # A grader's own word stands over the comparison of the values that it shows.
    found = list(
        _items(field, first_accepted(expected) if check.ok else got, expected, kind, by_value)
    )
    if check.ok or any(fp or fn for _, _, fp, fn in found):
        return found
    return [(name, 0, 1, 1) for name, *_ in found] or [("", 0, int(got != ABSENT), 1)]


def count_field(
    field: Field, checks: Sequence[Check], attempt: Attempt, by_value: bool | None
) -> Counts:
    """A field's credit and class counts, from its checks on one pack.

    `by_value` makes each value a class, and is None where no measure needs the items.
    """
    credits: list[float] = []
    classes: dict[str, list[ClassCount]] = {}
    for check in checks:
        found = [] if by_value is None else _items_of(field, check, attempt, by_value)
        for item in found:
            classes.setdefault(item[0], []).append(item)
        if isinstance(check, PartlyRight):
            credits.append(check.credit)
        elif check.ok or not field.by_type:
            credits.append(check.ok)
        else:
            tp, fp, fn = _totals(found)
            credits.append(tp / (tp + max(fp, fn)) if tp else 0)
    totals = tuple((name, *_totals(items)) for name, items in sorted(classes.items()))
    return Counts(round(fsum(credits), 6), None if by_value is None else totals)
