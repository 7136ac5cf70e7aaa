"""A plot with a row for each thing: its name and figure, a bar or a range, and a line of detail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from harness.report.plots.canvas import Drawing, Scale, box, dot, line, short, text, tip
from harness.report.words import plain

_HEIGHT, _MIDDLE = 60, 26
BEFORE_TAG = 70


@dataclass(frozen=True)
class Line:
    name: str
    figure: str
    # From `bar` or `spread`.
    marks: Sequence[str]
    # Phrases, each with the colour that it explains, if any.
    detail: Sequence[tuple[str, str]]
    # A few words under the figure, for which the marks must stop at `BEFORE_TAG`.
    tag: str = ""
    chosen: bool = False


def bar(start: float, end: float, colour: str) -> str:
    """Whatever is more than nothing can be seen."""
    width = max(end - start, 0.5) if end > start else 0
    return box(start, start + width, _MIDDLE - 7, 14, colour)


def spread(
    x: Scale, value: float, ends: Sequence[float] | None, colour: str, *, hollow: bool
) -> Iterator[str]:
    yield line((x.start, _MIDDLE), (x.end, _MIDDLE), "rule")
    for tick in x.ticks:
        yield line((x(tick), _MIDDLE - 4), (x(tick), _MIDDLE + 4), "rule")
    if ends:
        yield line((x(ends[0]), _MIDDLE), (x(ends[1]), _MIDDLE), f"{colour} range")
    yield dot(x(value), _MIDDLE, f"{colour} hollow" if hollow else colour, 5)


def drawn(lines: Sequence[Line], axis: Sequence[tuple[float, str]] = ()) -> Drawing:
    marks, height = [], _HEIGHT * len(lines)
    for place, each in enumerate(lines):
        marks += [f'<g transform="translate(0 {_HEIGHT * place + 2})">', *_line(each), "</g>"]
    marks += [text(x, height + 10, label, anchor="middle") for x, label in axis]
    return Drawing(marks, height + 16 if axis else height - 4, " ".join(map(_said, lines)))


def _said(each: Line) -> str:
    phrases = [each.figure, *(words for words, _ in each.detail), each.tag]
    return f"{each.name}: {', '.join(filter(None, phrases))}."


def _line(each: Line) -> Iterator[str]:
    yield tip(each.name)
    if each.chosen:
        yield box(-1.5, 101.5, -3, _HEIGHT - 4, "other wash")
    # The inner frame cuts off a name of unusually wide letters before it reaches the figure.
    name = text(0, 13, short(each.name), "head" if each.chosen else "")
    yield f'<svg width="76%" height="18">{name}</svg>'
    yield text(100, 13, each.figure, "head", "end")
    if each.tag:
        yield text(100, _MIDDLE + 5, each.tag, "head" if each.chosen else "soft", "end")
    yield from each.marks
    phrases = (
        (f'<tspan class="{colour} tint">■</tspan> ' if colour else "") + escape(plain(words))
        for words, colour in each.detail
    )
    yield f'<text y="48" class="soft">{" · ".join(phrases)}</text>'
