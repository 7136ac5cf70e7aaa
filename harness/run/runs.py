"""Rows gathered into runs, with the rows that they must be compared with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.records.header import KitInfo, ModelInfo
from harness.records.rows import SCORED, Row
from harness.records.runs import KitRun
from harness.run.cases import Case
from harness.run.pipelines import unseen_notices

if TYPE_CHECKING:
    from harness.run.evaluation import Evaluation


def gather(evaluation: Evaluation, rows: Iterable[Row]) -> list[KitRun]:
    by_kit: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.id):
        by_kit[row.kit].append(row)
    return [
        KitRun(header_of(evaluation, name, found), tuple(found)) for name, found in by_kit.items()
    ]


def header_of(
    evaluation: Evaluation, kit: str, rows: Iterable[Row], known: Iterable[ModelInfo] = ()
) -> KitInfo:
    rows = list(rows)
    groups = {(row.model, row.arm) for row in rows}
    info = evaluation.header(kit, {model for model, _ in groups}, known, groups)
    unseen = unseen_notices(evaluation.project.kit(kit), rows)
    return replace(info, notices=(*unseen, *info.notices))


def with_context(evaluation: Evaluation, run: KitRun) -> KitRun:
    """A paid or probe run, with the free arms and clean answers that it is compared with."""
    if not (context := list(_context(evaluation, run))):
        return run
    return KitRun(run.info, tuple(sorted([*run.rows, *context], key=lambda row: row.id)))


def _context(evaluation: Evaluation, run: KitRun) -> Iterator[Row]:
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
    for row in run.rows if wanted else ():
        if not (row.probe or row.repeat):
            wanted.get((row.model, row.arm), set()).discard(row.pack)
    # The corpus is read only if something is lacking.
    for (model, arm), ids in ((group, ids) for group, ids in wanted.items() if ids):
        project = evaluation.project
        kit, asked = project.kit(run.info.name), project.models.get(model) if model else None
        for pack in (pack for pack in project.corpus(kit.name).packs if pack.id in ids):
            case = Case(kit, pack, kit.arm(arm), asked)
            # The accepted row comes first, since it has been through the project's own fixtures.
            kept = evaluation.accepted(case.group).get(case.id)
            if kept and kept.input == pack.digest and not case.paid:
                yield replace(kept, detail="context: from the accepted baseline")
            else:
                yield replace(evaluation.run(case), detail="context: worked out for this report")
