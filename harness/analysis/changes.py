"""Which packs moved between two results of one arm, and whether the move is more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness.analysis.bands import Band, band
from harness.analysis.pairs import Comparison, compare, pair, same_packs
from harness.analysis.scores import counts, measured
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.stats.paired import ALPHA


@dataclass(frozen=True, kw_only=True)
class Moves:
    # After against before, on the headline. None where no pack was scored both times.
    comparison: Comparison | None
    noun: str = "packs"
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
        return self.comparison.p if self.comparison else 1.0

    @property
    def significant_loss(self) -> bool:
        return self.comparison is not None and self.comparison.gain < 0 and self.p < ALPHA


def moves(info: KitInfo, before_rows: Iterable[Row], after_rows: Iterable[Row]) -> Moves:
    """Both sets of rows are of one kit, model and arm. Probes are ignored; repeats set the band."""
    headline, sides = info.measures[0], (list(before_rows), list(after_rows))
    before, after = map(measured, sides)
    results = (counts(after.values(), headline), counts(before.values(), headline))
    found = compare(pair(*results, same_packs(after, before)))
    noun = headline.unit or "packs"
    if found:
        # The earlier repeats are the evidence. Without them, the later ones serve.
        for rows, other in zip(sides, (found.a_right, found.b_right), strict=True):
            if spread := band(headline, rows, found.pairs):
                inside = spread.low <= other <= spread.high
                return Moves(comparison=found, noun=noun, band=spread, inside=inside)
    return Moves(comparison=found, noun=noun)
