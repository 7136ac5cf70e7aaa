"""The one decision for a kit, across every model, prompt and floor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.bar import choose_bar, free_options
from harness.analysis.comparison import compare_worth
from harness.analysis.contests import Contest, contest
from harness.analysis.current import challenge, named_current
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
    "which model",
]
# Without stakes to say what it saves, a cascade that sends more than this is its model again.
_NEARLY_ALL = 0.9
_NEAR_ZERO = 0.1
# In characters.
_SENTENCE = 30


@dataclass(frozen=True, kw_only=True)
class Decision:
    verdict: Verdict
    # The arm to use, and the one that runs today.
    arm: ArmResult | None
    current: ArmResult | None = None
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
    # Other arms against the current one, and the one that takes over or else comes nearest.
    challenges: tuple[Contest, ...] = ()
    switch: Contest | None = None

    @property
    def use(self) -> str:
        return self.arm.label if self.arm else ""

    @property
    def overall(self) -> list[Contest]:
        return [found for found in self.contests if not found.slice]

    @property
    def replacement(self) -> Contest | None:
        """The switch, where what runs today is paid for. The verdict is then told against that."""
        return self.switch if self.current and self.current.paid else None

    @property
    def grounds(self) -> Contest | None:
        """The contest that the verdict is told by."""
        return self.replacement or self.subject or self.switch

    @property
    def tries(self) -> int:
        return len(self.overall) + len(self.partial) + self.replaced

    @cached_property
    def more_packs(self) -> int | None:
        """Roughly how many would settle a close call: by one arm's win, or by ruling all out."""
        if self.verdict != "too close to call":
            return None
        left = [found for found in self.overall if _in_the_running(found)]
        if self.replacement and not self.replacement.better:
            left = [found for found in self.challenges if not found.hopeless]
        left = [found for found in left if not found.doubt]
        lose = max((found.packs_to_lose() for found in left), default=inf)
        needed = min([lose, *(found.packs_to_win() for found in left)])
        return int(needed) if needed < inf else None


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
    if _unmatched_text(info, arms):
        return Decision(
            verdict="no verdict", arm=fallback, current=decision.current, obstacle="free text"
        )
    return decision


def _outcome(decision: Decision) -> tuple[Verdict, bool]:
    return decision.verdict, decision.arm is decision.current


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
    decision, named = _against_free(info, arms, replaced), named_current(info, arms)
    if len(named) > 1:
        return Decision(verdict="no verdict", arm=None, obstacle="which model")
    if named:
        decision = replace(decision, current=named[0])
        return (_from_paid if named[0].paid else _from_free)(decision, named[0], arms)
    likeliest = decision.subject
    if decision.verdict == "too close to call" and info.stakes and likeliest and likeliest.net > 0:
        return replace(decision, arm=likeliest.arm)
    return decision


def _from_free(decision: Decision, current: ArmResult, arms: Sequence[ArmResult]) -> Decision:
    """Free code that runs today stays, until another arm is shown to be better."""
    best = decision.arm
    # A paid arm that won has beaten every free one.
    if best is None or best is current or best.paid:
        return replace(decision, arm=best or current)
    tries = max(1, len(free_options(arms)) - 1)
    found = challenge(best, current, (), tries) if can_meet(current, best) else None
    return replace(decision, arm=best if found and found.better else current, switch=found)


def _from_paid(decision: Decision, current: ArmResult, arms: Sequence[ArmResult]) -> Decision:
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
    others = [arm for arm in own if arm is not current and not _is_its_model_again(arm)]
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
    proven = use is not current or (own[use].better and not own[use].hopeless)
    verdict = _to_use(own[use]) if proven else "too close to call"
    return replace(decision, verdict=verdict, arm=use, subject=own[use])


def _is_its_model_again(arm: ArmResult) -> bool:
    return bool(arm.route and arm.route.sent > _NEARLY_ALL and not arm.kit.stakes)


def _successor(decision: Decision, challenges: Sequence[Contest]) -> Contest | None:
    """The challenge of the arm that takes over, or with none, of the one that comes nearest."""
    shown = [found for found in challenges if found.better]
    if not shown:
        priced = [found for found in challenges if found.to_beat is not None]
        return min(priced, key=_rank, default=None)
    if chosen := [found for found in shown if found.arm is decision.arm]:
        return chosen[0]
    if shown[0].arm.kit.stakes:
        return min(shown, key=_rank)
    return min(shown, key=lambda found: (_rank(found)[1], -found.gain))


def _to_use(found: Contest) -> Verdict:
    if found.slice or found.arm.info.first or found.arm.info.shares:
        return "use the model for part"
    return "use the model"


def _against_free(info: KitInfo, arms: Sequence[ArmResult], replaced: int) -> Decision:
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
    left = list(filter(_in_the_running, overall))
    if not left:
        return replace(decision, verdict="keep the free code", subject=_best(overall))
    if winners := [each for each in left if each.better] or [c for c in found if c.better]:
        best = _best(winners)
        return replace(decision, verdict=_to_use(best), arm=best.arm, subject=best)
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
    best = min(found, key=lambda each: (_rank(each), bool(each.arm.info.first)))
    plain = [each for each in found if not each.arm.route]
    if not (plain and _is_its_model_again(best.arm)):
        return best
    model = _best(plain)
    pairs = compare_worth(best.arm, [model.arm], best.slice)
    return best if pairs and contest(pairs, ALPHA).clears else model
