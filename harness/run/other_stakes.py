"""A kit's results at other stakes. Only what the stakes can change is worked out again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from harness.arms.chain import Chain
from harness.core.stakes import Stakes
from harness.project import Project
from harness.records.rows import CaseId, Row
from harness.run.evaluation import Evaluation
from harness.run.freshness import recheck
from harness.run.refresh import UNREACHED, Refreshed, under_todays_header

# Results, with the evaluation that holds their fits.
Worked = tuple[Refreshed, Evaluation]


def at_other_stakes(known: Sequence[Worked], stakes: Stakes) -> Worked:
    """From one kit's results at some stakes, the project's own first, those at these."""
    shown, earlier = known[0]
    kit = earlier.project.kit(shown.run.info.name)
    evaluation = Evaluation(earlier.project.at_stakes(kit.name, stakes))

    def ratios(project: Project) -> object:
        priced = project.stakes(kit.name)
        return priced and [priced.ratios(name) for name in kit.answer.model_fields]

    chains = [arm for arm in kit.arms if isinstance(arm, Chain)]
    arms = [*kit.arms, *(stage for chain in chains for stage in chain.stages)]
    refitted = set()
    if alike := [each for each in known if ratios(each[1].project) == ratios(evaluation.project)]:
        shown, earlier = alike[0]
    else:
        refitted = {arm.name for arm in arms if arm.needs_fit and not arm.paid}
    moving = refitted | {chain.name for chain in chains}
    evaluation.fits.take_over(earlier.fits, kit.name, {arm.name for arm in arms} - moving)

    rows = {row.id: row for row in shown.run.rows}
    again = {id: r for id, r in rows.items() if id.arm in moving and r.status not in UNREACHED}
    for chain in chains:
        for id in _stopping_as_before(evaluation, chain, [*again.values()], refitted):
            del again[id]
    rows |= recheck(evaluation, [*again.values()]).rows
    return replace(shown, run=under_todays_header(evaluation, shown.run.info, rows)), evaluation


def _stopping_as_before(
    evaluation: Evaluation, chain: Chain, rows: Sequence[Row], refitted: set[str]
) -> list[CaseId]:
    """A chain's row stands if the same stage answers it, and that stage has the same fit."""
    own = [r for r in rows if r.arm == chain.name and not (r.probe or r.repeat or r.from_fixture)]
    project, found = evaluation.project, []
    for name, model in {(row.kit, row.model) for row in own}:
        with suppress(Exception):  # Each row then meets it in the recheck.
            asked = project.models.get(model) if model else None
            routing = evaluation.fits.fit(project.kit(name), chain, asked).routing
            stops = routing.stops if routing else {}
            same = (r for r in own if r.model == model and stops.get(r.pack) == r.answered_by)
            found += [row.id for row in same if row.answered_by not in refitted]
    return found
