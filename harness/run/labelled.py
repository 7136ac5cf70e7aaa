"""A recorded run, brought up to date with the labels that were given after it."""

from dataclasses import replace

from harness.core.pack import KeyedPack
from harness.data.labels import seen
from harness.records.rows import NOT_MEASURED, Row
from harness.records.runs import KitRun
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.replay import NOTHING
from harness.run.rows import graded_row
from harness.run.runs import header_of
from harness.run.station import CheckedOutput

_FROM_THE_KEY = ("input", "checks", "raw_checks", "counts", "raw_counts", "tallies", "given")


def replayed(evaluation: Evaluation, row: Row, pack: KeyedPack) -> Row:
    """The row's case, run again from cached replies. If that cannot be done, the row."""
    project, kit = evaluation.project, evaluation.project.kit(row.kit)
    arm = next((arm for arm in kit.arms if arm.name == row.arm), None)
    if arm is None or (row.model and row.model not in project.models.by_name):
        return row
    model = project.models.get(row.model) if row.model else None
    again = evaluation.run(Case(kit, pack, arm, model, row.repeat))
    return row if again.status in NOT_MEASURED and row.input == pack.digest else again


def relabelled(evaluation: Evaluation, run: KitRun) -> KitRun:
    project, name = evaluation.project, run.info.name
    if not project.label_files(name).paths:
        return run
    kit, now = project.kit(name), evaluation.header(name, ())
    packs = {pack.id: pack for pack in project.corpus(name).packs}
    unedited = now.corpus_digest == run.info.corpus_digest
    # Cascades learn from the key, and so do trained floors that have no training data.
    fitted = (arm for arm in kit.arms if arm.needs_fit and now.key_digest != run.info.key_digest)
    taught = bool(project.corpus(name).examples)
    learning = {arm.name for arm in fitted if arm.shares or not (arm.paid or taught)}

    def current(row: Row) -> Row:
        pack = packs.get(row.pack)
        if not pack or row.probe or (row.input == pack.digest and row.arm not in learning):
            return row
        same_text = unedited or row.input == seen(pack)
        if row.answer is None or row.misfits or row.arm in learning or not same_text:
            return replayed(evaluation, row, pack)
        # The recorded answer stands, since the arm's code may be newer than this process's.
        checked = CheckedOutput(raw=row.raw or row.answer, rechecked=row.answer)
        new = graded_row(Case(kit, pack, kit.arms[0]), checked, NOTHING, project.grading, pack.key)
        return replace(row, **{part: getattr(new, part) for part in _FROM_THE_KEY})

    rows = tuple(map(current, run.rows))
    info = header_of(evaluation, name, rows, run.info.models)
    known = {arm.name: arm for arm in info.arms}
    return KitRun(replace(info, arms=tuple(known.get(a.name, a) for a in run.info.arms)), rows)
