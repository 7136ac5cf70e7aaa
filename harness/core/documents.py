"""A PDF or an image: what it is, how large, and what text it holds."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from warnings import catch_warnings

from harness.core.bounded import MOST_SECONDS, bounded
from harness.core.files import naming
from harness.errors import InputError
from harness.values.text import clean

PDF = "application/pdf"
# The last four are known only so that they are refused by name, and not passed over.
_SUFFIX = re.compile(r"\.(pdf|png|jpe?g|gif|webp|tiff?|bmp|heic|avif)\Z", re.IGNORECASE)
MOST_BYTES, MOST_PAGES, MOST_PIXELS = 50_000_000, 1_000, 100_000_000
MOST_CHARACTERS, _CHARACTERS_A_SECOND = 2_000_000, 10_000
# A page is measured at 200 dots an inch.
_PIXELS_A_POINT = 200 / 72
_IMAGES = ("PNG", "JPEG", "GIF", "WEBP")
_TOO_MANY_PIXELS = f"the image is too large: the limit is {MOST_PIXELS:,} pixels"
_LOCKED = (4, 5)
DAMAGED = "this file is damaged or cut short"


@dataclass(frozen=True)
class Document:
    media_type: str
    digest: str
    size: int
    # The width and height of each, in pixels. An image has one.
    pages: tuple[tuple[int, int], ...]
    # Each page's own text. None is a page that is only a picture.
    page_texts: tuple[str | None, ...] = field(default=(None,), repr=False)
    # The whole text, once OCR has read those pages.
    ocr_text: str = field(default="", repr=False, compare=False)
    path: Path = field(default=Path(), compare=False)

    @property
    def scanned(self) -> list[int]:
        """The pages that are only a picture, counted from 0."""
        return [number for number, text in enumerate(self.page_texts) if text is None]

    @property
    def is_scan(self) -> bool:
        return not any(self.page_texts)

    @property
    def text(self) -> str:
        """The file's own text, in which a line stands for each page that is a picture."""
        if self.is_scan:
            return ""
        return "".join(
            f"[Page {number} is a scan, with no text.]\n" if text is None else text
            for number, text in enumerate(self.page_texts, 1)
        )

    @property
    def shown(self) -> str:
        return self.ocr_text or self.without_ocr

    @property
    def without_ocr(self) -> str:
        """Its text, or for a scan a line that no other scan has, so that none is a duplicate."""
        return clean(self.text) or f"[scan, no text: {self.digest[:16]}]\n"

    def data(self) -> bytes:
        """The very bytes that `digest` stands for."""
        data = _bytes(self.path)
        if hashlib.sha256(data).hexdigest() != self.digest:
            raise InputError("the file has changed since it was read; run again", file=self.path)
        return data


def is_document(name: object) -> bool:
    return isinstance(name, str) and "\n" not in name and bool(_SUFFIX.search(name[-5:]))


def read_document(file: str | PathLike[str]) -> Document:
    """Read a PDF or an image, once while it is unchanged. Every failure names the file."""
    path = Path(file)
    with naming(path):
        status = path.stat()
        return _read(path.absolute(), status.st_size, status.st_ctime_ns, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _read(path: Path, *version: int) -> Document:
    return replace(parse(_bytes(path)), path=path)


def _bytes(path: Path) -> bytes:
    with naming(path):
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"the file is too large: the limit is {MOST_BYTES:,} bytes")
        if not path.is_file():
            raise InputError("this is not an ordinary file")
        return path.read_bytes()


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    """Only for a function that `bounded` runs: PDFium has no limits, and takes no threads."""
    import pypdfium2

    from harness.core.pdf_forms import start_forms

    try:
        with pypdfium2.PdfDocument(data) as pdf:
            start_forms(pdf)
            yield pdf
    except pypdfium2.PdfiumError as error:
        locked = "this PDF is locked; save a copy with no password"
        raise InputError(locked if error.err_code in _LOCKED else DAMAGED) from None


def _survey(data: bytes) -> tuple[list[tuple[float, float]], int]:
    """The pages' sizes, and how many characters they hold."""
    with _opened(data) as pdf:
        if len(pdf) > MOST_PAGES:
            raise InputError(f"the PDF is too large: the limit is {MOST_PAGES:,} pages")
        characters = 0
        for number in range(len(pdf)):
            with closing(pdf[number]) as page:
                characters += page.get_textpage().count_chars()
        return [pdf.get_page_size(number) for number in range(len(pdf))], characters


def _texts(data: bytes) -> list[str | None]:
    from harness.core.pdf_text import page_texts

    with _opened(data) as pdf:
        return page_texts(pdf)


def page_png(data: bytes, number: int, longer_side: int) -> bytes:
    """A picture of a PDF's page, counted from 0. Call it through `bounded`."""
    with _opened(data) as pdf:
        page, png = pdf[number], BytesIO()
        picture = page.render(scale=longer_side / max(page.get_size())).to_pil()
        picture.save(png, "PNG", compress_level=3)
    return png.getvalue()


def parse(data: bytes) -> Document:
    """The document in these bytes. They say what kind it is, whatever the file's name."""
    known = hashlib.sha256(data).hexdigest(), len(data)
    if b"%PDF-" not in data[:1024]:
        kind, width, height = _image(data)
        return Document(f"image/{kind}", *known, ((width, height),))
    # PDFium would mend such a file, and give what is left of it without a word.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:]:
        raise InputError(DAMAGED)
    # Counting is quick, so a file that is too long is refused before the slow part.
    sizes, characters = bounded(_survey, data)
    if characters > MOST_CHARACTERS:
        raise InputError(f"the PDF is too large: the limit is {MOST_CHARACTERS:,} characters")
    texts = bounded(_texts, data, seconds=MOST_SECONDS + characters // _CHARACTERS_A_SECOND)
    if not any(text is None or text for text in texts):
        raise InputError("every page of this PDF is blank")
    pages = tuple((round(w * _PIXELS_A_POINT), round(h * _PIXELS_A_POINT)) for w, h in sizes)
    return Document(PDF, *known, pages, tuple(texts))


def _image(data: bytes) -> tuple[str, int, int]:
    """The kind, width and height of an image that is whole."""
    from PIL import Image, UnidentifiedImageError

    try:
        # Pillow warns of sizes that are within our own limit.
        with catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_IMAGES) as image:
            # A phone's photograph may hold further frames, and is a JPEG all the same.
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            width, height = image.size
            if width * height > MOST_PIXELS:
                raise InputError(_TOO_MANY_PIXELS)
            if kind == "png":
                image.verify()
            else:
                image.draft(None, (1, 1))  # A JPEG is then decoded at an eighth of its size.
                image.load()
    except Image.DecompressionBombError:
        raise InputError(_TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        other = "this is no PDF, PNG, JPEG, GIF or WebP file; convert it, if it is not damaged"
        raise InputError(other if data else "the file is empty") from None
    except (OSError, SyntaxError, ValueError, EOFError, IndexError):
        raise InputError(DAMAGED) from None
    return kind, width, height
