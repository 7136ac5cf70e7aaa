"""A PDF's text, page by page. PDFium's own has no columns, and turns Arabic words round."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import Any
from unicodedata import bidirectional

from pypdfium2 import raw

from harness.core.layout import Span, grid_of, in_lines, set_out
from harness.core.pdf_forms import filled_in
from harness.core.pdf_letters import Letter

# A scanner's stamp or a page number, on a page that is mostly a picture, is not the page's text.
_STAMP = 60
_LEFTWARD = {"L": False, "R": True, "AL": True}
# Unicode's directional classes: letters, European and Arabic digits, and the signs in a number.
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "A", "CS": ".", "ES": "+", "ET": "$"}
_OPENING, _CLOSING = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")


def page_texts(pdf: Any) -> list[str | None]:
    """Each page's text. None is a page that is only a picture."""
    pages = [_blocks(pdf, number) for number in range(len(pdf))]
    # Pages share one grid, so that an indent means the same on each.
    grid = grid_of([phrase for blocks in pages if blocks for phrase in blocks[0]])

    def text(main: list[Span], *turned: list[Span]) -> str:
        return "\n".join(filter(None, [set_out(main, grid), *map(set_out, turned)]))

    return [text(*blocks) if blocks else None for blocks in pages]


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
        text = "".join(phrase.text for block in blocks for phrase in block)
        return None if _is_picture(page, text) else blocks


def _block(letters: list[Letter], typed: list[Span], width: float) -> list[Span]:
    """The phrases of letters that run one way. A right-to-left page is read from its right."""
    leftward = _leftward("".join(letter.text for letter in letters))
    if not any(leftward):
        return _phrases(letters) + typed
    mirrored = 2 * sum(leftward) > len(leftward)
    phrases = typed.copy()
    for line in in_lines(letters):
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
    leftward = _leftward(seen)
    if not any(leftward):
        return seen
    from_right = leftward[0] if leftward[0] == leftward[-1] else mirrored
    if from_right:
        read = _from_the_right(seen)
    else:
        read = _each_run(seen, "[RA](?:[^L]*[RA])?", _from_the_right)
    # Files differ in whether they name a bracket by its shape or its sense, so its place decides.
    read = re.sub(r"(?<!\S)[)\]}](?=\w)", lambda found: found[0].translate(_OPENING), read)
    return re.sub(r"(?<=\S)[(\[{](?![\w(\[{])", lambda found: found[0].translate(_CLOSING), read)


def _from_the_right(seen: str) -> str:
    """Text turned round, but for its numbers and its runs of left-to-right words."""
    # Among Arabic letters, a sign or a hyphen is no part of a number.
    number = r"0+(?:\.0+)*" if "AL" in map(bidirectional, seen) else r"\$*0+(?:[.+]0+)*\$*"
    unturned = rf"L(?:[^RA]*(?:L|0\$*))?|A+(?:\.A+)*|{number}"
    return _each_run(seen, unturned, lambda run: run[::-1])[::-1]


def _each_run(text: str, pattern: str, change: Callable[[str], str]) -> str:
    """Change each run of characters whose `_KINDS` fit a pattern."""
    kinds = "".join(_KINDS.get(bidirectional(character), " ") for character in text)
    for run in re.finditer(pattern, kinds):
        text = text[: run.start()] + change(text[run.start() : run.end()]) + text[run.end() :]
    return text


def _is_picture(page: Any, text: str) -> bool:
    """Whether only OCR could read the page."""
    if 2 * text.count("\ufffd") > len(text):
        return True
    if len(text) > _STAMP:
        return False
    images = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if text:
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
        return 2 * covered > math.prod(page.get_size())
    # Its letters may have been turned into curves. A blank page has a rule at most.
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
    return bool(images) or sum(map(raw.FPDFPath_CountSegments, paths)) > 50


def _phrases(letters: list[Letter]) -> list[Span]:
    """Words that follow each other with single spaces."""
    phrases: list[Span] = []
    for before, letter in pairwise([*letters[:1], *letters]):
        gap = max(letter.left - before.right, before.left - letter.right)
        last = phrases[-1] if phrases else None
        if last and abs(letter.y - last.y) < last.height / 2 and gap < last.wide_gap:
            if letter.after_space or gap > last.height / 8:
                last.text += " "
            last.text += letter.text
            last.left, last.right = min(last.left, letter.left), max(last.right, letter.right)
        else:
            phrases.append(Span(letter.text, letter.left, letter.right, letter.y, letter.height))
    return phrases
