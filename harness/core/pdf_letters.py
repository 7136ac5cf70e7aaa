"""The letters that a person sees on a PDF's page, and where each one stands."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdfium2 import PdfMatrix, raw

from harness.core.layout import Span

# Left, bottom, right and top.
Box = tuple[float, float, float, float]
# How PDFium marks a hyphen that ends a line, and a letter that its font does not name.
_MARKS = {2: "-", 0xFFFE: "-", 0: "\ufffd"}
# The lines that OCR finds on a crooked scan are a few degrees off, and still upright.
_CROOKED = 5


@dataclass(slots=True)
class Letter(Span):
    degrees: int
    middle: tuple[float, float]
    size: float
    after_space: bool
    # The address of the object that drew it.
    source: int


def letters_on(page: Any) -> list[Letter]:
    """In PDFium's order, without those that are cropped away or that only repeat others."""
    words: list[list[Letter]] = []
    for letter in _uncropped(page):
        if not words or _starts_word(letter, words[-1][-1]):
            words.append([])
        words[-1].append(letter)
    printed: dict[tuple[str, int, int], list[Letter]] = defaultdict(list)
    # The longest go first, since only a part of one may have been printed again.
    for word in sorted(words, key=len, reverse=True):
        if all(_repeats(letter, printed, alone=len(word) == 1) for letter in word):
            word.clear()
        for letter in word:
            printed[letter.text, int(letter.left // 16), int(letter.y // 16)].append(letter)
    return [letter for word in words for letter in word]


def _starts_word(letter: Letter, last: Letter) -> bool:
    went_back = letter.left < last.left - last.height / 2
    return letter.after_space or letter.source != last.source or went_back


def _repeats(
    letter: Letter, printed: dict[tuple[str, int, int], list[Letter]], alone: bool
) -> bool:
    """Whether it is printed over the same letter, as for bold type or a shadow."""
    reach = min(letter.height / 5, 8)
    # The second l of "ll" is near the first, and is no copy.
    along = min(reach, (letter.right - letter.left) / 3) if alone else reach
    return any(
        abs(other.y - letter.y) < reach
        and abs(other.height - letter.height) < reach
        and abs(other.left - letter.left) < along
        for column in {int((letter.left - reach) // 16), int((letter.left + reach) // 16)}
        for row in {int((letter.y - reach) // 16), int((letter.y + reach) // 16)}
        for other in printed.get((letter.text, column, row), ())
    )


def _uncropped(page: Any) -> Iterator[Letter]:
    text = page.get_textpage()
    windows = dict(_windows(page, None, PdfMatrix(), page.get_bbox()))
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    handle, spaced = text.raw, False
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        letter = _MARKS.get(code) or chr(min(code, 0x10FFFF))
        if letter < " " or letter.isspace():
            # PDFium also makes spaces up, even between letters that touch.
            spaced = spaced or not raw.FPDFText_IsGenerated(handle, at)
            continue
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        source = _address(raw.FPDFText_GetTextObject(handle, at))
        edges = box.left, box.bottom, box.right, box.top
        if not overlap(edges, windows.get(source) or page.get_bbox()):
            continue
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        raw.FPDFText_GetMatrix(handle, at, matrix)
        # A size below zero turns the letter over.
        size = raw.FPDFText_GetFontSize(handle, at) * math.hypot(matrix.c, matrix.d)
        degrees = round(math.degrees(math.atan2(matrix.b * size, matrix.a * size))) % 360
        if (degrees + _CROOKED) % 90 <= 2 * _CROOKED:
            degrees = round(degrees / 90) % 4 * 90
        place = measured(edges, x.value, y.value, degrees)
        middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        yield Letter(letter, *place, degrees, middle, abs(size), spaced, source)
        spaced = False


def overlap(a: Box, b: Box) -> bool:
    return max(a[0], b[0]) <= min(a[2], b[2]) and max(a[1], b[1]) <= min(a[3], b[3])


def measured(box: Box, x: float, y: float, degrees: int) -> tuple[float, float, float, float]:
    """The left, right, baseline and height of what starts at a point and runs in a direction."""
    cos, sin = round(math.cos(math.radians(degrees)), 9), round(math.sin(math.radians(degrees)), 9)
    wide, high = box[2] - box[0], box[3] - box[1]
    left, right = sorted((box[0] * cos + box[3] * sin, box[2] * cos + box[1] * sin))
    height = abs(high * cos + wide * sin)
    if degrees % 90:
        # The upright box around a slanted letter is larger than the letter, with the same middle.
        start = x * cos + y * sin
        left, right = start, left + right - start
        height = (wide + high) / (abs(cos) + abs(sin)) - (right - left)
    return left, right, x * sin - y * cos, height


def _windows(page: Any, form: Any, matrix: Any, window: Box) -> Iterator[tuple[int, Box]]:
    """For each object that draws text, the part of the page that its clipping lets it show in."""
    kinds = [raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM]
    for drawn in page.get_objects(kinds, max_depth=1, form=form):
        own, clip = window, raw.FPDFPageObj_GetClipPath(drawn)
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            left, bottom, right, top = matrix.on_rect(*_bounds(clip, path))
            own = max(own[0], left), max(own[1], bottom), min(own[2], right), min(own[3], top)
        if drawn.type == raw.FPDF_PAGEOBJ_FORM:
            yield from _windows(page, drawn, drawn.get_matrix().multiply(matrix), own)
        else:
            yield _address(drawn.raw), own


def _bounds(clip: Any, path: int) -> Box:
    x, y, xs, ys = ctypes.c_float(), ctypes.c_float(), [], []
    for at in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
        xs.append(x.value)
        ys.append(y.value)
    return min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0)


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0
