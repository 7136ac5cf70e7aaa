"""Every paid arm against the free ones, with one allowance for all that was tried."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, checked_contest
from harness.analysis.measures import cluster_means
from harness.analysis.sequential import bets
from harness.stats.betting import FINAL_ALPHA
from harness.stats.distributions import ALPHA


def can_meet(arm: ArmResult, bar: ArmResult) -> bool:
    """Whether the arm was scored on the bar's own packs, or on all but a few."""
    theirs = bar.measured
    if any(
        pack in theirs and theirs[pack].input != row.input for pack, row in arm.measured.items()
    ):
        return False
    lacking = bar.worth.keys() - arm.worth.keys()
    return arm.comparable and lacking <= arm.gaps | arm.unshared


def contests(paid: Sequence[ArmResult], free: Sequence[ArmResult], replaced: int) -> list[Contest]:
    """Hold each paid arm that has enough packs against the free ones, whose first is the bar."""
    bar, info = free[0], free[0].kit
    early, planned = {}, 0
    if info.sequential:
        early = bets(paid, bar, replaced)
        planned = min(info.sequential.planned, len(cluster_means(bar.worth, bar.clusters)))
    fixed = []
    for arm in paid:
        if arm not in early:
            if can_meet(arm, bar):
                fixed.append(arm)
        elif planned and _ran_its_course(early[arm], planned):
            fixed.append(early.pop(arm).arm)
    tries = _tries(fixed, bar, len(paid) + replaced) * (1 + len(info.slices))
    alpha = FINAL_ALPHA if planned else ALPHA
    claims = {(arm, s): compare_worth(arm, free, s) for s in ("", *info.slices) for arm in fixed}
    found: dict[tuple[ArmResult, str], Contest] = {}
    left = [claim for claim, pairs in claims.items() if pairs]
    while left:
        for arm, slice in left:
            found[arm, slice] = checked_contest(claims[arm, slice], alpha / tries, slice)
        won = sum(found[claim].better for claim in left)
        # Holm, for jackknife intervals: each win leaves one fewer claim that could be false.
        left = [c for c in left if won and not (found[c].bounds or found[c].better)]
        tries -= won
    return [*early.values(), *found.values()]


def _ran_its_course(bet: Contest, planned: int) -> bool:
    """Whether an arm that could have been stopped early gets the test for a fixed size."""
    if len(bet.comparison.cluster_gains) >= planned:
        return True
    # A bet ends at the first gap, and a log goes on after it.
    goes_on = len(bet.packs) < len(bet.arm.worth) and can_meet(bet.arm, bet.against)
    return goes_on and bet.stopped == "open"


def net_worths(prices: Mapping[ArmResult, float], on: ArmResult) -> dict[ArmResult, list[float]]:
    """Each arm's worth less its price, on the packs and clusters of `on`."""
    packs = sorted(on.worth)
    net = {arm: {pack: arm.worth[pack] - usd for pack in packs} for arm, usd in prices.items()}
    return {arm: cluster_means(values, on.clusters) for arm, values in net.items()}


def _tries(arms: Sequence[ArmResult], bar: ArmResult, tried: int) -> float:
    """How many independent tries these come to. Arms that answer alike count as few."""
    whole = [arm for arm in arms if arm.worth.keys() >= bar.worth.keys()]
    if len(whole) < 2 or bar.kit.sequential or not all(a.worth_is_mean for a in (bar, *arms)):
        return tried
    from harness.stats.sign_flips import SignFlips

    flips = SignFlips(net_worths(dict.fromkeys((bar, *whole), 0.0), bar))
    # Rounded, because the last bits come from the platform's maths library.
    alike = round(ALPHA / 2 / NormalDist().cdf(-flips.critical(bar, whole)), 6)
    return alike + tried - len(whole)
