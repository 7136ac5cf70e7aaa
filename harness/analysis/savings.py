"""What a leaner paid arm saves against another, on the packs that both measured."""

from dataclasses import dataclass, replace

from harness.analysis.arms import ArmResult
from harness.analysis.costs import Cost, cost_of
from harness.analysis.overview import Analysis
from harness.analysis.pairs import Comparison, compare, same_packs

WHOLE = "whole"


@dataclass(frozen=True, kw_only=True)
class Saving:
    arm: ArmResult
    other: ArmResult
    cost: Cost
    other_cost: Cost
    # Packs on which the arm made any call.
    asked: int
    comparison: Comparison | None


def savings(analysis: Analysis) -> list[Saving]:
    """Each cascade against the arm whose replies it shares, and each other arm against `whole`."""
    paid = {(arm.model, arm.name): arm for arm in analysis.arms if arm.paid and arm.model}
    found = []
    for arm in paid.values():
        other = paid.get((arm.model, arm.info.shares or WHOLE))
        if other is None or other is arm:
            continue
        packs = same_packs(arm.measured, other.measured)
        # A failed call has no usage, and would count as a saving.
        packs = [p for p in packs if "failed" not in (a.measured[p].status for a in (arm, other))]
        cost, other_cost = (
            cost_of(analysis.info, arm.model, (side.measured[pack] for pack in packs))
            for side in (arm, other)
        )
        if other_cost.tokens:
            found.append(
                Saving(
                    arm=arm,
                    other=other,
                    cost=cost,
                    other_cost=other_cost,
                    asked=sum(bool(arm.measured[pack].calls) for pack in packs),
                    comparison=compare(arm, other, replace(analysis.headline, where="")),
                )
            )
    return found


def part_sizes(arm: ArmResult) -> dict[str, int]:
    """Characters sent in each prompt part, over all of the arm's packs. The largest is first."""
    sizes: dict[str, int] = {}
    for row in arm.measured.values():
        for name, size in row.part_sizes.items():
            sizes[name] = sizes.get(name, 0) + size
    return dict(sorted(sizes.items(), key=lambda part: (-part[1], part[0])))
