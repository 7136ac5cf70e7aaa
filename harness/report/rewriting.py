"""A page's blocks, changed for a reader outside the team."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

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
_LONGEST_FIRST = "|".join(map(re.escape, sorted(TERMS, key=len, reverse=True)))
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
    kept = list(_without_examples(blocks))
    following = [*kept[1:], None]
    return [
        rewritten(block, lambda piece: LEFT_OUT if _quotes(piece) else piece)
        for block, after in zip(kept, following, strict=False)
        if not _heads_nothing(block, after)
    ]


def _heads_nothing(block: Block, after: Block | None) -> bool:
    if not isinstance(block, Heading):
        return False
    return after is None or (isinstance(after, Heading) and after.level <= block.level)


def _without_examples(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Bullets(items) | TableBlock(rows=items):
                # The last of a long list only counts the rest.
                examples = items[:-1] if len(items) > 10 else items
                if not (examples and all(map(_quotes, examples))):
                    yield block
            case Fold():
                if inner := without_row_text(block.blocks):
                    yield Fold(block.summary, tuple(inner))
            case _:
                yield block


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
