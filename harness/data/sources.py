"""Where packs come from: text files, PDFs, images, folders of them, or the rows of a table."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from harness.core.documents import Document, is_document
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.core.pack import Key, KeyedPack
from harness.data.columns import ColumnUses, arrange, names_in
from harness.data.dataset import Dataset
from harness.data.file_column import file_column, named_path
from harness.data.keys import key_columns
from harness.data.pack_text import document_text, row_text
from harness.data.sheets import cell_text
from harness.data.table import TABLES, TableReader
from harness.data.table_files import (
    TableRow,
    bare_name,
    column_name,
    find_column,
    no_such_column,
)
from harness.toolkit.decoding import Encodings, read_lines, read_text


@dataclass(slots=True)
class Source:
    """A pack that is not yet read: a whole file, or the input `cells` of a row at `line`."""

    id: str
    file: Path | None
    line: int | None = None
    cells: Mapping[str, Any] | None = None
    # The line that names the row's columns.
    header: int | None = None
    # Whether the user named the inputs.
    chosen: bool = False
    labels: TableRow | None = None
    hidden: Mapping[str, Any] | None = None
    cluster: str = ""
    split: str = ""
    encodings: Encodings | None = None
    # Its PDF or image, and in a row the cell that names it.
    document: Path | None = None
    column: str | None = None

    @property
    def key(self) -> Key | None:
        return self.labels.values if self.labels else None

    def error(self, cause: str) -> InputError:
        return InputError(cause, file=self.file, line=self.line)

    def fault(self, error: InputError) -> InputError:
        """An error about this pack's text, placed in the file that holds it."""
        if self.document and error.line:
            return InputError(f"line {error.line} of its text: {error.cause}", file=self.document)
        if file := self.document or ((self.cells is None or error.file) and self.file):
            return error.in_file(file)
        place = f", line {error.line} of its text" if error.line else ""
        return self.error(f"pack {self.id}{place}: {error.cause}")


def sources(
    path: Path,
    kit: Kit,
    like: Dataset | None = None,
    notices: list[Notice] | None = None,
    required: Collection[str] = (),
) -> Iterator[Source | InputError]:
    """The packs to answer at a path, one at a time, with their columns used as `like`'s are."""
    dataset = replace(like, source=path) if like else Dataset(path)
    reader = TableReader(Encodings(dataset.encoding))
    if path.suffix.lower() == ".json" and _is_one_document(path, reader.encodings):
        yield Source(path.stem, path, encodings=reader.encodings)
    else:
        # A kit whose own packs are in a folder has no use for a file's bare name.
        whole = bool(like and like.path and not like.path.suffix)
        yield from SourceReader(
            kit,
            dataset,
            reader,
            (*dataset.input_columns, *required),
            kit.hidden_columns,
            of_whole_files=whole,
        )
    if notices is not None:
        notices += reader.notices


def _is_one_document(path: Path, encodings: Encodings) -> bool:
    """A .json file holds rows if it is an array of objects, or has an object on each line."""
    try:
        lines = (line.strip() for line in read_lines(path, encodings) if line and line.strip())
        first, second = next(lines, "[{"), next(lines, "")
    except InputError:
        return True
    is_array = "".join((first[:99] + second[:99]).split()).startswith("[{")
    return not (is_array or first[0] + first[-1] + second[:1] == "{}{")


