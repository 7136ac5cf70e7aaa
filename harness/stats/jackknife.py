"""Precision, recall and F1 by cluster: a delete-one jackknife (Quenouille 1956; Tukey 1958).

Each end of an interval is padded with one average cluster that goes against it, in the spirit of
Agresti and Min (2005). Without that, arms that seldom differ would get almost no width.
Partial credit is the recall of (credit, 0, credit missed).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import fsum, sqrt
from typing import NamedTuple

from harness.stats.distributions import t_quantile, t_tail
from harness.stats.intervals import Interval
from harness.stats.paired import ALPHA

FEWEST_CLUSTERS = 10

# For each class that it touches: the name, true positives, false positives and false negatives.
Cluster = tuple[tuple[str, float, float, float], ...]
Ratio = Callable[[float, float, float], float]


def precision(tp: float, fp: float, fn: float) -> float:
    return tp / (tp + fp) if tp > 0 else 0.0


def recall(tp: float, fp: float, fn: float) -> float:
    return tp / (tp + fn) if tp > 0 else 0.0


def f1(tp: float, fp: float, fn: float) -> float:
    return 2 * tp / (2 * tp + fp + fn) if tp > 0 else 0.0


def merged(clusters: Iterable[Cluster]) -> Cluster:
    parts = defaultdict(list)
    for cluster, times in Counter(clusters).items():
        for name, tp, fp, fn in cluster:
            parts[name].append((tp * times, fp * times, fn * times))
    totals = {name: map(fsum, zip(*found, strict=True)) for name, found in parts.items()}
    return tuple((name, tp, fp, fn) for name, (tp, fp, fn) in sorted(totals.items()))


def _key_counts(clusters: Iterable[Cluster]) -> dict[str, float]:
    return {name: tp + fn for name, tp, _, fn in merged(clusters) if tp + fn}


class _Pool:
    """A score, which is the mean of a ratio over fixed classes, and each cluster's pull on it."""

    def __init__(self, clusters: Iterable[Cluster], ratio: Ratio, classes: Iterable[str]) -> None:
        found = {name: (tp, fp, fn) for name, tp, fp, fn in merged(clusters)}
        self._ratio, self._totals = ratio, {name: found.get(name, (0, 0, 0)) for name in classes}
        self._classes = len(self._totals) or 1
        self.score = fsum(ratio(*counts) for counts in self._totals.values()) / self._classes

    def change_without(self, cluster: Cluster) -> float:
        changes = (
            self._ratio(total[0] - tp, total[1] - fp, total[2] - fn) - self._ratio(*total)
            for name, tp, fp, fn in cluster
            if (total := self._totals.get(name))
        )
        return fsum(changes) / self._classes


def score(clusters: Sequence[Cluster], ratio: Ratio) -> float:
    """The mean over the classes in the key. Counts are pooled: it is never a mean over packs."""
    return _Pool(clusters, ratio, _key_counts(clusters)).score


class Padded(NamedTuple):
    estimate: float
    error: float


def _padding(sizes: Mapping[str, float], share: float, *, right: bool) -> Cluster:
    average = ((name, size * share) for name, size in sizes.items())
    return tuple((name, h, 0.0, 0.0) if right else (name, 0.0, h, h) for name, h in average)


def _standard_error(changes: Sequence[tuple[float, int]]) -> float:
    """From each change that deleting a cluster makes, and how many clusters make it."""
    size = sum(times for _, times in changes)
    mean = fsum(change * times for change, times in changes) / size
    squares = fsum((change - mean) * (change - mean) * times for change, times in changes)
    return sqrt((size - 1) / size * squares)


def padded(a: Sequence[Cluster], b: Sequence[Cluster], ratio: Ratio) -> Padded:
    """A's score less B's, with one more cluster that A gets wholly wrong and B wholly right."""
    # One key gives both arms the same counts, unless it accepts several values.
    ours, theirs = _key_counts(a), _key_counts(b)
    a = [*a, _padding(ours, 1 / len(a), right=False)]
    b = [*b, _padding(theirs, 1 / len(b), right=True)]
    of_a, of_b = _Pool(a, ratio, ours), _Pool(b, ratio, theirs)
    pairs = Counter(zip(a, b, strict=True)).items()
    changes = [(of_a.change_without(x) - of_b.change_without(y), times) for (x, y), times in pairs]
    return Padded(of_a.score - of_b.score, _standard_error(changes))


def paired(
    a: Sequence[Cluster], b: Sequence[Cluster], ratio: Ratio, alpha: float = ALPHA
) -> tuple[Interval, float] | None:
    """The interval of A's score less B's, and a two-sided p that always agrees with it."""
    if len(a) < FEWEST_CLUSTERS:
        return None
    ahead, behind, df = padded(a, b, ratio), padded(b, a, ratio), len(a) - 1
    if min(ahead.error, behind.error) < 1e-12:
        return None
    t = t_quantile(alpha / 2, df)
    low, high = ahead.estimate - t * ahead.error, t * behind.error - behind.estimate
    p = 2 * t_tail(max(side.estimate / side.error for side in (ahead, behind)), df)
    return Interval(max(-1.0, low), min(1.0, high)), min(1.0, p)


def interval(clusters: Sequence[Cluster], ratio: Ratio) -> Interval | None:
    """The 95% interval of one arm's score."""
    sizes = _key_counts(clusters)
    if len(clusters) < FEWEST_CLUSTERS or not sizes:
        return None
    # At least one whole item of the key, or five right out of five would look certain.
    share = 1 / min(len(clusters), fsum(sizes.values()))
    t, ends = t_quantile(ALPHA / 2, len(clusters) - 1), []
    for sign in (-1, 1):
        spread = Counter([*clusters, _padding(sizes, share, right=sign > 0)])
        pool = _Pool(spread.elements(), ratio, sizes)
        error = _standard_error([(pool.change_without(c), times) for c, times in spread.items()])
        ends.append(pool.score + sign * t * error)
    return Interval(max(0.0, ends[0]), min(1.0, ends[1]))
