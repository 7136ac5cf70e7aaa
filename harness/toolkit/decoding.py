"""Turn a file, however it was saved, into clean text with the same line numbers."""

import codecs
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from harness.core.errors import InputError

LIMIT = 5_000_000

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTAINERS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip or office file",
    b"\xd0\xcf\x11\xe0": "an office file",
    b"\x1f\x8b": "a compressed file",
    b"{\\rtf": "rich text",
}
_DAMAGED = "this is a binary or damaged file; save it as UTF-8 text"
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
# A terminal's colour codes, and the padding of a fixed-width export.
_LITTER = re.compile(r"\x1b\[[0-9;]{0,40}m|(?<!\x00)\x00+(?=\s|\Z)")
_MARK_RUN = re.compile(r"[^\x00-\x7f]{1,64}")


def decode(data: bytes) -> str:
    """The text of a file's bytes. Clean UTF-8 with LF line ends comes back unchanged."""
    text = clean(_characters(data).rstrip("\x00\x1a"))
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


def read_text(path: Path, limit: int = LIMIT) -> str:
    """Read and decode a file of at most `limit` bytes. Every failure names the file."""
    with _reading(path) as size:
        if size <= limit:
            with path.open("rb") as stream:
                # Asking for the whole limit at once would allocate it for every small file.
                data = stream.read(size + 1)
                if len(data) > size:  # A pipe does not know its size.
                    data += stream.read(limit + 1 - len(data))
            if len(data) <= limit:
                return decode(data)
        raise InputError(f"the file is too large: the limit is {limit:,} bytes")


def read_lines(path: Path, limit: int = LIMIT) -> Iterator[str | None]:
    """The lines of a file of any size, decoded but not cleaned. None is a line over `limit`."""
    with _reading(path):
        if not path.is_file():
            raise InputError("a table must be an ordinary file; save it to disk first")
        with path.open(encoding=_file_encoding(path)) as stream:
            for line in iter(partial(stream.readline, limit + 1), ""):
                if len(line) <= limit:
                    # Two files that were joined leave a byte-order mark in the middle.
                    yield line.lstrip("\ufeff").rstrip("\x00\x1a")
                    continue
                yield None
                while line and not line.endswith("\n"):
                    line = stream.readline(limit)


@contextmanager
def _reading(path: Path) -> Iterator[int]:
    """Gives the file's size, and puts its name on whatever goes wrong."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("this is a folder, not a file")
        yield status.st_size
    except FileNotFoundError:
        raise InputError("no such file", file=path) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}", file=path) from None
    except InputError as error:
        raise error.in_file(path) from None


def _encodings(head: bytes) -> list[str]:
    """The encodings to try, in order, for a file that starts with these bytes."""
    for magic, kind in _CONTAINERS.items():
        if head.startswith(magic):
            raise InputError(f"this is {kind}; save it as plain text")
    declared = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    encoding = declared or _wide_encoding(head)
    return [encoding] if encoding else ["utf-8", "cp1252"]


def _characters(data: bytes) -> str:
    # One stray end-of-file byte would leave half a character in a wide encoding.
    whole = data[:-1] if len(data) % 2 and data.endswith((b"\x00", b"\x1a")) else data
    for name in _encodings(data):
        try:
            return whole.decode(name)
        except UnicodeDecodeError:
            continue
    raise InputError(_DAMAGED)


def _file_encoding(path: Path) -> str:
    """The whole file is tried first, because its only accent may be in its last row."""
    with path.open("rb") as stream:
        head = stream.read(4096)
    for name in _encodings(head):
        try:
            with path.open(encoding=name) as text:
                while text.read(1 << 18):
                    pass
        except UnicodeError:
            continue
        return name
    raise InputError(_DAMAGED)


def _wide_encoding(data: bytes) -> str | None:
    """Latin text in UTF-16 or UTF-32 gives itself away by where its zero bytes fall."""
    head = data[:4096].rstrip(b"\x00")
    if b"\x00" not in head:
        return None
    lanes = [head[start::4] for start in range(4)]
    zeros = tuple(2 * lane.count(0) >= len(lane) for lane in lanes)
    layouts: dict[tuple[bool, ...], str] = {
        (False, True, True, True): "utf-32-le",
        (True, True, True, False): "utf-32-be",
        (False, True, False, True): "utf-16-le",
        (True, False, True, False): "utf-16-be",
    }
    return layouts.get(zeros)


def _composed(text: str) -> str:
    """NFC, a piece at a time: sorting one huge run of accents would take quadratic time."""
    pieces, start = [], 0
    for run in _MARK_RUN.finditer(text):
        if len(run[0]) == 64:
            pieces.append(text[start : run.end()])
            start = run.end()
    return "".join(unicodedata.normalize("NFC", piece) for piece in [*pieces, text[start:]])
