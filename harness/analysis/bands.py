"""How far an arm's score moves when nothing changes but the repeat number."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from harness.analysis.measures import tallies
from harness.analysis.scores import Score, measured, same_packs, score
from harness.core.grading import Measure
from harness.records.rows import Row


@dataclass(frozen=True)
class Band:
    # On the same packs, once for each repeat that covers them all.
    scores: tuple[Score, ...]
    # Packs whose result differs between repeats.
    unsteady: tuple[str, ...]

    @property
    def low(self) -> Score:
        return min(self.scores, key=lambda found: found.rate)

    @property
    def high(self) -> Score:
        return max(self.scores, key=lambda found: found.rate)


def band(
    measure: Measure, rows: Iterable[Row], packs: Collection[str] | None = None
) -> Band | None:
    """One arm's band, on these packs or on all of its own. None without two whole repeats."""
    repeats: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        repeats[row.repeat].append(row)
    if len(repeats) < 2:
        return None
    first = measured(repeats.pop(0, []))
    base = tallies((first[p] for p in first if packs is None or p in packs), measure)
    runs = [base]
    for repeat in sorted(repeats):
        again = measured(repeats[repeat], repeat)
        results = tallies((again[p] for p in same_packs(again, first) if p in base), measure)
        if len(results) == len(base):
            runs.append(results)
    if len(runs) < 2 or not base:
        return None
    return Band(
        scores=tuple(found for run in runs if (found := score(run.values(), measure))),
        unsteady=tuple(sorted(p for p in base if len({run[p].share for run in runs}) > 1)),
    )
