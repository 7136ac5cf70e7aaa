"""The one decision for a kit, across every model, prompt and floor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar, free_options
from harness.analysis.comparison import Comparison
from harness.analysis.contests import Contest, contest
from harness.analysis.faults import Fault, with_right_answers
from harness.analysis.multiple_testing import can_meet, contests
from harness.records.header import KitInfo
from harness.stats.distributions import ALPHA

Verdict = Literal[
    "no verdict",
    "keep the free code",
    "use the model",
    "use the model for part",
    "too close to call",
]
Obstacle = Literal[
    "",
    "no key",
    "no floor",
    "no model",
    "part of a run",
    "no price",
    "broken",
    "unlabelled",
    "gaps",
    "uneven",
    "free text",
]
# A cascade that sends more than this is its model again, with more to go wrong.
_NEARLY_ALL = 0.9
_NEAR_ZERO = 0.1
# In characters.
_SENTENCE = 30


@dataclass(frozen=True, kw_only=True)
class Decision:
    verdict: Verdict
    # The arm to use: the best free one, unless a paid one is shown to be better.
    arm: ArmResult | None
    # Why there is no verdict, and for a broken run the faults that could decide it.
    obstacle: Obstacle = ""
    deciding: tuple[Fault, ...] = ()
    contests: tuple[Contest, ...] = ()
    # The contest that the verdict rests on: the winner's, or else that of the best paid arm.
    subject: Contest | None = None
    # Paid arms that were measured on too few packs to take part.
    partial: tuple[ArmResult, ...] = ()
    # Prompts that were accepted on these packs, and then replaced.
    replaced: int = 0

    @property
    def use(self) -> str:
        return self.arm.label if self.arm else ""

    @property
    def overall(self) -> list[Contest]:
        return [found for found in self.contests if not found.slice]

    @property
    def tries(self) -> int:
        return len(self.overall) + len(self.partial) + self.replaced

    @cached_property
    def more_packs(self) -> int | None:
        """Roughly how many would settle a close call: by one arm's win, or by ruling all out."""
        if self.verdict != "too close to call":
            return None
        left = [found for found in self.overall if _in_the_running(found) and not found.doubt]
        lose = max(found.packs_to_lose() for found in left)
        needed = min(lose, *(found.packs_to_win() for found in left))
        return int(needed) if needed < inf else None


def decide(
    info: KitInfo, arms: Sequence[ArmResult], faults: Sequence[Fault], replaced: int
) -> Decision:
    """Reach the verdict, or none if it would change had either side got its faulty packs right."""
    decision = _decide(info, arms, replaced)
    judged = {found.arm for found in decision.contests}
    paid = [fault for fault in faults if fault.arm in judged]
    free = [fault for fault in faults if judged and fault.arm.is_free_option]
    for side in filter(None, (paid, free)):
        mended = [
            with_right_answers(arm, [r for f in side if f.arm is arm for r in f.rows])
            for arm in arms
        ]
        unpriced = any(f.arm.cost and not f.arm.cost.metered for f in side) and decision.obstacle
        if unpriced or _decide(info, mended, replaced).verdict != decision.verdict:
            bar, deciding = choose_bar(info, arms), tuple(side)
            return replace(
                decision, verdict="no verdict", arm=bar, obstacle="broken", deciding=deciding
            )
    if _unmatched_text(info, arms):
        return Decision(verdict="no verdict", arm=choose_bar(info, arms), obstacle="free text")
    return decision


def _unmatched_text(info: KitInfo, arms: Sequence[ArmResult]) -> bool:
    """Whether the score rests on a field whose texts mostly occur once, and no arm matches them."""
    scored = [arm for arm in arms if arm.score]
    best = max((arm.score.rate for arm in arms if arm.score), default=0)
    if best > _NEAR_ZERO and not info.measures[0].right_or_wrong:
        return False
    # A floor seldom finds even a name, so floors alone show only that long texts are past matching.
    shortest = 1 if any(arm.paid for arm in scored) else _SENTENCE
    for field in info.measures[0].fields:
        checks = [
            {pack: c for pack, row in arm.measured.items() for c in row.checks if c.id == field}
            for arm in scored
        ]
        missed = {p: _words(c.expected) for own in checks for p, c in own.items() if not c.ok}
        counts = Counter(text for texts in missed.values() for text in texts)
        once = {
            p for p, ts in missed.items() if any(counts[t] == 1 and len(t) >= shortest for t in ts)
        }
        matched = ([own[pack].ok for pack in once & own.keys()] for own in checks)
        if 2 * len(once) > info.keyed and all(sum(oks) <= _NEAR_ZERO * len(oks) for oks in matched):
            return True
    return False


def _words(value: object) -> list[str]:
    """The texts in a key's value. Amounts and dates are stored as text too, with no letters."""
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [text for part in parts for text in _words(part)]
    return [value] if isinstance(value, str) and any(map(str.isalpha, value)) else []


def _decide(info: KitInfo, arms: Sequence[ArmResult], replaced: int) -> Decision:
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
    left = list(filter(_in_the_running, overall))
    if not left:
        return replace(decision, verdict="keep the free code", subject=_best(overall))
    if winners := [each for each in left if each.better] or [c for c in found if c.better]:
        best = _best(winners)
        verdict: Verdict = "use the model"
        if best.slice or best.arm.info.first or best.arm.info.shares:
            verdict = "use the model for part"
        return replace(decision, verdict=verdict, arm=best.arm, subject=best)
    doubted, left = [c for c in left if c.doubt], [c for c in left if not c.doubt]
    if deciding := [each for each in doubted if each.outcome == "win" or not left]:
        subject = _best(deciding)
        return replace(decision, obstacle=subject.doubt, subject=subject)
    if unpriced := [each for each in left if each.to_beat is None]:
        return replace(decision, obstacle="no price", subject=_best(unpriced))
    return replace(decision, verdict="too close to call", subject=_best(left))


def _in_the_running(found: Contest) -> bool:
    # A cascade that sends next to nothing is the floor again, and no number of packs rules it out.
    return not (found.hopeless or (found.arm.info.first and found.net <= 0))


def _rank(found: Contest) -> tuple[float, float, int]:
    price, cost = found.arm.price, found.arm.cost
    return -round(found.net, 12), inf if price is None else price, cost.tokens if cost else 0


def _best(found: Sequence[Contest]) -> Contest:
    """Pick the contest with the largest gain, and of equals the cheapest."""
    best, *rest = sorted(found, key=lambda each: (bool(each.arm.info.first), _rank(each)))
    for each in rest:
        if each.slice != best.slice or each.stopped or best.stopped:
            best = min(best, each, key=_rank) if _in_the_running(each) else best
        elif each.packs != best.packs and _in_the_running(each):
            best = each if _displaces(each, best) else best
        elif each.packs == best.packs:
            best = min(best, each, key=_rank)
    return best


def _displaces(new: Contest, old: Contest) -> bool:
    """Whether the new arm does better than the old on the packs that both were scored on."""
    if not (packs := sorted({*new.packs} & {*old.packs})):
        return False

    def meet(arm: ArmResult, against: ArmResult) -> Contest:
        return contest([Comparison(arm, against, arm.measure, packs)], ALPHA)

    if (route := new.arm.route) and route.sent > _NEARLY_ALL and not old.arm.route:
        direct = meet(new.arm, old.arm)
        dearer = (direct.to_beat or 0.0) - (old.to_beat or 0.0)
        return replace(direct, to_beat=dearer).better
    return _rank(meet(new.arm, old.against)) < _rank(meet(old.arm, old.against))
