"""Where packs come from: text files, folders of them, or the rows of a CSV or jsonl file."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.pack import Key, KeyedPack
from harness.data.keys import key_columns
from harness.data.table_files import TABLES, TOO_LARGE, bare_name, read_rows
from harness.toolkit.decoding import LIMIT, read_text

TEXT = "text"


@dataclass(frozen=True)
class Source:
    """A pack that is not yet read: a whole file, or the row of a table at `line`."""

    id: str
    file: Path
    line: int | None = None
    cells: Mapping[str, Any] | None = None
    # The line that names the row's columns.
    header: int | None = None

    def error(self, cause: str) -> InputError:
        return InputError(cause, file=self.file, line=self.line)

    def fault(self, error: InputError) -> InputError:
        """An error about this pack's text, placed in the file that holds it."""
        if self.cells is None or error.file:
            return error.in_file(self.file)
        place = f", line {error.line} of its text" if error.line else ""
        return self.error(f"pack {self.id}{place}: {error.cause}")


def sources(path: Path) -> Iterator[Source | InputError]:
    """The packs at a path. A path that has none gives an error."""
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises.
        found, lack = _in_folder(path), "there are no packs (.txt files) here"
    elif path.suffix.lower() in TABLES:
        found, lack = _in_table(path), "there are no rows here"
    else:
        yield Source(path.stem, path)
        return
    yield next(found, InputError(lack, file=path))
    yield from found


def _in_folder(path: Path) -> Iterator[Source | InputError]:
    try:
        names = sorted(os.listdir(path))  # noqa: PTH208 - names take less memory than paths.
    except OSError as error:
        yield InputError(f"the folder cannot be read: {error.strerror}", file=path)
        return
    for name in names:
        # Hidden files, and the lock files of office programs, are nobody's packs.
        if name.lower().endswith(".txt") and not name.startswith((".", "~$")):
            yield Source(name[:-4], path / name)


def _in_table(path: Path) -> Iterator[Source | InputError]:
    for row in read_rows(path):
        if isinstance(row, InputError):
            yield row
        else:
            yield Source(row.id, path, row.line, row.values, row.header)


def read_pack(kit: Kit, source: Source, key: Key | None = None) -> KeyedPack:
    text = read_text(source.file) if source.cells is None else _row_text(kit, source, source.cells)
    try:
        return kit.read(source.id, text, key, doc=source.cells)
    except InputError as error:
        raise source.fault(error) from None
    except Exception as error:
        raise source.error(f"the parser raised {type(error).__name__}: {error}") from error


def _row_text(kit: Kit, source: Source, row: Mapping[str, Any]) -> str:
    """Its `text` column, if it has no other or the kit has a parser. Else a line a column."""
    cells = {name: value for name, value in row.items() if name != "id"}
    if leak := _key_column_among(kit, tuple(cells)):
        cause = (
            f"the column {leak} belongs in the key, and an arm would see it here; "
            "keep the key in a file of its own, or rename the column"
        )
        raise InputError(cause, file=source.file, line=source.header)
    if all(value is None or value == "" for value in cells.values()):
        raise source.error(f"pack {source.id} is empty")
    if TEXT in cells and (len(cells) == 1 or kit.parse):
        text = cells[TEXT]
        if not isinstance(text, str):
            raise source.error(f"pack {source.id}: `text` must be a string")
    else:
        text = "".join(f"{name}: {_written(value)}\n" for name, value in cells.items())
    if len(text) > LIMIT:
        raise source.error(TOO_LARGE)
    return text


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=64)
def _key_column_among(kit: Kit, names: tuple[str, ...]) -> str | None:
    """This also stops a key file from serving as the packs file."""
    hidden = {bare_name(name) for name in key_columns(kit)} - {TEXT}
    return next((name for name in names if bare_name(name) in hidden), None)
