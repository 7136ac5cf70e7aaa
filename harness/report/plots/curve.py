"""A floor's score and its range against the number of labels that it learned from."""

from collections.abc import Sequence

from harness.report.plots.canvas import Scale, dot, grid, line, page, round_ticks, text

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 560, 46, 226


def plot(rows: Sequence[int], scores: Sequence[float], ranges: Sequence[Sequence[float]]) -> str:
    lows, highs = zip(*ranges, strict=True)
    x = Scale(round_ticks(0, max(rows)), _LEFT, _RIGHT)
    y = Scale(round_ticks(min(lows), max(highs)), _BOTTOM, _TOP)
    parts = [
        text(16, 26, "learned: held-out values right", "head"),
        *grid(y, _LEFT, _RIGHT, percent=True),
        *(text(x(tick), _BOTTOM + 18, f"{tick:,.0f}", anchor="middle") for tick in x.ticks),
        text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, "Labelled rows learned from", "head", "middle"),
        line(zip(map(x, rows), map(y, scores), strict=True), "free line"),
        text(16, _BOTTOM + 60, "Upright lines are likely ranges (95%)."),
    ]
    for size, score, ends in zip(rows, scores, ranges, strict=True):
        parts.append(line(((x(size), y(end)) for end in ends), "free range"))
        parts.append(dot(x(size), y(score), "free"))
    return page(_RIGHT + 36, _BOTTOM + 74, "The learning curve of learned", parts)
