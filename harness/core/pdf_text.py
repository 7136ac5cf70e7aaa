"""A PDF's text, set out on a grid of characters so that its columns and indents are kept."""

import ctypes
import math
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode
from typing import Any

from harness.errors import InputError

MOST_CHARACTERS = 2_000_000
# A scanner's stamp or a page number, on a page that is mostly a picture, is not the page's text.
_STAMP = 60
_WIDEST = 500
# How PDFium marks a hyphen that ends a line, and a letter that its font does not name.
_MARKS = {2: "-", 0xFFFE: "-", 0: "\ufffd"}


@dataclass(slots=True)
class _Phrase:
    """Words that follow each other with single spaces. `y` is their baseline, from the top."""

    text: str
    left: float
    right: float
    y: float
    height: float

    @property
    def pitch(self) -> float:
        return (self.right - self.left) / len(self.text)


def page_texts(pdf: Any) -> list[str | None]:
    """Each page's text. None is a page that is only a picture."""
    count = 0
    # Counting is quick, so a file that is too long is refused before the slow part.
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            count += page.get_textpage().count_chars()
            _flatten(page)
        if count > MOST_CHARACTERS:
            raise InputError(f"the PDF is too large: the limit is {MOST_CHARACTERS:,} characters")
    pages = []
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            phrases = _phrases(page)
            pages.append(None if _is_picture(page, phrases) else phrases)
    every = [phrase for phrases in pages for phrase in phrases or ()]
    margin = min((phrase.left for phrase in every), default=0)
    pitch = median([phrase.pitch for phrase in every] or [0]) or 1
    return [None if phrases is None else _set_out(phrases, margin, pitch) for phrases in pages]


def _flatten(page: Any) -> None:
    """Make what was typed into a form part of the page, from when that is next loaded."""
    from pypdfium2 import raw

    if page.pdf.get_formtype():
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)


def _is_picture(page: Any, phrases: list[_Phrase]) -> bool:
    from pypdfium2 import raw

    if not phrases:
        return any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])) or _is_outlined(page)
    text = "".join(phrase.text for phrase in phrases)
    if (unnamed := 2 * text.count("\ufffd") > len(text)) or len(text) > _STAMP:
        return unnamed
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return 2 * sum((r - x) * (top - y) for x, y, r, top in boxes) > math.prod(page.get_size())


def _is_outlined(page: Any) -> bool:
    """Whether a page's letters were turned into curves. A blank one may still have a rule."""
    from pypdfium2 import raw

    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
    return bool(sum(raw.FPDFPath_CountSegments(path) for path in paths) > 50)


def _phrases(page: Any) -> list[_Phrase]:
    from pypdfium2 import raw

    text = page.get_textpage()
    count, handle = text.count_chars(), text.raw
    # The page is read in the direction that most of its text runs.
    angles = [raw.FPDFText_GetCharAngle(handle, at) for at in range(0, count, count // 50 + 1)]
    turn = mode([round(angle / (math.pi / 2)) % 4 for angle in angles] or [0])
    cos, sin = ((1, 0), (0, -1), (-1, 0), (0, 1))[turn]
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    phrases: list[_Phrase] = []
    spaced, was = False, (0.0, 0.0)
    for at in range(count):
        code = raw.FPDFText_GetUnicode(handle, at)
        letter = _MARKS.get(code) or chr(min(code, 0x10FFFF))
        if letter < " " or letter.isspace():
            # PDFium also makes spaces up, even between letters that touch.
            spaced = spaced or not raw.FPDFText_IsGenerated(handle, at)
            continue
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        left, right = sorted((box.left * cos + box.top * sin, box.right * cos + box.bottom * sin))
        height = abs((box.top - box.bottom) * cos + (box.right - box.left) * sin)
        base, gap = x.value * sin - y.value * cos, max(left - was[1], was[0] - right)
        last = phrases[-1] if phrases else None
        if last and abs(base - last.y) < last.height / 2 and gap < _wide(last):
            if spaced or gap > last.height / 8:
                last.text += " "
            last.text += letter
            last.left, last.right = min(last.left, left), max(last.right, right)
        else:
            phrases.append(_Phrase(letter, left, right, base, height))
        spaced, was = False, (left, right)
    return phrases


def _wide(phrase: _Phrase) -> float:
    """A gap that is more than one space."""
    return max(1.5 * phrase.pitch, phrase.height / 2)


def _set_out(phrases: list[_Phrase], margin: float, pitch: float) -> str:
    lines: list[list[_Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        if not lines or phrase.y - lines[-1][0].y > min(phrase.height, lines[-1][0].height) / 2:
            lines.append([])
        lines[-1].append(phrase)
    drops = [below[0].y - above[0].y for above, below in pairwise(lines)]
    usual = sorted(drops)[len(drops) // 4] if drops else 1
    written = []
    for line, drop in zip(lines, [0, *drops], strict=False):
        row, last = "", None
        for phrase in sorted(line, key=lambda phrase: phrase.left):
            column = min(round((phrase.left - margin) / pitch), _WIDEST)
            if last and (gap := phrase.left - last.right) < _wide(last):
                column = len(row) + 1 if abs(gap) > last.height / 8 else len(row)
            elif last:
                column = max(column, len(row) + 2)
            row, last = row.ljust(column) + phrase.text, phrase
        written.append("\n" * min(int(drop / usual + 0.2) - 1, 2) + row + "\n")
    # PDFium gives a character beyond U+FFFF as two halves.
    return "".join(written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
