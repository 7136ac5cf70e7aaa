"""Blocks as plain lines. A plot is left out, and a fold is shown open."""

from collections.abc import Iterable

from harness.report.blocks import (
    Block,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    Plot,
    Span,
    TableBlock,
    Text,
)
from harness.report.words import DASH, visible

# Not every console can print more than ASCII.
_ASCII = str.maketrans({DASH: "-", "“": '"', "”": '"', "…": "...", "×": "x"})


def to_terminal(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))).translate(_ASCII)


def bare(text: Text) -> str:
    """The words alone."""
    if isinstance(text, str):
        return visible(text)
    if isinstance(text, Span):
        return bare(text.text)
    return "".join(map(bare, text))


def _block(block: Block) -> str:
    match block:
        case Heading() | Paragraph():
            return bare(block.text)
        case Bullets():
            return "\n".join(f"- {bare(item)}" for item in block.items)
        case TableBlock():
            from tabulate import tabulate  # It is slow to import, and most callers want `bare`.

            head, *rows = (
                [bare(cell).translate(_ASCII) for cell in row] for row in (block.heads, *block.rows)
            )
            more = f"\nAnd {block.more:,} more rows." if block.more else ""
            return tabulate(rows, head, disable_numparse=True) + more
        case Fold():
            return f"{block.summary}\n\n{to_terminal(block.blocks)}"
        case Plot():
            return ""
