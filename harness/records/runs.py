"""The run record: one header a kit, and one row a case."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.errors import InputError
from harness.records import migrations
from harness.records.formats import check_format, compact, format_line, read_stored
from harness.records.header import KitInfo, dump_info, load_info
from harness.records.rows import Row, dump_row, load_row

RECORD = "run.jsonl"


@dataclass(frozen=True)
class KitRun:
    """One kit's rows, sorted by their ids: from a run, or from the whole baseline."""

    info: KitInfo
    rows: tuple[Row, ...]


def read_lines(text: str, name: str, file: str | Path) -> Iterator[Row | KitInfo]:
    """The headers and rows of a stored file. A damaged line is named, never passed over."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if number == 1:
                check_format(json.loads(line), name, file)
            elif line.strip():
                data = json.loads(line)
                if "header" in data:
                    yield load_info(data["header"])
                else:
                    yield load_row(migrations.row(data))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"damaged {name} line: {error}", file=file, line=number) from None


def dump_record(runs: Iterable[KitRun]) -> str:
    lines = [format_line("run record")]
    for run in runs:
        lines.append(compact({"header": dump_info(run.info)}))
        lines += map(dump_row, run.rows)
    return "\n".join(lines) + "\n"


def read_record(path: Path) -> list[KitRun]:
    items = list(read_lines(read_stored(path), "run record", path))
    rows = [item for item in items if isinstance(item, Row)]
    return [
        KitRun(info, tuple(row for row in rows if row.kit == info.name))
        for info in items
        if isinstance(info, KitInfo)
    ]
