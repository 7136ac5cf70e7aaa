"""Whether a stored row is still current: whether the project, as it now is, gives it again.

The board, the reports and accept all ask `recheck`. Nothing here is bought.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.core.pack import KeyedPack
from harness.project import Project
from harness.records.rows import NOT_MEASURED, CaseId, Row
from harness.run.cases import Case, Group
from harness.run.evaluation import Evaluation
from harness.run.outcomes import has_moved, with_own_checks


@dataclass(frozen=True)
class Rechecked:
    # Each row as it now is. One that is out of date, and cannot be made again, has no result.
    rows: dict[CaseId, Row]
    # The cases whose stored row is not current.
    moved: frozenset[CaseId]


def current_packs(project: Project, kit: str) -> dict[tuple[str, str], KeyedPack]:
    """Each pack and probe trial as it now is, by pack and probe."""
    return {(pack.id, pack.probe): pack for pack in project.packs_and_probes(kit)}


def is_current(row: Row, pack: KeyedPack | None) -> bool:
    """Whether the row was graded on this pack and its key as they now are."""
    return pack is not None and row.input == pack.digest


def recheck(
    evaluation: Evaluation, rows: Sequence[Row], edited: Collection[tuple[Row, Row]] = ()
) -> Rechecked:
    """Run one kit's stored rows again, from cached replies and stored fits.

    Some cannot be run here, such as a fixture's. Those stand unless their pack has changed, or
    something that they are built on has. `edited` adds to the evidence of that: the old and the
    new row of each case that has moved under pytest.
    """
    again = {row.id: with_own_checks(new, row) for row, new in _run_again(evaluation, rows)}
    moved = [(row, again[row.id]) for row in rows if has_moved(row, again.get(row.id, row))]
    unchecked = [row for row in rows if row.id not in again]
    recoded = {was.arm for was, now in (*moved, *edited) if _is_recoded(was, now)}
    just_ran = {now.id for _, now in edited}
    doubted = _doubted(evaluation.project, unchecked, recoded, just_ran)
    now = {row.id: row for row in rows} | again | {row.id: row.without_result() for row in doubted}
    return Rechecked(now, frozenset(row.id for row in (*(was for was, _ in moved), *doubted)))


def _is_recoded(was: Row, now: Row) -> bool:
    measured = was.status not in NOT_MEASURED and now.status not in NOT_MEASURED
    return measured and was.input == now.input and has_moved(was, now)


def _run_again(evaluation: Evaluation, rows: Iterable[Row]) -> list[tuple[Row, Row]]:
    """Each row beside its new one, less those of which a run here says nothing."""
    by_arm: dict[Group, dict[tuple[str, str, int], Row]] = defaultdict(dict)
    for row in rows:
        if not row.from_fixture:
            by_arm[row.kit, row.model, row.arm][row.pack, row.probe, row.repeat] = row
    project, fresh, pairs = evaluation.project, evaluation.afresh(), []
    for (name, model_name, arm_name), own in by_arm.items():
        # The packs, the arm or the model may be gone, and a kit's own grader may raise anything.
        with suppress(Exception):
            kit, model = project.kit(name), project.models.get(model_name) if model_name else None
            arm, repeats = kit.arm(arm_name), sorted({row.repeat for row in own.values()})
            cases = [
                Case(kit, pack, arm, model, repeat)
                for pack in project.packs_and_probes(name)
                for repeat in repeats
                if (pack.id, pack.probe, repeat) in own
            ]
            fresh.select(cases)
            for case in cases:
                was = own[case.pack.id, case.pack.probe, case.repeat]
                if now := _row_now(fresh, case, was):
                    pairs.append((was, now))
    return pairs


def _row_now(evaluation: Evaluation, case: Case, was: Row) -> Row | None:
    found = evaluation.replies(case)
    if found.damaged:
        return None
    if found.state == "absent":
        if found.cannot_be_bought:  # A log without this pack, or a chain that is not tried.
            return replace(was.without_result(), status="unmeasured", outdated=False)
        return None if was.status in (*NOT_MEASURED, "failed") else was.without_result()
    now = evaluation.run(case, found)
    if evaluation.refits.basis(case.group):
        accepted = evaluation.accepted(case.group).get(case.id)
        now = evaluation.refits.settled(with_own_checks(now, was), accepted)
    # The arm may need something that only the project's conftest.py sets up.
    return None if now.status == "crashed" and was.status != "crashed" else now


def _doubted(
    project: Project, rows: Sequence[Row], recoded: set[str], just_ran: Collection[CaseId]
) -> list[Row]:
    """Those of the rows that stand on an edited pack, or may stand on edited code."""
    if not rows:
        return []
    packs, built_on = {}, set(recoded)
    with suppress(Exception):  # The records are still shown where the packs or the code are gone.
        packs = current_packs(project, rows[0].kit)
        built_on |= {arm.name for arm in project.kit(rows[0].kit).arms if recoded and arm.shares}

    def is_doubted(row: Row) -> bool:
        pack = packs.get((row.pack, row.probe))
        if row.outdated or (pack and not is_current(row, pack)):
            return True
        return row.id not in just_ran and (row.arm in built_on or bool(recoded and row.fallbacks))

    return [row for row in rows if row.status not in NOT_MEASURED and is_doubted(row)]
