"""The run record: one header a kit, and one row a case."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.records.formats import compact, dump_lines, load_lines, read_stored
from harness.records.header import KitInfo, dump_info, load_info
from harness.records.rows import Row, dump_row, load_row

RECORD = "run.jsonl"


@dataclass(frozen=True)
class KitRun:
    """One kit's rows, sorted by their ids: from a run, or from the whole baseline."""

    info: KitInfo
    rows: tuple[Row, ...]


def _header_or_row(data: dict[str, Any]) -> Row | KitInfo:
    return load_info(data["header"]) if "header" in data else load_row(data)


def dump_record(runs: Iterable[KitRun]) -> str:
    lines = []
    for run in runs:
        lines.append(compact({"header": dump_info(run.info)}))
        lines += map(dump_row, run.rows)
    return dump_lines("run record", lines)


def read_record(path: Path) -> list[KitRun]:
    items = list(load_lines(read_stored(path), "run record", path, _header_or_row))
    rows = [item for item in items if isinstance(item, Row)]
    return [
        KitRun(info, tuple(row for row in rows if row.kit == info.name))
        for info in items
        if isinstance(info, KitInfo)
    ]
