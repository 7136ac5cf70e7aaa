"""Two arms on the same packs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from harness.analysis.arms import ArmResult
from harness.analysis.scores import Count, counts
from harness.core.grading import Measure
from harness.records.rows import Row
from harness.stats.intervals import Interval, clustered_difference, newcombe
from harness.stats.paired import mcnemar_mid_p, sign_flip_p

Pairs = Mapping[str, tuple[Count, Count]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A against B. With units, a pack is won or lost on its count of right units."""

    pairs: Pairs
    won: tuple[str, ...]
    lost: tuple[str, ...]
    # The tied packs: wholly right in both arms, and not.
    both: int
    neither: int
    a_right: int
    b_right: int
    total: int
    # Exact McNemar, or with units the test that flips whole packs.
    p: float
    # None with units.
    mid_p: float | None
    # For A's rate minus B's.
    interval: Interval

    @property
    def packs(self) -> int:
        return len(self.pairs)

    @property
    def gain(self) -> int:
        return self.a_right - self.b_right


def same_packs(a: Mapping[str, Row], b: Mapping[str, Row]) -> list[str]:
    """The packs that both have, with the same text and key."""
    return sorted(pack for pack, row in a.items() if pack in b and b[pack].input == row.input)


def pair(a: Mapping[str, Count], b: Mapping[str, Count], packs: Collection[str]) -> Pairs:
    return {pack: (a[pack], b[pack]) for pack in packs if pack in a and pack in b}


def compare(pairs: Pairs) -> Comparison | None:
    if not pairs:
        return None
    won = tuple(pack for pack, (a, b) in pairs.items() if a.right > b.right)
    lost = tuple(pack for pack, (a, b) in pairs.items() if a.right < b.right)
    both = sum(a.right == a.total == b.right == b.total for a, b in pairs.values())
    neither = len(pairs) - both - len(won) - len(lost)
    moves = [(a.right - b.right, max(a.total, b.total)) for a, b in pairs.values()]
    total = sum(units for _, units in moves)
    plain = total == len(pairs)
    cells = (both, len(won), len(lost), neither)
    return Comparison(
        pairs=pairs,
        won=won,
        lost=lost,
        both=both,
        neither=neither,
        a_right=sum(a.right for a, _ in pairs.values()),
        b_right=sum(b.right for _, b in pairs.values()),
        total=total,
        p=sign_flip_p(difference for difference, _ in moves),
        mid_p=mcnemar_mid_p(len(won), len(lost)) if plain else None,
        interval=newcombe(*cells) if plain else clustered_difference(moves),
    )


def headline_pairs(a: ArmResult, b: ArmResult) -> Pairs:
    return pair(a.headline, b.headline, same_packs(a.measured, b.measured))


def every_pair(a: ArmResult, b: ArmResult, measure: Measure) -> Pairs:
    """On a measure's fields, over all packs: those outside its slice too."""
    ours, theirs = (counts(arm.measured.values(), replace(measure, where="")) for arm in (a, b))
    return pair(ours, theirs, same_packs(a.measured, b.measured))


def within(pairs: Pairs, arm: ArmResult, slice: str) -> Pairs:
    return {pack: two for pack, two in pairs.items() if slice in arm.measured[pack].slices}
