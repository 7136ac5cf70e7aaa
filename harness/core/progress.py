"""Show on standard error how far a long run is."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event, Thread
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

# In seconds: a run that is over sooner shows no bar, and a log gets a line this often.
_BEFORE_BAR, _BETWEEN_LINES = 1.0, 10.0
# A step's first line in a log, and how often a terminal's is redrawn.
_BEFORE_LINE, _BETWEEN_REDRAWS = 5.0, 0.25
_WANTED = ContextVar("wanted", default=True)


@dataclass(eq=False)
class _Step:
    doing: str
    total: int | None = None
    done: int = 0

    def __str__(self) -> str:
        if not (self.done or self.total):
            return self.doing
        return f"{self.doing}: {self.done:,}" + (f" of {self.total:,}" if self.total else "")


# The steps under way, on any thread. The last is shown.
_steps: list[_Step] = []


@contextmanager
def wanted(shown: bool) -> Iterator[None]:
    """Inside, steps and counts are shown only if `shown`."""
    token = _WANTED.set(shown)
    try:
        yield
    finally:
        _WANTED.reset(token)


@contextmanager
def step(doing: str, total: int | None = None) -> Iterator[_Step]:
    """Say what is going on if it takes long. A thread does, so the work need not pause for it."""
    with _watching() if not _steps else nullcontext():
        _steps.append(own := _Step(doing, total))
        try:
            yield own
        finally:
            with suppress(ValueError):
                _steps.remove(own)


@contextmanager
def _watching() -> Iterator[None]:
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    over = Event()
    watcher = Thread(target=_redraw if is_live else _log, args=[over], daemon=True)
    if _WANTED.get():
        watcher.start()
    try:
        yield
    finally:
        over.set()
        if watcher.is_alive():
            watcher.join()
        _steps.clear()  # An error may have left a count unfinished.


def _statuses(over: Event, first: float, between: float) -> Iterator[str]:
    start, pause = monotonic(), first
    while not over.wait(pause):
        yield from (f"{last} ({monotonic() - start:.0f} s)" for last in _steps[-1:])
        pause = between


def _log(over: Event) -> None:
    for status in _statuses(over, _BEFORE_LINE, 2 * _BETWEEN_LINES):
        print(status, file=sys.stderr, flush=True)


def _redraw(over: Event) -> None:
    width = 0
    for status in _statuses(over, _BEFORE_BAR, _BETWEEN_REDRAWS):
        width = max(width, len(status))
        print(status.ljust(width), end="\r", file=sys.stderr, flush=True)
    if width:
        print(" " * width, end="\r", file=sys.stderr, flush=True)


def with_progress(
    items: Iterable[Item], *, live: bool, total: int | None = None, doing: str = "Answering"
) -> Iterator[Item]:
    """Pass the items on. A `live` bar needs a terminal that nothing else is writing rows to."""
    if _steps or not _WANTED.get():
        # The step around it has the screen, and shows this count.
        with step(doing, total) as inner:
            for item in items:
                yield item
                inner.done += 1
        return
    items = iter(items)
    due = monotonic() + (_BEFORE_BAR if live else _BETWEEN_LINES)
    for done, item in enumerate(items, 1):
        yield item
        if monotonic() < due or done == total:
            continue
        if live:
            yield from _with_bar(items, done, total, doing)
            return
        of_total = "" if total is None else f" of {total:,}"
        print(f"{doing}: {done:,}{of_total} done so far", file=sys.stderr, flush=True)
        due = monotonic() + _BETWEEN_LINES


def _with_bar(items: Iterator[Item], done: int, total: int | None, doing: str) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    # In a notebook, rich's own display would need ipywidgets.
    console = Console(stderr=True, force_terminal=True, force_jupyter=False)
    columns = doing, progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
