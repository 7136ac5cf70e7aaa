"""The share of answers that stay the same, against the share that free code takes."""

from harness.analysis.agreement import Agreement
from harness.report.plots.canvas import Scale, dot, grid, line, page, round_ticks, text

TITLE = "Answers that stay the same, against the share that free code takes"
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 600, 56, 256
_POINTS = 200


def curve(found: Agreement) -> list[tuple[float, float]]:
    """The free share and the agreement, at a spread of thresholds that has the chosen one."""
    if not found.certificate:
        return []
    cuts = found.certificate.cuts
    some = {*cuts[:: len(cuts) // _POINTS + 1], found.certificate.chosen, cuts[-1]}
    return [found.shares(cut) for cut in sorted(some, reverse=True)]


def plot(found: Agreement) -> str:
    points, target = curve(found), found.terms.agreement
    x = Scale((0, 0.25, 0.5, 0.75, 1), _LEFT, _RIGHT)
    y = Scale(round_ticks(min(points[-1][1], target - 0.01), 1), _BOTTOM, _TOP)
    parts = [
        text(16, 24, "Answers that stay the same", "head"),
        *grid(y, _LEFT, _RIGHT, percent=True),
        *(text(x(tick), _BOTTOM + 18, f"{tick:.0%}", anchor="middle") for tick in x.ticks),
        text(x(0.5), _BOTTOM + 38, "Share of rows that free code takes", "head", "middle"),
        line([(_LEFT, y(target)), (_RIGHT, y(target))], "edge"),
        text(_LEFT + 6, y(target) + 15, f"at least {100 * target:g}%"),
        line(((x(free), y(same)) for free, same in points), "free line"),
    ]
    if found.cut and found.cut.kept:
        free, same = found.shares(found.cut)
        label = f"{free:.1%} free, {same:.1%} the same"
        parts += [
            line([(x(free), _TOP - 8), (x(free), y(same))], "free lead"),
            dot(x(free), y(same), "free"),
            text(x(min(max(free, 0.15), 0.85)), _TOP - 12, label, "free tint head", "middle"),
        ]
    return page(_RIGHT + 36, _BOTTOM + 54, TITLE, parts)
