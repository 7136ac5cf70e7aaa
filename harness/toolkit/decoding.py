"""Turn a file, however it was saved, into clean text with the same line numbers."""

import codecs
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from harness.core.errors import InputError
from harness.core.files import naming
from harness.core.notices import Notice, note

LIMIT = 5_000_000

# A short list, since each further code page is one more way to misread a few bytes.
_LIKELY = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949"),
)
_CONTAINERS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip or office file",
    b"\xd0\xcf\x11\xe0": "an office file",
    b"\x1f\x8b": "a compressed file",
    b"{\\rtf": "rich text",
}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
# A terminal's colour codes, and the padding of a fixed-width export.
_LITTER = re.compile(r"\x1b\[[0-9;]{0,40}m|(?<!\x00)\x00+(?=\s|\Z)")
_MARK_RUN = re.compile(r"[^\x00-\x7f]{1,64}")


@dataclass
class Encodings:
    """How files that are not UTF-8 are read: as `named`, or else as `guessed` then records."""

    named: str | None = None
    guessed: dict[Path | None, str] = field(default_factory=dict)

    def of(self, stream: BinaryIO, path: Path | None) -> str:
        head = stream.read(8)
        for magic, kind in _CONTAINERS.items():
            if head.startswith(magic):
                raise InputError(f"this is {kind}; save it as plain text")
        stream.seek(0)
        # Latin letters in UTF-16 are valid UTF-8 too, with a zero byte beside each.
        if head.startswith(codecs.BOM_UTF8) or (0 not in head[:4] and _fits(stream, "utf-8")):
            return "utf-8-sig"
        if self.named:
            return self.named
        import chardet

        stream.seek(0)
        # Padding would pass for binary data, but a wide character keeps its own zero bytes.
        data = stream.read().rstrip(b"\x00\x1a")
        data += bytes(-len(data) % 4 if 0 in data else 0)
        found = chardet.detect(
            data, max_bytes=len(data), include_encodings=_LIKELY, compat_names=False
        )
        self.guessed[path] = found["encoding"] or "cp1252"
        return self.guessed[path]

    def notices(self) -> list[Notice]:
        files: dict[str, list[str]] = {}
        for path, encoding in self.guessed.items():
            files.setdefault(encoding, []).append(path.name if path else "the text")
        return [
            note(
                "encoding-guessed",
                f"Read as {encoding}, not UTF-8: {', '.join(names[:3])}"
                f"{f' and {len(names) - 3:,} more' if names[3:] else ''}. "
                "If that is wrong, name the right one in the `encoding` setting.",
                encoding=encoding,
            )
            for encoding, names in files.items()
        ]


def _fits(stream: BinaryIO, encoding: str) -> bool:
    try:
        for _ in codecs.iterdecode(iter(partial(stream.read, 1 << 16), b""), encoding):
            pass
    except UnicodeError:
        return False
    return True


def _damaged(encoding: str) -> InputError:
    name = encoding.removesuffix("-sig")
    mend = "save it as UTF-8 text, or set `encoding`"
    return InputError(f"this file is binary, damaged or not {name}; {mend}")


def decode(data: bytes, encodings: Encodings | None = None, path: Path | None = None) -> str:
    """The text of a file's bytes. Clean UTF-8 with LF line ends comes back unchanged."""
    # One stray end-of-file byte would leave half a character in a wide encoding.
    data = data[:-1] if len(data) % 2 and data.endswith((b"\x00", b"\x1a")) else data
    encoding = (encodings or Encodings()).of(BytesIO(data), path)
    try:
        text = clean(data.decode(encoding).rstrip("\x00\x1a"))
    except UnicodeError:
        raise _damaged(encoding) from None
    if not text.strip():
        raise InputError("the file is empty")
    return text


def clean(text: str) -> str:
    """Text with LF line ends, plain spaces, composed accents and nothing invisible."""
    if "\r" in text or not text.isascii():
        text = _composed(_ODD_SPACE.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text))))
    if _CONTROL.search(text) and (found := _CONTROL.search(text := _LITTER.sub("", text))):
        raise InputError(
            f"binary data (the control character U+{ord(found[0]):04X}); save it as plain text",
            line=text.count("\n", 0, found.start()) + 1,
        )
    return text


def read_text(path: Path, limit: int = LIMIT, encodings: Encodings | None = None) -> str:
    """Read and decode a file of at most `limit` bytes. Every failure names the file."""
    with reading(path) as size:
        if size <= limit:
            with path.open("rb", buffering=0 if size else -1) as stream:
                # Asking for the whole limit at once would allocate it for every small file.
                data = stream.read(size + 1)
                if len(data) > size:  # A pipe does not know its size.
                    data += stream.read(limit + 1 - len(data))
            if len(data) <= limit:
                return decode(data, encodings, path)
        raise InputError(f"the file is too large: the limit is {limit:,} bytes")


def read_lines(path: Path, encodings: Encodings, limit: int = LIMIT) -> Iterator[str | None]:
    """The lines of a file of any size, decoded but not cleaned. None is a line over `limit`."""
    with reading(path):
        if not path.is_file():
            raise InputError("a table must be an ordinary file; save it to disk first")
        with path.open("rb") as raw:
            encoding = encodings.of(raw, path)
            raw.seek(0)
            if not _fits(raw, encoding):
                raise _damaged(encoding)
        with path.open(encoding=encoding) as stream:
            for line in iter(partial(stream.readline, limit + 1), ""):
                if len(line) <= limit:
                    # Two files that were joined leave a byte-order mark in the middle.
                    yield line.lstrip("\ufeff").rstrip("\x00\x1a")
                    continue
                yield None
                while line and not line.endswith("\n"):
                    line = stream.readline(limit)


@contextmanager
def reading(path: Path) -> Iterator[int]:
    """Gives the file's size, and puts its name on whatever goes wrong."""
    with naming(path):
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("this is a folder, not a file")
        yield status.st_size


def _composed(text: str) -> str:
    """NFC, a piece at a time: sorting one huge run of accents would take quadratic time."""
    pieces, start = [], 0
    for run in _MARK_RUN.finditer(text):
        if len(run[0]) == 64:
            pieces.append(text[start : run.end()])
            start = run.end()
    return "".join(unicodedata.normalize("NFC", piece) for piece in [*pieces, text[start:]])
