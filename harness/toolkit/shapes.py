"""Match one line against a list of cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from harness.core.errors import InputError
from harness.toolkit.cells import NOTE, REST, Cell, literal_pattern
from harness.toolkit.messages import shown

Part = Cell | str  # A string is fixed wording, and gives no value.

_GAP = re.compile(r"\s{2,}|[^\S ]")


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
    return _GAP.sub("\t", text.strip())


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


def read_values(cells: Sequence[Cell], match: re.Match[str], line: str, number: int) -> list[Any]:
    """The value of each cell. `line` is the matched text before its hyphens were folded."""
    values = []
    try:
        for group, (cell, text) in enumerate(zip(cells, match.groups(), strict=True), 1):
            if cell is REST or cell is NOTE:
                values.append(cell.read(line[match.start(group) :]) if text else "")
            else:
                values.append(None if text is None else cell.read(text))
    except InputError as error:
        raise InputError(error.cause, line=number) from None
    return values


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
