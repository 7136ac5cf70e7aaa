"""Blocks as GitHub's markdown."""

import re
from collections.abc import Iterable
from html import escape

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
from harness.report.words import visible

_MARKUP = re.compile(r"[\\`*_\[\]|&~#@]|<(?![\d ])|:(?=\S)|(?<=www)\.", re.I)
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=>]|(?<=\d)[.)](?= |$))")
_NOT_FOR_CODE = re.compile(r"[`|\\<]")
_MARKS = {"strong": "**", "emphasis": "*"}


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} {_line(block.text)}"
        case Paragraph(kind="warning"):
            return f"> {_opening(block.text)}"
        case Paragraph():
            return _opening(block.text)
        case Bullets():
            return "\n".join(f"- {_opening(item)}" for item in block.items)
        case TableBlock():
            # Cells are not padded, so one changed figure is one changed line of a diff.
            head, *rows = (f"| {' | '.join(map(_line, r))} |" for r in (block.heads, *block.rows))
            more = [f"\nAnd {block.more:,} more rows."] if block.more else []
            return "\n".join([head, "|" + "---|" * len(block.heads), *rows, *more])
        case Fold():
            summary = f"<summary>{escape(block.summary, quote=False)}</summary>"
            return f"<details>{summary}\n\n{to_markdown(block.blocks)}\n</details>"
        case Plot():
            return f"![{_line(block.caption)}]({block.file})"


def _opening(text: Text) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\\2", _line(text))


def _line(text: Text) -> str:
    # GitHub sets whatever lies between two dollar signs as mathematics.
    line = _inline(text, "$")
    return _inline(text, r"\$") if line.count("$") > 1 else line


def _inline(text: Text, dollar: str) -> str:
    match text:
        case str():
            return _MARKUP.sub(r"\\\g<0>", visible(text)).replace("$", dollar)
        case Span("code", str(name)):
            # A code span cannot hold these in a table.
            return _inline(name, dollar) if _NOT_FOR_CODE.search(name) else f"`{name}`"
        case Span("link"):
            return f"[{_inline(text.text, dollar)}]({text.target})"
        case Span():
            return f"{_MARKS[text.kind]}{_inline(text.text, dollar)}{_MARKS[text.kind]}"
        case _:
            return "".join(_inline(piece, dollar) for piece in text)
