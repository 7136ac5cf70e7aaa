"""What can replace the arm that runs today. That arm has the benefit of the doubt."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, checked_by_pack, contest, filling_gaps
from harness.records.header import KitInfo
from harness.stats.distributions import ALPHA


def named_current(info: KitInfo, arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The results that `current` names: several, if the arm ran with several models."""
    return [arm for arm in arms if info.current in (arm.name, f"{arm.name} ({arm.model})")]


def challenge(
    new: ArmResult, old: ArmResult, early: Sequence[Contest], tries: int
) -> Contest | None:
    """Test one arm in the other's place. It is `better` if it is shown that it can take over.

    `early` holds the contests of the arms whose buying stopped early.
    """
    if not (pairs := compare_worth(new, [old])):
        return None
    hurdle, level = _hurdle(new, old), ALPHA / tries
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
