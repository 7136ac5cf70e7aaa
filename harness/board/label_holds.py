"""Which packs are open in a tab, so that no two tabs are given the same one."""

import uuid
from collections.abc import Sequence
from threading import RLock
from time import monotonic
from typing import NamedTuple

# An open tab renews its hold, but a browser lets one in the background do so only once a minute.
HELD_SECONDS = 150


class Hold(NamedTuple):
    id: str
    pack: str
    # Whether another tab has the pack too.
    shared: bool


class Holds:
    def __init__(self) -> None:
        # By a hold's id: its pack, and when it ends.
        self._held: dict[str, tuple[str, float]] = {}
        self._lock = RLock()

    def take(self, waiting: Sequence[str]) -> Hold:
        """Hold the first of these packs that is free, or else the first."""
        with self._lock:
            now = monotonic()
            self._held = {id: held for id, held in self._held.items() if held[1] > now}
            taken = {pack for pack, _ in self._held.values()}
            pack = next((pack for pack in waiting if pack not in taken), waiting[0])
            self.renew(id := uuid.uuid4().hex, pack)
        return Hold(id, pack, pack in taken)

    def renew(self, id: str, pack: str) -> None:
        with self._lock:
            self._held[id] = pack, monotonic() + HELD_SECONDS

    def release(self, id: str) -> None:
        with self._lock:
            self._held.pop(id, None)
