"""The best free arm, which a paid one must beat."""

from collections.abc import Sequence
from math import fsum

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import contest
from harness.analysis.scores import Score, score
from harness.records.header import KitInfo
from harness.stats.distributions import ALPHA


def choose_bar(info: KitInfo, arms: Sequence[ArmResult]) -> ArmResult | None:
    """The best free arm, of those that have nearly all packs, or as many as the declared one."""
    free = {arm: found for arm in free_options(arms) if (found := _score(arm))}
    if not free:
        return None
    most = max(found.packs for found in free.values())
    needed = next((found.packs for arm, found in free.items() if arm.name == info.bar), most)
    return max(
        (arm for arm, found in free.items() if found.packs >= needed or arm.gaps),
        key=lambda arm: (_merit(arm), arm.name == info.bar, arm.role == "rival"),
    )


def free_options(arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The free arms to choose among. `learned-rules` is for reading, so luck must not pick it."""
    free = [arm for arm in arms if arm.is_free_option]
    rivals = {arm.name: arm for arm in free if arm.role == "rival"}
    rules, learned = rivals.get("learned-rules"), rivals.get("learned")
    if rules and learned and _leads_unproven(rules, learned):
        free.remove(rules)
    return free


def _leads_unproven(arm: ArmResult, other: ArmResult) -> bool:
    if _merit(arm) < _merit(other) or len(arm.measured) > len(other.measured):
        return False
    pairs = compare_worth(arm, [other])
    return bool(pairs) and not contest(pairs, ALPHA).clears


def _score(arm: ArmResult) -> Score | None:
    # Packs that arms tie on cannot change their order, so the labelled ones are enough.
    return arm.score if arm.kit.sampled is None else score(arm.headline.values(), arm.measure)


def _merit(arm: ArmResult) -> tuple[float, float]:
    found = _score(arm)
    return -fsum(arm.losses.values()) / max(1, len(arm.losses)), found.rate if found else 0.0
