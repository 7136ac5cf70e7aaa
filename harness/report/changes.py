"""Which packs moved between two results of one arm, and whether the move is more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness.report import words
from harness.report.analysis.bands import Band, band
from harness.report.analysis.pairs import Comparison, compare, pair, same_packs
from harness.report.analysis.scores import counts, measured
from harness.report.record import KitInfo, Row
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

    def describe(self) -> str:
        found = self.comparison
        if found is None:
            return "no pack was scored both times on the same input"
        size = "not significant"
        if self.p < ALPHA:
            size = "a significant loss" if self.significant_loss else "a significant gain"
        said = (
            f"{found.b_right:,} -> {found.a_right:,} of {found.total:,} {self.noun} right: "
            f"{_named(self.fixed, 'fixed')}, {_named(self.broken, 'broken')}, "
            f"{words.p_is(self.p)}, {size}"
        )
        return f"{said}; {self.against_band()}" if self.band else said

    def against_band(self) -> str:
        if self.band is None:
            return ""
        return (
            f"{'inside' if self.inside else 'outside'} the band of {self.band.low:,} to "
            f"{self.band.high:,} from {len(self.band.scores)} repeats"
        )


def _named(packs: tuple[str, ...], what: str) -> str:
    return f"{len(packs):,} {what}" + (f" ({words.listed(packs, limit=5)})" if packs else "")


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
