"""A key that is kept in a file of its own: finding it, and giving each pack its row."""

from collections.abc import Sequence
from os.path import isdir, isfile  # Unlike Path's, these never raise.
from pathlib import Path

from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.data.columns import columns_of_labels
from harness.data.dataset import Dataset
from harness.data.keys import key_columns
from harness.data.rows import TableRow, find_column
from harness.data.sources import Source
from harness.data.table import Table, path_of, table_rows
from harness.errors import InputError

KEY_FILES = ("gold.jsonl", "gold.csv")


def key_files(packs: Path) -> list[Path]:
    """The key files beside the packs. The first is the one that is read."""
    folder = packs if isdir(packs) else packs.parent  # noqa: PTH112
    found = (folder / name for name in KEY_FILES)
    return [path for path in found if path != packs and isfile(path)]  # noqa: PTH113


def attach_key(
    kit: Kit,
    dataset: Dataset,
    key: Path | Table,
    listed: Sequence[Source | InputError],
    notices: list[Notice],
) -> list[InputError]:
    """Give each pack its row of the key: by id, or in order if neither file has ids."""
    read, file = _key_rows(kit, dataset, key, notices), path_of(key)
    rows = [row for row in read if isinstance(row, TableRow)]
    errors = [row for row in read if isinstance(row, InputError)]
    sources = [source for source in listed if isinstance(source, Source)]
    if rows and not rows[0].id:
        if not sources or sources[0].has_own_id:
            why = f"{dataset.name} has ids"
        elif len(read) != len(listed):
            why = f"{len(read)} rows for {len(listed)} packs"
        else:
            for source, row in zip(listed, read, strict=True):
                if isinstance(source, Source) and isinstance(row, TableRow):
                    source.labels = row
            return errors
        cause = f"no row of headings names an `id` column ({why}); give both files ids"
        return [*errors, InputError(cause, file=file, line=rows[0].header)]
    by_id = {row.id: row for row in rows}
    for source in sources:
        source.labels = by_id.pop(source.id, None)
    if sources:
        for row in by_id.values():
            cause = f"the key row {row.id} has no pack in {dataset.name}"
            errors.append(InputError(cause, file=file, line=row.line))
    return errors


def _key_rows(
    kit: Kit, dataset: Dataset, key: Path | Table, notices: list[Notice]
) -> list[TableRow | InputError]:
    """The key's rows. Where `labels` names columns, those alone, under their fields' names."""
    fields = columns_of_labels(kit, dataset)
    expect, required = (*key_columns(kit), *fields.values()), fields.values()
    rows = table_rows(
        key, notices, id=dataset.id, encoding=dataset.encoding, expect=expect, required=required
    )
    read = list(rows)
    for row in read:
        if isinstance(row, InputError):
            continue
        if fields:
            found = {name: find_column(column, row.values) for name, column in fields.items()}
            row.values = {name: row.values[column] for name, column in found.items() if column}
        elif dataset.id:
            row.values.pop(find_column(dataset.id, row.values) or "id", None)
    return read


def unused_key_notice(unused: Path, used: str) -> Notice:
    text = (
        f"{unused.name} is not read, since {used} is taken as the key. "
        "Remove one, or name the right one in the `key` setting."
    )
    return warning("key-file-unused", text, file=unused.name)


def no_key_notice(kit: Kit, dataset: Dataset, *, is_table: bool) -> Notice:
    text = f"No key was found for {dataset.name}, so nothing is graded: "
    if is_table:
        fields = ", ".join(graded.column for graded in kit.graded)
        text += f"no column holds labels for {fields} (name it in `labels`), and "
    text += f"there is no {' or '.join(KEY_FILES)} beside it. Name any other key file in `key`."
    return warning("no-key", text)
