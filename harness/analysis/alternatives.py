"""What a buyer weighs beside the verdict: near ties, the frontier, and what is paid for today."""

from dataclasses import dataclass, replace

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
        arm: (arm.price, arm.score.rate)
        for arm in _options(analysis)
        if arm.score and arm.price is not None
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
    from harness.stats.sign_flips import SignFlips

    prices = {arm: (arm.price or 0.0) if info.stakes else 0.0 for arm in arms}
    is_mean = all(arm.worth_is_mean for arm in arms)
    whole = {a: prices[a] for a in arms if is_mean and a.worth.keys() == best.worth.keys()}
    kept = SignFlips(net_worths(whole, best)).best_set() if whole else []
    for arm in (arm for arm in arms if arm not in whole and arm is not best):
        pairs = compare_worth(best, [arm])
        found = contest(pairs, 2 * ALPHA / (len(arms) - 1)) if pairs else None
        if found and not (found.interval and found.interval.low > prices[best] - prices[arm]):
            kept.append(arm)
    others = (arm for arm in arms if arm in kept and arm is not best)
    return sorted(others, key=lambda arm: (arm.price is None, arm.price or 0.0))


@dataclass(frozen=True)
class Replacement:
    """Another arm in place of the paid incumbent."""

    # The other arm's, against the incumbent. It is `better` if it is shown to be cheaper in all,
    # or without stakes to lose less than the margin while it costs no more.
    contest: Contest
    # Dollars a pack: in calls, and with stakes in mistakes too. None where a price is unknown.
    saved: float | None


def replacement(analysis: Analysis) -> Replacement | None:
    """Test the arm to use in the incumbent's place, or the best free one if they are the same."""
    info, decision = analysis.info, analysis.decision
    old = next((c.arm for c in decision.overall if c.arm.role == "incumbent"), None)
    new = analysis.bar if decision.arm is old else decision.arm
    if old is None or new is None or decision.obstacle == "broken":
        return None
    # A paid arm was picked from among the others, and that must be allowed for.
    tries = max(1, decision.tries - 1) if new.paid else 1
    if not (pairs := compare_worth(new, [old])):
        return None
    found = contest(pairs, ALPHA / tries)
    if new.gaps or old.gaps:
        found = filling_gaps(found, [old], ALPHA / tries, right=False)
    if early := [c for c in decision.overall if c.stopped and c.arm in (new, old)]:
        # To drop the incumbent for the free arm is already to show that it can be replaced.
        shown = early[0].hopeless and (early[0].arm, early[0].against) == (old, new)
        interval = found.comparison.anytime_interval(tries)
        found = replace(found, interval=interval, bounds=None, stopped="win" if shown else "")
    calls = None if old.price is None or new.price is None else old.price - new.price
    if info.stakes:
        # An incumbent of unknown price costs at least nothing.
        least = None if new.price is None else new.price - (old.price or 0.0)
        saved = None if calls is None else calls + found.gain
    else:
        # A dearer arm must be shown to be better, and not merely to be no worse.
        least, saved = 0.0 if calls and calls < 0 else -info.margin, calls
    return Replacement(replace(found, to_beat=least), saved)


def unproven_switch(analysis: Analysis) -> Contest | None:
    """The arm to use against a paid incumbent, if it is not yet shown that it can take over."""
    found = None if analysis.decision.obstacle else replacement(analysis)
    switch = found and found.contest
    return switch if switch and switch.arm is analysis.decision.arm and not switch.better else None


def mistakes_spared(analysis: Analysis, found: Contest) -> float:
    """How many fewer wrong fields the arm has on a pack. Its price over this is the break-even."""
    fields = analysis.info.fields

    def wrong(arm: ArmResult) -> int:
        checks = (check for pack in found.packs for check in arm.measured[pack].checks)
        return sum(not check.ok for check in checks if check.field in fields)

    return (wrong(found.against) - wrong(found.arm)) / len(found.packs)
