"""A run's rows, gathered by model and arm."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.partial_key import (
    NEARLY_ALL,
    Unlabelled,
    unlabelled,
)
from harness.analysis.scores import measured
from harness.records.header import ArmInfo, KitInfo
from harness.records.rows import Row
from harness.records.runs import KitRun
from harness.words import slug

_ROLES = ("control", "incumbent", "rival", "ceiling", "paid")


def gather(run: KitRun) -> tuple[ArmResult, ...]:
    """Group a run's rows into arms: floors by role, then paid arms by model, as declared."""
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
    lacking = dict.fromkeys(groups, Unlabelled())
    if info.sampled is not None:
        each = unlabelled(info, [(declared[name], rows) for (_, name), rows in answered.items()])
        lacking = dict(zip(answered, each, strict=True))
        keyed.update(*answered.values())
    every: dict[str, Row] = {}
    for rows in answered.values():
        every.update(rows)
    whole_run = _complete(info, every, keyed)
    results = {}
    for model, name in sorted(groups, key=order):
        rows, own = answered[model, name], groups[model, name]
        complete = _complete(info, rows, keyed)
        few = whole_run and not complete and len(keyed & rows.keys()) >= NEARLY_ALL * len(keyed)
        # A run that went stale or was cut short must be finished instead.
        few = few and not any(r.status in ("stale", "missing") and not r.probe for r in own)
        # Where the results chose the moment to stop, a chain has no test that holds.
        few = few and not (info.sequential and declared[name].first)
        arm = ArmResult(
            kit=info,
            model=model,
            info=declared[name],
            label=f"{name} ({model})" if several and not _names(name, model, groups) else name,
            rows=own,
            measured=rows,
            complete=complete,
            gaps=frozenset(keyed - rows.keys() if few else ()),
            unlabelled=lacking[model, name],
        )
        if arm.waiting:
            arm = replace(arm, complete=False, gaps=frozenset())
        results[model, name] = arm
    arms = [arm for arm in results.values() if not arm.is_idle]
    unshared = _unshared(arms, len(keyed))
    for place, arm in enumerate(arms):
        then = results.get((arm.model, arm.info.shares))
        if then and _left_a_fifth_unscored(arm, then):
            arms[place] = replace(arm, complete=then.complete, gaps=then.gaps)
            unshared |= keyed - arm.measured.keys()
    return tuple(replace(arm, unshared=unshared) if unshared else arm for arm in arms)


def _left_a_fifth_unscored(arm: ArmResult, then: ArmResult) -> bool:
    """Whether it is a cascade as format 2 stored one, which ships until the next accept."""
    is_old = arm.route and arm.scored and not any(r.answered_by for r in arm.measured.values())
    return bool(is_old) and then.comparable and not (then.stopped_early or arm.waiting)


def _unshared(arms: Iterable[ArmResult], packs: int) -> frozenset[str]:
    """The options' gaps, from the smallest up, for as long as nearly all packs are left."""
    found: frozenset[str] = frozenset()
    for gaps in sorted((arm.gaps for arm in arms if arm.contends or arm.is_free_option), key=len):
        if packs - len(found | gaps) >= NEARLY_ALL * packs:
            found |= gaps
    return found


def _names(arm: str, model: str, groups: Iterable[tuple[str, str]]) -> bool:
    """Whether the arm's name alone says which model it ran with."""
    alone = all(other in ("", model) for other, name in groups if name == arm)
    return not model or (alone and f"-{slug(model)}-" in f"-{arm}-")


def _complete(info: KitInfo, rows: Mapping[str, Row], keyed: set[str]) -> bool:
    if not rows or not keyed <= rows.keys():
        return False
    if (whole := len(rows) >= info.packs - info.refused) or info.sampled is not None:
        return whole
    # With part of a key, the packs that have none need not have run.
    return sum(bool(row.checks) for row in rows.values()) >= info.keyed > 0
