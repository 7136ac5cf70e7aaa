"""Dotted paths into nested JSON, such as `metadata.queue` or `messages.-1.content`."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from harness.data.rows import Rows, TableRow, find_column
from harness.errors import InputError
from harness.values.literals import parse_json


def unpacked(value: Any) -> Any:
    """The object or list that a text holds as JSON, or else the value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(InputError):
            return parse_json(value)
    return value


def at_path(value: Any, path: str) -> Any:
    """What stands at a path, or None. Case and spacing do not matter, as in a column's name."""
    for step in path.split("."):
        parts = _parts(value, from_end=step.startswith("-"))
        name = find_column(step, parts)
        if name is None:
            return None
        value = parts[name]
    return value


def with_paths(rows: Rows, names: Collection[str]) -> Rows:
    """The rows, with a column for each of these names that is a path."""
    paths = [name for name in names if "." in name]
    for row in rows:
        if isinstance(row, TableRow):
            for path in paths:
                _open(row.values, path, keep=names)
        yield row


def _open(values: dict[str, Any], path: str, keep: Collection[str]) -> None:
    """Put each column on a path's way aside for its parts, so that no input still holds a label."""
    steps = path.split(".")
    for depth in range(1, len(steps)):
        if find_column(path, values):
            return
        parent = find_column(".".join(steps[:depth]), values)
        if parent and (parts := _parts(values[parent], from_end=steps[depth].startswith("-"))):
            if not find_column(parent, keep):
                del values[parent]
            values |= {f"{parent}.{name}": part for name, part in parts.items()}


def _parts(value: Any, *, from_end: bool) -> dict[str, Any]:
    value = unpacked(value)
    if isinstance(value, list):
        return {str(n): item for n, item in enumerate(value, -len(value) if from_end else 0)}
    return value if isinstance(value, dict) else {}
