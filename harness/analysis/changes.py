"""Which packs moved between two results of one arm, and whether the move is more than noise."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from harness.analysis.bands import Band, band
from harness.analysis.comparison import Comparison, compare
from harness.analysis.gathering import gather
from harness.analysis.scores import same_packs
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.records.runs import KitRun
from harness.stats.distributions import ALPHA


@dataclass(frozen=True)
class Moves:
    # After against before, on the headline.
    comparison: Comparison
    band: Band | None = None
    # Whether the other result lies in the band. None where no repeats set one.
    inside: bool | None = None

    @property
    def significant(self) -> bool:
        return self.comparison.p is not None and self.comparison.p < ALPHA

    @property
    def significant_loss(self) -> bool:
        return self.significant and self.comparison.difference < 0


def moves(info: KitInfo, before_rows: Iterable[Row], after_rows: Iterable[Row]) -> Moves | None:
    """Compare two sets of rows of one arm. None where no pack was scored both times."""
    arms = [arm for rows in (before_rows, after_rows) for arm in gather(KitRun(info, tuple(rows)))]
    if len(arms) < 2:
        return None
    before, after = arms
    packs = same_packs(after.measured, before.measured)
    if not (found := compare(after, before, after.measure, packs, disputed_only=True)):
        return None
    if info.sampled is not None:
        # The labelled packs are a fair test only if the answers to the others are unchanged.
        same = all(after.measured[pack].given == before.measured[pack].given for pack in packs)
        return Moves(replace(found, testable=same))
    # An early stop went by the arm's lead over the bar, and not over its own other result.
    found = replace(found, testable=True)
    # The earlier repeats are the evidence. Without them, the later ones serve.
    for arm, other in ((before, found.a), (after, found.b)):
        if spread := band(after.measure, arm.rows, set(found.packs)):
            return Moves(found, spread, spread.low.rate <= other.rate <= spread.high.rate)
    return Moves(found)
