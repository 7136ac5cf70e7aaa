"""A PDF's text, set out on a grid of characters so that its columns and indents are kept.

PDFium's own text has no columns, and turns Arabic words and mixed lines round.
"""

import math
import re
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any, TypeVar
from unicodedata import bidirectional

from harness.core.pdf_forms import filled_in
from harness.core.pdf_letters import Letter, Span

# A scanner's stamp or a page number, on a page that is mostly a picture, is not the page's text.
_STAMP = 60
_WIDEST = 500
_LEFTWARD = {"L": False, "R": True, "AL": True}
_OPENING, _CLOSING = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")
_Span = TypeVar("_Span", bound=Span)


def page_texts(pdf: Any) -> list[str | None]:
    """Each page's text. None is a page that is only a picture."""
    pages = [_blocks(pdf, number) for number in range(len(pdf))]
    # Pages share one grid, so that an indent means the same on each.
    grid = _grid([phrase for blocks in pages if blocks for phrase in blocks[0]])
    texts: list[str | None] = []
    for blocks in pages:
        if blocks is None:
            texts.append(None)
        else:
            others = [set_out(block) for block in blocks[1:]]
            texts.append("\n".join(filter(None, [set_out(blocks[0], grid), *others])))
    return texts


def _blocks(pdf: Any, number: int) -> list[list[Span]] | None:
    """A page's phrases, by the direction that they run in. The commonest is first."""
    letters, entries = filled_in(pdf, number)
    directions = defaultdict(list)
    for letter in letters:
        directions[letter.degrees].append(letter)
    ways = sorted(directions, key=lambda degrees: -len(directions[degrees])) or [0]
    with closing(pdf[number]) as page:
        # A form's fields stand upright as the page is shown.
        upright = ways[0] if ways[0] % 90 == 0 else page.get_rotation()
        typed = [phrase for entry in entries for phrase in entry.phrases(upright)]
        width = page.get_width()
        blocks = [
            _block(directions[degrees], typed if degrees == upright else [], width)
            for degrees in dict.fromkeys([*ways, upright])
        ]
        return None if _is_picture(page, [span for block in blocks for span in block]) else blocks


def _block(letters: list[Letter], typed: list[Span], width: float) -> list[Span]:
    """The phrases of letters that run one way. A right-to-left page is read from its right."""
    leftward = _leftward("".join(letter.text for letter in letters))
    if not any(leftward):
        return _phrases(letters) + typed
    mirrored = 2 * sum(leftward) > len(leftward)
    phrases = typed.copy()
    for line in _lines(letters):
        if any(_leftward("".join(letter.text for letter in line))):
            seen = _phrases(_as_seen(line))
            phrases += [replace(one, text=_as_read(one.text, mirrored)) for one in seen]
        else:
            phrases += _phrases(sorted(line, key=lambda letter: letter.left))
    if mirrored:
        return [replace(one, left=width - one.right, right=width - one.left) for one in phrases]
    return phrases


def _leftward(text: str) -> list[bool]:
    """For each letter that has a direction, whether it is read from right to left."""
    return [_LEFTWARD[kind] for kind in map(bidirectional, text) if kind in _LEFTWARD]


def _as_seen(line: list[Letter]) -> list[Letter]:
    """A line's letters from left to right. PDFium moves its spaces, so gaps stand for them."""
    seen: list[Letter] = []
    for letter in sorted(line, key=lambda letter: letter.left + letter.right):
        left = letter.left
        if seen and left - seen[-1].right < 0.22 * letter.size:
            left = min(left, seen[-1].right)
        seen.append(replace(letter, left=left, height=letter.size, after_space=False))
    return seen


def _as_read(seen: str, mirrored: bool) -> str:
    """A phrase in the order of reading. Where its two ends disagree, the page decides."""
    from bidi import get_display

    leftward = _leftward(seen)
    if not any(leftward):
        return seen
    from_right = leftward[0] if leftward[0] == leftward[-1] else mirrored
    read = str(get_display(seen, base_dir="R" if from_right else "L"))
    # Files differ in whether they name a bracket by its shape or its sense, so its place decides.
    read = re.sub(r"(?<!\S)[)\]}](?=\w)", lambda found: found[0].translate(_OPENING), read)
    return re.sub(r"(?<=\S)[(\[{](?![\w(\[{])", lambda found: found[0].translate(_CLOSING), read)


def _is_picture(page: Any, phrases: list[Span]) -> bool:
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


def _phrases(letters: list[Letter]) -> list[Span]:
    """Words that follow each other with single spaces."""
    phrases: list[Span] = []
    for before, letter in pairwise([*letters[:1], *letters]):
        gap = max(letter.left - before.right, before.left - letter.right)
        last = phrases[-1] if phrases else None
        if last and abs(letter.y - last.y) < last.height / 2 and gap < _wide(last):
            if letter.after_space or gap > last.height / 8:
                last.text += " "
            last.text += letter.text
            last.left, last.right = min(last.left, letter.left), max(last.right, letter.right)
        else:
            phrases.append(Span(letter.text, letter.left, letter.right, letter.y, letter.height))
    return phrases


def _lines(spans: list[_Span]) -> list[list[_Span]]:
    lines: list[list[_Span]] = []
    for span in sorted(spans, key=lambda span: span.y):
        if not lines or span.y - lines[-1][0].y > min(span.height, lines[-1][0].height) / 2:
            lines.append([])
        lines[-1].append(span)
    return lines


def _grid(phrases: list[Span]) -> tuple[float, float]:
    """The left margin, and the width of a column."""
    margin = min((phrase.left for phrase in phrases), default=0)
    return margin, median([phrase.pitch for phrase in phrases] or [0]) or 1


def _wide(phrase: Span) -> float:
    """A gap that is more than one space."""
    return max(1.5 * phrase.pitch, phrase.height / 2)


def set_out(phrases: list[Span], grid: tuple[float, float] | None = None) -> str:
    """Phrases as lines of text, on their own grid unless one is given."""
    margin, pitch = grid or _grid(phrases)
    lines = _lines(phrases)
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
