"""The confidence at or under which a floor hands a pack to a paid arm.

A pack's value is what sending it gains, less the call's cost. Thresholds are scored forwards
(Dawid 1984), so that no pack has a part in choosing its own.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from math import fsum, inf
from typing import NamedTuple

from harness.core.training import Routing
from harness.stats import jackknife

# With fewer packs than this, a threshold is not worth learning.
FEWEST = 30
_BLOCKS, _TRAIN_ONLY = 10, 2
_CURVE_POINTS = 20


class Outcome(NamedTuple):
    """How one arm did on a pack that it had not learned from."""

    confidence: float | None
    # Higher is better: the score, or less than nothing by what the mistakes cost.
    worth: float
    # What the answer cost to get. None if that is not known.
    usd: float | None
    counts: jackknife.Cluster = ()


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """All that a threshold is learned from."""

    # The packs' ids by cluster, in the order in which they are scored.
    clusters: Sequence[Sequence[str]]
    # By arm and pack.
    arms: Mapping[str, Mapping[str, Outcome]]
    in_dollars: bool
    # How counts make the headline score. None where there is no such score.
    ratio: jackknife.Ratio | None = None
    # What may be given up on each pack in order to send fewer.
    margin: float = 0.0


def is_sent(confidence: float | None, threshold: float) -> bool:
    return confidence is None or confidence <= threshold


def fit(confidences: Sequence[float | None], values: Sequence[float], margin: float = 0.0) -> float:
    """The lowest threshold that is within `margin` a pack of the best. -inf keeps the floor."""
    at: dict[float, list[float]] = defaultdict(list, {-inf: []})
    for confidence, value in zip(confidences, values, strict=True):
        if confidence is not None:
            at[confidence].append(value)
    thresholds = sorted(at)
    totals = list(accumulate(fsum(at[threshold]) for threshold in thresholds))
    enough = max(totals) - margin * len(values) - 1e-9
    return next(t for t, total in zip(thresholds, totals, strict=True) if total >= enough)


def blocks(packs: int) -> list[range]:
    """The places of the packs that are scored. Each block is fitted on all that comes before it."""
    starts = (-(-block * packs // _BLOCKS) for block in range(_TRAIN_ONLY, _BLOCKS + 1))
    return [range(start, stop) for start, stop in pairwise(starts) if stop > start]


def learn_routing(table: HeldOut, first: str, then: str) -> Routing:
    """When `first` should hand a pack to `then`. The table needs `FEWEST` clusters."""
    floor, paid = table.arms[first], table.arms[then]

    def least_sure_first(clusters: Sequence[Sequence[str]]) -> list[tuple[Outcome, Outcome]]:
        def rank(pack: str) -> tuple[float, str]:
            confidence = floor[pack].confidence
            return -inf if confidence is None else confidence, pack

        return [(floor[p], paid[p]) for p in sorted(chain.from_iterable(clusters), key=rank)]

    def threshold(clusters: Sequence[Sequence[str]]) -> float:
        pairs = least_sure_first(clusters)
        return fit([kept.confidence for kept, _ in pairs], _gains(table, pairs), table.margin)

    thresholds: dict[str, float] = {}
    for block in blocks(len(table.clusters)):
        scored = chain.from_iterable(table.clusters[block.start : block.stop])
        thresholds |= dict.fromkeys(scored, threshold(table.clusters[: block.start]))
    sent = sum(is_sent(floor[pack].confidence, at) for pack, at in thresholds.items())
    curve = _curve(table.ratio, least_sure_first(table.clusters)) if table.ratio else ()
    share = round(sent / len(thresholds), 4)
    return Routing(first, thresholds, threshold(table.clusters), share, curve)


def _gains(table: HeldOut, pairs: Sequence[tuple[Outcome, Outcome]]) -> list[float]:
    """What handing over each pack in turn is worth."""
    if table.in_dollars:
        return [sent.worth - kept.worth - (sent.usd or 0.0) for kept, sent in pairs]
    if table.ratio is None:
        return [sent.worth - kept.worth for kept, sent in pairs]
    return [step * len(pairs) for step in _score_steps(table.ratio, pairs)[1:]]


def _curve(
    ratio: jackknife.Ratio, pairs: Sequence[tuple[Outcome, Outcome]]
) -> tuple[tuple[float, float, float | None], ...]:
    """For each share of the packs that might be sent: the score, and the cost of a pack."""
    scores = list(accumulate(_score_steps(ratio, pairs)))
    spent = [0.0, *accumulate(sent.usd or 0.0 for _, sent in pairs)]
    priced, count = all(sent.usd is not None for _, sent in pairs), len(pairs)
    return tuple(
        (round(n / count, 4), round(scores[n], 4), round(spent[n] / count, 9) if priced else None)
        for n in (count * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1))
    )


def _score_steps(ratio: jackknife.Ratio, pairs: Sequence[tuple[Outcome, Outcome]]) -> list[float]:
    """The floor's score on these packs, and then how it moves as each in turn is handed over."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for name, *counts in jackknife.merged(kept.counts for kept, _ in pairs):
        totals[name] = counts
    classes = {name for name, (tp, _, fn) in totals.items() if tp + fn} or {""}
    steps = [fsum(ratio(*totals[name]) for name in classes) / len(classes)]
    for kept, sent in pairs:
        touched = {counts[0] for counts in (*kept.counts, *sent.counts)} & classes
        before = fsum(ratio(*totals[name]) for name in touched)
        for sign, cluster in ((-1, kept.counts), (1, sent.counts)):
            for name, *counts in cluster:
                totals[name] = [t + sign * c for t, c in zip(totals[name], counts, strict=True)]
        steps.append((fsum(ratio(*totals[name]) for name in touched) - before) / len(classes))
    return steps
