"""Table rows, told apart from the prose and the wrapped notes around them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from harness.errors import InputError
from harness.toolkit.cells import NOTE, REST, WORD
from harness.toolkit.layout import Line, Section
from harness.toolkit.notes import MARKER, ends_sentence
from harness.toolkit.shapes import Part, Row, cells_of, columns, mismatch, read_values, shape
from harness.toolkit.slips import refuse_damaged_rows, refuse_joined_rows, refuse_odd_values
from harness.values.text import fold_hyphens
from harness.words import shown

_FIGURE = re.compile(r"(?<!\S)[-+($]{0,2}[0-9]\S*(?<![.,;])(?!\S)")
# A column that holds just one figure, with spaces between its thousands.
_SPACED = re.compile(
    r"\t[-+($]{0,2}[0-9]{1,3} [0-9]{3}(?: [0-9]{3}){0,5}(?:[.,][0-9]{1,9})?\)?(?:\t|$)"
)
_FIRST = re.compile(r"(\S+)(\s?)")
_PLAIN_WORDS = re.compile(r"[a-z]+,?\t[a-z]+\b")
# What is left of an id after a slip: a few characters that are no word, year or sentence's end.
_BROKEN_ID = re.compile(
    r"(?![A-Z]?[a-z]{2}|[^\t]*[a-z]{3}|[A-Za-z ]+\t|\S*\w[.:]\t)(?:[^\t]{1,12}|\S{1,8}\t\S{1,8})\t"
)
_DIGIT = re.compile(r"[0-9]")
_TOTAL = re.compile(r"(?:\w+ )?(?:sub)?totals?\b.{0,80}[0-9]\)?", re.IGNORECASE)


@dataclass(slots=True)
class _Draft:
    """A row, and the lines between it and the next."""

    line: Line
    match: re.Match[str]
    values: list[Any]
    below: list[Line] = field(default_factory=list)


def read_rows(
    section: Section, *parts: Part, at_least: int = 0, uniform: bool = False
) -> list[Row]:
    """Every row of a section. Column headings, labelled lines and prose are passed over.

    A line that looks like a row and does not fit `parts` is an InputError. So is a table with
    fewer than `at_least` rows and, with `uniform`, an id or figure that is one keystroke from the
    form of the rest of its column.
    """
    cells, _ = cells_of(parts)
    firm = sum(isinstance(part, str) or not part.loose for part in parts)
    plain = shape(parts)
    drafts: list[_Draft] = []
    strays: list[Line] = []
    tails: list[tuple[int, str]] = []  # Free text, in which a row could hide.
    in_prose = False  # The line above is not a bare row, and stops in mid-sentence.
    in_columns = False  # The last row was set out with column gaps.
    for line in section.lines:
        printed = columns(line.text)
        folded = fold_hyphens(printed)
        match = shape(parts, spaced=True).match(folded) if _SPACED.search(folded) else None
        match = match or plain.match(folded)
        deeper = bool(drafts) and line.indent > drafts[-1].line.indent
        if match and not (firm <= 2 and _only_mentions(folded, firm, deeper, in_prose, in_columns)):
            values = read_values(parts, match, printed, line)
            drafts.append(_Draft(line, match, values))
            if parts[-1] in (REST, NOTE) and values[-1]:
                tails.append((line.number, match[len(cells)]))
            in_columns = "\t" in folded
            in_prose = parts[-1] is NOTE and not ends_sentence(printed)
            continue
        if not match and _looks_like_row(parts, firm, folded[:1000], deeper, in_prose):
            cause = f"cannot read this row of {section.title}: {mismatch(parts, folded)}"
            raise InputError(cause, line=line.number)
        tails.append((line.number, folded[1:]))
        if drafts:
            drafts[-1].below.append(line)
        if firm <= 2 and parts[-1] is NOTE and not deeper and not MARKER.match(folded):
            strays.append(Line(line.number, folded[:1000]))
        in_prose = not ends_sentence(printed)
    known = {draft.match.string.split(maxsplit=1)[0].upper().rstrip(":,") for draft in drafts}
    if strays:
        refuse_damaged_rows(section.title, parts, known, strays)
    if firm > 2 or parts[-1] is NOTE:
        # Where rows are set in columns, so is a joined one. A mention is not.
        if drafts and _opening(drafts[0].match.string)[1]:
            tails = [tail for tail in tails if "\t" in tail[1]]
        refuse_joined_rows(parts, tails, known, loose=firm <= 2)
    if uniform:
        refuse_odd_values(cells, {draft.line.number: draft.match for draft in drafts})
    if len(drafts) < at_least:
        cause = f"{section.title} has {len(drafts)} rows, and needs at least {at_least}"
        raise InputError(cause, line=section.heading.number)
    return [_finish(draft, parts[-1] is NOTE) for draft in drafts]


def _opening(line: str) -> tuple[str, bool, str]:
    """A line's first word, whether a column gap follows it, and the rest."""
    match = _FIRST.match(line)
    assert match  # A section has no blank lines.
    rest = line[match.end() :]
    stretched = " " not in rest and bool(_PLAIN_WORDS.match(rest))
    return match[1], match[2] == "\t" and not stretched, rest


