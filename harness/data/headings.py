"""Find a sheet's row of headings, which may stand below a title."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from harness.data.table_files import bare_name, column_name

TITLE_LINES = 50


class Header(NamedTuple):
    """A row that could hold the headings. The least of them is the likeliest."""

    unknown: int
    lone: bool
    above: int
    narrow: int


def headers(rows: Sequence[tuple[int, Sequence[str]]], expect: Collection[str]) -> Iterator[Header]:
    """Each row comes with the number of lines above it. `expect` names columns to look for.

    The headings name the most of those, and else are the first row that is as full as most.
    """
    known = {bare_name(name) for name in (*expect, "text")} - {"id"}
    rows = [(above, cells) for above, cells in rows if any(map(str.strip, cells))]
    # The first column may have no heading, when it numbers the rows.
    widths = [1 + sum(bool(cell.strip()) for cell in cells[1:]) for _, cells in rows]
    usual = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]
    for (above, cells), width in zip(rows, widths, strict=True):
        named = [column_name(cell[:100]) for cell in cells if cell.strip()]
        has_id = "id" in named and len(named) > 1
        hits = len(known.intersection(map(bare_name, named))) + has_id
        if has_id or width >= usual or hits > bool(above):
            yield Header(-hits, width == 1 or (usual == 1 and not hits), above, -width)
        if has_id:
            return
