"""Turn a file, however it was saved, into clean text with the same line numbers."""

import codecs
import re
import stat
import unicodedata
from pathlib import Path

from harness.core.errors import InputError

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTAINERS = {b"%PDF-": "a PDF", b"PK\x03\x04": "a zip or office file", b"{\\rtf": "rich text"}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_MARK_RUN = re.compile(r"[^\x00-\x7f]{1,64}")


def decode(data: bytes) -> str:
    """The text of a file's bytes. Clean UTF-8 with LF line ends comes back unchanged."""
    for magic, kind in _CONTAINERS.items():
        if data.startswith(magic):
            raise InputError(f"this is {kind}; save it as plain text")
    text = _characters(data).rstrip("\x00\x1a")
    if _CONTROL.search(text):
        raise InputError("this is a binary file; save it as plain text")
    if "\r" in text or not text.isascii():
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))
        text = _composed(text)
    if not text.strip():
        raise InputError("the file is empty")
    return text


def read_text(path: Path, limit: int = 5_000_000) -> str:
    """Read and decode a file of at most `limit` bytes. Every failure names the file."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("this is a folder, not a file")
        if status.st_size <= limit:
            with path.open("rb") as stream:
                data = stream.read(limit + 1)  # A pipe does not know its size.
            if len(data) <= limit:
                return decode(data)
        raise InputError(f"the file is too large: the limit is {limit:,} bytes")
    except FileNotFoundError:
        raise InputError("no such file", file=path) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}", file=path) from None
    except InputError as error:
        raise error.in_file(path) from None


def _characters(data: bytes) -> str:
    declared = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    encoding = declared or _wide_encoding(data)
    # One stray end-of-file byte would leave half a character in a wide encoding.
    whole = data[:-1] if len(data) % 2 and data.endswith((b"\x00", b"\x1a")) else data
    for name in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            return whole.decode(name)
        except UnicodeDecodeError:
            continue
    raise InputError("this is a binary or damaged file; save it as UTF-8 text")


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
