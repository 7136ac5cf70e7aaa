"""Write a whole folder or nothing."""

import glob
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.errors import InputError


def check_replaceable(folder: Path, writer: str) -> None:
    """Refuse a place that a finished folder could not be moved to."""
    place = folder.resolve()
    if Path.cwd().resolve().is_relative_to(place) or os.path.ismount(place):
        cause = f"{writer} cannot replace this folder; name one inside it, such as {folder / 'new'}"
        raise InputError(cause, file=folder)
    above = next(parent for parent in place.parents if parent.exists())
    for needed in filter(Path.exists, (above, place)):
        if not (needed.is_dir() and os.access(needed, os.W_OK)):
            raise InputError(f"{writer} cannot make a folder here", file=needed)


@contextmanager
def drafting(folder: Path, check: Callable[[], None]) -> Iterator[Path]:
    """A draft beside the folder, which takes its place once whole, unless `check` then raises."""
    place = folder.resolve()
    prefix = f".{place.name}.unfinished-"
    for killed in place.parent.glob(glob.escape(prefix) + "*"):
        shutil.rmtree(killed, ignore_errors=True)
    draft, old = (place.with_name(prefix + uuid.uuid4().hex[:8]) for _ in range(2))
    draft.mkdir(parents=True)
    try:
        yield draft
        check()
        if place.exists():
            shutil.copymode(place, draft)
            place.rename(old)
        draft.rename(place)
    finally:
        if old.exists() and not place.exists():
            old.rename(place)
        for spare in (draft, old):
            shutil.rmtree(spare, ignore_errors=True)
