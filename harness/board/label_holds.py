"""Which packs are open in a tab, so that no two tabs are given the same one."""

from collections.abc import Sequence
from threading import Lock
from time import monotonic

# An open tab renews its hold, but a browser lets one in the background do so only once a minute.
HELD_SECONDS = 150


class Holds:
    def __init__(self) -> None:
        self._until: dict[str, float] = {}
        self._lock = Lock()

    def take(self, waiting: Sequence[str]) -> tuple[str, bool]:
        """Hold the first free pack, or else the first. Also says whether another tab has it."""
        with self._lock:
            now = monotonic()
            free = next((id for id in waiting if self._until.get(id, now) <= now), None)
            id = waiting[0] if free is None else free
            self.renew(id)
        return id, free is None

    def renew(self, id: str) -> None:
        self._until[id] = monotonic() + HELD_SECONDS

    def release(self, id: str) -> None:
        self._until.pop(id, None)
