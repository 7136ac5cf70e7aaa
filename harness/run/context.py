"""The rows that a partial run must borrow, to have something to be compared with."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from harness.records.rows import SCORED, Row
from harness.records.runs import KitRun
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.freshness import recheck


def with_context(evaluation: Evaluation, run: KitRun) -> KitRun:
    """A paid or probe run, with the free arms and clean answers that it is compared with."""
    borrowed = [
        replace(row, borrowed=True)
        for (model, arm), ids in _lacking(run).items()
        for row in _borrow(evaluation, run.info.name, model, arm, ids)
    ]
    if not borrowed:
        return run
    return KitRun(run.info, tuple(sorted([*run.rows, *borrowed], key=lambda row: row.id)))


def _borrow(
    evaluation: Evaluation, name: str, model: str, arm: str, ids: Collection[str]
) -> list[Row]:
    project = evaluation.project
    kit, asked = project.kit(name), project.models.get(model) if model else None
    packs = [pack for pack in project.corpus(name).packs if pack.id in ids]
    cases = [Case(kit, pack, kit.arm(arm), asked) for pack in packs]
    # An accepted row may have been through the project's own fixtures and assertions.
    accepted = evaluation.accepted((name, model, arm))
    kept = recheck(evaluation, [accepted[case.id] for case in cases if case.id in accepted]).rows
    return [*kept.values(), *evaluation.run_batch([c for c in cases if c.id not in kept])]


def _lacking(run: KitRun) -> dict[tuple[str, str], set[str]]:
    """Packs by model and arm: a paid arm needs the free arms, and a probe its clean answer."""
    paid = {arm.name for arm in run.info.arms if arm.is_paid}
    rivals = [arm.name for arm in run.info.arms if run.info.is_free_option(arm)]
    ran = {(r.model, r.arm) for r in run.rows if r.status in (*SCORED, "refused") and not r.probe}
    wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in run.rows:
        if row.status in SCORED and row.probe:
            wanted[row.model, row.arm].add(row.pack)
        # The best floor is chosen on all the packs, even where the paid arm has no answer.
        elif row.arm in paid and (row.model, row.arm) in ran and not row.probe:
            for rival in rivals:
                wanted["", rival].add(row.pack)
    for row in run.rows:
        if (row.model, row.arm) in wanted and not (row.probe or row.repeat):
            wanted[row.model, row.arm].discard(row.pack)
    return {group: packs for group, packs in wanted.items() if packs}
