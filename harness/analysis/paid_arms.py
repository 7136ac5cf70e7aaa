"""Whether any paid arm is worth more than free code, and which is the best."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar, free_options
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, contest
from harness.analysis.decision import Decision, Verdict, in_the_running
from harness.analysis.multiple_testing import can_meet, contests
from harness.records.header import KitInfo
from harness.stats.distributions import ALPHA

# Without stakes to say what it saves, a cascade that sends more than this is its model again.
_NEARLY_ALL = 0.9


def against_free(info: KitInfo, arms: Sequence[ArmResult], replaced: int) -> Decision:
    """Whether any paid arm is shown to be worth more than the free ones."""
    bar = choose_bar(info, arms)
    paid = [arm for arm in arms if arm.contends and arm.scored]
    undecided = Decision(verdict="no verdict", arm=bar, partial=tuple(paid), replaced=replaced)
    if not info.keyed:
        return replace(undecided, obstacle="no key")
    if bar is None or not paid:
        return replace(undecided, obstacle="no floor" if paid else "no model")
    others = [arm for arm in free_options(arms) if arm is not bar]
    free = [bar, *(arm for arm in others if can_meet(arm, bar))]
    found = contests(paid, free, replaced) if bar.comparable else []
    overall = [each for each in found if not each.slice]
    if not overall:
        waiting = any(arm.waiting for arm in arms)
        return replace(undecided, obstacle="unlabelled" if waiting else "part of a run")
    partial = tuple(arm for arm in paid if all(each.arm is not arm for each in overall))
    decision = replace(undecided, contests=tuple(found), partial=partial)
    left = list(filter(in_the_running, overall))
    if not left:
        return replace(decision, verdict="keep the free code", subject=_best(overall))
    if winners := [each for each in left if each.better] or [c for c in found if c.better]:
        best = _best(winners)
        return replace(decision, verdict=to_use(best), arm=best.arm, subject=best)
    doubted, left = [c for c in left if c.doubt], [c for c in left if not c.doubt]
    if deciding := [each for each in doubted if each.outcome == "win" or not left]:
        subject = _best(deciding)
        return replace(decision, obstacle=subject.doubt, subject=subject)
    if unpriced := [each for each in left if each.to_beat is None]:
        return replace(decision, obstacle="no price", subject=_best(unpriced))
    return replace(decision, verdict="too close to call", subject=_best(left))


def to_use(found: Contest) -> Verdict:
    if found.slice or found.arm.info.first or found.arm.info.shares:
        return "use the model for part"
    return "use the model"


def is_its_model_again(arm: ArmResult) -> bool:
    return bool(arm.route and arm.route.sent > _NEARLY_ALL and not arm.kit.stakes)


def rank(found: Contest) -> tuple[float, float, int]:
    price, cost = found.arm.price, found.arm.cost
    return -round(found.lead, 12), inf if price is None else price, cost.tokens if cost else 0


def _best(found: Sequence[Contest]) -> Contest:
    """Pick the contest with the largest gain, and of equals the cheapest."""
    best = min(found, key=lambda each: (rank(each), bool(each.arm.info.first)))
    plain = [each for each in found if not each.arm.route]
    if not (plain and is_its_model_again(best.arm)):
        return best
    model = _best(plain)
    pairs = compare_worth(best.arm, [model.arm], best.slice)
    return best if pairs and contest(pairs, ALPHA).clears else model
