"""The one path from a file, a folder, a frame or dicts to the sources of their packs."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any

from harness.core.documents import is_document
from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.data.columns import TEXT, ColumnUses, arrange, names_in
from harness.data.dataset import Dataset
from harness.data.keys import key_columns
from harness.data.rows import TableRow, find_column
from harness.data.sheets import cell_text
from harness.data.sources import Source
from harness.data.table import TABLES, table_rows
from harness.errors import InputError
from harness.values.names import bare_name, column_name

_ROWS_LOOKED_AT = 100


@dataclass
class DatasetReader:
    """Reads a dataset once, a pack at a time, and adds to `notices` how it was read."""

    kit: Kit
    dataset: Dataset
    notices: list[Notice] = field(default_factory=list)
    # The columns that must be there.
    required: Collection[str] = ()
    hidden: Collection[str] = ()
    # With a key file, the key's names are no help in finding the headings.
    has_key_file: bool = False
    # The kit's own packs are whole files, so it has no use for a file's bare name.
    wants_files: bool = False
    # To keep ids apart takes memory for each row, and rows that are only answered do not need it.
    distinct_ids: bool = True
    # The use of each set of columns that a row has had so far.
    uses: dict[tuple[str, ...], ColumnUses] = field(default_factory=dict, init=False)
    # The column that names files, once the first rows have been read.
    file_column: str | None = field(default=None, init=False)

    def sources(self) -> Iterator[Source | InputError]:
        """Each pack, or what is wrong with it. A dataset that has none gives an error."""
        path = self.dataset.path
        # A spreadsheet also saves tables as .txt. Labels tell such a file from a single pack.
        is_labelled = any(name in self.required for name in self.dataset.label_columns)
        if path and self.dataset.is_folder:
            found, lack = self._in_folder(path), "packs (.txt files, PDFs or images)"
        elif not path or path.suffix.lower() in TABLES or is_labelled:
            found, lack = self._in_table(), "rows"
        else:
            yield self.file_source(path)
            return
        yield next(found, InputError(f"there are no {lack} here", file=path))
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
        documents = [name for name in names if is_document(name)]
        if 0 < len(texts) < len(documents) / 2:
            text = (
                f"The {len(documents):,} PDFs or images in {path.name} are not read, "
                f"since it has .txt packs, such as {texts[0]}."
            )
            self.notices.append(warning("documents-unread", text, documents=len(documents)))
        for name in texts or documents:
            yield self.file_source(path / name)

    def _in_table(self) -> Iterator[Source | InputError]:
        dataset, twins = self.dataset, Counter[str]()
        labels = () if self.has_key_file else key_columns(self.kit)
        rows = table_rows(
            dataset.source,
            self.notices,
            id=dataset.id,
            encoding=dataset.encoding,
            expect=(*dataset.input_columns, *names_in(dataset)),
            hints=labels,
            required=[name for name in (*self.required, dataset.file_column) if name],
            distinct_ids=self.distinct_ids,
        )
        try:
            self.file_column = dataset.file_column
            if not dataset.file_column and dataset.file is not False:
                first = list(islice(rows, _ROWS_LOOKED_AT))
                self.file_column = self._detect_file_column(first)
                rows = chain(first, rows)
            for row in rows:
                if isinstance(row, InputError):
                    yield row
                    continue
                source = self.row_source(row, dataset.path)
                if self.distinct_ids and not row.id:
                    twins[source.id] += 1
                    source.id = twin_id(source.id, twins[source.id])
                yield source
        except InputError as error:
            yield error.in_file(dataset.path)

    def _detect_file_column(self, rows: Iterable[TableRow | InputError]) -> str | None:
        """The input that names files in these rows. Any other that seems to gets a warning."""
        dataset, cells = self.dataset, _filled_cells(rows)
        inputs = [n for n in arrange(self.kit, dataset, cells).inputs.values() if n != "id"]
        ids = [] if dataset.inputs else [find_column(dataset.id or "id", cells)]
        paths = {
            name: [_named_path(dataset.path, cell) for cell in cells[name]]
            for name in (*inputs, *ids)
            if name and 2 * sum(map(is_document, cells[name])) > len(cells[name])
        }
        existing = [name for name in paths if any(map(os.path.isfile, paths[name]))]
        detects = dataset.file is None and (dataset.inputs or TEXT not in inputs)
        is_taken = detects or (self.wants_files and inputs == existing)
        column = existing[0] if existing and is_taken else None
        for name in paths:
            if name == column or name not in inputs:
                continue
            if name in existing:
                text = (
                    f"The column {name} names files, and is read as text. "
                    "To read them, name it in `file`; to hear no more, set `file` to false."
                )
                self.notices.append(warning("file-column-unnamed", text, column=name))
            elif detects:
                text = f"The column {name} is read as text, as there is no file {paths[name][0]}."
                self.notices.append(warning("file-column-broken", text, column=name))
        return column

    def file_source(self, path: Path) -> Source:
        document = path if is_document(path.name) else None
        encoding = self.dataset.encoding
        return Source(path.stem, path, encoding=encoding, document=document, place=path.name)

    def row_source(self, row: TableRow, table: Path | None) -> Source:
        values, names = row.values, tuple(row.values)
        if (uses := self.uses.get(names)) is None:
            uses = self.uses[names] = arrange(self.kit, self.dataset, names, self.hidden)
        cells = _picked(values, uses.inputs)
        file_input = None
        if self.file_column and (column := find_column(self.file_column, names)):
            # It is an input, even if it is also the id.
            own_name = "file" if column == "id" else column
            file_input = find_column(column, cells.keys() - {"id"}) or own_name
            cells[file_input] = values[column]
        id, inputs_named = row.id or _content_id(cells), self.dataset.inputs is not None
        source = Source(id, table, row.line, cells, row.header, inputs_named, place=row.place)
        if file_input and (file_name := _as_text(cells[file_input])):
            source.document, source.column = _named_path(table, file_name), file_input
            if not row.id:
                # A hyphen would be taken for the start of a twin's number.
                source.id = f"{column_name(source.document.stem)[:40]}_{id[:8]}"
        values = row.as_written
        if uses.labels:
            labels = _picked(values, uses.labels)
            source.labels = TableRow(row.line, labels, row.header, row.separator)
        if uses.hidden:
            source.hidden = _picked(values, uses.hidden)
        if uses.cluster:
            source.cluster = _as_text(values[uses.cluster])
        if uses.split:
            source.split = _as_text(values[uses.split])
        return source


def files_of(kit: Kit, dataset: Dataset) -> tuple[list[Path], str | None]:
    """The documents that must move with a dataset, and its column of files, if it has one."""
    reader, files = DatasetReader(kit, dataset), {}
    for source in reader.sources():
        if isinstance(source, InputError):
            continue
        # A table that gives a file's whole path finds it from anywhere.
        if source.cells and source.column and Path(source.cells[source.column]).is_absolute():
            continue
        if file := source.document or (source.file if source.cells is None else None):
            files[file] = True
    return list(files), reader.file_column


def twin_id(id: str, place: int) -> str:
    """The id of the first, second or later row that has the same inputs."""
    return id if place == 1 else f"{id}-{place}"


def _named_path(table: Path | None, cell: str) -> Path:
    """The file that a cell names, relative to its table. It may have been written on Windows."""
    return (table.parent if table else Path()) / cell.strip().replace("\\", "/")


def _filled_cells(rows: Iterable[TableRow | InputError]) -> dict[str, list[str]]:
    values = [row.values for row in rows if isinstance(row, TableRow)]
    names = dict.fromkeys(name for row in values for name in row)
    return {n: [text for row in values if (text := str(row.get(n) or "").strip())] for n in names}


def _picked(values: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    return {name: values[column] for name, column in columns.items()}


def _content_id(cells: Mapping[str, Any]) -> str:
    """The id of a row that has none: the same in any kind of table, and any order of columns."""
    parts = [f"{bare_name(n)}\0{text}" for n, value in cells.items() if (text := _as_text(value))]
    return sha256("\0".join(sorted(parts)).encode("utf-8", "surrogatepass")).hexdigest()[:12]


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else cell_text(value)
