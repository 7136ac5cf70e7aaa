"""The share of answers that stay the same, against the share that free code takes."""

from harness.analysis.agreement import Agreement
from harness.report.blocks import Plot
from harness.report.plots import axes
from harness.report.plots.canvas import Drawing, dot, framed, line, path, short, text
from harness.report.words import exactly, file_stem, percent
from harness.stats.agreement import RISK, Certificate, Cut

_POINTS = 200


def _some_cuts(tested: Certificate) -> list[Cut]:
    """A spread of thresholds that has the chosen one."""
    cuts = tested.cuts
    return sorted({*cuts[:: len(cuts) // _POINTS + 1], tested.chosen, cuts[-1]}, reverse=True)


def curve(found: Agreement) -> list[tuple[float, float]]:
    """The free share and the agreement, from keeping nothing to keeping the most."""
    return [*map(found.shares, _some_cuts(found.certificate))] if found.certificate else []


def plot(found: Agreement, tested: Certificate, cut: Cut) -> Plot:
    points, target = curve(found), found.terms.agreement
    lows = [tested.assured(each) for each in _some_cuts(tested)]
    x, y = axes.SHARES, axes.upright([*lows, max(0, target - 0.02), 1])
    measured = [(x(free), y(same)) for free, same in points]
    assured = [(across, y(low)) for (across, _), low in zip(measured, lows, strict=True)]
    promise = f"{100 * target:g}%"
    marks = [
        *axes.grid(y, f"Answers that stay what {short(found.terms.log, 20)} said"),
        *axes.shares_across("Share of documents that free code takes"),
        path([*measured, *reversed(assured)], "free tint wash"),
        line((axes.LEFT, y(target)), (axes.RIGHT, y(target)), "paid dashed"),
        path(measured, "free curve"),
        text(axes.LEFT + 1, y(target) + 16, f"Promise: at least {promise}", "paid tint head halo"),
    ]
    title = f"No share was found that free code can take while {promise} of answers stay the same"
    if cut.kept:
        free, same = found.shares(cut)
        title = f"With free code on {percent(free)} of the documents, "
        title += f"{percent(same)} of all answers stay the same"
        if (costs := found.costs(cut)) and costs.saving:
            title += f", for {exactly(costs.saving)} less {found.period}"
        label = f"Chosen: {percent(free)}"
        marks += [*axes.flag(x(free), y(same), label), dot(x(free), y(same), "free", 5)]
    most, least = map(percent, points[-1])
    said = f"Agreement falls from 100% to {least} as free code takes up to {most}. {title}."
    note = (
        f"Free code takes its surest documents first. The line was measured on {tested.rows:,} "
        f"that it had not seen. With {1 - RISK:.0%} confidence the truth is no lower than the "
        "shading, so the choice stops where the shading meets the promise."
    )
    file = f"{file_stem(found.info.name)}.svg"
    return framed(title, Drawing(marks, axes.HEIGHT, said), note, file)
