"""Blocks as HTML that needs no other file."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from harness.report.blocks import (
    Block,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    Plot,
    Quoted,
    Span,
    TableBlock,
    Text,
)
from harness.report.glossary import spelled
from harness.report.plots import canvas
from harness.report.renderers.terminal import bare
from harness.report.words import plain, visible

_TAGS = {"code": "code", "strong": "strong", "emphasis": "em"}


def to_html(blocks: Iterable[Block]) -> str:
    """A fragment whose style touches nothing round it, so that a notebook can show it."""
    style = _file("report.css") + canvas.STYLE
    return f'<div class="floors-report">\n<style>\n{style}</style>\n{_all(blocks)}\n</div>\n'


def to_document(**context: Any) -> str:
    """Fill page.html. Its policy lets no script run but its own, and nothing be fetched."""
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters.update(html=lambda blocks: Markup(_all(blocks)), number="{:,}".format)
    pages.filters.update(plain=plain, spelled=spelled)
    script = _file("page.js")
    return pages.from_string(_file("page.html")).render(
        context,
        style=Markup(_file("report.css") + canvas.STYLE + _file("page.css")),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _file(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _all(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _each(tag: str, texts: Iterable[Text]) -> str:
    return "".join(f"<{tag}>{_inline(text)}</{tag}>" for text in texts)


def _cell(head: Text, text: Text) -> str:
    long = ' class="long"' if len(bare(text)) > 32 else ""
    return f'<td data-head="{escape(bare(head))}"{long}>{_inline(text)}</td>'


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
            cells = ("".join(map(_cell, block.heads, row)) for row in block.rows)
            body = "\n".join(f"<tr>{row}</tr>" for row in cells)
            more = f'<p class="aside">And {block.more:,} more rows.</p>' if block.more else ""
            table = f"<table>{head}<tbody>\n{body}\n</tbody></table>"
            return f'<div class="wide" tabindex="0">{table}</div>{more}'
        case Fold():
            return f"<details>{_each('summary', [block.summary])}\n{_all(block.blocks)}\n</details>"
        case Plot():
            return block.html


def _inline(text: Text) -> str:
    match text:
        case Quoted():
            # Right-to-left words would otherwise reorder the sentence round them.
            return f"<bdi>{escape(visible(text), quote=False)}</bdi>"
        case str():
            return escape(visible(text), quote=False)
        case Span("link"):
            tip = f' title="{escape(text.tip)}"' if text.tip else ""
            return f'<a href="{escape(text.target)}"{tip}>{_inline(text.text)}</a>'
        case Span():
            return _each(_TAGS[text.kind], [text.text])
        case _:
            return "".join(map(_inline, text))
