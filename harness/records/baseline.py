"""The accepted grades: `snapshots/grades/KIT/`, with a header and a table of the arms' rows.

Each model has its description and table in its own folder, so that two branches can each add one.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness.core.files import safe_name, write_atomic
from harness.errors import InputError
from harness.records import formats, grade_table, migrations
from harness.records.formats import VERSION, Record, check_format, load_record, read_stored
from harness.records.header import KitInfo, ModelInfo, dump_info, load_info
from harness.records.rows import CaseId, Row, load_row
from harness.records.runs import KitRun

FOLDER = "snapshots/grades"
HEADER = "kit.json"
MODEL = "model.json"
TABLE = "grades.jsonl"
_CONFLICT = re.compile(r"^<{7} [^\n]*\n(.*?)^(?:\|{7}|={7}).*?^>{7} [^\n]*\n", re.M | re.S)


def _folder(root: Path, kit: str) -> Path:
    return root / FOLDER / safe_name(kit)


def _table(root: Path, kit: str, model: str) -> Path:
    return _folder(root, kit) / (safe_name(model) if model else "") / TABLE


def _path(root: Path, kit: str, model: str, arm: str) -> Path:
    """The file that has an arm's rows."""
    table = _table(root, kit, model)
    former = migrations.arm_file(table.parent, arm)
    return former if former.exists() else table


def _rows(text: str, file: str | Path, arm: str = "") -> list[Row]:
    """Every row of a file, or one arm's."""

    def load(line: Any) -> list[Row]:
        if migrations.is_whole_row(line):
            return [load_row(line)]
        return list(grade_table.load_line(head(), line, arm))

    # It is parsed once `load_lines` has checked it.
    head = cache(lambda: json.loads(text.partition("\n")[0]))
    rows = (row for line in formats.load_lines(text, "baseline", file, load) for row in line)
    return sorted((row for row in rows if arm in ("", row.arm)), key=lambda row: row.id)


def _read(path: Path, arm: str = "") -> dict[CaseId, Row]:
    return {row.id: row for row in _rows(read_stored(path), path, arm)} if path.exists() else {}


def load_arm(root: Path, kit: str, model: str, arm: str) -> dict[CaseId, Row]:
    return _read(_path(root, kit, model, arm), arm)


def load_all(root: Path, kit: str = "") -> list[Row]:
    paths = sorted((_folder(root, kit) if kit else root / FOLDER).rglob("*.jsonl"))
    return _all_rows({str(path): read_stored(path) for path in paths})


def _all_rows(files: Mapping[str, str]) -> list[Row]:
    """Where an arm still has a file of its own, that one counts, as it does in `load_arm`."""
    names = sorted(files, key=lambda name: Path(name).name != TABLE)
    return list({row.id: row for name in names for row in _rows(files[name], name)}.values())


def has_model(root: Path, kit: str, model: str) -> bool:
    return any((_folder(root, kit) / safe_name(model)).glob("*.jsonl"))


def parse_runs(files: Mapping[str, str]) -> list[KitRun]:
    """Each kit's header and rows, from the baseline's files in a checkout or a revision."""
    rows = _all_rows({name: text for name, text in files.items() if name.endswith(".jsonl")})
    rows = [row.without_result() if row.outdated else row for row in rows]
    rows.sort(key=lambda row: row.id)
    headers = {name: text for name, text in sorted(files.items()) if name.endswith(HEADER)}
    infos = [_with_models(_info(text, name), name, files) for name, text in headers.items()]
    return [KitRun(info, tuple(row for row in rows if row.kit == info.name)) for info in infos]


def _with_models(info: KitInfo, file: str, files: Mapping[str, str]) -> KitInfo:
    """The header with each model that it lists, or that a model's folder describes."""
    folder = file.removesuffix(HEADER)
    own = (name for name in files if name.startswith(folder) and name.endswith(f"/{MODEL}"))
    models = {m.name: m for m in (*info.models, *(_model(files[name], name) for name in own))}
    return replace(info, models=tuple(models[name] for name in sorted(models)))


def load_kit(root: Path, kit: str) -> KitRun | None:
    return next(iter(load_runs(root, safe_name(kit))), None)


