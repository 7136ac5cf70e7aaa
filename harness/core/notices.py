"""What a reader should know beside a result, as a value that every output shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# A warning bears on how far the result can be trusted. A note says what was done.
Severity = Literal["warning", "note"]


@dataclass(frozen=True)
class Notice:
    """Code and tests go by `code` and `args`. `text` is for people, with names in backticks."""

    code: str
    severity: Severity
    text: str
    # Plain JSON values. The text already tells two notices apart.
    args: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return self.text


def note(code: str, text: str, /, **args: Any) -> Notice:
    return Notice(code, "note", text, args)


def warning(code: str, text: str, /, **args: Any) -> Notice:
    return Notice(code, "warning", text, args)
