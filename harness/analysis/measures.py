"""What each pack adds to a measure, and the paired test of two arms on it, from rows alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from operator import attrgetter
from typing import NamedTuple

from harness.core.counting import Counts
from harness.core.grading import Check, Measure
from harness.records.rows import Row
from harness.stats import jackknife
from harness.stats.intervals import Interval, newcombe
from harness.stats.jackknife import Cluster
from harness.stats.paired import mcnemar_exact

_GRADE = attrgetter("field", "ok", "unit")


class Tally(NamedTuple):
    """What one pack adds to a measure."""

    pack: str
    # Empty for a pack that is a cluster by itself.
    cluster: str
    counts: Cluster
    # From 0 to 1: how much of the pack is right.
    share: float


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A's score less B's. With no interval, p is 1."""

    value: float
    interval: Interval | None
    p: float
    # Whether this is exact McNemar with Newcombe's 95% interval, and not the jackknife.
    exact: bool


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
    """None where the key holds none of the measure's fields, or the row predates the measure."""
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
    return found._replace(
        counts=tuple((name, 0, gives * max(n, 1), n) for name, n in sizes), share=0.0
    )


def cluster_means(values: Mapping[str, float], clusters: Mapping[str, str]) -> list[float]:
    """One value a cluster, in the order of the packs' ids."""
    groups = defaultdict(list)
    for pack in sorted(values):
        groups[clusters.get(pack) or (pack,)].append(values[pack])
    return [fsum(group) / len(group) for group in groups.values()]


def cluster_counts(found: Sequence[Tally]) -> list[Cluster]:
    """The counts of each cluster, in the order that the clusters come in."""
    if not any(map(attrgetter("cluster"), found)):
        return [one.counts for one in found]
    groups = defaultdict(list)
    for place, one in enumerate(found):
        groups[one.cluster or place].append(one.counts)
    return [
        counts[0] if len(counts) == 1 else jackknife.merged(counts) for counts in groups.values()
    ]


def paired_counts(
    a: Mapping[str, Tally], b: Mapping[str, Tally], packs: Sequence[str]
) -> tuple[list[Cluster], list[Cluster]]:
    """By A's clusters, since two runs may have grouped the packs otherwise."""
    ours, theirs = [a[pack] for pack in packs], [b[pack] for pack in packs]
    alike = (
        y if x.cluster == y.cluster else y._replace(cluster=x.cluster)
        for x, y in zip(ours, theirs, strict=True)
    )
    return cluster_counts(ours), cluster_counts(list(alike))


def one_each(measure: Measure, clusters: Iterable[Cluster]) -> bool:
    """Whether every cluster is a single thing that is right or wrong."""
    return measure.right_or_wrong and all(tp + fn == 1 for ((_, tp, _, fn),) in clusters)


def difference(
    a: Mapping[str, Tally], b: Mapping[str, Tally], measure: Measure
) -> Difference | None:
    """Over the packs that both have. None if there are none."""
    if not (packs := [pack for pack in a if pack in b]):
        return None
    ours, theirs = paired_counts(a, b, packs)
    test = jackknife.Paired(ours, theirs, ratio=ratio_of(measure))
    interval: Interval | None
    if exact := one_each(measure, [*ours, *theirs]):
        table = Counter((a[pack].share, b[pack].share) for pack in packs)
        won, lost = table[1, 0], table[0, 1]
        interval, p = newcombe(table[1, 1], won, lost, table[0, 0]), mcnemar_exact(won, lost)
    else:
        interval, p = test.interval(), test.p
    return Difference(value=test.value, interval=interval, p=p, exact=exact)
