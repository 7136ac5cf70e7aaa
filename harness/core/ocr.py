"""Read the text in a scan, with the `ocr` extra. Each file is read once, and kept by its digest."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from harness.core.bounded import bounded
from harness.core.documents import DAMAGED, PDF, Document, page_png
from harness.core.files import naming, write_atomic
from harness.core.layout import Span, set_out
from harness.core.progress import with_progress
from harness.core.state_dir import state_dir
from harness.errors import InputError
from harness.values.text import clean

# A4 at 200 dots an inch fits. A larger picture is scaled down.
MOST_PIXELS, LONGEST_SIDE = 4_000_000, 8_000
# The engine fails on a side that it would scale to nothing.
_LEAST_SHAPE = 1 / 50
_LEGIBLE, _SURE = 0.5, 0.9
# Named in full, since the engine would download a model that it had to look up and lacked.
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}


@dataclass(frozen=True)
class Phrase:
    """What the engine found. Its corners go clockwise from the top left, each as x + yj."""

    text: str
    confidence: float
    corners: tuple[complex, ...]

    @property
    def along(self) -> complex:
        """From its left edge to its right."""
        a, b, c, d = self.corners
        return (b - a + c - d) / 2

    @property
    def height(self) -> float:
        a, b, c, d = self.corners
        return abs(d - a + c - b) / 2


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def with_ocr(document: Document) -> Document:
    """The document with its scanned pages read. Without the extra, it stays as it is."""
    if not document.scanned or not is_installed():
        return document
    texts = list(document.page_texts)
    doing, total = "Reading a scan's pages", len(document.scanned)
    with naming(document.path):
        for number in with_progress(document.scanned, live=False, total=total, doing=doing):
            texts[number] = _page_text(document, number)
    text = clean("".join(filter(None, texts)))
    return replace(document, ocr_text=text or document.without_ocr)


def _page_text(document: Document, number: int) -> str:
    kept = state_dir() / "ocr" / f"{document.digest}-{number + 1}.txt"
    with suppress(OSError, UnicodeError):
        return kept.read_text("utf-8")
    text = read_picture(_picture(document, number))
    # A disk that cannot be written costs only the time to read the page again.
    with suppress(OSError):
        kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(kept, text)
    return text


def _picture(document: Document, number: int) -> Any:
    width, height = (max(side, 1) for side in document.pages[number])
    longer, data = max(width, height), document.data()
    side = round(min(longer, LONGEST_SIDE, longer * math.sqrt(MOST_PIXELS / (width * height))))
    if document.media_type == PDF:
        data = bounded(page_png, data, number, side)
    return bounded(_as_shown, data, side)


def _as_shown(data: bytes, longer_side: int) -> Any:
    """An image as a viewer shows it on white, in greys, and no larger than this."""
    from PIL import Image, ImageOps

    try:
        image: Any = Image.open(BytesIO(data))
        image.draft("L", (longer_side, longer_side))
        if image.mode == "I;16":
            image = image.point(lambda shade: shade / 256)
        image = image.convert("LA" if image.has_transparency_data else "L")
    except (OSError, SyntaxError, ValueError):
        raise InputError(DAMAGED) from None
    image.thumbnail((longer_side, longer_side))
    image = ImageOps.exif_transpose(image)
    least = math.ceil(max(32, longer_side * _LEAST_SHAPE))
    paper = Image.new("L", (max(image.width, least), max(image.height, least)), "white")
    paper.paste(image, mask=image if image.mode == "LA" else None)
    return paper


def read_picture(picture: Any) -> str:
    """A page's lines. One that was scanned sideways or upside down is turned until it reads."""
    readings = []
    for degrees in (0, 90, 270, 180):
        phrases = recognize(picture.rotate(degrees, expand=True))
        readings.append(phrases)
        if 2 * _sure_letters(phrases) >= sum(len(phrase.text) for phrase in phrases):
            break
    best = max(readings, key=_sure_letters)
    return lines_of([phrase for phrase in best if phrase.confidence >= _LEGIBLE])


def _sure_letters(phrases: list[Phrase]) -> int:
    level = (phrase for phrase in phrases if abs(phrase.along) > phrase.height)
    return sum(len(phrase.text) for phrase in level if phrase.confidence >= _SURE)


def lines_of(phrases: list[Phrase]) -> str:
    """Phrases set out as a PDF's are, once the page's skew is taken out."""
    import numpy as np

    if not phrases:
        return ""
    # A long phrase shows the angle best, and a median is not moved by a slanted stamp.
    along = np.array([phrase.along for phrase in phrases])
    skew = np.quantile(np.angle(along), 0.5, weights=abs(along) ** 2 + 1, method="inverted_cdf")
    turn_back = complex(math.cos(skew), -math.sin(skew))
    spans = []
    for phrase in phrases:
        middle = sum(phrase.corners) / 4 * turn_back
        # The engine's box has a margin, which would close the gap between two phrases.
        half = max(abs(phrase.along) - phrase.height * 0.6, 1) / 2
        left, right = middle.real - half, middle.real + half
        spans.append(Span(phrase.text.strip(), left, right, middle.imag, phrase.height))
    return set_out(spans)


def recognize(picture: Any) -> list[Phrase]:
    found = _engine()(picture.convert("RGB"))
    if not getattr(found, "txts", None):
        return []
    return [
        Phrase(text, float(score), tuple(complex(x, y) for x, y in box))
        for text, score, box in zip(found.txts, found.scores, found.boxes, strict=True)
    ]


@cache
def _engine() -> Any:
    settings = {
        "Global.log_level": "critical",
        "Global.max_side_len": LONGEST_SIDE,
        "Global.text_score": 0.0,
        # Pages are turned whole. This would turn single phrases, and leave them in reverse order.
        "Global.use_cls": False,
        # By its shorter side, a narrow picture would be scaled up without limit.
        "Det.limit_type": "max",
    }
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when onnxruntime is imported.
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError(f"the `ocr` extra is installed, but cannot start: {error}") from None
    models = files("rapidocr") / "models"
    paths = {f"{part}.model_path": str(models / name) for part, name in _MODELS.items()}
    return RapidOCR(params=settings | paths)
