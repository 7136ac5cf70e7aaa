"""Enough of some files to tell that one has changed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# The time, size and inode of each watched file that exists.
Stamps = dict[Path, tuple[int, int, int]]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    found: Stamps = {}
    for path in paths:
        with suppress(OSError):
            stat = path.stat()
            found[path] = stat.st_mtime_ns, stat.st_size, stat.st_ino
    return found
