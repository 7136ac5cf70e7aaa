"""The accepted grades: `snapshots/grades/KIT/`, with a header and one file a model and arm."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from harness.core.errors import InputError
from harness.core.files import safe_name, write_atomic
from harness.records.formats import VERSION, check_format, format_line, read_stored
from harness.records.header import KitInfo, dump_info, load_info
from harness.records.rows import CaseId, Row, dump_row
from harness.records.runs import KitRun, read_lines

FOLDER = "snapshots/grades"
HEADER = "kit.json"


def _folder(root: Path, kit: str) -> Path:
    return root / FOLDER / safe_name(kit)


def _path(root: Path, kit: str, model: str, arm: str) -> Path:
    return _folder(root, kit) / (safe_name(model) if model else "") / f"{safe_name(arm)}.jsonl"


def _rows(text: str, file: str | Path) -> list[Row]:
    return [row for row in read_lines(text, "baseline", file) if isinstance(row, Row)]


def load_arm(root: Path, kit: str, model: str, arm: str) -> dict[CaseId, Row]:
    path = _path(root, kit, model, arm)
    return {row.id: row for row in _rows(read_stored(path), path)} if path.exists() else {}


def load_all(root: Path) -> list[Row]:
    paths = sorted((root / FOLDER).rglob("*.jsonl"))
    return [row for path in paths for row in _rows(read_stored(path), path)]


def has_model(root: Path, kit: str, model: str) -> bool:
    return any((_folder(root, kit) / safe_name(model)).glob("*.jsonl"))


def parse_runs(files: Mapping[str, str]) -> list[KitRun]:
    """Each kit's header and rows, from the baseline's files in a checkout or a revision."""
    rows = [
        row for name, text in files.items() if name.endswith(".jsonl") for row in _rows(text, name)
    ]
    rows.sort(key=lambda row: row.id)
    infos = [_info(text, name) for name, text in sorted(files.items()) if name.endswith(HEADER)]
    return [KitRun(info, tuple(row for row in rows if row.kit == info.name)) for info in infos]


def load_runs(root: Path) -> list[KitRun]:
    paths = (path for path in (root / FOLDER).rglob("*.json*") if path.is_file())
    return parse_runs({path.relative_to(root).as_posix(): read_stored(path) for path in paths})


def _info(text: str, file: str) -> KitInfo:
    try:
        data = json.loads(text)
        check_format(data, "baseline header", file)
        return load_info(data["header"])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(f"damaged baseline header: {error}", file=file, line=line) from None


def save_info(root: Path, info: KitInfo) -> None:
    data = {"format": "baseline header", "version": VERSION, "header": dump_info(info)}
    write_atomic(_folder(root, info.name) / HEADER, json.dumps(data, indent=1) + "\n")


def update(root: Path, rows: Iterable[Row], drop: Collection[CaseId] = ()) -> None:
    """Write these rows and remove those. Every other row stays as it is."""
    changes: dict[tuple[str, str, str], dict[CaseId, Row | None]] = defaultdict(dict)
    for id in drop:
        changes[id.kit, id.model, id.arm][id] = None
    for row in rows:
        changes[row.kit, row.model, row.arm][row.id] = row.lean()
    for group, changed in changes.items():
        merged = {**load_arm(root, *group), **changed}
        lines = [dump_row(kept) for id in sorted(merged) if (kept := merged[id]) is not None]
        if lines:
            write_atomic(_path(root, *group), "\n".join([format_line("baseline"), *lines, ""]))
        else:
            _path(root, *group).unlink(missing_ok=True)