@dataclass
class SourceReader:
    """Iterates over a dataset's packs. A dataset that has none gives an error."""

    kit: Kit
    dataset: Dataset
    reader: TableReader
    # The columns that must be there.
    required: Collection[str] = ()
    hidden: Collection[str] = ()
    # With a key file, a column that is named like one of the key's is a mistake, and no label.
    keyed_apart: bool = False
    of_whole_files: bool = False
    # The use of each set of columns that a row has had so far.
    arranged: dict[tuple[str, ...], ColumnUses] = field(default_factory=dict)
    # The column that names files, once the first rows have been read.
    files: str | None = None

    def __iter__(self) -> Iterator[Source | InputError]:
        dataset, path = self.dataset, self.dataset.path
        # A spreadsheet also saves tables as .txt. Labels tell such a file from a single pack.
        is_table = any(name in self.required for name in dataset.label_columns)
        if path and os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises.
            found, lack = (
                self._in_folder(path),
                "there are no packs (.txt files, PDFs or images) here",
            )
        elif path and path.suffix.lower() not in TABLES and not is_table:
            yield self.whole(path)
            return
        else:
            found, lack = self._in_table(), "there are no rows here"
        yield next(found, InputError(lack, file=dataset.path))
        yield from found

    def _in_folder(self, path: Path) -> Iterator[Source | InputError]:
        try:
            names = sorted(os.listdir(path))  # noqa: PTH208 - names take less memory than paths.
        except OSError as error:
            yield InputError(f"the folder cannot be read: {error.strerror}", file=path)
            return
        # Hidden files, and the lock files of office programs, are nobody's packs.
        names = [name for name in names if not name.startswith((".", "~$"))]
        texts = [name for name in names if name.lower().endswith(".txt")]
        documents = list(filter(is_document, names))
        if 0 < len(texts) < len(documents) / 2:
            unread = f"The {len(documents):,} PDFs or images in {path.name} are not read"
            self.reader.said.append(
                note("documents-unread", f"{unread}, since it has .txt packs, such as {texts[0]}.")
            )
        yield from (self.whole(path / name) for name in texts or documents)

    def whole(self, path: Path) -> Source:
        document = path if is_document(path.name) else None
        return Source(path.stem, path, encodings=self.reader.encodings, document=document)

    def _in_table(self) -> Iterator[Source | InputError]:
        dataset, twins = self.dataset, Counter[str]()
        labels = () if self.keyed_apart else key_columns(self.kit)
        expect = (*dataset.input_columns, *names_in(dataset), *labels)
        rows = self.reader.rows(dataset.source, dataset.id, expect)
        try:
            rows = with_columns(rows, [*self.required, *filter(None, [dataset.file_column])])
            self.files, rows = file_column(
                self.kit, dataset, rows, self.reader.said, if_alone=self.of_whole_files
            )
            for row in rows:
                if isinstance(row, InputError):
                    yield row
                    continue
                source = self.source(row, dataset.path)
                if not row.id:
                    twins[source.id] += 1
                    source.id = twin_id(source.id, twins[source.id])
                yield source
        except InputError as error:
            yield error.in_file(dataset.path) if dataset.path else error

    def source(self, row: TableRow, table: Path | None) -> Source:
        values, names = row.values, tuple(row.values)
        if (columns := self.arranged.get(names)) is None:
            columns = self.arranged[names] = arrange(
                self.kit, self.dataset, names, self.hidden, keyed_apart=self.keyed_apart
            )
        cells = {name: values[column] for name, column in columns.inputs.items()}
        if column := self.files and find_column(self.files, names):
            # It is an input, even if it is also the id.
            at = find_column(column, cells.keys() - {"id"}) or (
                column if column != "id" else "file"
            )
            cells[at], column = values[column], at
        id, chosen = row.id or _content_id(cells), self.dataset.inputs is not None
        source = Source(id, table, row.line, cells, row.header, chosen)
        if column and (name := _as_text(cells[column])):
            source.document, source.column = named_path(table, name), column
            if not row.id:
                # A hyphen would be taken for the start of a twin's number.
                source.id = f"{column_name(source.document.stem)[:40]}_{id[:8]}"
        if columns.labels:
            labels = {name: values[column] for name, column in columns.labels.items()}
            source.labels = TableRow(row.line, labels, row.header, row.separator)
        if columns.hidden:
            source.hidden = {name: values[column] for name, column in columns.hidden.items()}
        if columns.cluster:
            source.cluster = _as_text(values[columns.cluster])
        if columns.split:
            source.split = _as_text(values[columns.split])
        return source


def with_columns(
    rows: Iterator[TableRow | InputError], required: Iterable[str]
) -> Iterator[TableRow | InputError]:
    """The rows, once each required column has been seen. A JSON row may lack some."""
    missing, held = list(required), []
    seen: dict[str, Any] = {}
    while missing and (row := next(rows, None)):
        held.append(row)
        if isinstance(row, TableRow) and not row.values.keys() <= seen.keys():
            seen |= row.values
            missing = [name for name in missing if not find_column(name, seen)]
            if missing and row.in_cell:
                raise InputError(no_such_column(missing[0], seen), line=row.header)
    if missing and seen:
        raise InputError(no_such_column(missing[0], seen))
    yield from held
    yield from rows


def _content_id(cells: Mapping[str, Any]) -> str:
    """The same for a row in any kind of table, with its columns in any order."""
    parts = [f"{bare_name(n)}\0{text}" for n, value in cells.items() if (text := _as_text(value))]
    return sha256("\0".join(sorted(parts)).encode("utf-8", "surrogatepass")).hexdigest()[:12]


def twin_id(id: str, place: int) -> str:
    """The id of the first, second or later row that has the same inputs."""
    return id if place == 1 else f"{id}-{place}"


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else cell_text(value)


@dataclass(slots=True)
class Contents:
    """What a source holds, before the kit's parser has seen it."""

    source: Source
    text: str
    cells: Mapping[str, Any] | None
    document: Document | None

    def parse(self, kit: Kit, key: Key | None = None) -> KeyedPack:
        source = self.source
        try:
            pack = kit.read(source.id, self.text, key, doc=self.cells, document=self.document)
        except InputError as error:
            raise source.fault(error) from None
        except Exception as error:
            raise source.error(f"the parser raised {type(error).__name__}: {error}") from error
        if source.cluster or source.hidden:
            return replace(pack, cluster=source.cluster, hidden=source.hidden)
        return pack


def read_source(kit: Kit, source: Source) -> Contents:
    cells, document = source.cells, None
    if source.document:
        text, cells, document = document_text(kit, source, source.document)
    elif source.cells is None and source.file:
        text = read_text(source.file, encodings=source.encodings)
    else:
        text = row_text(kit, source, source.cells or {})
    return Contents(source, text, cells, document)


def read_pack(kit: Kit, source: Source, key: Key | None = None) -> KeyedPack:
    return read_source(kit, source).parse(kit, key)
