"""What each pack adds to a measure, from rows alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import fsum
from operator import attrgetter
from typing import NamedTuple, TypeVar

from harness.core.counting import Counts
from harness.core.grading import Check, Measure
from harness.records.rows import Row
from harness.stats import jackknife
from harness.stats.jackknife import Cluster
from harness.stats.overlap import design_effect

T = TypeVar("T")
_GRADE = attrgetter("field", "ok", "unit")


class Tally(NamedTuple):
    """What one pack adds to a measure."""

    pack: str
    # Empty for a pack that is a cluster by itself.
    cluster: str
    counts: Cluster
    # From 0 to 1: how much of the pack is right.
    share: float


def ratio_of(measure: Measure) -> jackknife.Ratio:
    if measure.metric.endswith("f1"):
        return jackknife.f1
    return jackknife.precision if measure.metric == "precision" else jackknife.recall


def _units_right(checks: Sequence[Check], measure: Measure) -> tuple[int, int]:
    if not measure.unit:
        return all(check.ok for check in checks), 1
    units = {check.unit for check in checks if check.unit} or {""}
    wrong = {check.unit for check in checks if not check.ok}
    # A check with no unit is about the whole pack, and so about each of its units.
    return 0 if "" in wrong else len(units - wrong), len(units)


def tally(row: Row, measure: Measure) -> Tally | None:
    """Count a row on a measure. None if the key has none of its fields, or the row predates it."""
    checks = [c for c in row.checks if c.field in measure.fields]
    if not checks:
        return None
    counted = row.counts
    right: float
    if measure.right_or_wrong:
        right, total = _units_right(checks, measure)
    else:
        right = sum(check.ok for check in checks if check.field not in counted)
        right += fsum(counted[name].credit for name in measure.fields if name in counted)
        total = len(checks)
    if measure.right_or_wrong or measure.metric == "partial-credit":
        return Tally(row.pack, row.cluster, (("", right, 0, total - right),), right / total)
    macro, classes = measure.metric == "macro-f1", []
    for name in dict.fromkeys(check.field for check in checks):
        if name not in counted or (found := counted[name].classes) is None:
            return None
        classes += [
            (f"{name}={label}" if macro else "", tp, fp, fn)
            for label, tp, fp, fn in found
            if measure.label in ("", label)
        ]
    counts = tuple(classes) if macro or len(classes) < 2 else jackknife.merged([tuple(classes)])
    return Tally(row.pack, row.cluster, counts, right / total)


def tallies(rows: Iterable[Row], measure: Measure, *, raw: bool = False) -> dict[str, Tally]:
    if raw:
        rows = (replace(row, checks=row.before_station, counts=_raw_counts(row)) for row in rows)
    # Most packs are graded in one of a few ways, and each way is worked out once.
    ways: dict[object, Tally | None] = {}
    found = {}
    for row in rows:
        if measure.where and measure.where not in row.slices:
            continue
        way = (*map(_GRADE, row.checks), *row.counts.items())
        if (one := ways.get(way)) is None:
            one = ways[way] = tally(row, measure)
        if one:
            found[row.pack] = Tally(row.pack, row.cluster, one.counts, one.share)
    return found


def _raw_counts(row: Row) -> Mapping[str, Counts]:
    return row.raw_counts if row.raw_counts or row.raw_checks else row.counts


def extreme(found: Tally, measure: Measure, *, right: bool) -> Tally:
    """The same pack, as an arm that got it wholly right or wholly wrong would add it."""
    sizes = [(name, tp + fn) for name, tp, _, fn in found.counts] or [("", 0)]
    if right:
        return found._replace(counts=tuple((name, n, 0, 0) for name, n in sizes), share=1.0)
    # Where the key holds nothing, the way to be wrong is to give something.
    gives = measure.metric not in ("partial-credit", "recall") and not measure.right_or_wrong
    counts = tuple((name, 0, max(n, 1) if gives else 0, n) for name, n in sizes)
    return found._replace(counts=counts, share=0.0)


def _by_cluster(values: Mapping[str, T], clusters: Mapping[str, str]) -> Iterable[list[T]]:
    groups = defaultdict(list)
    for pack, value in values.items():
        groups[clusters.get(pack) or (pack,)].append(value)
    return groups.values()


def cluster_means(values: Mapping[str, float], clusters: Mapping[str, str]) -> list[float]:
    """The mean of each cluster's packs, in the order that the clusters come in."""
    if not clusters:
        return list(values.values())
    return [fsum(group) / len(group) for group in _by_cluster(values, clusters)]


def wording_effect(
    values: Mapping[str, float], clusters: Mapping[str, str], alike: Sequence[Sequence[str]]
) -> float:
    """How many times as much the mean varies, because these groups of packs share a wording."""
    if not alike:
        return 1.0
    names = {pack: clusters.get(pack) or f"\0{pack}" for pack in values}
    means = zip(dict.fromkeys(names.values()), cluster_means(values, clusters), strict=True)
    groups = ([names[pack] for pack in packs if pack in names] for packs in alike)
    return design_effect(dict(means), groups)


def cluster_counts(found: Sequence[Tally], clusters: Mapping[str, str]) -> list[Cluster]:
    """The total counts of each cluster's packs, in the order that the clusters come in."""
    if not clusters:
        return [one.counts for one in found]
    groups = _by_cluster({one.pack: one.counts for one in found}, clusters)
    return [counts[0] if len(counts) == 1 else jackknife.merged(counts) for counts in groups]


def one_each(measure: Measure, clusters: Iterable[Cluster]) -> bool:
    """Whether every cluster is a single thing that is right or wrong."""
    return measure.right_or_wrong and all(tp + fn == 1 for ((_, tp, _, fn),) in clusters)
