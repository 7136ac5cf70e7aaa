"""The gates at which the stages of a chain pass a pack on.

A pack's value is what sending it gains, less the calls' cost. No pack has a part in choosing
its own gates: they are learned from the packs before it (Dawid 1984).
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise, product
from math import fsum, inf
from typing import NamedTuple, TypeVar

from harness.core.arms import Arm
from harness.core.routing import Gate, Routing, Signal, is_disputed
from harness.stats import jackknife

T = TypeVar("T")
# With fewer packs than this, a threshold is not worth learning.
FEWEST = 30
_BLOCKS, _TOO_EARLY = 10, 2
_CURVE_POINTS = 20


class Outcome(NamedTuple):
    """How one arm did on a pack that it had not learned from."""

    signal: Signal
    # Higher is better: the score, or less than nothing by what the mistakes cost.
    worth: float
    # What the answer cost to get. None if that is not known.
    usd: float | None
    counts: jackknife.Cluster = ()
    # How many paid stages were asked.
    calls: int = 0


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """All that a gate is learned from."""

    # The packs' ids by cluster, in the order in which they are scored.
    clusters: Sequence[Sequence[str]]
    # By arm and pack.
    arms: Mapping[str, Mapping[str, Outcome]]
    in_dollars: bool
    # How counts make the headline score. None where there is no such score.
    ratio: jackknife.Ratio | None = None
    # The least gain that is worth a call on every pack. Without stakes, it is a call's cost.
    margin: float = 0.0
    # Packs that teach nothing, and so can be scored with the gates that ship.
    others: Sequence[str] = ()
    # How many disagreements have no label. Until none is left, no pack teaches.
    unlabelled: int = 0


def fit(confidences: Sequence[float | None], values: Sequence[float]) -> float:
    """The lowest threshold with the largest sum of values. -inf keeps the floor."""
    at: dict[float, list[float]] = defaultdict(list, {-inf: []})
    for confidence, value in zip(confidences, values, strict=True):
        if confidence is not None:
            at[confidence].append(value)
    thresholds = sorted(at)
    totals = list(accumulate(fsum(at[threshold]) for threshold in thresholds))
    enough = max(totals) - 1e-9
    return next(t for t, total in zip(thresholds, totals, strict=True) if total >= enough)


def folds(items: Sequence[T]) -> Iterator[tuple[Sequence[T], Sequence[T]]]:
    """Each block, and what its gates are learned from.

    The first two have too little before them, and learn from all the others. If every block did,
    their scores would lean on each other enough to make false wins too common.
    """
    starts = (-(-block * len(items) // _BLOCKS) for block in range(_BLOCKS + 1))
    for block, (start, stop) in enumerate(pairwise(starts)):
        later = items[stop:] if block < _TOO_EARLY else ()
        yield items[start:stop], [*items[:start], *later]


# One pack's outcome at each stage.
Stages = Sequence[Outcome]


def learn_routing(table: HeldOut, stages: Sequence[Arm]) -> Routing:
    """When each stage should pass a pack on. The table needs `FEWEST` clusters."""
    columns = [table.arms[stage.name] for stage in stages]

    def rows(clusters: Sequence[Sequence[str]]) -> list[Stages]:
        return [[one[pack] for one in columns] for pack in sorted(chain.from_iterable(clusters))]

    by_pack: dict[str, tuple[Gate, ...]] = {}
    for scored, training in folds(table.clusters):
        gates = _gates(table, stages, rows(training))
        by_pack |= dict.fromkeys(chain.from_iterable(scored), gates)
    sent = sum(gates[0].passes_on(columns[0][pack].signal) for pack, gates in by_pack.items())
    every = rows(table.clusters)
    shipped = _gates(table, stages, every)
    ranked = sorted(every, key=lambda row: _rank(shipped[0], row[0].signal))
    pairs = [(row[0], _from(1, shipped, row)) for row in ranked]
    # With no confidence there is no order in which to send more, and so no curve.
    rated = shipped[0].unrated or any(row[0].signal.confidence is not None for row in every)
    curve = _curve(table.ratio, pairs) if table.ratio and rated else ()
    stops = {
        pack: stages[_stop(0, gates, [one[pack] for one in columns])].name
        for pack, gates in by_pack.items()
    }
    by_pack |= dict.fromkeys(table.others, shipped)
    return Routing(stages[0].name, by_pack, shipped, round(sent / len(every), 4), curve, stops)


def _gates(table: HeldOut, stages: Sequence[Arm], rows: Sequence[Stages]) -> tuple[Gate, ...]:
    """Fit each gate in turn with the others held still: the last first, as if all reached it."""
    gates = [Gate(inf)] * (len(stages) - 1)
    # The second round fits the later gates on just the packs that reach them.
    for _ in range(1 if len(gates) == 1 else 2):
        for place in reversed(range(len(gates))):
            gates[place] = _gate(table, rows, gates, place, stages[place].paid)
    return tuple(gates)


def _gate(
    table: HeldOut, rows: Sequence[Stages], gates: Sequence[Gate], place: int, paid: bool
) -> Gate:
    here = [row for row in rows if _stop(0, gates, row) >= place]
    others = [_from(0, gates, row) for row in rows if _stop(0, gates, row) < place]
    signals = [(row[place].signal, [one.signal for one in row[:place]]) for row in here]
    pairs = [(row[place], _from(place + 1, gates, row)) for row in here]

    def fitted(gate: Gate) -> tuple[float, Gate]:
        """The most that this gate can gain, and the gate with its threshold."""
        forced = [n for n, seen in enumerate(signals) if gate.passes_on(*seen)]
        open_to = replace(gate, threshold=inf)
        free = {n for n, seen in enumerate(signals) if open_to.passes_on(*seen)} - {*forced}
        order = [*forced, *sorted(free, key=lambda n: (_rank(gate, signals[n][0]), n))]
        still = [*others, *(pairs[n][0] for n in sorted({*range(len(pairs))} - {*order}))]
        gains = _gains(table, [pairs[n] for n in order], still)
        given, values = fsum(gains[: len(forced)]), gains[len(forced) :]
        sureness = [_rank(gate, signals[n][0]) for n in order[len(forced) :]]
        best = fit(sureness, values)
        gained = given + fsum(v for sure, v in zip(sureness, values, strict=True) if sure <= best)
        return round(gained, 9), replace(gate, threshold=None if best == -inf else best)

    # A model seldom gives a confidence, so its lack of one says nothing.
    plain = Gate(by_risk=any(seen.risk is not None for seen, _ in signals), unrated=not paid)
    # Of choices that gain the same, the first is taken.
    unanswered = (True, False) if any(seen.answer is None for seen, _ in signals) else (True,)
    disputed = (False, True) if any(is_disputed(*seen) for seen in signals) else (False,)
    choices = (replace(plain, unanswered=a, disputed=b) for a, b in product(unanswered, disputed))
    return max(map(fitted, choices), key=lambda found: found[0])[1]


def _rank(gate: Gate, signal: Signal) -> float:
    sureness = gate.sureness(signal)
    return -inf if sureness is None or signal.unfamiliar else sureness


def _stop(start: int, gates: Sequence[Gate], row: Stages) -> int:
    """The stage that keeps a pack which has reached `start`."""
    for place in range(start, len(gates)):
        gate, earlier = gates[place], (one.signal for one in row[:place])
        if gate.threshold != inf and not gate.passes_on(row[place].signal, earlier):
            return place
    return len(gates)


def _from(start: int, gates: Sequence[Gate], row: Stages) -> Outcome:
    """How a pack ends once it has reached `start`, at the cost of every stage from there on."""
    stop = _stop(start, gates, row)
    asked = row[start : stop + 1]
    prices = [one.usd for one in asked]
    usd = None if None in prices else fsum(filter(None, prices))
    return row[stop]._replace(usd=usd, calls=sum(one.calls for one in asked))


def _gains(
    table: HeldOut, pairs: Sequence[tuple[Outcome, Outcome]], still: Sequence[Outcome]
) -> list[float]:
    """What passing on each pack in turn is worth, while other packs stay as they are."""
    if table.in_dollars:
        return [sent.worth - kept.worth - (sent.usd or 0.0) for kept, sent in pairs]
    if table.ratio is None:
        gains = [sent.worth - kept.worth for kept, sent in pairs]
    else:
        count = len(pairs) + len(still)
        gains = [step * count for step in _score_steps(table.ratio, pairs, still)[1:]]
    return [gain - table.margin * sent.calls for gain, (_, sent) in zip(gains, pairs, strict=True)]


def _curve(
    ratio: jackknife.Ratio, pairs: Sequence[tuple[Outcome, Outcome]]
) -> tuple[tuple[float, float, float | None], ...]:
    """For each share of the packs that might be sent: the score, and the cost of a pack."""
    scores = list(accumulate(_score_steps(ratio, pairs)))
    first = fsum(kept.usd or 0.0 for kept, _ in pairs)
    spent = list(accumulate((sent.usd or 0.0 for _, sent in pairs), initial=first))
    priced, count = all(one.usd is not None for pair in pairs for one in pair), len(pairs)
    return tuple(
        (round(n / count, 4), round(scores[n], 4), round(spent[n] / count, 9) if priced else None)
        for n in (count * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1))
    )


def _score_steps(
    ratio: jackknife.Ratio, pairs: Sequence[tuple[Outcome, Outcome]], still: Sequence[Outcome] = ()
) -> list[float]:
    """The score with every pack kept, and then how it moves as each pair's is passed on."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    at_first = (*still, *(kept for kept, _ in pairs))
    for name, *counts in jackknife.merged(one.counts for one in at_first):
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
