"""A chain's score and cost against the share of packs that its first stage passes on."""

from harness.analysis.arms import ArmResult
from harness.records.header import Route
from harness.report.plots.canvas import Scale, grid, line, page, round_ticks, text
from harness.report.words import plain

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 560, 66, 246


def plot(arm: ArmResult, route: Route) -> str:
    x = Scale((0, 0.25, 0.5, 0.75, 1), _LEFT, _RIGHT)
    scores = [score for _, score, _ in route.curve]
    y = Scale(round_ticks(min(scores), max(scores)), _BOTTOM, _TOP)
    parts = [
        text(16, 24, plain(arm.label, 80), "head"),
        text(16, 48, "Score", "free tint head"),
        *grid(y, _LEFT, _RIGHT, percent=arm.measure.right_or_wrong),
        *(text(x(tick), _BOTTOM + 18, f"{tick:.0%}", anchor="middle") for tick in x.ticks),
        text(x(0.5), _BOTTOM + 38, "Share passed on", "head", "middle"),
        line([(x(route.sent), _TOP - 6), (x(route.sent), _BOTTOM)], "edge"),
        text(
            x(min(max(route.sent, 0.1), 0.75)), _TOP - 12, f"sent {route.sent:.0%}", anchor="middle"
        ),
        line(((x(sent), y(score)) for sent, score, _ in route.curve), "free line"),
    ]
    costs = [(sent, 1000 * usd) for sent, _, usd in route.curve if usd is not None]
    if any(cost for _, cost in costs):
        usd = Scale(round_ticks(0, max(cost for _, cost in costs)), _BOTTOM, _TOP)
        parts += [text(_RIGHT + 8, usd(tick) + 4, f"${tick:,g}") for tick in usd.ticks]
        parts.append(text(_RIGHT + 60, 48, "Cost per 1,000", "paid tint head", "end"))
        parts.append(line(((x(sent), usd(cost)) for sent, cost in costs), "paid line"))
    return page(_RIGHT + 76, _BOTTOM + 54, f"{arm.label}: score against the share sent", parts)
