"""What can replace the arm that runs today. That arm has the benefit of the doubt."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar, free_options
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, checked_by_pack, contest, filling_gaps
from harness.analysis.decision import Decision, likeliest_to_pay
from harness.analysis.multiple_testing import can_meet
from harness.analysis.paid_arms import is_its_model_again, rank, to_use
from harness.records.header import KitInfo
from harness.stats.distributions import ALPHA


def named_current(info: KitInfo, arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The results that `current` names: several, if the arm ran with several models."""
    return [arm for arm in arms if info.current in (arm.name, f"{arm.name} ({arm.model})")]


def from_free(decision: Decision, current: ArmResult, arms: Sequence[ArmResult]) -> Decision:
    """Free code that runs today stays, until another arm is shown to be better."""
    best = decision.arm
    # A paid arm that won has beaten every free one.
    if best is None or best is current or best.paid:
        return replace(decision, arm=best or current)
    if paid := likeliest_to_pay(decision):
        early = [found for found in decision.overall if found.stopped]
        found = challenge(paid, current, early, decision.tries - 1 + len(free_options(arms)))
        if found and found.better:
            return replace(decision, arm=paid)
    tries = max(1, len(free_options(arms)) - 1)
    found = challenge(best, current, (), tries) if can_meet(current, best) else None
    return replace(decision, arm=best if found and found.better else current, switch=found)


def from_paid(decision: Decision, current: ArmResult, arms: Sequence[ArmResult]) -> Decision:
    """A paid arm that runs today stays, until another is shown to be able to take over."""
    own = {found.arm: found for found in decision.overall}
    bar = choose_bar(current.kit, arms)
    if decision.obstacle or current not in own or bar is None:
        obstacle = decision.obstacle or ("unlabelled" if current.waiting else "part of a run")
        subject = decision.subject if decision.obstacle else None
        return replace(
            decision, verdict="no verdict", arm=current, obstacle=obstacle, subject=subject
        )
    # The bar was picked from among the free arms, so each of those is a try too.
    tries = decision.tries - 1 + len(free_options(arms))
    early = [found for found in decision.overall if found.stopped]
    others = [arm for arm in own if arm is not current and not is_its_model_again(arm)]
    tested = (challenge(arm, current, early, tries) for arm in (bar, *others))
    challenges = tuple(filter(None, tested))
    switch = _successor(decision, challenges)
    decision = replace(decision, challenges=challenges, switch=switch)
    use = switch.arm if switch and switch.better else current
    if not use.paid:
        if decision.subject and decision.subject.slice:
            return replace(decision, switch=None)
        verdict = decision.verdict if decision.arm is bar else "too close to call"
        return replace(decision, verdict=verdict, arm=use)
    free_would_do = any(found.better and found.arm is bar for found in challenges)
    proven = own[use].better and not own[use].hopeless
    proven = proven or (use is not current and not free_would_do)
    verdict = to_use(own[use]) if proven else "too close to call"
    return replace(decision, verdict=verdict, arm=use, subject=own[use])


def _successor(decision: Decision, challenges: Sequence[Contest]) -> Contest | None:
    """The challenge of the arm that takes over, or with none, of the one that comes nearest."""
    shown = [found for found in challenges if found.better]
    if not shown:
        priced = [found for found in challenges if found.to_beat is not None]
        return min(priced, key=rank, default=None)
    stakes = shown[0].arm.kit.stakes
    chosen = [found for found in shown if found.arm is decision.arm]
    # In a close call the bar is only a fallback, and stakes give a better one.
    if chosen and not (stakes and decision.verdict == "too close to call"):
        return chosen[0]
    if stakes:
        return min(shown, key=rank)
    return min(shown, key=lambda found: (rank(found)[1], -found.gain))


def challenge(
    new: ArmResult, old: ArmResult, early: Sequence[Contest], tries: int
) -> Contest | None:
    """Test one arm in the other's place. It is `better` if it is shown that it can take over.

    `early` holds the contests of the arms whose buying stopped early.
    """
    if not (pairs := compare_worth(new, [old])):
        return None
    packs = pairs[0].packs
    hurdle, level = _hurdle(new.on(packs), old.on(packs)), ALPHA / tries
    found = replace(contest(pairs, level), to_beat=hurdle, to_reach=hurdle)
    if stopped := [each for each in early if each.arm in (new, old)]:
        # To drop the current arm for a free one is already to show that it can be replaced.
        won = any(c.hopeless and (c.arm, c.against) == (old, new) for c in stopped)
        interval = found.comparison.anytime_interval(tries)
        return replace(found, interval=interval, bounds=None, stopped="win" if won else "")
    if found.clears and (new.gaps or old.gaps):
        worst = filling_gaps(found, [old], level, right=False)
        if not worst.clears:
            return replace(found, doubt="gaps")
    return checked_by_pack(found) if found.bounds else found


def _hurdle(new: ArmResult, old: ArmResult) -> float | None:
    """The gain that the new arm must show. It is under nought where that arm is cheaper."""
    # At any price, an arm that pays only the current one, and for only some packs, costs less.
    stages = new.route.stages if new.route else ()
    payees = {new.info.shares, *(a.name for a in new.kit.arms if a.name in stages and a.is_paid)}
    asks_less = payees == {old.name} and new.model == old.model
    if new.kit.stakes:
        if new.price is None:
            return 0.0 if asks_less else None
        # An unknown price is at least nothing.
        return new.price - (old.price or 0.0)
    if new.price is None or old.price is None:
        cheaper = old.paid and (asks_less or not new.paid)
    else:
        cheaper = new.price < old.price * (1 - 1e-9) or (old.paid and not new.paid)
    return -new.kit.margin if cheaper else 0.0
