"""Leave out what stands under a table and is no row of it: small print, and totals."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from harness.core.notices import Notice, note
from harness.data.rows import Line, Rows, TableRow
from harness.errors import InputError

_MOST_LINES = 20
_TOTAL = re.compile(
    r"(?:(?:grand|overall|sub)[ -]?)?"
    r"(?:total(?:s|es?)?|totaal|sum(?:me|ma|a)?|gesamt(?:summe)?|razem|итого|всего|合計|合计|总计|합계)"
    r"(?: (?:amount|due|rows|records|général|general|\d{4}|\(.*\)))? ?:?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?:[A-Z]{3})?[\W\d]*|[\W\d]*\d ?[^\W\d]+")
_WORDS = re.compile(r"[^\W\d]\W* \w|\w [^\W\d]{3}")


def without_small_print(
    lines: Iterable[Line | InputError], width: int, notices: list[Notice]
) -> Iterator[Line | InputError]:
    """The filled lines, but for the last few if they are unlike the rows above them."""
    held: list[Line] = []
    rows, gaps, fewest = 0, 0, width
    after_gap = opens_with_words = False
    for line in lines:
        if isinstance(line, InputError):
            yield from held
            yield line
            held = []
            continue
        filled = sum(map(bool, map(str.strip, line.cells)))
        if not filled:
            after_gap = True
            continue
        has_words = bool(_WORDS.search(line.cells[0][:200]))
        opens_oddly, is_sum = has_words and not opens_with_words, is_total(line.cells)
        is_short = len(line.cells) < width
        is_sparse = filled < fewest and (2 * filled <= width or opens_oddly or bool(held))
        if after_gap and 2 * gaps < rows:
            is_apart = is_short or is_sparse or line.is_sentence
        else:
            # With no gap above it, it could be a damaged row, so it must also open as none does.
            is_rule = not any(map(str.isalnum, "".join(line.cells)))
            is_odd = opens_oddly or is_rule or is_sum
            is_apart = is_odd and (is_short or (is_sparse and filled == 1))
        if is_apart and len(held) < min(rows, _MOST_LINES):
            held.append(line)
            continue
        yield from (*held, line)
        rows, gaps = rows + 1, gaps + after_gap
        if not is_sum:
            fewest = min(fewest, filled)
        held, after_gap, opens_with_words = [], False, opens_with_words or has_words
    if held:
        first = held[0].number
        text = f"What stands from line {first} on is no row of the table, and was left out."
        notices.append(note("footer-left-out", text, line=first))


def without_totals(rows: Rows, notices: list[Notice]) -> Rows:
    """A total is known by its gaps, or else by having no ordinary row below it."""
    held: list[TableRow] = []
    totals: list[TableRow] = []
    for row in rows:
        if isinstance(row, TableRow) and row.in_cell and is_total(row.values.values()):
            has_gaps = any(cell in (None, "") for cell in row.values.values())
            (totals if has_gaps else held).append(row)
        else:
            yield from (*held, row)
            held = []
    for line in sorted(row.line for row in (*totals, *held)):
        text = f"Line {line} looks like a total, and was left out."
        notices.append(note("total-left-out", text, line=line))


def is_total(cells: Iterable[Any]) -> bool:
    """Whether a row opens with a word for a sum, and then has only gaps and figures."""
    filled = (str(cell).strip() for cell in cells if cell not in (None, ""))
    if not _TOTAL.fullmatch(word := next(filled, "")):
        return False
    rest = [cell for cell in filled if cell != word]  # The word's cell may be a merged one.
    has_figure = any(map(str.isdigit, "".join(rest)))
    return has_figure and all(_FIGURE.fullmatch(cell[:100]) for cell in rest)
