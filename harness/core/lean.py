"""Savings of memory and time, for runs of many thousand cases."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn


class _NoItems(dict[Any, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return 0

    def __setitem__(self, *_: Any) -> NoReturn:
        raise TypeError("this empty mapping is shared")

    update = setdefault = __ior__ = __setitem__  # type: ignore[assignment]


# Stands for every empty mapping of a row, which would otherwise have seven of its own.
NO_ITEMS: dict[Any, Any] = _NoItems()


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Collect garbage less often. Packs and rows hold no cycles, and looking costs 25% of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and 100_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
