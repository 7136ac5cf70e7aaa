"""The rows on which free code would change a logged answer, as a sheet for a person to label."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.analysis.agreement import differs
from harness.core.files import write_atomic
from harness.core.pack import KeyedPack
from harness.data.keys import type_keys
from harness.data.sheets import kept_as_text
from harness.data.table import read_table
from harness.errors import InputError
from harness.records.rows import Row
from harness.run.evaluation import Evaluation
from harness.run.selection import Selection
from harness.starter.comparison import Comparison
from harness.values.blanks import is_missing
from harness.values.plain import jsonable
from harness.words import plural

LABEL, FREE = "your_label", "free_code"


def offer(job: Comparison, evaluation: Evaluation, changed: Sequence[Row], file: Path) -> str:
    """Write the sheet, or else read the labels that it has been given. It says which."""
    if file.is_file() and (labels := _labels_in(job, file)):
        return _tally(job, evaluation, changed, labels, file)
    if not changed and not file.is_file():
        return ""
    packs = {pack.id: pack for pack in job.corpus.packs}
    heads = ["id", "document"]
    for label in job.blueprint.labels:
        heads += [label.column, _heading(job, FREE, label.field), _heading(job, LABEL, label.field)]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([heads, *(_cells(job, packs[row.pack], row) for row in changed)])
    # Without the mark, Excel does not take the file for UTF-8.
    write_atomic(file, "\ufeff" + sheet.getvalue())
    count = plural(len(changed), "answer")
    return f"To label: {file} has the {count} that would change. Fill in {LABEL}, and run again."


def _heading(job: Comparison, name: str, field: str) -> str:
    return name if len(job.blueprint.labels) == 1 else f"{name}_{field}"


def _cells(job: Comparison, pack: KeyedPack, row: Row) -> list[str]:
    cells: list[Any] = [pack.id, str(pack.file or pack.text)]
    for label in job.blueprint.labels:
        cells += [(pack.key or {}).get(label.field), (row.answer or {}).get(label.field), ""]
    return [kept_as_text(_written(jsonable(cell))) for cell in cells]


def _written(cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return json.dumps(cell, ensure_ascii=False)


def _labels_in(job: Comparison, file: Path) -> dict[str, Mapping[str, Any]]:
    """By pack, the fields that have been filled in."""
    if len(file.read_bytes().splitlines()) < 2:
        return {}
    headings = {label.field: _heading(job, LABEL, label.field) for label in job.blueprint.labels}
    table = read_table(file, expect=list(headings.values()))
    columns = {field: table.column(heading) for field, heading in headings.items()}
    rows = []
    for row in table.rows:
        cells = {field: row.values.get(column) for field, column in columns.items()}
        if given := {field: cell for field, cell in cells.items() if not is_missing(cell)}:
            rows.append(replace(row, values=given))
    if errors := [*table.errors, *type_keys(job.kit, rows, file, [])]:
        raise InputError(f"{errors[0].cause}; mend it or move it", file=file, line=errors[0].line)
    return {row.id: row.values for row in rows}


def _tally(
    job: Comparison,
    evaluation: Evaluation,
    changed: Sequence[Row],
    labels: Mapping[str, Mapping[str, Any]],
    file: Path,
) -> str:
    planned = evaluation.plan(job.kit.name, Selection(arms=(changed[0].arm,))) if changed else []
    cases = {case.pack.id: case for case in planned}

    def matches(row: Row, answer: Mapping[str, Any] | None) -> bool:
        checked = evaluation.check(cases[row.pack], lambda _: answer)
        return not differs(evaluation.grade(cases[row.pack], checked, labels[row.pack]))

    labelled = [row for row in changed if row.pack in labels]
    free = sum(matches(row, row.answer) for row in labelled)
    logged = sum(matches(row, cases[row.pack].pack.key) for row in labelled)
    return (
        f"Your labels: {file} settles {len(labelled):,} of the {plural(len(changed), 'answer')} "
        f"that would change. Free code matches {free:,}, and the log {logged:,}."
    )
