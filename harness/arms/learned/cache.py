"""Features that depend on a text alone, made once for all the fits that see that text."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Made = TypeVar("Made")


class FeatureCache:
    """It learns nothing from a fold, so no fit can learn of another's rows through it."""

    def __init__(self, characters: int = 5_000_000) -> None:
        # Features take many times the memory of their text. Past this much, none is kept.
        self._room = characters
        self._made: dict[Hashable, Any] = {}

    def get(self, make: Callable[..., Made], text: str, *options: Hashable) -> Made:
        key = (make, text, options)
        made: Made | None = self._made.get(key)
        if made is None:
            made = make(text, *options)
            if len(text) < self._room:
                self._room -= len(text)
                self._made[key] = made
        return made

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Inside, this thread's fits and answers share their features."""
        token = _IN_USE.set(self)
        try:
            yield
        finally:
            _IN_USE.reset(token)


_IN_USE: ContextVar[FeatureCache | None] = ContextVar("features", default=None)


def cached(make: Callable[..., Made], text: str, *options: Hashable) -> Made:
    cache = _IN_USE.get()
    return cache.get(make, text, *options) if cache else make(text, *options)
