"""What every stored file shares: its first line, and the rules that let a format grow.

- A part is written only when it is set.
- What goes into a digest is listed where the digest is made, and never follows a class's fields.
- Every earlier version is read, with the help of `migrations`.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from harness.errors import InputError

# Stamps both a file's format and the rules that graded and reported it. It rises once in any
# release that changes either.
VERSION = 3

Record = TypeVar("Record")

compact = json.JSONEncoder(separators=(",", ":")).encode


def check_format(data: Any, name: str, file: str | Path) -> int:
    """Refuse another kind of file, or a newer one. Returns its version."""
    if not isinstance(data, dict) or data.get("format") != name:
        raise InputError(f"this is not a {name} file", file=file, line=1)
    if (version := data.get("version")) not in range(1, VERSION + 1):
        raise InputError(f"{name} version {version} needs a newer pytest-floors", file=file, line=1)
    return int(data["version"])


def load_lines(
    text: str, name: str, file: str | Path, load: Callable[[Any], Record]
) -> Iterator[Record]:
    """The records of a stored file, one a line. A damaged line is named, never passed over."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if number == 1:
                check_format(json.loads(line), name, file)
            elif line.strip():
                yield load(json.loads(line))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"damaged {name} line: {error}", file=file, line=number) from None


def dump_lines(name: str, lines: Iterable[str], **head: Any) -> str:
    return "\n".join([compact({"format": name, "version": VERSION, **head}), *lines, ""])


def load_record(kind: Callable[..., Record], stored: Any) -> Record:
    """A dataclass from its JSON values. A ValueError names the first part that does not fit."""
    try:
        record: Record = _adapter(kind).validate_python([stored])[0]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or kind.__name__
        raise ValueError(f"{place}: {first['msg']}") from None
    return record


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # pydantic takes no config for a bare dataclass, and hands this one down to it.
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid"))


def read_stored(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text"
        raise InputError(f"cannot be read: {reason}", file=path) from None
