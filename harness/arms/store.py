"""A fit on disk: arrays and JSON in one .npz file. Reading one runs none of its content."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from harness.errors import InputError

Array = NDArray[Any]


_CLASSES: dict[str, type] = {}


class Stored:
    """A dataclass of JSON values, arrays and others like it. A file can name no other class."""

    def __init_subclass__(cls) -> None:
        _CLASSES[cls.__name__] = cls

    def save(self, path: Path) -> None:
        write(path, self)

    @classmethod
    def load(cls, path: Path) -> Self:
        if not isinstance(value := read(path), cls):
            raise InputError("this file holds no fit; fit it again", file=path)
        return value


def write(path: Path, value: Any) -> None:
    arrays: dict[str, Any] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := str(len(arrays))] = item
            return {"$array": name}
        values = {field.name: getattr(item, field.name) for field in fields(item)}
        return {"$class": type(item).__name__, **values}

    text = json.dumps(value, default=plain)
    scratch = path.with_suffix(".tmp")
    with scratch.open("wb") as file:
        np.savez_compressed(file, json=np.frombuffer(text.encode(), np.uint8), **arrays)
    scratch.replace(path)


def read(path: Path) -> Any:
    def built(item: dict[str, Any]) -> Any:
        if "$array" in item:
            return arrays[item["$array"]]
        return _CLASSES[item.pop("$class")](**item) if "$class" in item else item

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return json.loads(arrays["json"].tobytes(), object_hook=built)
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error) as error:
        raise InputError(f"this fit cannot be read ({error}); fit it again", file=path) from None


def load_or_make(path: Path, make: Callable[[], Any]) -> Any:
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
