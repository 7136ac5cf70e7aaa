"""The ways to write that there is no value."""

from typing import Any

# What pandas and Excel write for a missing value. No one means these as text.
_MARKERS = ("nan", "NaN", "NaT", "<NA>", "#N/A")
_BLANKS = {"", "null", "none", "n/a", "na", "-", "--", "–", "—", *map(str.lower, _MARKERS)}


def is_missing(cell: Any) -> bool:
    """Whether a cell is empty, or holds a program's marker for that. True in any column."""
    return cell is None or (isinstance(cell, str) and cell.strip() in ("", *_MARKERS))


def is_blank(cell: Any) -> bool:
    """Whether a cell is missing or says "none". In a column of text, that may be a value."""
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _BLANKS)
