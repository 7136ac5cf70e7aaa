"""Find a sheet's row of headings, which may stand below a title, and name its columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from harness.data.rows import COMMENT, is_comment
from harness.errors import InputError
from harness.values.names import bare_name, column_name
from harness.words import shown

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


def column_names(headings: Sequence[str], expect: Collection[str]) -> list[str | None]:
    """The name of each column of a sheet: None for a comment, and empty where it has no heading.

    A heading keeps its own spelling where only its signs tell it from another, or from none.
    """
    headings = [" ".join(heading.split()) for heading in headings]
    plain = {
        heading: column_name(heading)
        for heading in headings
        if column_name(heading) == "id" or not is_comment(heading, expect)
    }
    signs = {heading: re.sub(r"[\w\s-]", "", heading) for heading in plain}
    spellings = Counter(name for name, _ in {(plain[h], signs[h]) for h in plain})
    names: list[str | None] = []
    for heading in headings:
        name = plain.get(heading)
        if name is not None and name != "id" and signs[heading]:
            is_odd = not name or spellings[name] > 1 or heading.startswith(COMMENT)
            name = heading if is_odd else name
        names.append(name)
    return numbered(names, expect)


def numbered(names: Sequence[str | None], expect: Collection[str]) -> list[str | None]:
    """The names, with a number on each that is repeated. One that is asked for may not be."""
    counts, seen = Counter(names), Counter[str]()
    asked = {bare_name(name) for name in (*expect, "id", "text")}
    distinct = []
    for name in names:
        if name and counts[name] > 1:
            if bare_name(name) in asked:
                raise InputError(f"the name {shown(name)} is given twice; rename one column")
            seen[name] += 1
            while f"{name}_{seen[name]}" in counts:
                seen[name] += 1
            name = f"{name}_{seen[name]}"
        distinct.append(name)
    return distinct
