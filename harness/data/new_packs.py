"""New files, rows and texts to answer, read just as their kit's dataset would have given them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from harness.core.decoding import decode
from harness.core.documents import is_document
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import KeyedPack
from harness.data.columns import TEXT, names_in
from harness.data.dataset import Dataset
from harness.data.dataset_reader import DatasetReader
from harness.data.frames import plain_row
from harness.data.headings import column_names
from harness.data.json_rows import holds_rows
from harness.data.rows import find_column, no_such_column
from harness.data.sheets import as_cell
from harness.data.sources import Contents, Source, read_pack, read_source
from harness.data.table import SHEETS, TABLES, WORKBOOKS, table_rows
from harness.errors import InputError
from harness.values.options import ParseOptions
from harness.values.spellings import Spelling, proven_by, respelled

Given = str | PathLike[str] | Mapping[str, Any]
_MOST_PROOFS = 10_000


def read_files(
    kit: Kit,
    paths: Iterable[Path],
    like: Dataset,
    notices: list[Notice],
    required: Collection[str],
    spellings: Mapping[str, Spelling],
) -> Iterable[Contents | InputError]:
    """Each pack at these paths, not yet parsed, or what is wrong with it."""
    for path in paths:
        last_error = None
        proven = _proven(path, kit, like, spellings) if spellings else {}
        for source in sources(path, kit, like, notices, required):
            try:
                if isinstance(source, InputError):
                    raise source
                contents = read_source(kit, _respelled(source, spellings, proven), notices)
                contents.source = source  # Its cells are as the user wrote them.
                yield contents
            except InputError as error:
                # A fault in a table's headings is one fault, however many rows it costs.
                if error.identity != last_error:
                    yield error
                last_error = error.identity


def _proven(
    path: Path, kit: Kit, like: Dataset, spellings: Collection[str]
) -> dict[str, ParseOptions]:
    """How a table writes each of these columns, which only the whole column can show."""
    columns: dict[str, set[str]] = {name: set() for name in spellings}
    for source in sources(path, kit, like, []) if path.suffix.lower() in TABLES else ():
        if isinstance(source, Source) and source.cells:
            for name, cells in columns.items():
                if (at := find_column(name, source.cells)) and len(cells) < _MOST_PROOFS:
                    cells.add(str(source.cells[at]))
    usual_mark = "." if path.suffix.lower() in WORKBOOKS else ""
    return {name: proven_by(cells, usual_mark) for name, cells in columns.items()}


def _respelled(
    source: Source, spellings: Mapping[str, Spelling], proven: Mapping[str, ParseOptions]
) -> Source:
    """A row with the names, numbers and dates of these columns as the training rows had them."""
    if not source.cells or not spellings:
        return source
    own = {find_column(name, source.cells): name for name in spellings}
    cells = {own.get(name, name): cell for name, cell in source.cells.items()}
    try:
        return replace(source, cells=respelled(cells, spellings, proven))
    except InputError as error:
        raise source.error(error.cause) from None


def sources(
    path: Path, kit: Kit, like: Dataset, notices: list[Notice], required: Collection[str] = ()
) -> Iterator[Source | InputError]:
    """The packs at a path, with their columns used as `like`'s are."""
    reader = DatasetReader(
        kit,
        replace(like, source=path),
        notices,
        required=(*like.input_columns, *required),
        hidden=kit.hidden_columns,
        wants_files=bool(like.path and (not like.path.suffix or is_document(like.path.name))),
        distinct_ids=False,
    )
    if path.suffix.lower() == ".json" and not holds_rows(path, like.encoding):
        yield reader.file_source(path)
    else:
        yield from reader.sources()


def pack_maker(
    kit: Kit,
    dataset: Dataset,
    columns: Sequence[str] = (),
    spellings: Mapping[str, Spelling] | None = None,
) -> Callable[[Given], KeyedPack]:
    """A function from one text, file or row to its pack.

    The dataset's first row shows the columns. Without its file, `inputs` or `columns` do.
    """
    suffix = dataset.path.suffix.lower() if dataset.path else ""
    is_sheet = suffix in SHEETS or (suffix == ".txt" and bool(dataset.labels))
    is_table = is_sheet or suffix in TABLES or not dataset.path
    required = dataset.label_columns if suffix == ".txt" else ()
    reader = DatasetReader(kit, dataset, required=required, hidden=kit.hidden_columns)
    first = next((source for source in reader.sources() if isinstance(source, Source)), None)
    seen = [name for name in first.cells or () if name != "id"] if first else [*columns]
    inputs = [*dataset.input_columns] or seen
    files = reader.file_column = reader.file_column or dataset.file_column
    # Where packs are texts, no string is taken for a path: it may come from anyone.
    takes_paths = bool(files or (first and first.document))

    def row_source(values: dict[str, Any]) -> Source:
        [row] = table_rows([values], [], id=dataset.id, expect=inputs)
        if isinstance(row, InputError):
            raise InputError(row.cause)
        return replace(reader.row_source(row, None), line=None)

    def from_row(given: Any) -> KeyedPack:
        values = plain_row(dict(given) if hasattr(given, "keys") else given)
        # A prediction is known by its place, so its row needs no id.
        if (at := find_column(dataset.id or "id", values)) and values[at] in (None, ""):
            del values[at]
        # A number that comes as one has a decimal point, whatever the training rows have.
        floats = [name for name, value in values.items() if isinstance(value, float)]
        proven = {n: proven_by([], ".") for n in spellings or () if find_column(n, floats)}
        if is_sheet:
            named = zip(column_names(list(values), inputs), values.values(), strict=True)
            values = {name: as_cell(value) for name, value in named if name}
        lacking = [name for name in inputs if not find_column(name, values)]
        # Only JSON rows may lack a column.
        if lacking and (is_sheet or lacking == inputs):
            raise InputError(no_such_column(lacking[0], values))
        if dataset.inputs is None and seen:
            kept = ("id", *filter(None, [dataset.id]), *seen, *names_in(dataset))
            ordered = {name: values.pop(at) for name in kept if (at := find_column(name, values))}
            values = ordered if is_sheet else ordered | values
        return read_pack(kit, _respelled(row_source(values), spellings or {}, proven))

    def from_text(text: str) -> KeyedPack:
        is_whole = len(inputs) == 1 if files else kit.parse and len(inputs) != 1
        if not is_table or is_whole:
            text = decode(text.encode("utf-8", "replace"), "utf-8")
            return kit.read(row_source({TEXT: text}).id, text)
        if len(inputs) > 1:
            raise InputError(f"a pack has several columns; give a dict of {', '.join(inputs)}")
        return from_row({inputs[0] if inputs else TEXT: text})

    def make(given: Given) -> KeyedPack:
        if not isinstance(given, str | PathLike):
            return from_row(given)
        if isinstance(given, str) and not (takes_paths and is_document(given)):
            return from_text(given)
        if files:
            return from_row({files: str(given)})
        return read_pack(kit, reader.file_source(Path(given)))

    return make