def _only_mentions(line: str, firm: int, deeper: bool, in_prose: bool, in_columns: bool) -> bool:
    """Whether a line that fits a loose table (an id and a note, say) is wrapped prose."""
    first, gap, rest = _opening(line)
    if gap:
        return False
    if firm == 2:
        return deeper and in_prose and "\t" not in line
    carries_on = not rest or rest[0].islower() or first.endswith(",")
    return (deeper and in_prose) or (carries_on and (deeper or in_prose or in_columns))


@lru_cache(maxsize=64)  # Column headings are the same in every pack.
def _looks_like_row(
    parts: tuple[Part, ...], firm: int, line: str, deeper: bool, in_prose: bool
) -> bool:
    if MARKER.match(line):
        return False
    first, gap, rest = _opening(line)
    set_like_a_row = gap and " " in rest and not deeper and not first.endswith((".", ":"))
    # Where only a note follows the id, a plain word in its place is a column heading.
    telling = firm > 1 or not first.isalpha()
    if set_like_a_row and telling and shape(parts[1:]).match(rest):
        return True
    broken = parts[-1] is NOTE and "\t" in line and " " in rest and _BROKEN_ID.match(line)
    if broken and shape(parts[1:]).match(line, broken.end()):
        return True
    if not _DIGIT.search(line):
        return False
    figures = len(_FIGURE.findall(line))
    if figures >= 3 and 2 * figures > len(line.split()) and (firm > 3 or "\t" in line):
        return True
    if firm > 3 and any(map(shape(parts[1:]).match, [line.split(None, n)[-1] for n in range(4)])):
        return True  # Only its first cell is damaged, in pieces or gone.
    if first.endswith((".", ",", ";", ":")):
        return False
    if gap and _DIGIT.search(first):
        return not (deeper and (rest[:1].islower() or (in_prose and " " not in line)))
    if not shape(parts[:1], whole=False).match(line):
        return False
    if firm > 2 and any(shape(near).match(line) for near in _one_cell_off(parts)):
        return True
    if deeper and in_prose:
        return firm > 3 and bool(shape(parts[:3], whole=False).match(line))
    second_is_firm = len(parts) > 1 and (isinstance(parts[1], str) or not parts[1].loose)
    if (second_is_firm and shape(parts[:2], whole=False).match(line)) or rest[:1].isdigit():
        return True
    if rest[:1].islower():
        return figures >= 2 and 2 * figures >= len(line.split())
    # A column heading leaves the line above unfinished too, so look at this line's own words.
    more_data = bool(_DIGIT.search(rest)) and firm > 2 and not ends_sentence(line)
    return not deeper and (more_data or not in_prose)


def _one_cell_off(parts: tuple[Part, ...]) -> list[tuple[Part, ...]]:
    """The row's shape with any word allowed in place of its second or third part."""
    return [(*parts[:index], WORD, *parts[index + 1 :]) for index in (1, 2)]


def _finish(draft: _Draft, wraps: bool) -> Row:
    """Give a row its wrapped lines and its marked notes. Other lines below it are prose."""
    own: list[str] = [draft.values[-1]] if wraps and draft.values[-1] else []
    notes: list[list[str]] = []
    wrapped: list[str] = []
    target = own if wraps else None
    for line in draft.below:
        text = " ".join(line.text.split())
        if marker := MARKER.match(text):
            notes.append(target := [text[marker.end() :].strip()])
        elif target is None or _closes_table(text, line.indent, draft):
            target = None
            continue
        else:
            target.append(text)
        wrapped.append(line.text.strip())
    values = [*draft.values[:-1], " ".join(own)] if wraps else draft.values
    joined = tuple(" ".join(note).strip() for note in notes)
    return Row(
        tuple(values), draft.line.number, draft.line.text.strip(), joined, "", tuple(wrapped)
    )


def _closes_table(text: str, indent: int, draft: _Draft) -> bool:
    """A printed total ends the note above it. Any other line could be more of that note."""
    return indent <= draft.line.indent and text[0].isupper() and bool(_TOTAL.fullmatch(text))


def unique(rows: Iterable[Row], what: str = "id", *, cell: int = 0) -> None:
    """Raise InputError at the first row that repeats an earlier row's id."""
    seen: dict[str, int] = {}
    for row in rows:
        name = str(row[cell])
        first = seen.setdefault(name.casefold(), row.number)
        if first != row.number:
            cause = f"the {what} {shown(name)} is repeated; it first stands on line {first}"
            raise InputError(cause, line=row.number)
