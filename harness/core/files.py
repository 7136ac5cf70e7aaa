"""Digests, safe names and atomic writes, for everything that the harness stores."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from harness.errors import InputError

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def digest(value: Any, length: int = 16) -> str:
    """A stable digest of a JSON value. ASCII escapes let it take lone surrogates."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:length]


@lru_cache(maxsize=256)
def safe_name(name: str) -> str:
    """A file name that is legal on Windows, and that no other name shares, even in another case."""
    safe = re.sub(r"[^a-z0-9._-]+", "-", name.lower())[:80].strip(".-")
    if safe and safe == name and not _WINDOWS_DEVICE.match(safe):
        return safe
    return f"{safe.replace('.', '-')}-{digest(name, 6)}"


def copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name on whatever goes wrong in reading it."""
    try:
        yield
    except FileNotFoundError:
        raise InputError("no such file", file=path) from None
    except IsADirectoryError:
        raise InputError("this is a folder, not a file", file=path) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}", file=path) from None
    except InputError as error:
        raise error.in_file(path) from None


def write_atomic(path: Path, text: str, *, durable: bool = False) -> None:
    """Write a whole file or nothing. With `durable`, it also outlives a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(text.encode("utf-8", "backslashreplace"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
