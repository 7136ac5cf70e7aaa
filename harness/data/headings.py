"""Find a sheet's row of headings, which may stand below a title."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from harness.values.names import bare_name, column_name

TITLE_LINES = 50


class HeadingRow(NamedTuple):
    """A row that could hold the headings. The least of them is the likeliest."""

    no_id: bool
    # Minus the number of expected columns that it names.
    unknown: int
    lone: bool
    above: int
    # Minus its width.
    narrow: int


def heading_rows(
    rows: Sequence[tuple[int, Sequence[str]]], expect: Collection[str]
) -> Iterator[HeadingRow]:
    """The rows that could hold the headings. Each is given with the number of lines above it.

    The headings are the first row with an `id`. Failing that, they name the most of the
    expected columns, or are the first row that is as full as most.
    """
    known = {bare_name(name) for name in (*expect, "text")} - {"id"}
    rows = [(above, cells) for above, cells in rows if any(map(str.strip, cells))]
    # The first column may have no heading, when it numbers the rows.
    widths = [1 + sum(bool(cell.strip()) for cell in cells[1:]) for _, cells in rows]
    usual = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]
    top = None
    for (above, cells), width in zip(rows, widths, strict=True):
        named = [column_name(cell[:100]) for cell in cells if cell.strip()]
        hits = len(known.intersection(map(bare_name, named)))
        # In an unbroken table below likely headings, a cell that says "id" is a value.
        below = top is not None and top[0] == len(cells) and top[1] >= width
        # Below the first line, one expected name alone may be a cell's value.
        names_enough = hits >= (2 if above else 1)
        if not below:
            top = (len(cells), width) if names_enough else None
        if "id" in named and len(named) > 1 and (hits or not below):
            yield HeadingRow(False, -hits, False, above, -width)
            return
        if width >= usual or names_enough:
            yield HeadingRow(True, -hits, width == 1 or (usual == 1 and not hits), above, -width)