def load_runs(root: Path, under: str = "") -> list[KitRun]:
    paths = (path for path in (root / FOLDER / under).rglob("*.json*") if path.is_file())
    return parse_runs({path.relative_to(root).as_posix(): read_stored(path) for path in paths})


def _load(text: str, file: str | Path, part: str, load: Callable[[Any], Record]) -> Record:
    """The header, or the model, that a file describes."""
    try:
        data = json.loads(text)
        check_format(data, f"baseline {part}", file)
        return load(data[part])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"damaged baseline {part}: {error}; `harness accept` writes it again"
        raise InputError(cause, file=file, line=getattr(error, "lineno", None)) from None


def _info(text: str, file: str | Path) -> KitInfo:
    return _load(text, file, "header", load_info)


def _model(text: str, file: str | Path) -> ModelInfo:
    return _load(text, file, "model", partial(load_record, ModelInfo))


def load_header(root: Path, kit: str) -> KitInfo | None:
    path = _folder(root, kit) / HEADER
    return _info(read_stored(path), path) if path.exists() else None


def header_version(root: Path, kit: str) -> int | None:
    """The version that accepted a kit. None where its header is missing or damaged."""
    path = _folder(root, kit) / HEADER
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return check_format(data, "baseline header", path)


def is_from_older_release(
    root: Path, kits: Iterable[str], groups: Iterable[tuple[str, str, str]]
) -> bool:
    """Whether an older release accepted one of these kits' headers, or of these arms' rows."""
    versions = [header_version(root, kit) for kit in kits]
    for path in (_path(root, *group) for group in groups):
        with suppress(InputError, ValueError):  # A damaged file is reported where it is read.
            first_line = read_stored(path).partition("\n")[0]
            versions.append(check_format(json.loads(first_line), "baseline", path))
    return any(version < VERSION for version in versions if version)


def known_models(root: Path, kit: str) -> list[ModelInfo]:
    """The models that a kit's files describe, as far as a merge has left them readable."""
    folder, found = _folder(root, kit), list[ModelInfo]()
    with suppress(InputError):
        found += _info(read_stored(folder / HEADER), HEADER).models
    for path in sorted(folder.glob(f"*/{MODEL}")):
        with suppress(InputError):
            found.append(_model(read_stored(path), path))
    return found


def save_info(root: Path, info: KitInfo) -> None:
    def save(path: Path, name: str, value: object) -> None:
        data = {"format": f"baseline {name}", "version": VERSION, name: dump_info(value)}
        write_atomic(path, json.dumps(data, indent=1) + "\n")

    folder = _folder(root, info.name)
    described = {folder / safe_name(model.name) / MODEL: model for model in info.models}
    for path, model in described.items():
        save(path, "model", model)
    for path in set(folder.glob(f"*/{MODEL}")) - described.keys():
        path.unlink()
    save(folder / HEADER, "header", replace(info, models=()))


def settle_conflicts(root: Path) -> None:
    """Keep this branch's side of a table that a merge has left in conflict, for accept to redo."""
    for path in (root / FOLDER).rglob(TABLE):
        text, conflicts = _CONFLICT.subn(r"\1", read_stored(path))
        if conflicts:
            write_atomic(path, text)


def update(root: Path, rows: Iterable[Row], drop: Collection[CaseId] = ()) -> None:
    """Write these rows and remove those. Every other row stays as it is."""
    changes: dict[Path, dict[CaseId, Row | None]] = defaultdict(dict)
    table_of = cache(partial(_table, root))
    for id in drop:
        changes[table_of(id.kit, id.model)][id] = None
    for row in rows:
        changes[table_of(row.kit, row.model)][row.id] = row.lean()
    for table, changed in changes.items():
        arms = {id.arm for id in changed}
        former = {migrations.arm_file(table.parent, arm) for arm in arms} - {table}
        stored = {id: row for path in (table, *former) for id, row in _read(path).items()}
        merged = {**stored, **changed}
        if kept := [new for id in sorted(merged) if (new := merged[id]) is not None]:
            head, lines = grade_table.dump_table(kept)
            write_atomic(table, formats.dump_lines("baseline", lines, **head))
        else:
            table.unlink(missing_ok=True)
        for path in former:
            path.unlink(missing_ok=True)
