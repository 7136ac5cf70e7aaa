"""One pack on its way from a file or a row: where it is, what it holds, and its parsing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.core.decoding import LIMIT, read_text
from harness.core.documents import Document, read_document
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.ocr import with_ocr
from harness.core.pack import NEEDS_OCR, Key, KeyedPack
from harness.data.columns import TEXT
from harness.data.rows import TOO_LARGE, TableRow
from harness.errors import InputError
from harness.words import written


@dataclass(slots=True)
class Source:
    """A pack that is not yet read: a whole file, or the input `cells` of a row at `line`."""

    id: str
    file: Path | None
    line: int | None = None
    cells: Mapping[str, Any] | None = None
    # The line that names the row's columns.
    header: int | None = None
    inputs_named: bool = False
    labels: TableRow | None = None
    hidden: Mapping[str, Any] | None = None
    cluster: str = ""
    split: str = ""
    encoding: str | None = None
    # Its PDF or image, and in a row the cell that names it.
    document: Path | None = None
    column: str | None = None
    # Where a person finds it: its row, or its file's name.
    place: str = ""

    @property
    def key(self) -> Key | None:
        return self.labels.values if self.labels else None

    @property
    def has_own_id(self) -> bool:
        """Whether its id is a file's name or a cell, and not made from its inputs."""
        return self.cells is None or "id" in self.cells

    def error(self, cause: str) -> InputError:
        return InputError(cause, file=self.file, line=self.line)

    def fault(self, error: InputError) -> InputError:
        """A parser's error about this pack's text, placed in the file that holds it."""
        if self.document and error.line:
            return InputError(f"line {error.line} of its text: {error.cause}", file=self.document)
        if self.document:
            return error.in_file(self.document)
        if self.file and (self.cells is None or error.file):
            return error.in_file(self.file)
        place = f", line {error.line} of its text" if error.line else ""
        return self.error(f"pack {self.id}{place}: {error.cause}")


@dataclass(slots=True)
class Contents:
    """What a source holds, before the kit's parser has seen it. It can be sent to a worker."""

    source: Source
    text: str
    cells: Mapping[str, Any] | None = None
    document: Document | None = None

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


def read_pack(kit: Kit, source: Source) -> KeyedPack:
    return read_source(kit, source).parse(kit)


def read_source(kit: Kit, source: Source, notices: list[Notice] | None = None) -> Contents:
    if source.document:
        return _document_contents(kit, source, source.document)
    if source.cells is None and source.file:
        return Contents(source, read_text(source.file, encoding=source.encoding, notices=notices))
    return Contents(source, _row_text(kit, source), source.cells)


def _document_contents(kit: Kit, source: Source, path: Path) -> Contents:
    """A PDF or an image. Its text takes the place of its name, and follows the other inputs."""
    document = with_ocr(read_document(path))
    has_text = bool(document.ocr_text) or not document.is_scan
    if kit.parse and not has_text:
        raise InputError(NEEDS_OCR, file=path)
    if source.cells is None:
        return Contents(source, document.shown, None, document)
    others = "" if kit.parse else _lines(_inputs(source))
    cells = {name: value for name, value in source.cells.items() if name != source.column}
    if source.column and has_text:
        cells[source.column] = document.shown
    return Contents(source, others + document.shown, cells, document)


def _row_text(kit: Kit, source: Source) -> str:
    """A row's one named input, or its `text` if that is all or is for a parser, or a line each."""
    cells = _inputs(source)
    if not cells:
        cause = "no column is left as an input, for an arm to read"
        raise InputError(cause, file=source.file, line=source.header or source.line)
    if all(value is None or value == "" for value in cells.values()):
        raise source.error(f"pack {source.id} is empty: none of its inputs has a value")
    if source.inputs_named and len(cells) == 1:
        text = written(*cells.values())
    elif TEXT in cells and (len(cells) == 1 or kit.parse):
        text = cells[TEXT]
        if not isinstance(text, str):
            raise source.error(f"pack {source.id}: `text` must be a string")
    else:
        text = _lines(cells)
    if len(text) > LIMIT:
        raise source.error(TOO_LARGE)
    return text


def _inputs(source: Source) -> dict[str, Any]:
    cells = source.cells or {}
    return {name: value for name, value in cells.items() if name not in ("id", source.column)}


def _lines(cells: Mapping[str, Any]) -> str:
    return "".join(f"{name}: {written(value)}\n" for name, value in cells.items())
