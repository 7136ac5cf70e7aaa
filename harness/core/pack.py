"""A pack as an arm sees it, and as the grader sees it."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from harness.core.documents import Document
from harness.core.files import digest
from harness.core.lean import NO_ITEMS
from harness.errors import InputError

Doc = TypeVar("Doc")
Answer = Mapping[str, Any]
Key = Mapping[str, Any]
# Stored replies hold this sentence, so it must not change.
NO_TEXT = "this is a scan with no text; only an arm that opens its file can read it"
NEEDS_OCR = 'this is a scan, and reading its text needs OCR: pip install "pytest-floors[ocr]"'


@dataclass(frozen=True)
class Pack(Generic[Doc]):
    """One document. `doc` is what the kit's parser made of `text`. It holds no key."""

    id: str
    text: str = field(repr=False)
    doc: Doc = field(repr=False)
    document: Document | None = field(default=None, repr=False, kw_only=True)

    @property
    def file(self) -> Path | None:
        """The PDF or image that the pack was read from, if it was."""
        return self.document.path if self.document else None

    @property
    def is_scan(self) -> bool:
        """Whether that file has no text of its own."""
        return self.document is not None and self.document.is_scan

    @property
    def needs_ocr(self) -> bool:
        """Whether it is a scan that was not read. An arm that asks for `text` is then stopped."""
        return self.is_scan and not self.has_ocr

    @property
    def has_ocr(self) -> bool:
        """Whether any of `text` was read from a picture."""
        return self.document is not None and bool(self.document.ocr_text)

    @property
    def shown(self) -> str:
        """`text`, for the harness itself. An unread scan's has a line that says what it is."""
        return vars(self)["text"] if self.document else self.text

    @property
    def content(self) -> str:
        """What tells one pack from another: its text, and its file's digest.

        It is the same with and without OCR, since labels and replies are stored under it.
        """
        if not (file := self.document):
            return self.text
        text = self.shown
        if file.ocr_text:
            text = text.removesuffix(file.ocr_text) + file.without_ocr
        return f"{text}\0{file.digest}"


@dataclass(frozen=True)
class KeyedPack:
    """A pack beside its key row. Only `blind` is ever handed to an arm."""

    blind: Pack[Any]
    key: Key | None = field(default=None, repr=False)
    # Answer fields that code gives whatever the arm says. See `Kit.given`.
    supplied: Answer = field(default=NO_ITEMS, repr=False)
    # The name of the probe wording that was planted in the text, if one was.
    probe: str = ""
    _: KW_ONLY
    # Names the template or source that it shares with other packs.
    cluster: str = ""
    # Shared by packs that say the same, or nearly.
    repeats: str = ""
    # Cells of its row that are neither input nor key, such as another system's answers.
    hidden: Mapping[str, Any] | None = field(default=None, repr=False)

    @property
    def id(self) -> str:
        return self.blind.id

    @property
    def text(self) -> str:
        return self.blind.shown

    @property
    def file(self) -> Path | None:
        return self.blind.file

    @property
    def document(self) -> Document | None:
        return self.blind.document

    @property
    def doc(self) -> Any:
        return self.blind.doc

    @property
    def group(self) -> str:
        """Shared by packs that are not separate evidence."""
        return self.cluster or self.repeats

    @property
    def family(self) -> str:
        return str((self.key or {}).get("family") or "")

    @property
    def slices(self) -> tuple[str, ...]:
        key = self.key or NO_ITEMS
        if "decided_by" not in key and "slices" not in key:
            return ()
        named = [str(name) for name in (key.get("decided_by"), *key.get("slices", ())) if name]
        return (*named, "scan") if self.blind.is_scan and "scan" not in named else tuple(named)

    @property
    def digest(self) -> str:
        """A digest of the content and the key: a grade holds only while both stay the same."""
        # cached_property would give each pack a dict, which is larger than the pack.
        if not (found := getattr(self, "_digest", "")):
            parts = [self.blind.content, self.key]
            if self.blind.has_ocr:
                parts.append("ocr")
            object.__setattr__(self, "_digest", found := digest(parts, 12))
        return found


def require_text(packs: Iterable[KeyedPack]) -> None:
    """Stop at a scan that was not read, since a score without it would mislead."""
    for pack in packs:
        if pack.blind.needs_ocr:
            raise InputError(NEEDS_OCR, file=pack.file)
