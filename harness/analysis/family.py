"""Every paid arm against the free ones, with one allowance for all that was tried."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

from harness.analysis.arms import ArmResult
from harness.analysis.contests import Contest, contest
from harness.analysis.pairs import same_packs
from harness.analysis.sequential import bets
from harness.analysis.worth import Worth
from harness.stats.betting import FINAL_ALPHA
from harness.stats.many_arms import SignFlips
from harness.stats.paired import ALPHA


def contests(
    worth: Worth, paid: Sequence[ArmResult], free: Sequence[ArmResult], replaced: int
) -> list[Contest]:
    """The first free arm is the bar. A paid arm that has only part of its packs gets none."""
    info, bar = worth.info, free[0]
    every = sorted(worth.values[bar])
    early = bets(worth, paid, bar, replaced) if info.sequential else {}
    planned = min(info.sequential.planned, len(every)) if info.sequential else 0
    covered: dict[ArmResult, Sequence[str]] = {}
    for arm in paid:
        packs = [p for p in same_packs(arm.measured, bar.measured) if p in worth.values[arm]]
        if arm in early:
            if 0 < planned <= len(early[arm].packs):
                covered[arm] = sorted(early.pop(arm).packs)
        elif arm.complete and (packs == every or (arm.info.first and {*packs} <= {*every})):
            covered[arm] = packs
    tries = _tries(worth, [a for a in covered if covered[a] == every], bar, len(paid) + replaced)
    alpha, tries = FINAL_ALPHA if planned else ALPHA, tries * (1 + len(info.slices))
    found = list(early.values())
    order = [*covered]
    if not worth.is_mean:
        order.sort(key=lambda arm: -arm.score.rate if arm.score else 0)
    for slice in ("", *info.slices):
        for arm in order:
            packs = [p for p in covered[arm] if not slice or slice in bar.measured[p].slices]
            if packs:
                found.append(replace(contest(worth, arm, free, packs, alpha / tries), slice=slice))
                # Holm: each win leaves one fewer claim that could be false.
                tries -= not worth.is_mean and found[-1].better
    return found


def _tries(worth: Worth, whole: Sequence[ArmResult], bar: ArmResult, tried: int) -> float:
    """How many independent tries these come to. Arms that answer alike count as few."""
    if len(whole) < 2 or not worth.is_mean or worth.info.sequential:
        return tried
    packs = sorted(worth.values[bar])
    flips = SignFlips({arm: worth.by_cluster(arm, packs) for arm in (bar, *whole)})
    # Rounded, because the last bits come from the platform's maths library.
    alike = round(ALPHA / 2 / NormalDist().cdf(-flips.critical(bar, whole)), 6)
    return alike + tried - len(whole)
