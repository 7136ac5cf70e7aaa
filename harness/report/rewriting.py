"""A page's blocks, changed for a reader outside the team."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from harness.report.blocks import (
    Block,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    Quoted,
    Span,
    TableBlock,
    Text,
)
from harness.report.glossary import TERMS

LEFT_OUT = "[left out]"
# The board explains "paid" as a role. In a sentence it is the everyday word.
_LONGEST_FIRST = "|".join(map(re.escape, sorted(TERMS.keys() - {"paid"}, key=len, reverse=True)))
_TERM = re.compile(rf"(?<![\w-])({_LONGEST_FIRST})(?:e?s|l?ed)?(?![\w-])", re.IGNORECASE)

# It is given each run of plain words, and each name.
Change = Callable[[str | Span], Text]


def rewritten(block: Block, change: Change) -> Block:
    def text(found: Text) -> Text:
        if isinstance(found, tuple):
            return tuple(map(text, found))
        if isinstance(found, Span) and found.kind != "code":
            return replace(found, text=text(found.text))
        return change(found)

    match block:
        case Heading() | Paragraph():
            return replace(block, text=text(block.text))
        case Bullets():
            return Bullets(tuple(map(text, block.items)))
        case TableBlock():
            heads = tuple(map(text, block.heads))
            return replace(block, heads=heads, rows=tuple(tuple(map(text, r)) for r in block.rows))
        case Fold():
            return replace(block, blocks=tuple(rewritten(each, change) for each in block.blocks))
    return block


def _quotes(text: Text) -> bool:
    if isinstance(text, tuple):
        return any(map(_quotes, text))
    return _quotes(text.text) if isinstance(text, Span) else isinstance(text, Quoted)


def without_row_text(blocks: Sequence[Block]) -> list[Block]:
    """Drop each list of examples, and blank out what any other sentence quotes."""

    def blanked(piece: str | Span) -> Text:
        return LEFT_OUT if _quotes(piece) else piece

    return [rewritten(block, blanked) for block in without_examples(blocks)]


def without_examples(blocks: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Fold):
            if inner := without_examples(block.blocks):
                kept.append(Fold(block.summary, tuple(inner)))
        elif not _is_examples(block):
            kept.append(block)
    return [
        block for block, after in pairwise([*kept, None]) if block and not _is_bare(block, after)
    ]


def _is_examples(block: Block) -> bool:
    match block:
        case Bullets(items) | TableBlock(rows=items):
            # An item that is plain words counts those that are not listed.
            quoting = [_quotes(item) for item in items if type(item) is not str]
            return bool(quoting) and all(quoting)
    return False


def _is_bare(block: Block, after: Block | None) -> bool:
    """Whether it is a heading with nothing under it."""
    if not isinstance(block, Heading):
        return False
    return after is None or (isinstance(after, Heading) and after.level <= block.level)


def with_places(blocks: Sequence[Block], places: Mapping[str, str]) -> list[Block]:
    """Name each pack by where it stands in the user's file."""

    def placed(piece: str | Span) -> Text:
        if isinstance(piece, Span) and isinstance(piece.text, str) and not _quotes(piece):
            return places.get(piece.text) or piece
        return piece

    return [rewritten(block, placed) for block in blocks]


class Explainer:
    """Links a word to its meaning once in each section, and keeps those that it has met."""

    def __init__(self, slices: Mapping[str, str], measures: Sequence[str]) -> None:
        self._slices, self._measures = slices, measures
        self._in_section: set[str] = set()
        # By word: its anchor, and its meaning.
        self.met: dict[str, tuple[str, str]] = {}

    def explained(self, blocks: Sequence[Block]) -> list[Block]:
        found = []
        for block in blocks:
            if isinstance(block, Heading):
                self._in_section.clear()
            # The title is the job's name.
            is_title = isinstance(block, Heading) and block.level == 1
            found.append(block if is_title else rewritten(block, self._linked))
            if isinstance(block, Fold):
                # A summary can hold no link, but its words belong in the list.
                self._linked(block.summary)
        return found

    def _linked(self, piece: str | Span) -> Text:
        if _quotes(piece):
            return piece
        if isinstance(piece, str):
            return tuple(self._words(piece))
        if isinstance(piece.text, str) and piece.text in self._slices:
            return self._link(piece, piece.text, self._slices[piece.text])
        if isinstance(piece.text, str) and piece.text in self._measures:
            return replace(piece, text=tuple(self._words(piece.text)))
        return piece

    def _words(self, text: str) -> Iterator[Text]:
        start = 0
        for found in _TERM.finditer(text):
            # A pattern that ignores case also takes such letters as the long s.
            if meaning := TERMS.get(word := found[1].lower()):
                yield text[start : found.start()]
                yield self._link(found[0], word, meaning)
                start = found.end()
        yield text[start:]

    def _link(self, shown: Text, word: str, meaning: str) -> Text:
        if word in self._in_section:
            return shown
        self._in_section.add(word)
        anchor, _ = self.met.setdefault(word, (f"word-{len(self.met)}", meaning))
        return Span("link", shown, f"#{anchor}", meaning)
