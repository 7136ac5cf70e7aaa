"""Every paid arm against the free ones, with one allowance for all that was tried."""

from collections.abc import Sequence
from statistics import NormalDist

from harness.analysis.arms import ArmResult
from harness.analysis.contests import Contest, contest
from harness.analysis.sequential import bets
from harness.analysis.worth import Worth
from harness.stats.betting import FINAL_ALPHA
from harness.stats.many_arms import SignFlips
from harness.stats.paired import ALPHA


def can_meet(worth: Worth, arm: ArmResult, bar: ArmResult) -> bool:
    """Whether the arm was scored on the bar's own packs, or on all but a few."""
    theirs = bar.measured
    if any(
        pack in theirs and theirs[pack].input != row.input for pack, row in arm.measured.items()
    ):
        return False
    lacking = worth.values[bar].keys() - worth.values[arm].keys()
    return arm.comparable and (bool(arm.info.first) or lacking <= arm.gaps)


def contests(
    worth: Worth, paid: Sequence[ArmResult], free: Sequence[ArmResult], replaced: int
) -> list[Contest]:
    """The first free arm is the bar. A paid arm that has only part of its packs gets none."""
    info, bar = worth.info, free[0]
    early = bets(worth, paid, bar, replaced) if info.sequential else {}
    planned = min(info.sequential.planned, worth.size(worth.values[bar])) if info.sequential else 0
    fixed = []
    for arm in paid:
        if (bet := early.get(arm)) is None:
            fixed += [arm] * can_meet(worth, arm, bar)
            continue
        # A bet ends at the first gap, and a log goes on after it.
        logged = len(bet.packs) < len(worth.values[arm]) and can_meet(worth, arm, bar)
        if 0 < planned <= worth.size(bet.packs) or (planned and logged and bet.stopped == "open"):
            fixed.append(early.pop(arm).arm)
    tries = _tries(worth, fixed, bar, len(paid) + replaced) * (1 + len(info.slices))
    alpha = FINAL_ALPHA if planned else ALPHA
    found: dict[tuple[ArmResult, str], Contest] = {}
    left = [(arm, slice) for slice in ("", *info.slices) for arm in fixed]
    while left:
        step = {(a, s): c for a, s in left if (c := contest(worth, a, free, alpha / tries, s))}
        found |= step
        won = sum(each.better for each in step.values())
        # Holm: each win leaves one fewer claim that could be false.
        left = [claim for claim in step if won and not (worth.is_mean or step[claim].better)]
        tries -= won
    return [*early.values(), *found.values()]


def _tries(worth: Worth, arms: Sequence[ArmResult], bar: ArmResult, tried: int) -> float:
    """How many independent tries these come to. Arms that answer alike count as few."""
    whole = [arm for arm in arms if worth.values[arm].keys() >= worth.values[bar].keys()]
    if len(whole) < 2 or not worth.is_mean or worth.info.sequential:
        return tried
    packs = sorted(worth.values[bar])
    flips = SignFlips({arm: worth.by_cluster(arm, packs) for arm in (bar, *whole)})
    # Rounded, because the last bits come from the platform's maths library.
    alike = round(ALPHA / 2 / NormalDist().cdf(-flips.critical(bar, whole)), 6)
    return alike + tried - len(whole)
