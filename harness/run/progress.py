"""What a long run says on standard error: how far it is, and each pack that it lost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from time import monotonic
from typing import TextIO, TypeVar

from harness.core.errors import InputError
from harness.core.printing import one_line

Item = TypeVar("Item")

# Seconds between two counts, on a terminal and in a log.
_LIVE, _LOGGED = 0.1, 10.0
# A run that is over sooner says nothing.
_QUIET = 1.0


@dataclass
class Progress:
    """With `live`, the count is redrawn in place. That needs a line that nothing else writes on."""

    stream: TextIO
    live: bool = False
    total: int | None = None
    done: int = 0
    faults: int = 0
    _drawn: int = 0

    def say(self, message: str) -> None:
        self._clear()
        print(one_line(message), file=self.stream, flush=True)

    def watch(self, results: Iterable[Item | InputError]) -> Iterator[Item]:
        """Pass on the good results, and tell of each fault as it comes."""
        pause = _LIVE if self.live else _LOGGED
        due = monotonic() + max(pause, _QUIET)
        for result in results:
            if isinstance(result, InputError):
                self.faults += 1
                self.say(str(result))
            else:
                self.done += 1
                yield result
            if (now := monotonic()) >= due:
                due = now + pause
                self._draw(f"{self.count()} so far")
        self._clear()

    def count(self) -> str:
        faults = f", {self.faults:,} error{'s' * (self.faults > 1)}" if self.faults else ""
        of = "" if self.total is None else f" of {self.total:,}"
        return f"{self.done:,}{of} answered{faults}"

    def _draw(self, text: str) -> None:
        if self.live:
            print(f"\r{text}", end="", file=self.stream, flush=True)
            self._drawn = len(text)
        else:
            self.say(text)

    def _clear(self) -> None:
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=self.stream, flush=True)
            self._drawn = 0
