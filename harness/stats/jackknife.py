"""Precision, recall and F1 by cluster: a delete-one jackknife (Quenouille 1956; Tukey 1958).

Each end of an interval is padded with one average cluster that goes against it, in the spirit of
Agresti and Min (2005). Without that, arms that seldom differ would get almost no width.
Partial credit is the recall of (credit, 0, credit missed).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import fsum, sqrt
from typing import NamedTuple

from harness.stats.distributions import ALPHA, t_quantile, t_tail
from harness.stats.intervals import Interval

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
    """Add up the clusters. A `Counter` stands for each of its clusters so many times."""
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


def score(clusters: Iterable[Cluster], ratio: Ratio) -> float:
    """The mean over the classes in the key. Counts are pooled: it is never a mean over packs."""
    totals = [merged(clusters)]
    return _Pool(totals, ratio, _key_counts(totals)).score


class Padded(NamedTuple):
    estimate: float
    error: float


def _padding(sizes: Mapping[str, float], share: float, *, right: bool) -> Cluster:
    average = ((name, size * share) for name, size in sizes.items())
    return tuple((name, h, 0.0, 0.0) if right else (name, 0.0, h, h) for name, h in average)


def _standard_error(changes: Sequence[tuple[float, int]]) -> float:
    """The jackknife's error, from each change that deleting a cluster makes and how many do."""
    size = sum(times for _, times in changes)
    mean = fsum(change * times for change, times in changes) / size
    squares = fsum((change - mean) * (change - mean) * times for change, times in changes)
    return sqrt((size - 1) / size * squares)


def _sides(pairs: Counter[tuple[Cluster, Cluster]]) -> tuple[Counter[Cluster], Counter[Cluster]]:
    a, b = Counter[Cluster](), Counter[Cluster]()
    for (x, y), times in pairs.items():
        a[x] += times
        b[y] += times
    return a, b


def _padded(pairs: Counter[tuple[Cluster, Cluster]], ratio: Ratio) -> Padded:
    """A's score less B's, with one more cluster that A gets wholly wrong and B wholly right."""
    (a, b), share = _sides(pairs), 1 / pairs.total()
    # One key gives both arms the same counts, unless it accepts several values.
    ours, theirs = _key_counts(a), _key_counts(b)
    wrong, right = _padding(ours, share, right=False), _padding(theirs, share, right=True)
    of_a, of_b = (
        _Pool(a + Counter([wrong]), ratio, ours),
        _Pool(b + Counter([right]), ratio, theirs),
    )
    every = (*pairs.items(), ((wrong, right), 1))
    changes = [(of_a.change_without(x) - of_b.change_without(y), times) for (x, y), times in every]
    return Padded(of_a.score - of_b.score, _standard_error(changes))


class Paired:
    """A's score less B's, on the same clusters. The interval and p always agree."""

    def __init__(self, a: Sequence[Cluster], b: Sequence[Cluster], *, ratio: Ratio) -> None:
        self._pairs, self._ratio, self._df = Counter(zip(a, b, strict=True)), ratio, len(a) - 1
        ours, theirs = _sides(self._pairs)
        self.value = score(ours, ratio) - score(theirs, ratio)

    @cached_property
    def sides(self) -> tuple[Padded, Padded] | None:
        """A's lead and B's, each padded against it. None where they can give no interval."""
        if self._df + 1 < FEWEST_CLUSTERS:
            return None
        turned = Counter({(y, x): times for (x, y), times in self._pairs.items()})
        ahead, behind = _padded(self._pairs, self._ratio), _padded(turned, self._ratio)
        return (ahead, behind) if min(ahead.error, behind.error) >= 1e-12 else None

    def interval(self, alpha: float = ALPHA) -> Interval | None:
        if self.sides is None:
            return None
        t = t_quantile(alpha / 2, self._df)
        low, behind = (max(-1.0, side.estimate - t * side.error) for side in self.sides)
        return Interval(low, -behind)

    @property
    def p(self) -> float:
        """The two-sided p-value, which is 1 where there is no interval."""
        if self.sides is None:
            return 1.0
        return min(1.0, 2 * t_tail(max(s.estimate / s.error for s in self.sides), self._df))


def interval(clusters: Sequence[Cluster], ratio: Ratio) -> Interval | None:
    """The 95% interval of one arm's score."""
    counted = Counter(clusters)
    sizes = _key_counts(counted)
    if len(clusters) < FEWEST_CLUSTERS or not sizes:
        return None
    # At least one whole item of the key, or five right out of five would look certain.
    share = 1 / min(len(clusters), fsum(sizes.values()))
    t, ends = t_quantile(ALPHA / 2, len(clusters) - 1), []
    for sign in (-1, 1):
        spread = counted + Counter([_padding(sizes, share, right=sign > 0)])
        pool = _Pool(spread, ratio, sizes)
        error = _standard_error([(pool.change_without(c), times) for c, times in spread.items()])
        ends.append(pool.score + sign * t * error)
    return Interval(max(0.0, ends[0]), min(1.0, ends[1]))
