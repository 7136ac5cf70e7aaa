"""Read a log, and find each pack's row in it: by id, or by the document's text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from harness.core.pack import KeyedPack
from harness.data.columns import TEXT
from harness.data.exports.messages import without_template
from harness.data.rows import TableRow, find_column
from harness.data.table import Table, read_table
from harness.errors import InputError
from harness.values.text import folded


def read_log(
    source: Any,
    columns: Collection[str],
    fields: Collection[str],
    id_column: str | None,
    model: str,
) -> Table:
    try:
        return read_table(source, id=id_column, expect=columns, hints=fields, model=model)
    except InputError:
        # The log may call the column `id`, whatever the data calls it.
        return read_table(source, expect=columns, hints=fields, model=model)


def rows_by_pack(
    table: Table, packs: Sequence[KeyedPack], fields: Collection[str], id_column: str | None
) -> dict[str, TableRow]:
    """Ids decide, unless the texts show that the two tables number their rows apart."""
    by_id = _by_id(table, packs)
    column = None if TEXT in fields else find_column(TEXT, table.columns)
    if column and (by_text := _by_text(table, packs, column)):
        agreed = [
            id
            for id in by_text.keys() & by_id
            if _text(by_id[id], column) == _text(by_text[id], column)
        ]
        if 2 * len(agreed) < len(by_text) and 2 * len(by_text) > len(by_id):
            return by_text
    if by_id:
        return by_id
    if table.rows[0].id:
        cause = f"no id is that of a pack: its first is {table.rows[0].id!r}"
        cause += f", and the data's first is {packs[0].id!r}"
    else:
        cause = f"there is no `{id_column or 'id'}` column"
        cause += "; give both tables one, or make this a column of the data"
    if column:
        cause += f". Nor is any text a pack's; its first is {_text(table.rows[0], column)[:60]!r}"
    raise InputError(cause, file=table.file)


def _by_id(table: Table, packs: Sequence[KeyedPack]) -> dict[str, TableRow]:
    known = {pack.id for pack in packs}
    # A data frame writes whole numbers as 1.0 once a column has had a blank.
    whole = {_whole(id): id for id in known}
    ids = [row.id if row.id in known else whole.get(_whole(row.id), "") for row in table.rows]
    counts = Counter(filter(None, ids))
    if repeated := [id for id, times in counts.most_common(1) if times > 1]:
        raise InputError(f"the id {repeated[0]} is repeated", file=table.file)
    return {id: row for id, row in zip(ids, table.rows, strict=True) if id}


def _by_text(table: Table, packs: Sequence[KeyedPack], column: str) -> dict[str, TableRow]:
    """A document that was asked about twice has its last answer."""
    rows = {_text(row, column): row for row in table.rows if _text(row, column)}
    texts = [pack.blind.content for pack in packs]
    found = {}
    # An export's text has lost what all its documents share, such as a greeting.
    for pack, text, bare in zip(packs, texts, without_template(texts), strict=True):
        if row := rows.get(folded(text)) or rows.get(folded(bare)):
            found[pack.id] = row
    return found


def _text(row: TableRow, column: str) -> str:
    return folded(str(row.values.get(column) or ""))


def _whole(id: str) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", id)
