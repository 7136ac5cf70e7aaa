"""Show on standard error how far a long run is."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

# In seconds: a run that is over sooner shows no bar, and a log gets a line this often.
_BEFORE_BAR, _BETWEEN_LINES = 1.0, 10.0


def with_progress(
    items: Iterable[Item], *, live: bool, total: int | None = None, doing: str = "Answering"
) -> Iterator[Item]:
    """Pass the items on. A `live` bar needs a terminal that nothing else is writing rows to."""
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
