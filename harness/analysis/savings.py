"""What a leaner paid arm saves against another, on the packs that both measured."""

from collections import Counter

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison
from harness.analysis.overview import Analysis
from harness.analysis.scores import same_packs

WHOLE = "whole"


def savings(analysis: Analysis) -> list[Comparison]:
    """Pair each cascade with the arm whose replies it shares, and each other arm with `whole`."""
    paid = {(arm.model, arm.name): arm for arm in analysis.arms if arm.paid and arm.model}
    found = []
    for arm in paid.values():
        other = paid.get((arm.model, arm.info.shares or WHOLE))
        if other is None or other is arm:
            continue
        packs = same_packs(arm.measured, other.measured)
        # A failed call has no usage, and would count as a saving.
        packs = [p for p in packs if "failed" not in (a.measured[p].status for a in (arm, other))]
        if other.cost_on(packs).tokens:
            found.append(Comparison(arm, other, arm.measure, packs))
    return found


def part_sizes(arm: ArmResult) -> dict[str, int]:
    """Characters sent in each prompt part, over all of the arm's packs. The largest is first."""
    sizes: Counter[str] = Counter()
    for row in arm.measured.values():
        sizes.update(row.part_sizes)
    return dict(sorted(sizes.items(), key=lambda part: (-part[1], part[0])))
