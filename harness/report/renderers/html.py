"""Blocks as HTML that needs no script and no other file."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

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
from harness.report.plots import canvas
from harness.report.renderers.terminal import bare
from harness.report.words import visible

_TAGS = {"code": "code", "strong": "strong", "emphasis": "em"}


def to_html(blocks: Iterable[Block]) -> str:
    """A fragment whose style touches nothing round it, so that a notebook can show it."""
    style = files(__package__).joinpath("report.css").read_text("utf-8") + canvas.STYLE
    return f'<div class="floors-report">\n<style>\n{style}</style>\n{_all(blocks)}\n</div>\n'


def to_document(title: str, blocks: Iterable[Block]) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{_inline(title)}</title>\n'
        '<body style="max-width:56rem;margin:2rem auto;padding:0 1rem">\n'
        f"{to_html(blocks)}</body>\n</html>\n"
    )


def _all(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _each(tag: str, texts: Iterable[Text]) -> str:
    return "".join(f"<{tag}>{_inline(text)}</{tag}>" for text in texts)


def _cell(text: Text) -> str:
    return ('<td class="long">' if len(bare(text)) > 32 else "<td>") + f"{_inline(text)}</td>"


def _block(block: Block) -> str:
    match block:
        case Heading():
            return _each(f"h{block.level}", [block.text])
        case Paragraph():
            return f'<p class="{block.kind}">{_inline(block.text)}</p>'
        case Bullets():
            return f"<ul>{_each('li', block.items)}</ul>"
        case TableBlock():
            head = f"<thead><tr>{_each('th', block.heads)}</tr></thead>"
            body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in block.rows)
            more = f'<p class="aside">And {block.more:,} more rows.</p>' if block.more else ""
            return f'<div class="wide"><table>{head}<tbody>\n{body}\n</tbody></table></div>{more}'
        case Fold():
            return f"<details>{_each('summary', [block.summary])}\n{_all(block.blocks)}\n</details>"
        case Plot():
            return block.html


def _inline(text: Text) -> str:
    match text:
        case str():
            return escape(visible(text), quote=False)
        case Span("link"):
            return f'<a href="{escape(text.target)}">{_inline(text.text)}</a>'
        case Span():
            return _each(_TAGS[text.kind], [text.text])
        case _:
            return "".join(map(_inline, text))
