"""Markdown's building blocks. Whatever came from a pack, key or reply goes through one of them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tabulate import DataRow, TableFormat, tabulate

from harness.core.files import safe_name
from harness.report.words import plain

Blocks = Iterator[str]

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.I)
_NOT_FOR_CODE = re.compile(r"[`|\\<]")
_CELLS = DataRow("| ", " | ", " |")
# Cells are not padded, so one changed figure is one changed line of a diff.
_TABLE = TableFormat(
    lineabove=None,
    linebelowheader=lambda widths, _: "|" + "---|" * len(widths),
    linebetweenrows=None,
    linebelow=None,
    headerrow=_CELLS,
    datarow=_CELLS,
    padding=0,
    with_header_hide=None,
)


def text(words: str, limit: int | None = None) -> str:
    return _MARKUP.sub(r"\\\g<0>", plain(words, limit))


def code(name: str, limit: int | None = 120) -> str:
    """A name in a code span, or as escaped text where a span could not hold it in a table."""
    line = plain(name, limit)
    return f"`{line}`" if line and not _NOT_FOR_CODE.search(line) else text(line)


def value(found: Any, limit: int = 80) -> str:
    if isinstance(found, str) and found.strip():
        return code(found, limit)
    return code(json.dumps(found, ensure_ascii=False, sort_keys=True, default=str), limit)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], limit: int = 60) -> str:
    """Empty without rows. A column with nothing in it is left out."""
    rows = list(rows)
    if not rows:
        return ""
    shown = rows[:limit]
    kept = [column for column in range(len(heads)) if any(row[column] for row in shown)]
    drawn = tabulate(
        [[row[column] for column in kept] for row in shown],
        [heads[column] for column in kept],
        tablefmt=_TABLE,
        disable_numparse=True,
        stralign=None,
    )
    return drawn + (f"\n\nAnd {len(rows) - limit:,} more rows." if len(rows) > limit else "")


def bullets(items: Iterable[str], limit: int = 40) -> str:
    items = list(items)
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return "\n".join(f"- {item}" for item in (*items[:limit], *more))


def fold(summary: str, *blocks: str) -> str:
    """Blocks behind a click. `summary` is HTML, so it takes only the report's own words."""
    body = "\n\n".join(filter(None, blocks))
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def section(title: str, blocks: Iterable[str]) -> list[str]:
    body = list(filter(None, blocks))
    return [f"## {title}", *body] if body else []


def page(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def file_stem(kit: str) -> str:
    return "summary.kit" if kit == "summary" else safe_name(kit)
