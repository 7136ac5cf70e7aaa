"""Each arm's score and interval against its cost, with the frontier.

Free arms and those of unknown price have no place on a scale of dollars, so each kind has a band.
Names stand in a column at the right, where they cannot cover one another or a dot.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from harness.analysis.alternatives import frontier
from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score
from harness.report import words
from harness.report.plots.canvas import Scale, dot, grid, line, page, round_ticks, text, tip

_LEFT, _RIGHT, _TOP, _BOTTOM, _LINE, _LETTER, _NAMED = 56, 520, 46, 276, 16, 6.8, 14


def plot(analysis: Analysis) -> str | None:
    """Draw the plot as SVG. None where no arm has a headline score."""
    scores = {arm: arm.score for arm in analysis.arms if arm.score}
    if not scores:
        return None
    arms = sorted(scores, key=lambda arm: -scores[arm].rate)
    ends = [end for score in scores.values() for end in (score.rate, *(score.interval or ()))]
    y = Scale(round_ticks(min(ends), max(ends)), _BOTTOM, _TOP)
    x: dict[ArmResult, float] = {}
    title = words.plain(analysis.headline.title, 60)
    parts = [
        text(16, 26, f"Score: {title}", "head"),
        *_cost_axis(arms, x),
        *grid(y, _LEFT, _RIGHT, percent=analysis.headline.right_or_wrong),
    ]
    edge = frontier(analysis)
    if len(edge) > 1:
        parts.append(line(((x[arm], y(scores[arm].rate)) for arm in edge), "edge"))
    subject = analysis.decision.subject
    first = [analysis.decision.arm, analysis.bar, subject and subject.arm]
    named = sorted(arms, key=lambda arm: (arm not in first, arm not in edge))[:_NAMED]
    heights = _spread({arm: y(scores[arm].rate) for arm in arms if arm in named})
    for arm in reversed(arms):
        parts += _point(analysis, arm, scores[arm], x[arm], y, heights.get(arm))
    key = "Upright lines are likely ranges (95%)."
    if len(edge) > 1:
        key += " Dashes join the best for each price."
    if not all(arm.complete for arm in arms):
        key += " Hollow dots cover only some documents."
    names = _RIGHT + 90 + _LETTER * min(40, max(len(arm.label) for arm in named))
    parts.append(text(16, _BOTTOM + 60, key))
    width = max(names, 5.7 * len(key) + 32)
    return page(round(width), _BOTTOM + 74, f"{analysis.info.name}: {title}", parts)


def _cost_axis(arms: Sequence[ArmResult], x: dict[ArmResult, float]) -> Iterator[str]:
    """Draws the axis, and puts each arm's place on it into `x`."""
    free = [arm for arm in arms if arm.price == 0]
    unknown = [arm for arm in arms if arm.price is None]
    priced = {arm: Decimal(1000 * arm.price) for arm in arms if arm.price}
    room = _RIGHT - _LEFT
    places = sum(len(band) + 2 for band in (free, unknown) if band)

    def width_of(band: Sequence[ArmResult]) -> float:
        if not band:
            return 0
        return min(120, 36 + 12 * len(band)) if priced else room / places * (len(band) + 2) - 4

    left, right = width_of(free), width_of(unknown)
    for name, band, start, width in (
        ("free", free, _LEFT, left),
        ("not known", unknown, _RIGHT - right, right),
    ):
        if band:
            box = f'x="{start:.0f}" y="{_TOP}" width="{width:.0f}" height="{_BOTTOM - _TOP}"'
            yield f'<rect {box} class="band"/>'
            yield text(start + width / 2, _BOTTOM + 18, name, anchor="middle")
            x.update(
                (arm, start + width * n / (len(band) + 1)) for n, arm in enumerate(band[::-1], 1)
            )
    if priced:
        # Prices run over several powers of ten. Decimal's logarithm is the same on every machine.
        powers = range(min(priced.values()).adjusted(), max(priced.values()).adjusted() + 2)
        scale = Scale(powers, _LEFT + left + 26, _RIGHT - right - 26)
        x.update((arm, scale(float(usd.log10()))) for arm, usd in priced.items())
        for power in powers[:: 1 + len(powers) // 7]:
            yield line([(scale(power), _TOP), (scale(power), _BOTTOM)], "rule")
            tick = "$0.10" if power == -1 else f"${Decimal(10) ** power:,f}"
            yield text(scale(power), _BOTTOM + 18, tick, anchor="middle")
    label = "Cost per 1,000 documents"
    if any(arm.cost and arm.cost.projected for arm in arms):
        label += ", projected"
    yield text(_LEFT + room / 2, _BOTTOM + 38, label, "head", "middle")


def _spread(wanted: Mapping[ArmResult, float]) -> dict[ArmResult, float]:
    """Heights near these, in their order, that are a line apart."""
    heights, above = {}, _TOP - float(_LINE)
    for place, (arm, height) in enumerate(wanted.items(), 1):
        lowest = _BOTTOM - _LINE * (len(wanted) - place)
        heights[arm] = above = min(max(height, above + _LINE), lowest)
    return heights


def _point(
    analysis: Analysis, arm: ArmResult, score: Score, x: float, y: Scale, name_at: float | None
) -> Iterator[str]:
    kind = "free" if arm.is_free_option else "other"
    if arm.contends:
        kind = "paid"
    chosen, height = arm is analysis.decision.arm, y(score.rate)
    yield f'<g class="{kind}">'
    yield tip(f"{arm.label}: {words.scored(score)}, {words.per_thousand(arm)}")
    if name_at is not None:
        yield line([(x, height), (_RIGHT, height), (_RIGHT + 16, name_at)], "lead")
        figure_style, name_style = ("head", "tint head") if chosen else ("", "tint")
        yield text(_RIGHT + 58, name_at + 4, words.figure(score), figure_style, "end")
        yield text(_RIGHT + 66, name_at + 4, words.plain(arm.label, 40), name_style)
    if score.interval:
        yield line(((x, y(end)) for end in score.interval), "range")
    yield dot(x, height, "" if arm.complete else "part")
    if chosen:
        yield dot(x, height, "ring", 8)
    yield "</g>"
