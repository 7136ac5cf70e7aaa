"""In a table of notes, a row with a damaged id or date reads like prose. Find it by its id."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from harness.errors import InputError
from harness.toolkit.cells import NOTE
from harness.toolkit.shapes import Part, mismatch, shape
from harness.toolkit.slips import mask, series
from harness.words import shown

_FIRST = re.compile(r"(\S+)\s?(.*)")
_BLOTTED = re.compile(r"[A-Z]{0,5}-?[?#]+\S*|[A-Z]{1,5}-[A-Za-z]?")
_LEADS_A_DATE = ("on", "from", "since", "until", "by", "after", "before", "of", "to", "dated")
_MOST_SHAPES = 8


@dataclass(frozen=True, slots=True)
class Stray:
    """A line that stands where a row would, and was taken for prose."""

    number: int
    text: str
    below_a_row: bool


def refuse_damaged_rows(
    title: str, parts: tuple[Part, ...], known: Collection[str], strays: Sequence[Stray]
) -> None:
    """Raise InputError at the first stray that is more like a row. `known` holds the rows' ids."""
    own = set(map(series, known))
    shapes = sorted({mask(id[:40]) for id in known})[:_MOST_SHAPES]
    for stray in strays:
        first, rest = _FIRST.findall(stray.text)[0]
        if first.endswith((".", ",", ";")) and not stray.text.startswith(f"{first}\t"):
            continue
        first = first.rstrip(".,;:")
        if shape(parts[:1]).match(first):
            # Prose names the table's other rows. A new id of the same series opens a row.
            alike = series(first) in own or not (stray.below_a_row or known)
            damaged = alike and first.upper() not in known
        else:
            damaged = _only_the_id_is_wrong(parts, stray.text, first, rest, shapes)
        if damaged:
            cause = mismatch(parts, stray.text)
            if shape(parts).match(stray.text):
                cause = (
                    f"{shown(first)} may open a row; begin its text with a capital, or indent it"
                )
            raise InputError(f"cannot read this row of {title}: {cause}", line=stray.number)


def _only_the_id_is_wrong(
    parts: tuple[Part, ...], line: str, first: str, rest: str, shapes: Collection[str]
) -> bool:
    if parts[1] is not NOTE:
        for text in (line,) if first.lower() in _LEADS_A_DATE else (rest, line):
            if (match := shape(parts[1:]).match(text)) and _opens_a_note(match.groups()[-1]):
                return True
    rest = rest.lstrip("-")
    if not _opens_a_note(rest) and not rest[:1].isdigit():
        return False
    if first.isalpha():
        return first.isupper() and rest[:1].isdigit() and first in map(series, shapes)
    near = get_close_matches(mask(first[:40].upper()), shapes, 1, 0.65)
    return bool(near or _BLOTTED.fullmatch(first))


def _opens_a_note(text: str | None) -> bool:
    return text is not None and text[:1].isupper()
