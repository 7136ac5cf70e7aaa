"""A floor's score and its range against the number of labels that it learned from."""

from collections.abc import Mapping
from typing import Any

from harness.report.blocks import Plot
from harness.report.plots import axes
from harness.report.plots.canvas import Drawing, Scale, dot, framed, line, path, text
from harness.report.words import file_stem, percent

_FINDINGS = {
    "helps": "More labels are likely to make free code better",
    "adds-little": "More labels would add little to free code",
    "unclear": "It is unclear whether more labels would help free code",
}


def plot(kit: str, curve: Mapping[str, Any]) -> Plot:
    """`curve` is the arguments of the notice `learning-curve`."""
    rows, scores, ranges = curve["rows"], curve["scores"], curve["ranges"]
    x = Scale((0, 1.1 * max(rows)), axes.LEFT, axes.RIGHT)
    y = axes.upright([end for ends in ranges for end in ends])
    marks = [
        *axes.grid(y, "Answers right"),
        *axes.across(((x(size), f"{size:,}") for size in rows), "Labelled rows learned from"),
        path(zip(map(x, rows), map(y, scores), strict=True), "free curve"),
    ]
    for size, score, (low, high) in zip(rows, scores, ranges, strict=True):
        marks += [
            line((x(size), y(low)), (x(size), y(high)), "free range"),
            dot(x(size), y(score), "free"),
            text(x(size), y(high) - 7, percent(score), "head halo", "middle"),
        ]
    said = ", ".join(f"{percent(s)} from {n:,} rows" for n, s in zip(rows, scores, strict=True))
    least, most = (f"{100 * end:+.1f}" for end in curve["gain_range"])
    note = (
        f"The option “learned” was trained on fewer labels, and tested on {curve['held_out']:,} "
        "rows that it had not seen. A band is the likely range (95%). The last doubling changed "
        f"its score by {least} to {most} points. The next usually gains less."
    )
    drawing = Drawing(marks, axes.HEIGHT, f"Answers right: {said}.")
    file = f"{file_stem(kit)}.learning-curve.svg"
    return framed(_FINDINGS[curve["verdict"]], drawing, note, file)
