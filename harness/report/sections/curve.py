"""The learning curve behind the advice on labels."""

from harness.analysis.overview import Analysis
from harness.report.blocks import Parts, Plot, code, say, table
from harness.report.plots.curve import plot
from harness.report.words import file_stem


def learning_curve(analysis: Analysis) -> Parts:
    curve = next((n.args for n in analysis.info.notices if n.code == "learning-curve"), {})
    if "ranges" not in curve:
        return
    rows, scores, ranges = curve["rows"], curve["scores"], curve["ranges"]
    least, most = (f"{100 * end:+.1f}" for end in curve["gain_range"])
    yield say(
        "{} was fitted on fewer of its training rows, and scored on {} of them that each fit had "
        "not seen. The last doubling changed its score by {} to {} points, with 95% confidence. "
        "The next doubling usually gains less.",
        code("learned"),
        f"{curve['held_out']:,}",
        least,
        most,
    )
    file = f"{file_stem(analysis.info.name)}.learning-curve.svg"
    yield Plot(plot(rows, scores, ranges), "The score against the number of labels", file)
    yield table(
        ["Rows learned from", "Values right", "95% interval"],
        (
            [f"{size:,}", f"{score:.1%}", f"{100 * low:.1f} to {high:.1%}"]
            for size, score, (low, high) in zip(rows, scores, ranges, strict=True)
        ),
    )
