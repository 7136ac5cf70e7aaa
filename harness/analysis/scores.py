"""An arm's score: on a measure, and on each field."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.analysis.measures import Tally, cluster_counts, one_each, ratio_of, tallies, tally
from harness.core.grading import Measure
from harness.records.rows import SCORED, Row
from harness.stats import jackknife
from harness.stats.intervals import Interval, clustered_rate, wilson


class Count(NamedTuple):
    """So many right, of so many packs or units."""

    right: int
    total: int


@dataclass(frozen=True)
class Score:
    rate: float
    # None with too few clusters.
    interval: Interval | None
    packs: int
    # None for a measure, such as F1, that is no count of right answers.
    count: Count | None
    # A share of right answers that is estimated from a sample.
    estimated: bool = False


def measured(rows: Iterable[Row], repeat: int = 0) -> dict[str, Row]:
    """By pack, the clean cases of one repeat that have a result, with or without a key."""
    return {r.pack: r for r in rows if r.status in SCORED and r.repeat == repeat and not r.probe}


def same_packs(a: Mapping[str, Row], b: Mapping[str, Row]) -> list[str]:
    """The packs that both have, with the same text and key."""
    return sorted(pack for pack, row in a.items() if pack in b and b[pack].input == row.input)


def count(row: Row, measure: Measure) -> Count | None:
    """Count what is right on the measure's fields, in its slice or not. None without a key."""
    if (found := tally(row, replace(measure, metric="", label=""))) is None:
        return None
    ((_, right, _, wrong),) = found.counts
    return Count(int(right), int(right + wrong))


def score(results: Iterable[Tally], measure: Measure) -> Score | None:
    """Pool the tallies into a score and its interval. None where there are none."""
    if not (found := list(results)):
        return None
    clusters = cluster_counts(found, {one.pack: one.cluster for one in found if one.cluster})
    ratio = ratio_of(measure)
    rate = jackknife.score(clusters, ratio)
    if not measure.right_or_wrong:
        return Score(rate, jackknife.interval(clusters, ratio), len(found), None)
    counts = [(int(right), int(right + wrong)) for ((_, right, _, wrong),) in clusters]
    whole = Count(*map(sum, zip(*counts, strict=True)))
    interval = wilson(*whole) if one_each(measure, clusters) else clustered_rate(counts)
    return Score(rate, interval, len(found), whole)


def score_rows(rows: Iterable[Row], measure: Measure, *, raw: bool = False) -> Score | None:
    return score(tallies(rows, measure, raw=raw).values(), measure)


def field_scores(rows: Iterable[Row], *, raw: bool = False) -> dict[str, Score]:
    """Score each field by itself. One that is graded by unit counts its units."""
    graded: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for name in {check.field for check in (row.before_station if raw else row.checks)}:
            graded[name].append(row)
    found = {n: score_rows(graded[n], Measure(n, (n,), unit="units"), raw=raw) for n in graded}
    return {name: total for name, total in found.items() if total}
