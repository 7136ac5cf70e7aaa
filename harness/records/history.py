"""Accepted results over time: `reports/history/KIT/[MODEL/]ARM.jsonl`.

Each arm has its own file, so that branches which accept different arms merge.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from pydantic import StrictFloat, StrictInt

from harness.core.files import safe_name, write_atomic
from harness.records import migrations
from harness.records.formats import compact, dump_lines, load_lines, load_record, read_stored

FOLDER = "reports/history"
_FORMAT = "history"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One accepted result of one model and arm. A figure that was not measured is None."""

    kit: str
    model: str
    arm: str
    measure: str
    right: StrictInt | None
    total: StrictInt | None
    packs: StrictInt
    # Packs with a guardrail hit.
    hits: StrictInt
    usd: StrictInt | StrictFloat | None
    tokens: StrictInt | None
    p50_ms: StrictInt | None
    p95_ms: StrictInt | None
    # The date of the newest reply.
    date: str
    # A digest of every pack's input, grades and replies.
    result: str
    # A headline, such as F1, that is no count of right answers.
    score: StrictFloat | None = None
    # For a paid arm, digests of the corpus's texts and of the replies. No label moves either.
    corpus: str = field(default="", compare=False)
    replies: str = field(default="", compare=False)
    # Orders a kit's entries across its files.
    order: StrictInt = field(default=0, compare=False)


def _read(path: Path) -> list[Entry]:
    return list(load_lines(read_stored(path), _FORMAT, path, partial(load_record, Entry)))


def load_kit(root: Path, kit: str) -> list[Entry]:
    """A kit's entries, the oldest first."""
    folder = root / FOLDER / safe_name(kit)
    paths = (*migrations.history_files(folder), *sorted(folder.rglob("*.jsonl")))
    return sorted((entry for path in paths for entry in _read(path)), key=lambda e: e.order)


def load(root: Path, kits: Iterable[str]) -> dict[str, list[Entry]]:
    return {kit: entries for kit in kits if (entries := load_kit(root, kit))}


def record(root: Path, kit: str, now: Iterable[Entry]) -> None:
    """Add each entry that is not the last one on file for its model and arm."""
    entries = load_kit(root, kit)
    last = {(entry.model, entry.arm): entry for entry in entries}
    order = entries[-1].order if entries else 0
    for entry in now:
        was = last.get((entry.model, entry.arm))
        if was and entry == migrations.comparable_entry(was, entry):
            continue
        order += 1
        folder = root / FOLDER / safe_name(kit) / (safe_name(entry.model) if entry.model else "")
        path = folder / f"{safe_name(entry.arm)}.jsonl"
        kept = (*(_read(path) if path.exists() else ()), replace(entry, order=order))
        write_atomic(path, dump_lines(_FORMAT, map(_line, kept)))


def _line(entry: Entry) -> str:
    unset = {"score": None, "corpus": "", "replies": ""}.items()
    return compact({n: v for n, v in asdict(entry).items() if (n, v) not in unset})
