"""Rows with ids, from jsonl."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.core.errors import InputError
from harness.toolkit.decoding import read_text

TABLES = (".jsonl",)
LARGEST = 500_000_000


@dataclass(frozen=True)
class TableRow:
    id: str
    line: int
    values: dict[str, Any]


def read_rows(path: Path) -> Iterator[TableRow | InputError]:
    try:
        text = read_text(path, LARGEST)
    except InputError as error:
        yield error
        return
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            values = json.loads(line)
            yield TableRow(str(values["id"]), number, values)
        except (ValueError, KeyError, TypeError):
            yield InputError("this line is not a JSON object with an id", file=path, line=number)
