"""Which packs moved between two results of one arm, and whether the move is more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from harness.analysis.bands import Band, band
from harness.analysis.measures import tallies
from harness.analysis.pairs import Comparison, paired, same_packs
from harness.analysis.scores import measured
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.stats.paired import ALPHA


@dataclass(frozen=True, kw_only=True)
class Moves:
    # After against before, on the headline. None where no pack was scored both times.
    comparison: Comparison | None
    band: Band | None = None
    # Whether the other result lies in the band. None where no repeats set one.
    inside: bool | None = None

    @property
    def fixed(self) -> tuple[str, ...]:
        return self.comparison.won if self.comparison else ()

    @property
    def broken(self) -> tuple[str, ...]:
        return self.comparison.lost if self.comparison else ()

    @property
    def p(self) -> float:
        return self.comparison.test.p if self.comparison else 1.0

    @property
    def significant_loss(self) -> bool:
        return self.comparison is not None and self.comparison.test.value < 0 and self.p < ALPHA


def moves(info: KitInfo, before_rows: Iterable[Row], after_rows: Iterable[Row]) -> Moves:
    """Both sets of rows are of one kit, model and arm. Probes are ignored; repeats set the band."""
    headline, sides = info.measures[0], (list(before_rows), list(after_rows))
    before, after = map(measured, sides)
    results = (tallies(after.values(), headline), tallies(before.values(), headline))
    found = paired(*results, headline, same_packs(after, before))
    if found and info.sampled is not None:
        # The labelled packs are a fair test only if the answers to the others are unchanged.
        whole = all(after[pack].given == before[pack].given for pack in same_packs(after, before))
        return Moves(comparison=replace(found, untestable=not whole))
    if found:
        # The earlier repeats are the evidence. Without them, the later ones serve.
        for rows, other in zip(sides, (found.a, found.b), strict=True):
            if spread := band(headline, rows, found.ours):
                inside = spread.low.rate <= other.rate <= spread.high.rate
                return Moves(comparison=found, band=spread, inside=inside)
    return Moves(comparison=found)
