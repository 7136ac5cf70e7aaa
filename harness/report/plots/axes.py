"""The grid and axes of a plot that has a curve."""

from collections.abc import Iterable, Iterator, Sequence

from harness.report.plots.canvas import Scale, line, round_ticks, text, tick_label

LEFT, RIGHT, TOP, BOTTOM, HEIGHT = 13, 95, 44, 224, 268
SHARES = Scale((0, 0.25, 0.5, 0.75, 1), LEFT, RIGHT)


def upright(values: Sequence[float]) -> Scale:
    return Scale(round_ticks(min(values), max(values)), BOTTOM, TOP)


def grid(y: Scale, title: str, *, percent: bool = True) -> Iterator[str]:
    yield text(0, 13, title, "soft head")
    for tick in y.ticks:
        yield line((LEFT, y(tick)), (RIGHT, y(tick)), "rule")
        yield text(LEFT - 2, y(tick) + 4, tick_label(tick, percent=percent), anchor="end")


def across(ticks: Iterable[tuple[float, str]], title: str, top: int = BOTTOM) -> Iterator[str]:
    for x, label in ticks:
        yield text(x, top + 18, label, anchor="middle")
    yield text((LEFT + RIGHT) / 2, top + 37, title, "soft head", "middle")


def shares_across(title: str) -> Iterator[str]:
    return across(((SHARES(tick), f"{tick:.0%}") for tick in SHARES.ticks), title)


def flag(x: float, down_to: float, words: str) -> Iterator[str]:
    """A short label above the grid, with a line down to what it names."""
    yield line((x, TOP - 7), (x, down_to), "dashed")
    yield text(min(max(x, 20), 80), TOP - 12, words, "head", "middle")
