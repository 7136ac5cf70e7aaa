"""A new project's first baseline, from the comparison that it was written from."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.data.corpus import Corpus
from harness.errors import InputError
from harness.project import Project
from harness.records.rows import NOT_MEASURED, Row
from harness.run import accepting, pins
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.input_columns import save_input_columns
from harness.run.selection import Selection


def adopt(project: Project, name: str, compared: Evaluation, rows: Sequence[Row]) -> None:
    """Pin and accept what the project's tests would, running only the cases that have no row."""
    compared.copy_to(project, compared.plan(name, Selection()))
    if errors := project.corpus(name).errors:
        raise errors[0]
    evaluation, known = Evaluation(project), {}
    same_data = _contents(project.corpus(name)) == _contents(compared.project.corpus(name))
    # A call that failed is only a missing reply to the project, and its chains learn otherwise.
    if same_data and not any(row.status == "failed" for row in rows):
        # A log is read again, since what is said of it may name its file.
        arms = [arm.name for arm in project.kit(name).arms if arm.answers_new_packs]
        evaluation.fits.take_over(compared.fits, name, arms)
        save_input_columns(project, name)
        known = {row.id: row for row in rows if not row.borrowed}
    planned = evaluation.plan(name, Selection(recorded_models=True, variable_first=True))
    cases = [case for case in planned if not (case.lacks_model or case.is_stub)]
    ready = [known[case.id] for case in cases if case.id in known]
    ready += _run(evaluation, [case for case in cases if case.id not in known])
    pins.write_all(project, name)
    accepting.accept(evaluation, [row for row in ready if row.status not in NOT_MEASURED])


def _contents(corpus: Corpus) -> list[list[object]]:
    return [
        [(pack.id, pack.digest, pack.group, pack.slices) for pack in packs]
        for packs in (corpus.packs, corpus.examples)
    ]


def _run(evaluation: Evaluation, cases: Sequence[Case]) -> Iterator[Row]:
    evaluation.select(cases)
    folder = f"{evaluation.project.root}{os.sep}"
    for case in cases:
        if (found := evaluation.replies(case)).damaged:
            raise InputError(f"the project was not written: {found.detail}")
        row = evaluation.run(case, found)
        yield replace(row, detail=row.detail.replace(folder, "")) if row.detail else row
