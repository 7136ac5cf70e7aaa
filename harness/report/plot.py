"""Each arm's score and interval against its cost, as an SVG that needs no script or font file.

Every floor costs nothing, so a scatter would stack them on one line. Each arm gets a row instead,
from free to dearest, with its score on the left and its cost on the right.
"""

from collections.abc import Iterator
from html import escape

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score
from harness.report import sentences, words
from harness.report.renderers.terminal import bare

_ROW, _TOP, _SCALE, _COST_BAR, _LETTER = 24, 56, 300, 80, 7.4
# It paints its own background, so it stays legible when a page's theme is not the system's.
_STYLE = """<style>
svg{--paper:#fff;--ink:#1f2328;--soft:#59636e;--rule:#d1d9e0;--bar:#0969da;--paid:#bc4c00}
@media (prefers-color-scheme:dark){
svg{--paper:#0d1117;--ink:#f0f6fc;--soft:#9198a1;--rule:#3d444d;--bar:#4493f8;--paid:#f0883e}}
text{font:12px -apple-system,"Segoe UI",Helvetica,Arial,sans-serif;fill:var(--ink)}
.paper{fill:var(--paper);stroke:var(--rule)}.rule{stroke:var(--rule)}
.head{font-weight:600}.soft{fill:var(--soft)}
.floor{color:var(--soft)}.bar{color:var(--bar)}.paid{color:var(--paid)}
.mark{fill:currentColor;stroke:currentColor;stroke-width:2}.part{fill:var(--paper)}
.level{stroke:var(--bar);stroke-dasharray:3 3}
</style>"""


def _text(x: float, y: float, text: str, style: str = "", anchor: str = "start") -> str:
    styled = f' class="{style}"' if style else ""
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{styled}>{escape(text)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.0f}L{x2:.1f} {y2:.0f}" class="{style}"/>'


def _costs(arms: list[ArmResult]) -> dict[ArmResult, tuple[float | None, str]]:
    """Each arm's cost a pack, as a length and in words: dollars if all are known, else tokens."""
    priced = all(a.cost.dollars is not None for a in arms if a.cost and a.cost.tokens)
    found: dict[ArmResult, tuple[float | None, str]] = {}
    for arm in arms:
        cost = arm.cost
        if cost is None:
            found[arm] = 0.0, "free"
        elif priced and cost.metered and cost.dollars is not None:
            found[arm] = cost.dollars / cost.metered, words.price_a_pack(cost)
        elif cost.metered and (cost.tokens or cost.usd == 0):
            found[arm] = cost.tokens_a_pack, f"{cost.tokens_a_pack:,} tokens"
        else:
            found[arm] = None, "unknown"
    return found


def plot(analysis: Analysis) -> str | None:
    """None where no arm has a headline score."""
    scores = {arm: arm.score for arm in analysis.arms if arm.score}
    if not scores:
        return None
    costs = _costs(list(scores))
    arms = sorted(
        scores, key=lambda a: (a.paid, costs[a][0] is None, costs[a][0] or 0, scores[a].rate)
    )
    labels = {arm: words.plain(arm.label, 40) for arm in arms}
    role_x = 16 + _LETTER * max(6, *map(len, labels.values())) + 8
    left = role_x + 84
    count_x = left + _SCALE + 20
    cost_x = count_x + _LETTER * max(len(words.fraction(s)) for s in scores.values()) + 24
    dearest = max(length or 0 for length, _ in costs.values())
    width = cost_x + (_COST_BAR + 140 if dearest else 90)
    bottom = _TOP + _ROW * (len(arms) - 0.5)
    height = bottom + 50
    title = f"{analysis.info.name}: {bare(sentences.headline(analysis))}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img">',
        f"<title>{escape(title)}</title>",
        _STYLE,
        f'<rect x=".5" y=".5" width="{width - 2:.0f}" height="{height - 2:.0f}" rx="6" '
        'class="paper"/>',
        _text(16, 28, "Arm", "head"),
        _text(left, 28, words.plain(f"{analysis.noun.capitalize()} right", 40), "head"),
        _text(cost_x, 28, "Cost a pack", "head"),
        *_axis(analysis, left, bottom),
    ]
    for place, arm in enumerate(arms):
        y = _TOP + _ROW * place
        role = "bar" if arm is analysis.bar else arm.role
        length, cost = costs[arm]
        reach = max(2, _COST_BAR * length / dearest) if length else 0
        parts += [
            f'<g class="{role if role in ("bar", "paid") else "floor"}">',
            _text(16, y + 4, labels[arm], "head" if role == "bar" else ""),
            _text(role_x, y + 4, words.plain(role, 10), "soft"),
            *_mark(scores[arm], left, y, complete=arm.complete),
            _text(count_x, y + 4, words.fraction(scores[arm])),
            _text(cost_x + (reach and reach + 8), y + 4, cost, "" if arm.paid else "soft"),
        ]
        if reach:
            box = f'x="{cost_x:.0f}" y="{y - 4}" width="{reach:.1f}" height="8"'
            parts.append(f'<rect {box} class="mark"/>')
        parts.append("</g>")
    key = "Lines are 95% intervals."
    key += " The dashed line is the bar." if analysis.bar else ""
    key += "" if all(arm.complete for arm in arms) else " A hollow dot covers only some packs."
    return "\n".join([*parts, _text(16, height - 14, key, "soft"), "</svg>", ""])


def _axis(analysis: Analysis, left: float, bottom: float) -> Iterator[str]:
    for tick in range(0, 101, 25):
        x = left + _SCALE * tick / 100
        yield _line(x, _TOP - 16, x, bottom, "rule")
        yield _text(x, bottom + 15, f"{tick}%", "soft", "middle")
    if analysis.bar and analysis.bar.score:
        x = left + _SCALE * analysis.bar.score.rate
        yield _line(x, _TOP - 16, x, bottom, "level")


def _mark(score: Score, left: float, y: int, *, complete: bool) -> Iterator[str]:
    low, high = (left + _SCALE * end for end in score.interval)
    yield _line(low, y, high, y, "mark")
    style = "mark" if complete else "mark part"
    yield f'<circle cx="{left + _SCALE * score.rate:.1f}" cy="{y}" r="4" class="{style}"/>'
