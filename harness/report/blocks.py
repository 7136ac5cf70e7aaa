"""A report as plain values. No string here holds markup: each renderer escapes all of them."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, Literal, TypeAlias

from harness.report.words import plain


class Quoted(str):
    """Words from a user's row, its key or an answer to it, which a page can be made without."""

    __slots__ = ()


@dataclass(frozen=True)
class Span:
    kind: Literal["code", "strong", "emphasis", "link"]
    text: "Text"
    # The file that a link leads to.
    target: str = ""
    # What a link says when it is pointed at.
    tip: str = ""


Text: TypeAlias = "str | Span | tuple[Text, ...]"


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text
    kind: Literal["body", "verdict", "warning", "aside"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: tuple[Text, ...]


@dataclass(frozen=True)
class TableBlock:
    heads: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    # Rows that are not shown.
    more: int = 0


@dataclass(frozen=True)
class Fold:
    """Blocks behind a click."""

    summary: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Plot:
    svg: str
    caption: str
    # Markdown cannot hold a picture, so it points to this file.
    file: str
    # The same picture for a page, where it fits any width. It has escaped its own text.
    html: str


Block: TypeAlias = Heading | Paragraph | Bullets | TableBlock | Fold | Plot
# What a section yields: bare text is a paragraph, and whatever is empty is left out.
Part: TypeAlias = "Block | Text | None"
Parts: TypeAlias = Iterator[Part]


def code(name: str, limit: int | None = 120) -> Text:
    """A name that came from a kit, a pack or a reply."""
    line = plain(name, limit)
    return line and Span("code", line)


def value(found: Any, limit: int = 80) -> Text:
    return Span("code", Quoted(plain(written(found), limit)))


def written(found: Any) -> str:
    """A value of an answer or a key, as text."""
    if isinstance(found, str) and found.strip():
        return found
    return json.dumps(found, ensure_ascii=False, sort_keys=True, default=str)


def quote(words: str, limit: int | None = None) -> str:
    return Quoted(f"“{plain(words, limit)}”")


def strong(text: Text) -> Span:
    return Span("strong", text)


def emphasis(text: Text) -> Span:
    return Span("emphasis", text)


def link(text: Text, file: str) -> Span:
    return Span("link", text, file)


def say(template: str, *values: Text) -> Text:
    """Fill each `{}`. Outside text goes in as a value, never as part of the template."""
    pieces = zip_longest(template.split("{}"), values, fillvalue="")
    return tuple(filter(None, chain.from_iterable(pieces)))


def joined(texts: Iterable[Text], separator: str = " ") -> Text:
    return tuple(piece for text in texts if text for piece in (separator, text))[1:]


def listed(items: Sequence[Any], limit: int = 20, show: Callable[[Any], Text] = code) -> Text:
    shown = joined(map(show, items[:limit]), ", ")
    return (shown, f" and {len(items) - limit:,} more") if len(items) > limit else shown


def table(
    heads: Sequence[Text], rows: Iterable[Sequence[Text]], limit: int = 60
) -> TableBlock | None:
    """Build a table of up to `limit` rows, without the columns that have nothing in them."""
    rows = list(rows)
    shown = rows[:limit]
    kept = [column for column in range(len(heads)) if any(row[column] for row in shown)]
    head, *body = (tuple(row[column] for column in kept) for row in (heads, *shown))
    return TableBlock(head, tuple(body), len(rows) - len(shown)) if kept else None


def bullets(items: Iterable[Text], limit: int = 40) -> Bullets | None:
    items = list(filter(None, items))
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return Bullets((*items[:limit], *more)) if items else None


def blocks(parts: Iterable[Part]) -> tuple[Block, ...]:
    return tuple(p if isinstance(p, Block) else Paragraph(p) for p in parts if p)


def fold(summary: str, *parts: Part) -> Fold | None:
    body = blocks(parts)
    return Fold(summary, body) if body else None


def section(title: Text, parts: Iterable[Part]) -> tuple[Block, ...]:
    body = blocks(parts)
    return body and (Heading(title), *body)
