"""Somewhere else to keep a reply that the cache cannot take, and the way back from there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.calls.cache import Reply, ReplyCache, read_file
from harness.calls.state import state_dir
from harness.core.files import digest


def rescue(cache: ReplyCache, reply: Reply, reason: str | None) -> Path | None:
    """Store a reply in the first shelter that takes it."""
    for shelter in _shelters(cache):
        with suppress(OSError):
            shelter.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_ours(shelter):
                return shelter.put(reply, reason)
    return None


def is_rescued(cache: ReplyCache, model_id: str, key: str) -> bool:
    return any(
        shelter.path(model_id, key).exists() or shelter.set_aside_path(model_id, key).exists()
        for shelter in filter(_is_ours, _shelters(cache))
    )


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


def _shelters(cache: ReplyCache) -> Iterator[ReplyCache]:
    name = f"pytest-floors-rescued-{digest(str(cache.root.resolve()))}"
    yield ReplyCache(state_dir() / name)
    # The temporary folder is often on another disk. With every disk full, there is none.
    with suppress(OSError):
        yield ReplyCache(Path(tempfile.gettempdir()) / name)


def _is_ours(shelter: ReplyCache) -> bool:
    """Anyone can make a folder among the temporary files, and a reply in theirs is no reply."""
    try:
        owner = shelter.root.lstat().st_uid
    except OSError:
        return False
    return not hasattr(os, "getuid") or owner == os.getuid()
