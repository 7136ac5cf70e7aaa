"""Counting right answers: by pack, by measure and by field."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from harness.core.grading import Check, Measure
from harness.records.rows import SCORED, Row
from harness.stats.intervals import Interval, clustered_rate, wilson


class Count(NamedTuple):
    """One pack's result: 0 or 1 of 1, or so many of its units."""

    right: int
    total: int


_RIGHT, _WRONG = Count(1, 1), Count(0, 1)


@dataclass(frozen=True)
class Score:
    right: int
    total: int
    packs: int
    interval: Interval

    @property
    def rate(self) -> float:
        return self.right / self.total


def measured(rows: Iterable[Row], repeat: int = 0) -> dict[str, Row]:
    """By pack, the clean cases of one repeat that have a result, with or without a key."""
    return {r.pack: r for r in rows if r.status in SCORED and r.repeat == repeat and not r.probe}


def count(checks: Iterable[Check], measure: Measure) -> Count | None:
    """None where the key holds none of the measure's fields."""
    fields = measure.fields
    if not measure.unit:
        results = [check.ok for check in checks if check.field in fields]
        return (_RIGHT if all(results) else _WRONG) if results else None
    counted = [check for check in checks if check.field in fields]
    if not counted:
        return None
    units = {check.unit for check in counted if check.unit} or {""}
    wrong = {check.unit for check in counted if not check.ok}
    # A check with no unit is about the whole pack, and so about each of its units.
    return Count(0 if "" in wrong else len(units - wrong), len(units))


def counts(rows: Iterable[Row], measure: Measure, *, raw: bool = False) -> dict[str, Count]:
    found = (
        (row.pack, count(row.before_station if raw else row.checks, measure))
        for row in rows
        if not measure.where or measure.where in row.slices
    )
    return {pack: result for pack, result in found if result}


def score(results: Collection[Count]) -> Score | None:
    """None where nothing was measured. Packs that hold several units are clusters."""
    if not results:
        return None
    right, total = sum(c.right for c in results), sum(c.total for c in results)
    interval = wilson(right, total) if total == len(results) else clustered_rate(list(results))
    return Score(right, total, len(results), interval)


def field_scores(rows: Iterable[Row], *, raw: bool = False) -> dict[str, Score]:
    """Each field's score. A field that is graded by unit counts its units."""
    results: dict[str, list[Count]] = defaultdict(list)
    for row in rows:
        oks: dict[str, list[bool]] = defaultdict(list)
        for check in row.before_station if raw else row.checks:
            oks[check.field].append(check.ok)
        for name, found in oks.items():
            one = _RIGHT if found[0] else _WRONG
            results[name].append(one if len(found) == 1 else Count(sum(found), len(found)))
    return {name: total for name, found in results.items() if (total := score(found))}
