"""How far an arm's score moves when nothing changes but the repeat number."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from harness.analysis.pairs import same_packs
from harness.analysis.scores import counts, measured
from harness.core.grading import Measure
from harness.records.rows import Row


@dataclass(frozen=True)
class Band:
    # Right on the same packs, once for each repeat that covers them all.
    scores: tuple[int, ...]
    total: int
    packs: int
    # Packs whose result differs between repeats.
    unsteady: tuple[str, ...]

    @property
    def low(self) -> int:
        return min(self.scores)

    @property
    def high(self) -> int:
        return max(self.scores)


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
    base = counts((first[p] for p in first if packs is None or p in packs), measure)
    runs = [base]
    for repeat in sorted(repeats):
        again = measured(repeats[repeat], repeat)
        results = counts((again[p] for p in same_packs(again, first) if p in base), measure)
        if len(results) == len(base):
            runs.append(results)
    if len(runs) < 2 or not base:
        return None
    return Band(
        scores=tuple(sum(result.right for result in run.values()) for run in runs),
        total=sum(result.total for result in base.values()),
        packs=len(base),
        unsteady=tuple(sorted(p for p in base if len({run[p].right for run in runs}) > 1)),
    )
