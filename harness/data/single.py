"""One new text, file or row as a pack, just as its dataset would have given it."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from harness.core.documents import is_document
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.pack import KeyedPack
from harness.data.columns import TEXT, names_in
from harness.data.dataset import Dataset
from harness.data.frames import plain_row
from harness.data.sheets import as_cell
from harness.data.sources import Source, SourceReader, read_pack
from harness.data.table import SHEETS, TABLES, TableReader
from harness.data.table_files import column_name, find_column, no_such_column
from harness.toolkit.decoding import Encodings, decode

Given = str | PathLike[str] | Mapping[str, Any]


def pack_maker(
    kit: Kit, dataset: Dataset, columns: Sequence[str] = ()
) -> Callable[[Given], KeyedPack]:
    """The dataset's first row shows the columns. Without its file, `inputs` or `columns` do."""
    suffix = dataset.path.suffix.lower() if dataset.path else ""
    is_sheet = suffix in SHEETS or (suffix == ".txt" and bool(dataset.labels))
    is_table = is_sheet or suffix in TABLES or not dataset.path
    required = dataset.label_columns if suffix == ".txt" else ()
    packs = SourceReader(
        kit, dataset, TableReader(Encodings(dataset.encoding)), required, kit.hidden_columns
    )
    first = next((source for source in packs if isinstance(source, Source)), None)
    seen = [name for name in first.cells or () if name != "id"] if first else [*columns]
    inputs = [*dataset.input_columns] or seen
    packs.files = packs.files or dataset.file_column
    # Where packs are texts, no string is taken for a path: it may come from anyone.
    of_files = bool(packs.files or (first and first.document))

    def make(given: Given) -> KeyedPack:
        if isinstance(given, PathLike) or (
            isinstance(given, str) and of_files and is_document(given)
        ):
            if not packs.files:
                return read_pack(kit, packs.whole(Path(given)))
            given = {packs.files: str(given)}
        if isinstance(given, str):
            is_whole = len(inputs) == 1 if packs.files else kit.parse and len(inputs) != 1
            if not is_table or is_whole:
                text = decode(given.encode("utf-8", "replace"))
                return kit.read(_row({TEXT: text}).id, text)
            if len(inputs) > 1:
                raise InputError(f"a pack has several columns; give a dict of {', '.join(inputs)}")
            given = {inputs[0] if inputs else TEXT: given}
        values = plain_row(dict(given) if hasattr(given, "keys") else given)
        if is_sheet:
            values = {column_name(name): as_cell(value) for name, value in values.items()}
        lacking = [name for name in inputs if not find_column(name, values)]
        # Only JSON rows may lack a column.
        if lacking and (is_sheet or lacking == inputs):
            raise InputError(no_such_column(lacking[0], values))
        if dataset.inputs is None and seen:
            kept = ("id", *filter(None, [dataset.id]), *seen, *names_in(dataset))
            ordered = {name: values.pop(at) for name in kept if (at := find_column(name, values))}
            values = ordered if is_sheet else ordered | values
        return read_pack(kit, _row(values))

    def _row(values: dict[str, Any]) -> Source:
        [row] = packs.reader.rows([values], dataset.id)
        if isinstance(row, InputError):
            raise InputError(row.cause)
        source = packs.source(row, None)
        source.line = None
        return source

    return make
