"""A run's rows, gathered by model and arm."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness.analysis.costs import Cost, cost_of
from harness.analysis.scores import Count, Score, counts, measured, score
from harness.records.header import ArmInfo, KitInfo
from harness.records.rows import Row
from harness.records.runs import KitRun

_ROLES = ("control", "incumbent", "rival", "ceiling", "paid")


@dataclass(frozen=True, kw_only=True, eq=False)
class ArmResult:
    """One floor, or one paid arm with one model."""

    model: str
    info: ArmInfo
    # The arm's name, with the model's where the run has several.
    label: str
    # Every row, probes and repeats too.
    rows: Sequence[Row]
    # By pack: the clean first answers, and the headline result of those that have one.
    measured: Mapping[str, Row]
    headline: Mapping[str, Count]
    score: Score | None
    # Whether it was measured on every pack that can be scored.
    complete: bool
    # None for a floor.
    cost: Cost | None

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def role(self) -> str:
        return self.info.role

    @property
    def paid(self) -> bool:
        return self.info.is_paid


def gather(run: KitRun) -> tuple[ArmResult, ...]:
    """Floors by role and then paid arms by model, each in its declared order."""
    info = run.info
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in run.rows:
        groups[row.model, row.arm].append(row)
    declared = {arm.name: arm for arm in info.arms}
    for model, name in sorted(groups):
        # A baseline can outlive an arm. Its rows are shown, and decide nothing.
        declared.setdefault(name, ArmInfo(name=name, role="paid" if model else "undeclared"))
    places = {name: place for place, name in enumerate(declared)}

    def order(group: tuple[str, str]) -> tuple[int, str, int]:
        role = declared[group[1]].role
        return _ROLES.index(role) if role in _ROLES else -1, group[0], places[group[1]]

    several = len({model for model, _ in groups if model}) > 1
    answered = {group: measured(rows) for group, rows in groups.items()}
    keyed = {pack for rows in answered.values() for pack, row in rows.items() if row.checks}
    results = []
    for model, name in sorted(groups, key=order):
        rows = answered[model, name]
        headline = counts(rows.values(), info.measures[0])
        paid = declared[name].is_paid
        results.append(
            ArmResult(
                model=model,
                info=declared[name],
                label=f"{name} ({model})" if model and several else name,
                rows=groups[model, name],
                measured=rows,
                headline=headline,
                score=score(headline.values()),
                complete=_complete(info, rows, keyed),
                cost=cost_of(info, model, rows.values()) if paid else None,
            )
        )
    return tuple(results)


def _complete(info: KitInfo, rows: Mapping[str, Row], keyed: set[str]) -> bool:
    if not rows or not keyed <= rows.keys():
        return False
    if len(rows) >= info.packs - info.refused:
        return True
    # With part of a key, the packs that have none need not have run.
    return sum(bool(row.checks) for row in rows.values()) >= info.keyed > 0


def choose_bar(info: KitInfo, arms: Sequence[ArmResult]) -> ArmResult | None:
    """The best rival on the headline, of those measured on as many packs as the declared one."""
    rivals = [(arm, arm.score) for arm in arms if arm.role == "rival" and arm.score]
    if not rivals:
        return None
    most = max(found.packs for _, found in rivals)
    needed = next((found.packs for arm, found in rivals if arm.name == info.bar), most)
    able = [(arm, found) for arm, found in rivals if found.packs >= needed]
    return max(able, key=lambda rival: (rival[1].rate, rival[0].name == info.bar))[0]
