"""A chain's score and cost against the share of packs that its first stage passes on."""

from harness.analysis.arms import ArmResult
from harness.records.header import Route
from harness.report.blocks import Plot
from harness.report.plots import axes
from harness.report.plots.canvas import Drawing, framed, path, short
from harness.report.words import amount, percent


def plot(arm: ArmResult, route: Route, file: str = "") -> Plot:
    scores, is_rate = [score for _, score, _ in route.curve], arm.measure.right_or_wrong
    x, y, height = axes.SHARES, axes.upright(scores), axes.HEIGHT
    marks = [
        *axes.grid(y, "Score", percent=is_rate),
        *axes.shares_across("Share of documents passed on, least sure first"),
        *axes.flag(x(route.sent), axes.BOTTOM, f"In the test: {route.sent:.0%}"),
        path(((x(sent), y(score)) for sent, score, _ in route.curve), "free curve"),
    ]
    some = route.curve[:: max(1, len(route.curve) // 4)]
    if any(usd for _, _, usd in some):
        costs = (
            (x(sent), amount(round(1000 * usd, 2))) for sent, _, usd in some if usd is not None
        )
        marks += axes.across(costs, "Cost per 1,000 documents", axes.BOTTOM + 42)
        height += 42
    none, every = (
        percent(score) if is_rate else f"{score:.3f}" for score in (scores[0], scores[-1])
    )
    title = (
        f"{short(arm.label)} scores {none} if it passes nothing on, and {every} if it passes all"
    )
    note = "The curve is drawn with hindsight, which flatters it. The decision does not use it."
    said = f"{title}. In the test it passed on {route.sent:.0%}."
    return framed(title, Drawing(marks, height, said), note, file)
