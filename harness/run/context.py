"""The rows that a partial run must borrow, to have something to be compared with."""

from collections import defaultdict

from harness.records.rows import SCORED
from harness.records.runs import KitRun


def lacking(run: KitRun) -> dict[tuple[str, str], set[str]]:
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
