"""Turn a file, however it was saved, into clean text with the same line numbers."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from harness.core.files import naming
from harness.core.notices import Notice, warning
from harness.errors import InputError
from harness.values.text import clean

LIMIT = 5_000_000

_UTF_8 = ("ascii", "utf-8", "utf-8-sig")
# A short list, since each further code page is one more way to misread a few bytes.
_CANDIDATES = (
    *_UTF_8,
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
_END_MARKS = "\x00\x1a"


def decode(
    data: bytes, encoding: str | None = None, name: str = "", notices: list[Notice] | None = None
) -> str:
    """The text of a file's bytes. Clean UTF-8 with LF line ends comes back unchanged."""
    _refuse_containers(data)
    encoding = encoding or _detect(data, name, notices)
    try:
        text = clean(data.decode(encoding).rstrip(_END_MARKS))
    except UnicodeError:
        raise _damaged(encoding) from None
    if not text.strip():
        raise InputError("the file is empty")
    return text


def _detect(data: bytes, name: str, notices: list[Notice] | None) -> str:
    """chardet's answer for all of the bytes, since the only accent may be far down a file."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_CANDIDATES, compat_names=False
    )
    # It names none for what looks binary, as text with a terminal's colour codes does.
    encoding = found["encoding"] or "utf-8"
    reads_alike = data.isascii() and not encoding.startswith("utf")
    if notices is not None and encoding not in _UTF_8 and not reads_alike:
        _add_guess(notices, encoding, name)
    return encoding


def _add_guess(notices: list[Notice], encoding: str, name: str) -> None:
    """Count a file in the one notice of its encoding, which names the first three."""
    names, count = [name], 1
    for old in notices:
        if old.code == "encoding-guessed" and old.args["encoding"] == encoding:
            names, count = [*old.args["files"], name][:3], old.args["count"] + 1
            notices.remove(old)
            break
    more = f" and {count - 3:,} more" if count > 3 else ""
    text = (
        f"Read as {encoding}, not UTF-8: {', '.join(names)}{more}. "
        "If that is wrong, name the right one in the `encoding` setting."
    )
    notices.append(warning("encoding-guessed", text, encoding=encoding, files=names, count=count))


def _refuse_containers(data: bytes) -> None:
    for magic, kind in _CONTAINERS.items():
        if data.startswith(magic):
            raise InputError(f"this is {kind}; save it as plain text")


def _damaged(encoding: str) -> InputError:
    name = encoding.removesuffix("-sig")
    mend = "save it as UTF-8 text, or set `encoding`"
    return InputError(f"this file is binary, damaged or not {name}; {mend}")


def read_text(path: Path, encoding: str | None = None, notices: list[Notice] | None = None) -> str:
    """Read and decode a file of at most LIMIT bytes. Every failure names the file."""
    with naming(path), path.open("rb") as stream:
        # Asking for the whole limit would allocate it for every small file. A pipe has no size.
        data = stream.read(min(path.stat().st_size, LIMIT))
        if stream.peek(1):
            data += stream.read(LIMIT + 1 - len(data))
        if len(data) > LIMIT:
            raise InputError(f"the file is too large: the limit is {LIMIT:,} bytes")
        return decode(data, encoding, path.name, notices)


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, notices: list[Notice] | None = None
) -> Iterator[TextIO]:
    """Open a file of any size as text that is decoded, but not cleaned."""
    with naming(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("a table must be an ordinary file; save it to disk first")
        with path.open("rb") as raw:
            _refuse_containers(raw.read(8))
        encoding = encoding or _detect(path.read_bytes(), path.name, notices)
        try:
            with path.open(encoding=encoding) as stream:
                yield stream
        except UnicodeError:
            raise _damaged(encoding) from None


def read_lines(stream: TextIO, limit: int = LIMIT) -> Iterator[str | None]:
    """The lines of an open file. None stands for one that is over `limit`."""
    while line := stream.readline(limit + 1):
        if len(line) <= limit:
            # Two files that were joined leave a byte-order mark in the middle.
            yield line.lstrip("\ufeff").rstrip(_END_MARKS)
            continue
        yield None
        while line and not line.endswith("\n"):
            line = stream.readline(limit)
