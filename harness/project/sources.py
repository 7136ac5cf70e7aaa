"""Where packs come from: text files, folders of them, or the rows of a CSV or jsonl file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.pack import Key, KeyedPack
from harness.project.tables import TABLES, read_rows
from harness.toolkit.decoding import read_text


@dataclass(frozen=True)
class Source:
    """A pack that is not yet read: a whole file, or the row of a table at `line`."""

    id: str
    file: Path
    line: int | None = None
    cells: Mapping[str, Any] | None = None

    def error(self, cause: str) -> InputError:
        return InputError(cause, file=self.file, line=self.line)


def sources(path: Path) -> Iterator[Source | InputError]:
    if path.is_dir():
        for name in sorted(entry.name for entry in path.iterdir()):
            if name.lower().endswith(".txt") and not name.startswith("."):
                yield Source(name[:-4], path / name)
    elif path.suffix.lower() in TABLES:
        for row in read_rows(path):
            yield row if isinstance(row, InputError) else Source(row.id, path, row.line, row.values)
    else:
        yield Source(path.stem, path)


def read_pack(kit: Kit, source: Source, key: Key | None = None) -> KeyedPack:
    """A row's text is its `text` column if it has no other, else one labelled line a column."""
    if source.cells is None:
        text = read_text(source.file)
    else:
        cells = {name: value for name, value in source.cells.items() if name != "id"}
        labelled = "".join(f"{name}: {value}\n" for name, value in cells.items())
        text = str(cells["text"]) if list(cells) == ["text"] else labelled
    try:
        return kit.read(source.id, text, key, doc=source.cells)
    except InputError as error:
        if source.cells is None:
            raise error.in_file(source.file) from None
        raise source.error(f"pack {source.id}, {error}") from None
    except Exception as error:
        raise source.error(f"the parser raised {type(error).__name__}: {error}") from error
