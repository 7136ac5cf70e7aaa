"""Name an option in a message as its reader would type it: a flag, or a Python argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_AS_ARGUMENTS = ContextVar("as_arguments", default=False)


def flag(argument: str, value: str = "") -> str:
    """An option of `evaluate`, spelled for whoever is running.

    >>> flag("max_usd", "5")
    '--max-usd 5'
    >>> with as_arguments():
    ...     flag("max_usd", "5")
    'max_usd=5'
    """
    if _AS_ARGUMENTS.get():
        return f"{argument}={value}" if value else argument
    name = "--model" if argument == "models" else f"--{argument.replace('_', '-')}"
    return f"{name} {value}" if value else name


@contextmanager
def as_arguments() -> Iterator[None]:
    """Messages that are made inside are for a caller in Python."""
    token = _AS_ARGUMENTS.set(True)
    try:
        yield
    finally:
        _AS_ARGUMENTS.reset(token)
