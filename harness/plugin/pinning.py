"""Syrupy pins that are named by path, and that syrupy never deletes or calls unused."""

import difflib
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from syrupy.assertion import SnapshotAssertion
from syrupy.data import SnapshotCollection, SnapshotCollections
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.location import PyTestLocation
from syrupy.types import SnapshotIndex

from harness.core.files import digest, write_atomic
from harness.run.pins import storable

_SHOWN_LINES = 20


class Pin(SingleFileSnapshotExtension):
    """The snapshot's name is its file's path."""

    _write_mode = WriteMode.TEXT
    file_extension = "txt"

    @classmethod
    def get_location(cls, *, test_location: PyTestLocation, index: SnapshotIndex) -> str:
        return str(index)

    @classmethod
    def get_snapshot_name(cls, *, test_location: PyTestLocation, index: SnapshotIndex = 0) -> str:
        return f"{test_location.snapshot_name}[{digest(index)}]"

    @classmethod
    def matches_test_location(cls, **_: Any) -> bool:
        return True

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        # Syrupy cleans up what it discovers, and under -m or -x it takes live pins for unused.
        return SnapshotCollections()

    @classmethod
    def write_snapshot_collection(
        cls, *, snapshot_collection: SnapshotCollection, **_: Any
    ) -> None:
        write_atomic(Path(snapshot_collection.location), str(next(iter(snapshot_collection)).data))


def pin_differences(
    snapshot: SnapshotAssertion, root: Path, texts: Mapping[Path, str]
) -> list[str]:
    """Hold each text to its pin. Returns a short diff of those that differ."""
    lines = []
    for path, text in texts.items():
        if storable(text) == snapshot(name=str(root / path), extension_class=Pin):
            continue
        if not (root / path).is_file():
            lines.append(f"{path.as_posix()} is not pinned yet.")
            continue
        pinned = (root / path).read_text("utf-8", "replace").split("\n")
        diff = difflib.unified_diff(pinned, storable(text).split("\n"), n=0)
        changes = [line for line in islice(diff, 2, None) if not line.startswith("@@")]
        lines += [f"{path.as_posix()} differs:", *changes[:_SHOWN_LINES]]
        if len(changes) > _SHOWN_LINES:
            lines.append(f"... and {len(changes) - _SHOWN_LINES} more lines")
    return lines
