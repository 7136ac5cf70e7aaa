"""Any measure's score, and the paired test of two arms on it, from rows alone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

from harness.core.grading import Check, Measure
from harness.records.rows import Row
from harness.stats import jackknife
from harness.stats.intervals import Interval, clustered_rate, newcombe, wilson
from harness.stats.jackknife import Cluster
from harness.stats.paired import mcnemar_exact


class Tally(NamedTuple):
    """What one pack adds to a measure."""

    pack: str
    # Empty for a pack that is a cluster by itself.
    cluster: str
    counts: Cluster
    # From 0 to 1: how much of the pack is right.
    share: float


@dataclass(frozen=True, kw_only=True)
class Estimate:
    value: float
    # None where there are too few clusters for one.
    interval: Interval | None
    packs: int
    clusters: int
    # Packs, units, items or credit: those that are right, those given, and those in the key.
    right: float
    given: float
    total: float


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A's score less B's. With no interval, p is 1."""

    value: float
    interval: Interval | None
    p: float
    packs: int
    clusters: int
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


def tally(row: Row, measure: Measure, *, raw: bool = False) -> Tally | None:
    """None where the key holds none of the measure's fields, or the row predates the measure."""
    checks = [c for c in (row.before_station if raw else row.checks) if c.field in measure.fields]
    if not checks:
        return None
    counted = row.raw_counts if raw and (row.raw_counts or row.raw_checks) else row.counts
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
    inside = (row for row in rows if not measure.where or measure.where in row.slices)
    return {row.pack: found for row in inside if (found := tally(row, measure, raw=raw))}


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


def _grouped(clusters: Mapping[str, str]) -> list[list[str]]:
    """The packs of each cluster, in the order of their ids."""
    groups = defaultdict(list)
    for pack, cluster in sorted(clusters.items()):
        groups[cluster or (pack,)].append(pack)
    return list(groups.values())


def cluster_means(values: Mapping[str, float], clusters: Mapping[str, str]) -> list[float]:
    """One value a cluster, as the statistics of money, many arms and betting take them."""
    groups = _grouped({pack: clusters.get(pack, "") for pack in values})
    return [fsum(values[pack] for pack in group) / len(group) for group in groups]


def cluster_counts(packs: Collection[str], *arms: Mapping[str, Tally]) -> list[list[Cluster]]:
    """For each arm, the counts of each cluster of these packs."""
    first = arms[0]
    if not any(first[pack].cluster for pack in packs):
        return [[found[pack].counts for pack in packs] for found in arms]
    groups = _grouped({pack: first[pack].cluster for pack in packs})
    return [[_pooled([found[pack].counts for pack in g]) for g in groups] for found in arms]


def _pooled(counts: Sequence[Cluster]) -> Cluster:
    return counts[0] if len(counts) == 1 else jackknife.merged(counts)


def _one_each(measure: Measure, clusters: Iterable[Cluster]) -> bool:
    """Whether every cluster is a single thing that is right or wrong."""
    return measure.right_or_wrong and all(tp + fn == 1 for ((_, tp, _, fn),) in clusters)


def estimate(found: Iterable[Tally], measure: Measure) -> Estimate | None:
    """None where nothing was measured."""
    if not (by_pack := {one.pack: one for one in found}):
        return None
    [clusters] = cluster_counts(by_pack, by_pack)
    totals, ratio = jackknife.merged(clusters), ratio_of(measure)
    tp, fp, fn = (fsum(float(counts[place]) for counts in totals) for place in (1, 2, 3))
    if _one_each(measure, clusters):
        interval: Interval | None = wilson(int(tp), len(clusters))
    elif measure.right_or_wrong:
        interval = clustered_rate([(int(a), int(a + b)) for ((_, a, _, b),) in clusters])
    else:
        interval = jackknife.interval(clusters, ratio)
    return Estimate(
        value=jackknife.score([totals], ratio),
        interval=interval,
        packs=len(by_pack),
        clusters=len(clusters),
        right=tp,
        given=tp + fp,
        total=tp + fn,
    )


def difference(
    a: Mapping[str, Tally], b: Mapping[str, Tally], measure: Measure
) -> Difference | None:
    """Over the packs that both have. None if there are none."""
    if not (packs := [pack for pack in a if pack in b]):
        return None
    ours, theirs = cluster_counts(packs, a, b)
    test = jackknife.Paired(ours, theirs, ratio=ratio_of(measure))
    interval: Interval | None
    if exact := _one_each(measure, [*ours, *theirs]):
        table = Counter((a[pack].share, b[pack].share) for pack in packs)
        won, lost = table[1, 0], table[0, 1]
        interval, p = newcombe(table[1, 1], won, lost, table[0, 0]), mcnemar_exact(won, lost)
    else:
        interval, p = test.interval(), test.p
    return Difference(
        value=test.value, interval=interval, p=p, packs=len(packs), clusters=len(ours), exact=exact
    )
