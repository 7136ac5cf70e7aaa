"""The errors that the harness raises on purpose."""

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

    def in_file(self, file: str | PathLike[str]) -> "InputError":
        """The same error with its file named. A parser sees only text, so its caller adds this."""
        return InputError(self.cause, file=self.file or file, line=self.line)


class Unreadable(Exception):
    """A reply came, and no answer can be read from it."""


class HardRuleError(Exception):
    """An engine was about to break a rule that no reading may override."""
