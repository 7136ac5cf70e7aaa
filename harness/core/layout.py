"""Phrases set out on a grid of characters, so that a page's columns and indents are kept."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import TypeVar

_WIDEST = 500


@dataclass(slots=True)
class Span:
    """A letter or a phrase, measured along its own direction. `y` is its baseline, from the top."""

    text: str
    left: float
    right: float
    y: float
    height: float

    @property
    def pitch(self) -> float:
        return (self.right - self.left) / len(self.text)

    @property
    def wide_gap(self) -> float:
        """A gap after it that is more than one space."""
        return max(1.5 * self.pitch, self.height / 2)


_Span = TypeVar("_Span", bound=Span)


def in_lines(spans: list[_Span]) -> list[list[_Span]]:
    lines: list[list[_Span]] = []
    for span in sorted(spans, key=lambda span: span.y):
        if not lines or span.y - lines[-1][0].y > min(span.height, lines[-1][0].height) / 2:
            lines.append([])
        lines[-1].append(span)
    return lines


def grid_of(phrases: list[Span]) -> tuple[float, float]:
    """The left margin, and the width of a column."""
    margin = min((phrase.left for phrase in phrases), default=0)
    return margin, median([phrase.pitch for phrase in phrases] or [0]) or 1


def set_out(phrases: list[Span], grid: tuple[float, float] | None = None) -> str:
    """Phrases as lines of text, on their own grid unless one is given."""
    margin, pitch = grid or grid_of(phrases)
    lines = in_lines(phrases)
    drops = [below[0].y - above[0].y for above, below in pairwise(lines)]
    usual = sorted(drops)[len(drops) // 4] if drops else 1
    written = []
    for line, drop in zip(lines, [0, *drops], strict=False):
        row, last = "", None
        for phrase in sorted(line, key=lambda phrase: phrase.left):
            column = min(round((phrase.left - margin) / pitch), _WIDEST)
            if last and (gap := phrase.left - last.right) < last.wide_gap:
                column = len(row) + 1 if abs(gap) > last.height / 8 else len(row)
            elif last:
                column = max(column, len(row) + 2)
            row, last = row.ljust(column) + phrase.text, phrase
        written.append("\n" * min(int(drop / usual + 0.2) - 1, 2) + row + "\n")
    # PDFium gives a character beyond U+FFFF as two halves.
    return "".join(written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
