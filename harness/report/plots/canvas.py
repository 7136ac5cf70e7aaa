"""What the plots share: a page, marks, and axes with round ticks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from math import ceil, floor

from harness.report.words import plain

# It paints its own background, so it stays legible when a page's theme is not the system's. Every
# rule is scoped, since a notebook puts the picture in its own page.
STYLE = """<style>
.fp{--paper:#fff;--ink:#1f2328;--soft:#59636e;--rule:#d8dee4;--free:#0969da;--paid:#bc4c00}
@media (prefers-color-scheme:dark){
.fp{--paper:#0d1117;--ink:#f0f6fc;--soft:#9198a1;--rule:#30363d;--free:#4493f8;--paid:#f0883e}}
.fp text{font:12px -apple-system,"Segoe UI",Helvetica,Arial,sans-serif;fill:var(--ink)}
.fp path{fill:none}.fp .paper{fill:var(--paper);stroke:var(--rule)}.fp .rule{stroke:var(--rule)}
.fp .band{fill:var(--soft);opacity:.08}.fp .head{font-weight:600}.fp .soft{fill:var(--soft)}
.fp .free{color:var(--free)}.fp .paid{color:var(--paid)}.fp .other{color:var(--soft)}
.fp .tint{fill:currentColor}.fp circle,.fp .line{stroke:currentColor;stroke-width:2}
.fp circle{fill:currentColor}.fp .part{fill:var(--paper)}.fp .ring{fill:none;stroke-width:1.5}
.fp .range{stroke:currentColor;stroke-width:2;opacity:.4}
.fp .lead{stroke:currentColor;stroke-dasharray:1 3;opacity:.55}
.fp .edge{stroke:var(--ink);stroke-width:1.5;stroke-dasharray:5 4;opacity:.55}
</style>"""


def page(width: int, height: int, title: str, parts: Iterable[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    top = f'<svg xmlns="http://www.w3.org/2000/svg" class="fp" {size} role="img">'
    paper = f'<rect x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6" class="paper"/>'
    return "\n".join([top, tip(title), STYLE, paper, *parts, "</svg>", ""])


def tip(words: str) -> str:
    return f"<title>{escape(plain(words))}</title>"


def text(x: float, y: float, words: str, style: str = "soft", anchor: str = "start") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(plain(words))}</text>'


def line(points: Iterable[tuple[float, float]], style: str) -> str:
    return f'<path d="M{"L".join(f"{x:.1f} {y:.1f}" for x, y in points)}" class="{style}"/>'


def dot(x: float, y: float, style: str = "", radius: int = 4) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" class="{style}"/>'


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


def grid(y: Scale, left: float, right: float, *, percent: bool) -> Iterator[str]:
    for tick in y.ticks:
        yield line([(left, y(tick)), (right, y(tick))], "rule")
        yield text(
            left - 8, y(tick) + 4, f"{100 * tick:g}%" if percent else f"{tick:g}", anchor="end"
        )
