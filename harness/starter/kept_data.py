"""The data of a kept project. It is committed, so it has only the columns that are used."""

import csv
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.arms.log_rows import read_log, rows_by_pack
from harness.arms.recorded import LOG_COLUMNS
from harness.core.files import copy_file
from harness.data.columns import names_in
from harness.data.dataset_reader import files_of
from harness.data.key_files import key_files
from harness.data.rows import FRAME, find_column
from harness.data.sheets import kept_as_text
from harness.data.table import Table, read_table
from harness.starter.comparison import Comparison


def copy_dataset(job: Comparison, data: Path, folder: Path) -> tuple[Path, str | None]:
    """Copy a dataset, with the files that it names. Gives its place, and its column of files."""
    dataset = replace(job.dataset, source=data.absolute(), split=None, cluster=None)
    named, column = files_of(job.kit, dataset)
    key = key_files(data)[0] if data.is_dir() else data
    paths = [Path(os.path.normpath(file.absolute())) for file in (key, *named)]
    top = os.path.commonpath([path.parent for path in paths])
    places = [folder / path.relative_to(top) for path in paths]
    for path, place in zip(paths[1:], places[1:], strict=True):
        if path.is_file():
            copy_file(path, place)
    used = [*job.corpus.inputs, *names_in(job.dataset, job.kit.hidden_columns)]
    used += filter(None, [column])
    table = read_table(key, id=dataset.id, encoding=dataset.encoding, expect=used)
    written = _write(table, dataset.id, used, places[0], dataset.encoding)
    return written.parent if data.is_dir() else written, column


def copy_log(job: Comparison, arm: str, log: Path, folder: Path) -> Path:
    """Copy the rows of a log that answer a pack, each under that pack's id."""
    fields, packs = job.kit.answer.model_fields, [*job.corpus.packs, *job.corpus.examples]
    table = read_log(log, LOG_COLUMNS, fields, job.dataset.id, arm)
    rows = tuple(
        replace(row, values=row.values | {"id": id}, id_cell=None)
        for id, row in rows_by_pack(table, packs, fields, job.dataset.id).items()
    )
    table = replace(table, columns=tuple(dict.fromkeys(("id", *table.columns))), rows=rows)
    used = [*fields, *job.dataset.label_columns, *LOG_COLUMNS]
    return _write(table, None, used, folder / log.name, None)


def _write(
    table: Table, id: str | None, used: Iterable[str], place: Path, encoding: str | None
) -> Path:
    """Write some columns as a kind of file whose cells are read as the table's own were."""
    id_column = (id and find_column(id, table.columns)) or "id"
    wanted = {id_column, *(find_column(name, table.columns) for name in used)}
    columns = [name for name in table.columns if name in wanted]
    cells = (row.as_written for row in table.rows)
    rows = [{name: value for name, value in row.items() if name in wanted} for row in cells]
    separator = table.rows[0].separator
    place.parent.mkdir(parents=True, exist_ok=True)
    if separator == FRAME:
        return _write_parquet(rows, place)
    place = place.with_suffix(".csv" if separator else ".jsonl")
    with place.open("w", encoding=encoding or "utf-8", newline="") as file:
        if separator:
            # A semicolon says that the comma is the decimal mark.
            writer = csv.DictWriter(file, columns, delimiter=";" if separator == ";" else ",")
            writer.writeheader()
            writer.writerows({name: kept_as_text(row[name]) for name in row} for row in rows)
        else:
            file.writelines(json.dumps(row, ensure_ascii=bool(encoding)) + "\n" for row in rows)
    return place


def _write_parquet(rows: Sequence[Mapping[str, Any]], place: Path) -> Path:
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(pyarrow.Table.from_pylist(rows), place)
    return place
