"""What an arm asks of a model, before any provider's wire shape."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

Speaker = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Part:
    """A named piece of a prompt. A fixed part is the same bytes for every pack."""

    name: str
    text: str
    speaker: Speaker = "system"
    fixed: bool = True


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """One request. Fixed parts come first, so that providers can cache them."""

    parts: tuple[Part, ...]
    schema: Mapping[str, Any] | None = None
    max_tokens: int = 1024
    stop: tuple[str, ...] = ()
    # The same request as earlier releases worded it. A reply to one of these still serves.
    formerly: tuple["Prompt", ...] = ()

    def __post_init__(self) -> None:
        fixed = [part.fixed for part in self.parts]
        if fixed != sorted(fixed, reverse=True):
            raise ValueError("a prompt's fixed parts must all come before the parts that vary")
        if not self.parts or self.parts[-1].speaker != "user":
            raise ValueError("a prompt must end with a part whose speaker is 'user'")

    def messages(self) -> list[dict[str, str]]:
        """The parts as chat messages. Neighbours with one speaker share a message."""
        return [
            {"role": speaker, "content": "\n\n".join(part.text for part in parts)}
            for speaker, parts in groupby(self.parts, key=lambda part: part.speaker)
        ]
