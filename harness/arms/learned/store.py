"""A fit on disk: arrays and JSON in one .npz file. Reading one runs none of its content."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from harness.core.errors import InputError

Array = NDArray[Any]


class Stored:
    """A dataclass of JSON values, arrays and others like it. A file can name no other class."""


def write(path: Path, value: Any) -> None:
    arrays: dict[str, Any] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := str(len(arrays))] = item
            return {"$array": name}
        return {"$class": type(item).__name__} | {
            f.name: getattr(item, f.name) for f in fields(item)
        }

    text = json.dumps(value, default=plain)
    scratch = path.with_suffix(".tmp")
    with scratch.open("wb") as file:
        np.savez_compressed(file, json=np.frombuffer(text.encode(), np.uint8), **arrays)
    scratch.replace(path)


def read(path: Path) -> Any:
    classes = {kind.__name__: kind for kind in Stored.__subclasses__()}

    def built(item: dict[str, Any]) -> Any:
        if "$array" in item:
            return arrays[item["$array"]]
        return classes[item.pop("$class")](**item) if "$class" in item else item

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return json.loads(arrays["json"].tobytes(), object_hook=built)
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error) as error:
        raise InputError(f"this fit cannot be read ({error}); fit it again", file=path) from None


def kept(path: Path, make: Callable[[], Any]) -> Any:
    """What the file holds. Of any number of processes, the first makes it and the rest wait."""
    with suppress(InputError):
        return read(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        with suppress(InputError):
            return read(path)
        write(path, make())
    # Read back, so that what is graded is what a later load will give.
    return read(path)
