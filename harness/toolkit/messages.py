"""Small aids for error messages."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.core.errors import InputError


def shown(text: str, limit: int = 60) -> str:
    """A user's text, quoted and short enough for a one-line message."""
    text = " ".join(text.strip()[: limit * 4].split())
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


@contextmanager
def at_line(number: int) -> Iterator[None]:
    """Give a line number to any InputError that is raised inside without one."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, file=error.file, line=error.line or number) from None
