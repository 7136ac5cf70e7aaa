"""Why a value does not fit its type: words for people, and a code for programs."""

from typing import Any, Literal

from harness.errors import InputError
from harness.words import shown

# "misread" is a value that pydantic would take wrongly: true as 1, or 46095 as a second of 1970.
# "missing-field" is an object whose only fault is that it lacks fields.
Code = Literal["invalid", "misread", "missing-field", "no-such-day", "not-a-choice"]


class Misfit(InputError):
    """A value that its type cannot take."""

    def __init__(self, cause: str, code: Code = "invalid") -> None:
        super().__init__(cause)
        self.code = code


def as_misfit(error: Exception) -> Misfit:
    """The reason, in one line, behind whatever a parser or a validator raised."""
    from pydantic import ValidationError

    if isinstance(error, Misfit):
        return error
    if isinstance(error, InputError):
        return Misfit(error.cause)
    if not isinstance(error, ValidationError):
        return Misfit(f"{type(error).__name__}: {error}")
    first = min(error.errors(include_input=False), key=lambda one: one["type"] == "missing")
    path = "".join(f"item {s + 1}: " if isinstance(s, int) else f"{s}: " for s in first["loc"])
    if first["type"] in ("literal_error", "enum"):
        return Misfit(f"{path}is not one of {first['ctx']['expected']}", "not-a-choice")
    said = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return Misfit(path + said, "missing-field" if first["type"] == "missing" else "invalid")


def quoted(value: Any) -> str:
    """A value for a message. Only text gets quotation marks."""
    return shown(value) if isinstance(value, str) else shown(str(value))[1:-1]
