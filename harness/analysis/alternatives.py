"""What a buyer weighs beside the verdict: near ties, the frontier, and the paid systems' order."""

from dataclasses import replace
from math import comb

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, contest, filling_gaps
from harness.analysis.multiple_testing import net_worths
from harness.analysis.overview import Analysis
from harness.stats.distributions import ALPHA


def _options(analysis: Analysis) -> list[ArmResult]:
    return [
        a for a in analysis.arms if a.comparable and a.score and (a.contends or a.is_free_option)
    ]


def frontier(analysis: Analysis) -> list[ArmResult]:
    """The arms that no other matches or beats on both price and score, cheapest first."""
    points = {
        arm: (shown.price, shown.score.rate)
        for arm in _options(analysis)
        if (shown := analysis.figures.of(arm)) and shown.score and shown.price is not None
    }

    def improved_on(usd: float, score: float) -> bool:
        return any(u <= usd and s >= score and (u, s) != (usd, score) for u, s in points.values())

    return sorted((arm for arm in points if not improved_on(*points[arm])), key=points.__getitem__)


def near_ties(analysis: Analysis) -> list[ArmResult]:
    """The arms that cannot be told from the one to use, cheapest first."""
    info, best = analysis.info, analysis.decision.arm
    arms = [arm for arm in _options(analysis) if not info.stakes or arm.price is not None]
    if not analysis.decision.contests or best not in arms or best is None:
        return []
    prices = {arm: (arm.price or 0.0) if info.stakes else 0.0 for arm in arms}
    can_flip = not info.worded_alike and all(arm.worth_is_mean for arm in arms)
    whole = {a: prices[a] for a in arms if can_flip and a.worth.keys() == best.worth.keys()}
    kept = list(whole)
    if len(whole) > 1:
        from harness.stats.sign_flips import SignFlips

        kept = SignFlips(net_worths(whole, best)).best_set()
    for arm in (arm for arm in arms if arm not in whole and arm is not best):
        pairs = compare_worth(best, [arm])
        found = contest(pairs, 2 * ALPHA / (len(arms) - 1)) if pairs else None
        if found and not (found.interval and found.interval.low > prices[best] - prices[arm]):
            kept.append(arm)
    others = (arm for arm in arms if arm in kept and arm is not best)
    return sorted(others, key=lambda arm: (arm.price is None, arm.price or 0.0))


def among_the_paid(analysis: Analysis) -> list[Contest]:
    """The leading paid system against each other one, allowing for every pair."""
    stakes, figures = analysis.info.stakes, analysis.figures
    systems = [
        arm
        for arm in figures.options
        if arm.comparable and arm.score and arm.paid and not (arm.info.first or arm.info.shares)
        if arm.price is not None or not stakes
    ]
    if len(systems) < 2:
        return []
    top, *rest = systems
    level, found = ALPHA / comb(len(systems), 2), []
    for other in rest:
        if pairs := compare_worth(top, [other], figures.slice):
            dearer = (top.price or 0.0) - (other.price or 0.0) if stakes else 0.0
            worst = filling_gaps(contest(pairs, level), [other], level, right=False)
            found.append(replace(worst, to_beat=dearer))
    return found


def mistakes_spared(analysis: Analysis, found: Contest) -> float:
    """How many fewer wrong fields the arm has on a pack. Its price over this is the break-even."""
    fields = analysis.info.deciding
    packs = found.arm.shared(found.packs)

    def wrong(arm: ArmResult) -> int:
        checks = (check for pack in packs for check in arm.measured[pack].checks)
        return sum(not check.ok for check in checks if check.field in fields)

    return (wrong(found.against) - wrong(found.arm)) / len(packs)
