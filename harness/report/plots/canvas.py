"""What the plots share: a frame, marks, and round ticks.

Across is in percent of the width, and down is in pixels. So a plot in a page fits any screen, and
its text keeps its size. Every label must fit in a width of 320 pixels.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from math import ceil, floor
from textwrap import wrap
from unicodedata import east_asian_width

from harness.report.blocks import Plot
from harness.report.words import plain

# A plot paints its own background, so it stays legible when a page's theme is not the system's.
# Every rule is scoped, since a notebook puts it in its own page. No colour stands without a label.
STYLE = """
.fp{--paper:#fff;--ink:#1f2328;--soft:#59636e;--rule:#d8dee4;--grey:#8c959f;
--free:#0969da;--paid:#c75300;--person:#1f2328}
@media (prefers-color-scheme:dark){.fp{--paper:#0d1117;--ink:#f0f6fc;--soft:#a5adb7;--rule:#30363d;
--grey:#6e7681;--free:#4493f8;--paid:#f0883e;--person:#f0f6fc}}
.fp{font:13px/1.4 -apple-system,"Segoe UI",Helvetica,Arial,sans-serif;color:var(--ink)}
figure.fp{box-sizing:border-box;width:100%;max-width:44rem;margin:1rem 0;padding:14px min(16px,3%);
border:1px solid var(--rule);border-radius:8px;background:var(--paper);overflow-wrap:anywhere;
break-inside:avoid}
@media (min-width:900px){:has(>figure.fp){display:flow-root}figure.fp+:not(.fp){clear:both}
figure.fp:has(+.fp){float:left;width:49%;margin:8px 0}
figure.fp+figure.fp{float:right;clear:right;width:49%;margin:8px 0}}
figure.fp>svg{display:block;overflow:visible}
.fp figcaption,.fp .title{font-size:16px;font-weight:600}.fp figcaption{margin-bottom:10px}
.fp small{display:block;margin-top:6px;font-size:12px;color:var(--soft)}
.fp text{fill:var(--ink)}.fp .head{font-weight:600}.fp .soft{fill:var(--soft);font-size:12px}
.fp .halo{stroke:var(--paper);stroke-width:4;stroke-linejoin:round;paint-order:stroke}
.fp .free{color:var(--free)}.fp .paid{color:var(--paid)}.fp .person{color:var(--person)}
.fp .other{color:var(--grey)}.fp rect,.fp circle,.fp .tint{fill:currentColor}
.fp .paper{fill:var(--paper);stroke:var(--rule)}.fp .wash{opacity:.2}
.fp line,.fp circle,.fp .curve{stroke:currentColor;stroke-width:2}
.fp .curve{fill:none;stroke-width:2.5;stroke-linejoin:round;vector-effect:non-scaling-stroke}
.fp .rule{stroke:var(--rule);stroke-width:1}.fp .range{stroke-width:6;opacity:.45}
.fp .dashed{stroke-width:1.5;stroke-dasharray:5 4}.fp .other.wash{opacity:.14}
.fp .hollow{fill:var(--paper)}
"""
# A file can only be scaled. It is drawn for a phone, and a wider page shows it a quarter larger.
_FILE_WIDTH, _FILE_ZOOM, _MARGIN = 420, 1.25, 16

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    marks: Sequence[str]
    height: int
    # What it shows, for a reader who cannot see it.
    alternative: str


def framed(title: str, drawing: Drawing, note: str, file: str) -> Plot:
    """The drawing between its finding and its note, for a page and as a file."""
    marks = "\n".join(drawing.marks)
    html = (
        f'<figure class="fp"><figcaption>{_safe(title)}</figcaption>\n<svg width="100%" '
        f'height="{drawing.height}" role="img" aria-label="{_safe(drawing.alternative)}">\n'
        f"{marks}\n</svg><small>{_safe(note)}</small></figure>"
    )
    return Plot(_file(title, drawing, note), plain(title), file, html)


def _file(title: str, drawing: Drawing, note: str) -> str:
    above, below = wrap(title, _letters(title, 41)), wrap(note, _letters(note, 62))
    top = 22 + 21 * len(above)
    bottom = top + drawing.height
    height, left = bottom + 16 * len(below) + 18, 100 * _MARGIN / _FILE_WIDTH
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="fp" width="{_FILE_WIDTH * _FILE_ZOOM:g}" '
        f'height="{height * _FILE_ZOOM:g}" viewBox="0 0 {_FILE_WIDTH} {height}" role="img">',
        f"{tip(title)}\n<desc>{_safe(drawing.alternative)}</desc>\n<style>{STYLE}</style>",
        '<rect width="100%" height="100%" rx="6" class="paper"/>',
        *(text(left, 29 + 21 * n, words, "title") for n, words in enumerate(above)),
        f'<svg x="{_MARGIN}" y="{top}" width="{_FILE_WIDTH - 2 * _MARGIN}" '
        f'height="{drawing.height}" overflow="visible">',
        *drawing.marks,
        "</svg>",
        *(text(left, bottom + 18 + 16 * n, words) for n, words in enumerate(below)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _safe(words: str) -> str:
    return escape(plain(words))


def _letters(words: str, room: int) -> int:
    """About how many of its letters fit where `room` Latin ones do."""
    wide = sum(east_asian_width(letter) in "WF" for letter in words)
    return room * len(words) // (len(words) + wide) if wide else room


def short(name: str, room: int = 34) -> str:
    """A name, less its middle if it is long. Arms often differ only in how their names end."""
    name = plain(name)
    half = _letters(name, room) // 2
    return name if len(name) <= 2 * half else f"{name[: half - 1]}…{name[-half:]}"


def tip(words: str) -> str:
    return f"<title>{_safe(words)}</title>"


def text(x: float, y: float, words: str, style: str = "soft", anchor: str = "start") -> str:
    place = f'x="{x:.1f}%" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{_safe(words)}</text>'


def line(start: Point, end: Point, style: str) -> str:
    ends = f'x1="{start[0]:.1f}%" y1="{start[1]:.1f}" x2="{end[0]:.1f}%" y2="{end[1]:.1f}"'
    return f'<line {ends} class="{style}"/>'


def dot(x: float, y: float, style: str, radius: int = 4) -> str:
    return f'<circle cx="{x:.1f}%" cy="{y:.1f}" r="{radius}" class="{style}"/>'


def box(left: float, right: float, top: float, height: float, style: str) -> str:
    place = f'x="{left:.1f}%" y="{top:.0f}" width="{right - left:.1f}%" height="{height:.0f}"'
    return f'<rect {place} class="{style}"/>'


def path(points: Iterable[Point], style: str) -> str:
    """A path cannot be given in percent, so it is stretched across."""
    steps = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
    stretched = 'height="1" viewBox="0 0 100 1" preserveAspectRatio="none" overflow="visible"'
    return f'<svg {stretched}><path d="M{steps}" class="{style}"/></svg>'


@dataclass(frozen=True)
class Scale:
    """From values to places, where the first and last ticks are at `start` and `end`."""

    ticks: Sequence[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.start + share * (self.end - self.start)


def round_ticks(low: float, high: float) -> list[float]:
    """Choose up to about six round ticks that take in both ends."""
    span = (high - low) or 0.1
    unit = Decimal(1).scaleb(Decimal(span / 5).adjusted())
    step = next(unit * size for size in (1, 2, 5, 10) if float(unit * size) * 5 >= span * 0.999)
    first, last = floor(low / float(step) + 1e-9), ceil(high / float(step) - 1e-9)
    if first == last and first > 0:
        first -= 1
    return [float(step * place) for place in range(first, max(last, first + 1) + 1)]


def tick_label(tick: float, *, percent: bool) -> str:
    return f"{100 * tick:g}%" if percent else f"{tick:g}"
