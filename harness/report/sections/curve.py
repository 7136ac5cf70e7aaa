"""The learning curve behind the advice on labels."""

from collections.abc import Mapping
from typing import Any

from harness.analysis.overview import Analysis
from harness.report.blocks import Parts, Plot, table
from harness.report.plots.curve import plot


def _curve(analysis: Analysis) -> Mapping[str, Any] | None:
    curves = (notice.args for notice in analysis.info.notices if notice.code == "learning-curve")
    return next((curve for curve in curves if "ranges" in curve), None)


def picture(analysis: Analysis) -> Plot | None:
    curve = _curve(analysis)
    return plot(analysis.info.name, curve) if curve else None


def learning_curve(analysis: Analysis) -> Parts:
    if not (curve := _curve(analysis)):
        return
    points = zip(curve["rows"], curve["scores"], curve["ranges"], strict=True)
    yield table(
        ["Rows learned from", "Values right", "95% interval"],
        (
            [f"{size:,}", f"{score:.1%}", f"{100 * low:.1f} to {high:.1%}"]
            for size, score, (low, high) in points
        ),
    )
