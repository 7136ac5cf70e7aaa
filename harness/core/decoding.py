"""Turn a file, however it was saved, into clean text with the same line numbers."""

import re
import stat
from collections.abc import Iterator
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from harness.core.files import naming
from harness.core.notices import Notice, warning
from harness.errors import InputError
from harness.values.text import clean

LIMIT = 5_000_000
_SMALL = 2**15
# What is held of a table to detect its encoding, since it may be larger than memory.
_BLOCK, _MOST_BLOCKS = 2**20, 4

# A short list, since each further code page is one more way to misread a few bytes.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949")
_UNICODE = (
    "utf-8",
    "utf-8-sig",
    *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")),
)
# What binary files and UTF-16 are full of, and plain text has none of.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_DOCUMENT = (b"%PDF-", b"{\\rtf")
_MEND = "save it as UTF-8 text, or set `encoding`"


def decode(data: bytes, encoding: str | None = None, notices: list[Notice] | None = None) -> str:
    """The text of a file's bytes. Clean UTF-8 with LF line ends comes back unchanged."""
    encoding = encoding or _detect(data, notices)
    text = clean("".join(_lines(BytesIO(data), encoding, newline="")))
    if not text.strip():
        raise InputError("the file is empty")
    return text


def read_text(path: Path, encoding: str | None = None, notices: list[Notice] | None = None) -> str:
    """Read and decode a file of at most LIMIT bytes. Every failure names the file."""
    with naming(path), path.open("rb") as stream:
        # To ask for the whole limit at once would allocate it for every small file.
        if len(data := stream.read(_SMALL)) == _SMALL:
            data += stream.read(LIMIT + 1 - _SMALL)
        if len(data) > LIMIT:
            raise InputError(f"the file is too large: the limit is {LIMIT:,} bytes")
        if data.startswith(_DOCUMENT):
            raise InputError("this is a PDF or rich text; save it as plain text")
        return decode(data, encoding, notices)


def read_lines(
    path: Path, encoding: str | None = None, notices: list[Notice] | None = None
) -> Iterator[str]:
    """The lines of a file of any size: decoded, but not cleaned."""
    with naming(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("a table must be an ordinary file; save it to disk first")
        encoding = encoding or _detect(_telling_bytes(path), notices)
        yield from _lines(path.open("rb"), encoding, newline=None)


def _telling_bytes(path: Path) -> bytes:
    """A file's start, and its first blocks that are not ASCII: the only accent may be far down."""
    with path.open("rb") as stream:
        blocks = iter(partial(stream.read, _BLOCK), b"")
        start = next(blocks, b"")
        telling = (block for block in blocks if not block.isascii())
        return start + b"".join(islice(telling, _MOST_BLOCKS))


def _is_plain_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeError:
        return False
    return not (data.startswith(_DOCUMENT) or _CONTROL.search(data))


def _detect(data: bytes, notices: list[Notice] | None) -> str:
    if _is_plain_utf8(data):  # Most files are, and chardet would also work out their language.
        return "utf-8"
    import chardet

    known = (*_UNICODE, *_CODE_PAGES, "ascii")
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=known, compat_names=False
    )
    if not (encoding := found["encoding"]):
        raise InputError(f"this file looks binary ({found['mime_type']}); {_MEND}")
    text = f"Text was read as {encoding}. If that is wrong, name the right one in `encoding`."
    guess = warning("encoding-guessed", text, encoding=encoding)
    is_guess = encoding in _CODE_PAGES and not data.isascii()
    if is_guess and notices is not None and guess not in notices:
        notices.append(guess)
    return encoding


def _lines(raw: BinaryIO, encoding: str, newline: str | None) -> Iterator[str]:
    try:
        with TextIOWrapper(raw, encoding, newline=newline) as stream:
            for line in stream:
                # Joined files leave a byte-order mark in the middle, and DOS a mark at the end.
                yield line.lstrip("\ufeff").rstrip("\x00\x1a")
    except UnicodeError:
        raise InputError(f"this file is binary, damaged or not {encoding}; {_MEND}") from None
