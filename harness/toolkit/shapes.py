"""Match one line against a list of cells."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from harness.errors import InputError
from harness.toolkit.cells import ID, NOTE, REST, TEXT, Cell, literal_pattern
from harness.toolkit.layout import Line
from harness.words import shown

Part = Cell | str  # A string is fixed wording, and gives no value.

_GAP = re.compile(r"\s{2,}|[^\S ]")
_SPACES = re.compile("   *")  # The same where all white space is plain, and much quicker.
_FRAGMENT = re.compile(r"([.,']?)(\s)([-.,']?[0-9][-0-9.,]{0,40})%?(\s|$)")


@dataclass(frozen=True, slots=True)
class Row:
    """A line that was read: its values, its number and its text as printed.

    `notes` holds the "NOTE:" lines under a table row, and `remark` what follows a labelled
    value. `wrapped` holds the printed lines that were joined to the row.
    """

    values: tuple[Any, ...]
    number: int
    text: str
    notes: tuple[str, ...] = ()
    remark: str = ""
    wrapped: tuple[str, ...] = ()

    def __getitem__(self, index: int) -> Any:
        return self.values[index]

    @property
    def value(self) -> Any:
        return self.values[0]

    @property
    def note(self) -> str:
        return " ".join(self.notes)

    @property
    def whole(self) -> str:
        """The row and its wrapped lines, as one line that `locate` finds in the pack."""
        return " ".join((self.text, *self.wrapped))


def columns(text: str) -> str:
    """A line with each column gap as one tab, so that no width matters."""
    return (_SPACES if text.isprintable() else _GAP).sub("\t", text.strip())


@lru_cache(maxsize=1024)
def shape(parts: tuple[Part, ...], *, spaced: bool = False, whole: bool = True) -> re.Pattern[str]:
    """The pattern of a line that holds these parts, or (not `whole`) that begins with them."""
    pattern = gap = ""
    for part in parts:
        if isinstance(part, str):
            pattern += (gap and r"[,:]?\s") + literal_pattern(part)
        else:
            piece = f"{gap}({(spaced and part.spaced) or part.pattern})"
            pattern += f"(?:{piece})?" if part.optional else piece
        # A comma after a number could be a list or a broken figure, so it ends no column.
        gap = r"\s" if isinstance(part, Cell) and part.spaced else r"[,:]?\s"
    return re.compile(pattern + ("$" if whole else r"(?=[.,;]?(?:\s|$))"), re.IGNORECASE)


def read_values(
    parts: tuple[Part, ...], match: re.Match[str], unfolded: str, line: Line
) -> list[Any]:
    """The value of each cell. `unfolded` is the matched text before its hyphens were folded."""
    cells, before_free_text = cells_of(parts)
    texts = match.groups()
    try:
        if texts and cells[-1] in (REST, NOTE):
            texts = (*texts[:-1], unfolded[match.start(len(cells)) :] if texts[-1] else "")
        values = [t if t is None else cell.read(t) for cell, t in zip(cells, texts, strict=True)]
        for group in before_free_text:
            if match[group] and (after := _FRAGMENT.match(match.string, match.end(group))):
                _refuse_split(cells[group - 1], match[group], after, group == len(cells), line.text)
    except InputError as error:
        raise InputError(error.cause, line=line.number) from None
    return values


@lru_cache(maxsize=1024)
def cells_of(parts: tuple[Part, ...]) -> tuple[tuple[Cell, ...], tuple[int, ...]]:
    """The cells, and the places (from 1) of those whose second half would pass for free text."""
    cells = tuple(part for part in parts if isinstance(part, Cell))
    free = [cell in (TEXT, REST, NOTE) for cell in (*cells, REST)]
    return cells, tuple(at for at in range(1, len(free)) if free[at] and not free[at - 1])


def _refuse_split(cell: Cell, value: str, after: re.Match[str], last: bool, printed: str) -> None:
    """Refuse a value that the figure after it could be the rest of, as in "register 6 9391"."""
    mark, gap, figure, more = after.groups()
    # One tab, in a line that is set out with spaces, is no column gap.
    stray = "  " in printed.strip() and printed.count("\t") == 1 and f"{value}\t" in printed
    if (gap == "\t" and not stray and (more or not last)) or (cell is ID and more == " "):
        return
    if shape((cell,)).match(value + mark + figure.rstrip(".,")):
        both = shown(value + after[0])
        raise InputError(f"{both} may be one value split in two; join it, or bracket the remark")


def mismatch(parts: tuple[Part, ...], line: str) -> str:
    """Say where a line stops fitting its parts."""
    end = 0
    for count, part in enumerate(parts, 1):
        match = shape(parts[:count], whole=False).match(line)
        if not match:
            expected = repr(part) if isinstance(part, str) else part.expected
            rest = line[end:].strip()
            return f"expected {expected}, found {shown(rest, 40) if rest else 'nothing'}"
        end = match.end()
    return f"expected the end of the row, found {shown(line[end:], 40)}"
