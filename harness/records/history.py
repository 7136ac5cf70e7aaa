"""Accepted results over time: `reports/history/KIT.jsonl`, oldest first."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from harness.core.errors import InputError
from harness.core.files import safe_name, write_atomic
from harness.records.formats import check_format, format_line, read_stored

FOLDER = "reports/history"
_FORMAT = "history"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One accepted result of one model and arm. A figure that was not measured is None."""

    kit: str
    model: str
    arm: str
    measure: str
    right: int | None
    total: int | None
    packs: int
    # Packs with a guardrail hit.
    hits: int
    usd: float | None
    tokens: int | None
    p50_ms: int | None
    p95_ms: int | None
    # The date of the newest reply.
    date: str
    # A digest of every pack's input, grades and replies.
    result: str


def _read(path: Path) -> list[Entry]:
    entries = []
    for number, line in enumerate(read_stored(path).split("\n"), 1):
        try:
            if number == 1:
                check_format(json.loads(line), _FORMAT, path)
            elif line.strip():
                entries.append(_checked(Entry(**json.loads(line))))
        except (ValueError, TypeError) as error:
            raise InputError(f"damaged history line: {error}", file=path, line=number) from None
    return entries


def _checked(entry: Entry) -> Entry:
    for name, kind in Entry.__annotations__.items():
        value = getattr(entry, name)
        if not isinstance(value, kind) and not (name == "usd" and isinstance(value, int)):
            raise ValueError(f"{name} cannot be {value!r}")
    return entry


def load(root: Path) -> dict[str, list[Entry]]:
    history: dict[str, list[Entry]] = {}
    for path in sorted((root / FOLDER).glob("*.jsonl")):
        for entry in _read(path):
            history.setdefault(entry.kit, []).append(entry)
    return history


def record(root: Path, kit: str, now: Iterable[Entry]) -> None:
    """Add each entry that is not the last one on file for its model and arm."""
    path = root / FOLDER / f"{safe_name(kit)}.jsonl"
    entries = _read(path) if path.exists() else []
    last = {(entry.model, entry.arm): entry for entry in entries}
    if added := [entry for entry in now if last.get((entry.model, entry.arm)) != entry]:
        lines = (json.dumps(asdict(e), separators=(",", ":")) for e in (*entries, *added))
        write_atomic(path, "\n".join([format_line(_FORMAT), *lines, ""]))
