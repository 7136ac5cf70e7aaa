"""The steps to a decision: against free code, against what runs today, and past any faults."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar
from harness.analysis.current import from_free, from_paid, named_current
from harness.analysis.decision import Decision, Verdict, likeliest_to_pay
from harness.analysis.faults import Fault, with_right_answers
from harness.analysis.free_text import unmatched_text
from harness.analysis.paid_arms import against_free
from harness.records.header import KitInfo


def decide(
    info: KitInfo, arms: Sequence[ArmResult], faults: Sequence[Fault], replaced: int
) -> Decision:
    """Reach the verdict, or none if it would change had either side got its faulty packs right."""
    decision = _decide(info, arms, replaced)
    fallback = decision.current or choose_bar(info, arms)
    judged = {found.arm for found in decision.contests}
    paid = [fault for fault in faults if fault.arm in judged]
    free = [fault for fault in faults if judged and fault.arm.is_free_option]
    for side in filter(None, (paid, free)):
        mended = [
            with_right_answers(arm, [r for f in side if f.arm is arm for r in f.rows])
            for arm in arms
        ]
        unpriced = any(f.arm.cost and not f.arm.cost.metered for f in side) and decision.obstacle
        if unpriced or _outcome(_decide(info, mended, replaced)) != _outcome(decision):
            undecided = replace(decision, verdict="no verdict", arm=fallback, switch=None)
            return replace(undecided, obstacle="broken", deciding=tuple(side))
    if unmatched_text(info, arms):
        return Decision(
            verdict="no verdict", arm=fallback, current=decision.current, obstacle="free text"
        )
    return decision


def _outcome(decision: Decision) -> tuple[Verdict, bool]:
    return decision.verdict, decision.arm is decision.current


def _decide(info: KitInfo, arms: Sequence[ArmResult], replaced: int) -> Decision:
    decision, named = against_free(info, arms, replaced), named_current(info, arms)
    if len(named) > 1:
        return Decision(verdict="no verdict", arm=None, obstacle="which model")
    if named:
        decision = replace(decision, current=named[0])
        return (from_paid if named[0].paid else from_free)(decision, named[0], arms)
    return replace(decision, arm=likeliest_to_pay(decision) or decision.arm)
