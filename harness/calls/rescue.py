"""Somewhere else to keep a reply that the cache cannot take, and the way back from there."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from harness.calls.cache import Reply, ReplyCache, file_text, read_file
from harness.core.files import digest
from harness.core.notices import Notice, warning
from harness.core.state_dir import state_dir
from harness.words import plural

DISK_FULL = "disk_full"


class Rescuer:
    """The replies of one run that a cache would not take."""

    def __init__(self) -> None:
        # The shelter of each reply that has one, and the name and text of each other.
        self._sheltered: list[Path] = []
        self._unsaved: list[str] = []

    def keep(self, cache: ReplyCache, reply: Reply, reason: str | None, error: OSError) -> Notice:
        """Shelter a reply, and return a notice that covers every such reply so far."""
        if shelter := _shelter(cache, reply, reason):
            self._sheltered.append(shelter.root)
        else:
            home = cache.set_aside_path if reason else cache.path
            self._unsaved.append(f"{home(reply.model, reply.key)}:\n{file_text(reply, reason)}")
        message = f"Cannot write to {cache.root} ({error.strerror or error})."
        shelters = sorted(set(map(str, self._sheltered)))
        if shelters:
            where = " and ".join(shelters)
            message += (
                f" {plural(len(self._sheltered), 'reply is', 'replies are')} safe in {where}. "
                "Make room and run again, which moves them into the cache."
            )
        if self._unsaved:
            message += " No disk took these. Make room, and save each under its name:\n"
            message += "".join(self._unsaved).encode("utf-8", "backslashreplace").decode()
        return warning(DISK_FULL, message, sheltered=len(self._sheltered), shelters=shelters)


def _shelter(cache: ReplyCache, reply: Reply, reason: str | None) -> ReplyCache | None:
    """Store a reply in the first shelter that takes it."""
    for shelter in _shelters(cache):
        with suppress(OSError):
            shelter.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_ours(shelter):
                shelter.put(reply, reason)
                return shelter
    return None


def shelters_of(caches: Sequence[ReplyCache]) -> list[ReplyCache]:
    """Where their rescued replies are."""
    return [shelter for cache in caches for shelter in _shelters(cache) if _is_ours(shelter)]


def recover(cache: ReplyCache) -> int:
    """Move rescued replies into the cache, and count them. Raises OSError if it is still full."""
    moved = 0
    for shelter in filter(_is_ours, _shelters(cache)):
        for _, path in list(shelter.files()):
            if found := read_file(path):
                reply, reason = found
                kept = cache.get(reply.model, reply.key)
                if kept and kept != reply:
                    reason = reason or "another reply was admitted while this one was rescued"
                cache.put(reply, reason)
                path.unlink(missing_ok=True)
                moved += 1
    return moved


@lru_cache(maxsize=16)  # It is needed before every call, and resolving a path is slow.
def _shelter_name(root: Path) -> str:
    return f"pytest-floors-rescued-{digest(str(root.resolve()))}"


def _shelters(cache: ReplyCache) -> Iterator[ReplyCache]:
    name = _shelter_name(cache.root.absolute())
    yield ReplyCache(state_dir() / name)
    # The temporary folder is often on another disk. With every disk full, there is none.
    with suppress(OSError):
        yield ReplyCache(Path(tempfile.gettempdir()) / name)


def _is_ours(shelter: ReplyCache) -> bool:
    """Whether this user owns a shelter. Anyone can make a folder among the temporary files."""
    try:
        owner = shelter.root.lstat().st_uid
    except OSError:
        return False
    return not hasattr(os, "getuid") or owner == os.getuid()
