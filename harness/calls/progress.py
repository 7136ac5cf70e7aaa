"""A purchase's progress: a bar in a terminal, one changing line in a notebook, or a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Takes the requests that are done, those wanted in all, and the spend in words.
Draw = Callable[[int, int, str], None]


def progress_display() -> AbstractContextManager[Draw]:
    if type(sys.stdout).__module__.startswith("ipykernel"):
        return _notebook_line()
    return _bar() if sys.stderr.isatty() else _log()


def _line(done: int, total: int, spent: str) -> str:
    return f"Buying {done}/{total}, spent {spent}"


@contextmanager
def _log() -> Iterator[Draw]:
    logged = 0

    def draw(done: int, total: int, spent: str) -> None:
        nonlocal logged
        if done * 10 // total > logged * 10 // total:
            logged = done
            print(_line(done, total, spent), file=sys.stderr)

    yield draw


@contextmanager
def _notebook_line() -> Iterator[Draw]:
    line, drawn_at = "", 0.0

    def draw(done: int, total: int, spent: str) -> None:
        nonlocal line, drawn_at
        line = f"\r{_line(done, total, spent):50}"
        if time.monotonic() - drawn_at > 0.2:
            drawn_at = time.monotonic()
            print(line, end="", flush=True)

    try:
        yield draw
    finally:
        print(line, flush=True)


@contextmanager
def _bar() -> Iterator[Draw]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "Buying",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "spent {task.description}",
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
    ) as bar:
        row = bar.add_task("")
        yield lambda done, total, spent: bar.update(
            row, completed=done, total=total, description=spent
        )
