"""How fast the trained floor is. A report that is made from a baseline has no timing."""

from harness.analysis.overview import Analysis
from harness.report.blocks import Text, code, joined, say


def floor_speeds(analysis: Analysis) -> Text:
    said = "{} answers about {} new rows a second on this machine, from text to answer."
    return joined(
        say(said, code(arm.name), f"{arm.rows_per_second:,g}")
        for arm in analysis.info.arms
        if arm.rows_per_second
    )
