"""What an arm asks of a model, before any provider's wire shape."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import groupby
from os import PathLike
from typing import Any, Literal

from harness.core.documents import Document, read_document

Speaker = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Part:
    """A named piece of a prompt. A fixed part is the same bytes for every pack."""

    name: str
    text: str
    speaker: Speaker = "system"
    fixed: bool = True
    _: KW_ONLY
    # A PDF or an image, which is sent ahead of the text.
    file: str | PathLike[str] | Document | None = None
    document: Document | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.file is None:
            return
        if self.speaker != "user":
            raise ValueError("a part that has a file must have the speaker 'user'")
        read = self.file if isinstance(self.file, Document) else read_document(self.file)
        object.__setattr__(self, "document", read)

    @property
    def shown(self) -> str:
        """The text that keys and pins hold, in which a file is a line that names its content."""
        file = self.document
        return f"[{file.media_type}, SHA-256 {file.digest}]\n{self.text}" if file else self.text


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

    @property
    def documents(self) -> list[Document]:
        return [part.document for part in self.parts if part.document]

    def messages(self) -> list[dict[str, str]]:
        """The parts as chat messages. Neighbours with one speaker share a message."""
        return [
            {"role": speaker, "content": "\n\n".join(part.shown for part in parts)}
            for speaker, parts in groupby(self.parts, key=lambda part: part.speaker)
        ]
