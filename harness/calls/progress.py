"""A purchase's progress: a bar in a terminal, one changing line in a notebook, or a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TextIO

# Takes the requests that are done, those wanted in all, and the spend in words.
Draw = Callable[[int, int, str], None]


def progress_display() -> AbstractContextManager[Draw]:
    if type(sys.stdout).__module__.startswith("ipykernel"):
        return _lines(100, sys.stdout, end="\r")
    return _bar() if sys.stderr.isatty() else _lines(10, sys.stderr, end="\n")


@contextmanager
def _lines(steps: int, file: TextIO, end: str) -> Iterator[Draw]:
    """A line at each of so many steps of the way."""
    shown = 0

    def draw(done: int, total: int, spent: str) -> None:
        nonlocal shown
        if done * steps // total > shown * steps // total:
            shown = done
            print(f"Buying {done}/{total}, spent {spent}", end=end, file=file, flush=True)

    yield draw
    if end != "\n":
        print(file=file)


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
