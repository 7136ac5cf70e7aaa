"""The errors that the harness raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class InputError(Exception):
    """A mistake in a user's file or setting. It prints as one line: file, line and cause."""

    def __init__(
        self, cause: str, *, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        cause = " ".join(self.cause.split())
        if self.file is None:
            return f"line {self.line}: {cause}" if self.line else cause
        return f"{self.file}:{self.line}: {cause}" if self.line else f"{self.file}: {cause}"

    @property
    def identity(self) -> tuple[object, ...]:
        """What two reports of one mistake have in common."""
        return self.file, self.line, self.cause

    def in_file(self, file: str | PathLike[str] | None) -> "InputError":
        """The same error with its file named. A parser sees only text, so its caller adds this."""
        return InputError(self.cause, file=self.file or file, line=self.line)


class OptionError(InputError):
    """A value that an option cannot have. A caller that read it from a file can point at it."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(f"`{option}` {problem}")
        self.args = option, problem  # What a pickled copy is made from.
        self.option = option
        self.problem = problem


class NoEncoder(InputError):
    """A sentence encoder cannot be had. The run stops, since a weaker floor flatters a model."""

    # The message without its advice.
    problem = ""

    @classmethod
    def because(cls, name: str, cause: str) -> "NoEncoder":
        problem = f"cannot use the encoder {name}: {cause}"
        error = cls(
            f"{problem}. Name a copy with `--encoder FOLDER`, or take a weaker floor with "
            "`--encoder none`; in a kit, `auto_floors(encoder=...)`"
        )
        error.problem = problem
        return error


class Unreadable(Exception):
    """A reply came, and no answer can be read from it."""


class NoText(Unreadable):
    """An arm asked for the text of a scan."""


class HardRuleError(Exception):
    """An engine was about to break a rule that no reading may override."""


@contextmanager
def at_line(number: int) -> Iterator[None]:
    """Give a line number to any InputError that is raised inside without one."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, file=error.file, line=error.line or number) from None
