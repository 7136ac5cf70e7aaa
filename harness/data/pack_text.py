"""The text that arms get of a row, and of a PDF or an image."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.core.documents import Document, read_document
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.words import written
from harness.data.columns import TEXT
from harness.data.keys import key_columns
from harness.data.table_files import TOO_LARGE, bare_name
from harness.toolkit.decoding import LIMIT, clean

if TYPE_CHECKING:
    from harness.data.sources import Source


def document_text(
    kit: Kit, source: Source, path: Path
) -> tuple[str, dict[str, Any] | None, Document]:
    """The file's text takes the place of its name, and follows the row's other inputs."""
    document = read_document(path)
    document = replace(document, text=clean(document.text))
    if document.is_scan and kit.parse:
        cause = "this is a scan with no text, which the kit's parser needs; put it through OCR"
        raise InputError(cause, file=path)
    if source.cells is None:
        return document.shown, None, document
    cells = {name: value for name, value in source.cells.items() if name != source.column}
    others = {name: value for name, value in cells.items() if name != "id"}
    _refuse_leak(kit, source, others)
    if source.column and not document.is_scan:
        cells[source.column] = document.text
    return ("" if kit.parse else _lines(others)) + document.shown, cells, document


def _refuse_leak(kit: Kit, source: Source, cells: Mapping[str, Any]) -> None:
    if not source.chosen and (leak := _key_column_among(kit, tuple(cells))):
        cause = (
            f"the column {leak} belongs in the key, and an arm would see it here; "
            "keep it in one file only, or rename the column"
        )
        raise InputError(cause, file=source.file, line=source.header)


def row_text(kit: Kit, source: Source, row: Mapping[str, Any]) -> str:
    """Its one chosen input, or its `text` if that is all or is for a parser; else a line each."""
    cells = {name: value for name, value in row.items() if name != "id"}
    _refuse_leak(kit, source, cells)
    if not cells:
        cause = "no column is left as an input, for an arm to read"
        raise InputError(cause, file=source.file, line=source.header or source.line)
    if all(value is None or value == "" for value in cells.values()):
        raise source.error(f"pack {source.id} is empty: none of its inputs has a value")
    if source.chosen and len(cells) == 1:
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


def _lines(cells: Mapping[str, Any]) -> str:
    return "".join(f"{name}: {written(value)}\n" for name, value in cells.items())


@lru_cache(maxsize=64)
def _key_column_among(kit: Kit, names: tuple[str, ...]) -> str | None:
    hidden = {bare_name(name) for name in key_columns(kit)} - {TEXT}
    return next((name for name in names if bare_name(name) in hidden), None)
