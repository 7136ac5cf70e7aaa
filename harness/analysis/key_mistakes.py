"""Likely mistakes in a key: packs on which every good arm gives the same other value."""

from collections.abc import Collection, Sequence
from math import fsum

from harness.analysis.arms import ArmResult
from harness.core.grading import ABSENT, Check
from harness.core.kit import Kit
from harness.data.labels import distinct_answers

# An arm is good if it is right on nearly as many packs as the best, or is one of the best two.
_NEARLY = 0.9


def likely_mistakes(
    kit: Kit, arms: Sequence[ArmResult], fields: Collection[str]
) -> dict[str, list[Check]]:
    """By pack, the best arm's misses in these fields that all the good arms share."""
    right = {arm: fsum(each.share for each in arm.headline.values()) for arm in arms}
    ranked = sorted((arm for arm in arms if not arm.info.shares), key=lambda arm: -right[arm])
    if len(ranked) < 2:
        return {}
    good = ranked[:2] + [arm for arm in ranked[2:] if right[arm] >= _NEARLY * right[ranked[0]]]
    # A grader of the kit's own may show anything as what it got.
    plain = {graded.name for graded in kit.graded if graded.by_type and graded.name in fields}
    found = {}
    for pack, row in good[0].measured.items():
        missed = (check for check in row.checks if not check.ok and check.field in plain)
        if shared := [miss for miss in missed if _all_give(kit, good, pack, miss)]:
            found[pack] = shared
    return found


def _all_give(kit: Kit, arms: Sequence[ArmResult], pack: str, miss: Check) -> bool:
    rows = (arm.measured[pack] for arm in arms if pack in arm.measured)
    checks = (check for row in rows if miss.field not in row.misfits for check in row.checks)
    given = [{c.field: c.got} for c in checks if c.id == miss.id and not c.ok and c.got != ABSENT]
    return len(given) == len(arms) and len(distinct_answers(kit, given)) == 1
