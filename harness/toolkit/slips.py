"""Slips in a table: a value unlike its column, two rows on a line, or a row like prose."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from harness.errors import InputError
from harness.toolkit.cells import ID, NOTE, WORD, Cell
from harness.toolkit.layout import Line
from harness.toolkit.shapes import Part, mismatch, shape
from harness.words import shown

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_ID_START = re.compile(r"(?:[A-Z](?<![A-Z].)[A-Z]*|[a-z](?<![A-Za-z].)[a-z]*)[-._]?[0-9]")
_FIRST = re.compile(r"(\S+)\s?(.*)")
_BLOTTED = re.compile(r"[A-Z]{0,5}-?[?#]+\S*|[A-Z]{1,5}-[A-Za-z]?")
_LEADS_A_DATE = ("on", "from", "since", "until", "by", "after", "before", "of", "to", "dated")
_MOST_SHAPES = 8


def _series(id: str) -> str:
    return re.split(r"[\W\d]", id, maxsplit=1)[0].upper()


def _mask(text: str) -> str:
    """The text with each digit as a zero."""
    return text.encode(errors="replace").translate(_ZEROS).decode()


def refuse_odd_values(cells: Sequence[Cell], rows: Mapping[int, re.Match[str]]) -> None:
    """Refuse an id or a figure that the rest of its column, given by line, shows to be a slip."""
    columns = zip(*(row.groups("") for row in rows.values()), strict=True)
    for cell, column in zip(cells, columns, strict=False):
        if cell.spaced and "," in "".join(column):
            pair = _odd_figure(list(map(_mask, column)))
        elif cell is WORD or cell.expected.startswith(ID.expected):
            pair = _odd_id(_mask("\n".join(column)).split("\n"))
        else:
            continue
        if pair:
            (odd, line), (usual, other) = ((column[at], list(rows)[at]) for at in pair)
            cause = f"{shown(odd)} is not written like {shown(usual)} on line {other}"
            raise InputError(f"{cause}; correct one of them", line=line)


def _odd_figure(masks: list[str]) -> tuple[int, int] | None:
    """A lone decimal comma, where commas set off thousands: 63,37 for 63,371."""
    wholes = [text.partition(".")[0].rstrip("-)%") for text in masks]
    usual = [at for at, whole in enumerate(wholes) if whole.endswith(",000")]
    odd = [at for at, whole in enumerate(wholes) if "," in whole and not whole.endswith(",000")]
    return (odd[0], usual[0]) if usual and len(odd) == 1 else None


def _odd_id(masks: list[str]) -> tuple[int, int] | None:
    """An id that is alone in its form, and one keystroke from the usual one.

    Ids may differ in their letters, in their number of digits, and by a suffix (N-2a, v2.1).
    """
    if len(set(masks)) == 1:
        return None
    forms = [re.sub(r"[A-Z]+", "A", re.sub(r"0+", "0", text.upper())) for text in masks]
    counts, usual = Counter(forms), Counter(masks).most_common(1)[0][0]
    for at, odd in [(at, text) for at, text in enumerate(masks) if counts[forms[at]] == 1]:
        from rapidfuzz.distance import OSA

        if OSA.distance(odd.upper(), usual.upper()) == 1:
            short, long = sorted((odd, usual), key=len)
            suffixed = re.fullmatch(rf"{re.escape(short)}[^\W_OIl]", long)
            if not suffixed and any(shape((ID,)).match(text) for text in (odd, usual)):
                return at, masks.index(usual)
    return None


def refuse_joined_rows(
    parts: tuple[Part, ...], tails: Sequence[tuple[int, str]], known: Collection[str], loose: bool
) -> None:
    """Refuse a row that starts inside free text. Such text may well name a `known` row."""
    own = set(map(_series, known)) if loose and tails else ()
    for number, tail in tails:
        for start in _ID_START.finditer(tail):
            match = shape(parts).match(tail, start.start(), start.start() + 400)
            if not match or (id := match[0].split()[0]).upper().rstrip(":,") in known:
                continue
            if not loose or (_series(id) in own and match.groups("")[-1][:1].isupper()):
                cause = f"the row {shown(id)} starts in mid-line; give it a line of its own"
                raise InputError(cause, line=number)


def refuse_damaged_rows(
    title: str, parts: tuple[Part, ...], known: Collection[str], strays: Sequence[Line]
) -> None:
    """In a table of notes, a row with a damaged id or date reads like prose. Find it by its id.

    `strays` stand where a row would, and were taken for prose. `known` holds the rows' ids.
    """
    own = set(map(_series, known))
    shapes = sorted({_mask(id[:40]) for id in known})[:_MOST_SHAPES]
    for stray in strays:
        first, rest = _FIRST.findall(stray.text)[0]
        if first.endswith((".", ",", ";")) and not stray.text.startswith(f"{first}\t"):
            continue
        first = first.rstrip(".,;:")
        if shape(parts[:1]).match(first):
            # Prose names the table's other rows. A new id of the same series opens a row.
            alike = _series(first) in own or not known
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
        return first.isupper() and rest[:1].isdigit() and first in map(_series, shapes)
    near = get_close_matches(_mask(first[:40].upper()), shapes, 1, 0.65)
    return bool(near or _BLOTTED.fullmatch(first))


def _opens_a_note(text: str | None) -> bool:
    return text is not None and text[:1].isupper()
