"""What to buy, from the family of comparisons that the kit declared in advance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.costs import Cost, cost_of
from harness.analysis.pairs import Comparison, compare, every_pair, headline_pairs, within
from harness.records.header import KitInfo
from harness.stats.holm import holm, next_level
from harness.stats.paired import ALPHA
from harness.stats.power import packs_needed

Outcome = Literal["buy", "buy only on this slice", "do not buy", "not demonstrated", "not measured"]


@dataclass(frozen=True, kw_only=True)
class PlannedComparison:
    """One comparison of the family: a paid arm against the bar, overall or on a slice."""

    name: str
    slice: str = ""
    # The rival that it was compared with, where another does better than the bar on the slice.
    against: str = ""
    comparison: Comparison | None = None
    # What the arm cost on the packs compared.
    cost: Cost | None = None
    # Whether both arms were measured on all of the packs. If not, it enters as p = 1.
    counted: bool = False
    p_holm: float = 1.0


@dataclass(frozen=True, kw_only=True)
class MeasuredComparison:
    """A member of the family that was measured in full."""

    arm: ArmResult
    slice: str
    against: str
    comparison: Comparison
    cost: Cost
    p_holm: float

    @property
    def better(self) -> bool:
        return self.p_holm < ALPHA and self.comparison.gain > 0

    @property
    def worse(self) -> bool:
        return self.p_holm < ALPHA and self.comparison.gain < 0


@dataclass(frozen=True, kw_only=True)
class Verdict:
    model: str
    outcome: Outcome
    family: tuple[PlannedComparison, ...]
    # The fully measured arms on the headline, best first.
    overall: tuple[MeasuredComparison, ...] = ()
    # What to buy; or for "not demonstrated", the lead that more packs would settle.
    subject: MeasuredComparison | None = None
    # The arm to buy against the bar, on the packs that its win does not cover.
    elsewhere: Comparison | None = None
    packs_needed: int | None = None
    # The level that Holm asks of the next comparison.
    level: float = ALPHA
    partial: tuple[ArmResult, ...] = ()

    @property
    def best(self) -> MeasuredComparison | None:
        return self.overall[0] if self.overall else None


def decide(info: KitInfo, model: str, arms: Sequence[ArmResult], bar: ArmResult | None) -> Verdict:
    mine = {arm.name: arm for arm in arms if arm.paid and arm.model == model}
    rivals = [arm for arm in arms if arm.role == "rival" and arm.complete]
    members = list(_members(info, mine, bar, rivals))
    adjusted = holm([m.comparison.p if m.counted and m.comparison else 1.0 for m in members])
    family = tuple(replace(m, p_holm=p) for m, p in zip(members, adjusted, strict=True))
    findings = _cheapest_first(
        [
            MeasuredComparison(
                arm=mine[m.name],
                slice=m.slice,
                against=m.against,
                comparison=c,
                cost=m.cost,
                p_holm=m.p_holm,
            )
            for m in family
            if m.counted and (c := m.comparison) and m.cost
        ]
    )
    overall = sorted((f for f in findings if not f.slice), key=lambda f: -f.comparison.gain)
    counted = {finding.arm.name for finding in overall}
    verdict = Verdict(
        model=model,
        outcome="not measured",
        family=family,
        overall=tuple(overall),
        level=next_level(adjusted, ALPHA),
        partial=tuple(arm for arm in mine.values() if arm.score and arm.name not in counted),
    )
    if not overall:
        return verdict
    verdict = _conclude(verdict, findings)
    if bar and (winner := verdict.subject) and winner.better:
        pairs = every_pair(winner.arm, bar, info.measures[0])
        rest = {pack: two for pack, two in pairs.items() if pack not in winner.comparison.pairs}
        return replace(verdict, elsewhere=compare(rest))
    return verdict


def _best_on(slice: str, bar: ArmResult, rivals: Sequence[ArmResult]) -> ArmResult:
    """A slice can be just the packs that the bar misses, and there any guess would beat it."""

    def right(arm: ArmResult) -> int:
        return sum(
            n.right for pack, n in arm.headline.items() if slice in arm.measured[pack].slices
        )

    return max([bar, *rivals], key=right) if slice else bar


def _members(
    info: KitInfo, mine: dict[str, ArmResult], bar: ArmResult | None, rivals: Sequence[ArmResult]
) -> Iterator[PlannedComparison]:
    for name in (arm.name for arm in info.arms if arm.role == "paid"):
        arm = mine.get(name)
        if arm is None or bar is None:
            yield from (PlannedComparison(name=name, slice=slice) for slice in ("", *info.slices))
            continue
        for slice in ("", *info.slices):
            rival = _best_on(slice, bar, rivals)
            pairs = headline_pairs(arm, rival)
            whole = len(pairs) == len(arm.headline) == len(rival.headline)
            part = within(pairs, arm, slice) if slice else pairs
            yield PlannedComparison(
                name=name,
                slice=slice,
                against="" if rival is bar else rival.name,
                comparison=compare(part),
                cost=cost_of(info, arm.model, (arm.measured[pack] for pack in part)),
                counted=bool(part) and whole and arm.complete and bar.complete,
            )


def _cheapest_first(findings: list[MeasuredComparison]) -> list[MeasuredComparison]:
    """By what each arm costs on the whole corpus: dollars if all are known, then tokens."""
    costs = {f.arm.name: f.arm.cost or f.cost for f in findings}
    priced = all(cost.usd is not None for cost in costs.values())

    def price(finding: MeasuredComparison) -> tuple[float, int, int]:
        cost = costs[finding.arm.name]
        return (cost.usd or 0.0) if priced else 0.0, cost.tokens, -finding.comparison.gain

    return sorted(findings, key=price)


def _conclude(verdict: Verdict, findings: list[MeasuredComparison]) -> Verdict:
    if winner := next((f for f in findings if f.better and not f.slice), None):
        return replace(verdict, outcome="buy", subject=winner)
    if winner := next((f for f in findings if f.better), None):
        return replace(verdict, outcome="buy only on this slice", subject=winner)
    if all(map(_hopeless, verdict.overall)):
        return replace(verdict, outcome="do not buy")
    ahead = [finding for finding in findings if finding.comparison.gain > 0]
    if not ahead:
        return replace(verdict, outcome="not demonstrated")
    lead = min(ahead, key=lambda finding: (bool(finding.slice), finding.comparison.p))
    differences = [a.right - b.right for a, b in lead.comparison.pairs.values()]
    needed = packs_needed(differences, verdict.level)
    return replace(verdict, outcome="not demonstrated", subject=lead, packs_needed=needed)


def _hopeless(finding: MeasuredComparison) -> bool:
    found = finding.comparison
    return finding.worse or found.interval.high <= 0 or found.b_right == found.total
