"""Two arms on the same packs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from harness.analysis.arms import ArmResult
from harness.analysis.measures import Difference, Tally, difference, tallies
from harness.analysis.scores import Score, score
from harness.core.grading import Measure
from harness.records.rows import Row
from harness.stats.paired import mcnemar_mid_p


@dataclass(frozen=True)
class Comparison:
    """A against B, with no correction for other comparisons. Both hold the same packs."""

    measure: Measure
    ours: Mapping[str, Tally]
    theirs: Mapping[str, Tally]
    # If the results decided which packs are here, as when buying stopped early, no test holds.
    untestable: bool = False

    @cached_property
    def cells(self) -> dict[str, tuple[str, ...]]:
        """The packs that are wholly right in both, more right in one, and tied with misses."""
        found: dict[str, list[str]] = {"both": [], "a": [], "b": [], "neither": []}
        for pack, ours in self.ours.items():
            a, b = ours.share, self.theirs[pack].share
            found["a" if a > b else "b" if a < b else "both" if a == 1 else "neither"].append(pack)
        return {cell: tuple(packs) for cell, packs in found.items()}

    @property
    def won(self) -> tuple[str, ...]:
        return self.cells["a"]

    @property
    def lost(self) -> tuple[str, ...]:
        return self.cells["b"]

    @property
    def packs(self) -> int:
        return len(self.ours)

    @cached_property
    def a(self) -> Score:
        return self._score(self.ours)

    @cached_property
    def b(self) -> Score:
        return self._score(self.theirs)

    @cached_property
    def test(self) -> Difference:
        found = difference(self.ours, self.theirs, self.measure)
        assert found
        return replace(found, interval=None, p=1.0) if self.untestable else found

    @property
    def p(self) -> float | None:
        return self.test.p if self.test.interval else None

    @property
    def mid_p(self) -> float | None:
        return (
            mcnemar_mid_p(len(self.won), len(self.lost))
            if self.test.exact and self.test.interval
            else None
        )

    def _score(self, side: Mapping[str, Tally]) -> Score:
        found = score(side.values(), self.measure)
        assert found
        return found


def same_packs(a: Mapping[str, Row], b: Mapping[str, Row]) -> list[str]:
    """The packs that both have, with the same text and key."""
    return sorted(pack for pack, row in a.items() if pack in b and b[pack].input == row.input)


def paired(
    a: Mapping[str, Tally], b: Mapping[str, Tally], measure: Measure, packs: Iterable[str]
) -> Comparison | None:
    both = [pack for pack in packs if pack in a and pack in b]
    return Comparison(measure, {p: a[p] for p in both}, {p: b[p] for p in both}) if both else None


def compare(
    a: ArmResult, b: ArmResult, measure: Measure, packs: Iterable[str] | None = None
) -> Comparison | None:
    """On these packs, or on all that the two share. None where the labelled are no fair sample."""
    if a.kit.sampled is not None:
        return None
    ours, theirs = (
        arm.headline if measure == arm.measure else tallies(arm.measured.values(), measure)
        for arm in (a, b)
    )
    shared = same_packs(a.measured, b.measured) if packs is None else packs
    found = paired(ours, theirs, measure, shared)
    return found and replace(found, untestable=a.stopped_early or b.stopped_early)
