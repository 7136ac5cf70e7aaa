"""The options side by side: in dollars a month with stakes, and else by score and price."""

from collections.abc import Sequence

from harness.analysis.alternatives import frontier
from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score
from harness.report import words
from harness.report.blocks import Plot
from harness.report.plots.canvas import Scale, framed, round_ticks, short, tick_label
from harness.report.plots.rows import Line, bar, drawn, spread

_MOST = 8


def plot(analysis: Analysis, ranked: Sequence[ArmResult]) -> Plot | None:
    """Draw the arms in the table's order. None where no arm has a headline score."""
    file = f"{words.file_stem(analysis.info.name)}.svg"
    scores = {arm: arm.score for arm in ranked if arm.score}
    priced = [arm for arm in scores if arm.loss is not None and _is_option(arm)]
    if analysis.info.stakes and priced:
        return _totals(analysis, priced, analysis.info.stakes.volume, file)
    return _scores(analysis, scores, file) if scores else None


def _is_option(arm: ArmResult) -> bool:
    return arm.contends or arm.is_free_option


def _is_chosen(analysis: Analysis, arm: ArmResult) -> bool:
    return arm is analysis.decision.arm and not analysis.decision.obstacle


def _some(analysis: Analysis, arms: Sequence[ArmResult]) -> tuple[list[ArmResult], str]:
    """The arms that there is room for, and a sentence if that is not all of them."""
    decision = analysis.decision
    named = [arms[0], decision.arm, decision.current, analysis.bar]
    named.append(decision.subject and decision.subject.arm)
    kept = sorted(arms, key=lambda arm: arm not in named)[:_MOST]
    left_out = f" It shows {_MOST} of {len(arms)} options." if len(arms) > _MOST else ""
    return [arm for arm in arms if arm in kept], left_out


def _remark(analysis: Analysis, arm: ArmResult) -> list[tuple[str, str]]:
    if _is_chosen(analysis, arm):
        return [("run this", "")]
    if not arm.comparable:
        return [(f"tested on {len(arm.measured):,}", "")]
    return [("in use today", "")] if arm is analysis.decision.current else []


def _totals(analysis: Analysis, arms: Sequence[ArmResult], volume: float, file: str) -> Plot:
    shown, left_out = _some(analysis, arms)
    costs = {arm: (volume * (arm.price or 0), volume * (arm.loss or 0)) for arm in shown}
    most = max(map(sum, costs.values())) or 1
    lines = {}
    for arm, (calls, mistakes) in costs.items():
        total = words.amount(calls + mistakes) + ("+" if arm.price is None else "")
        marks = [
            bar(calls / most, (calls + mistakes) / most, "other"),
            bar(0, calls / most, "paid"),
        ]
        paid = "unknown" if arm.price is None else words.amount(calls)
        detail = [(f"calls {paid}", "paid"), (f"mistakes {words.amount(mistakes)}", "other")]
        detail += _remark(analysis, arm)
        lines[arm] = Line(arm.label, total, marks, detail, _is_chosen(analysis, arm))
    title = "What each option costs a month"
    known = [arm for arm in shown if arm.comparable and arm.price is not None]
    if len(known) > 1:
        least = min(known, key=lambda arm: sum(costs[arm]))
        among = "" if known == shown else " of those fully measured"
        title = f"{short(least.label)} cost least{among}: {lines[least].figure} a month in all"
    note = f"Dollars a month for {volume:,.0f} documents, at the test's rate of mistakes."
    if any("review" in arm.shares for arm in shown):
        note += " Calls include a person's reviews."
    return framed(title, drawn([*lines.values()]), note + left_out, file)


def _scores(analysis: Analysis, scores: dict[ArmResult, Score], file: str) -> Plot:
    shown, left_out = _some(analysis, [*scores])
    ends = [end for arm in shown for end in (scores[arm].rate, *(scores[arm].interval or ()))]
    x, edge = Scale(round_ticks(min(ends), max(ends)), 5, 95), frontier(analysis)
    lines = []
    for arm in shown:
        score, colour, price = scores[arm], "other", "for reference only"
        if arm.contends:
            colour, price = "paid", f"{words.per_thousand(arm)} per 1,000"
            price = "price not known" if arm.price is None else price
        elif arm.is_free_option:
            colour, price = "free", "free"
        marks = [*spread(x, score.rate, score.interval, colour, hollow=arm not in edge)]
        detail = [(price, colour), *_remark(analysis, arm)]
        lines.append(Line(arm.label, words.figure(score), marks, detail, _is_chosen(analysis, arm)))
    percent = analysis.headline.right_or_wrong
    axis = [(x(tick), tick_label(tick, percent=percent)) for tick in x.ticks]
    note = (
        f"The score is “{words.plain(analysis.headline.title, 60)}”. A band is its likely range "
        f"(95%). A filled dot is the best score for its price.{left_out}"
    )
    return framed(_finding(analysis, scores), drawn(lines, axis), note, file)


def _finding(analysis: Analysis, scores: dict[ArmResult, Score]) -> str:
    free = analysis.bar and analysis.bar.score
    paid = [arm for arm in scores if arm.contends and arm.comparable]
    if not free:
        return "What each option scores and costs"
    if not paid:
        return f"Free code scores {words.figure(free)}"
    best = max(paid, key=lambda arm: scores[arm].rate)
    price = "" if best.price is None else f", for {words.per_thousand(best)} per 1,000 documents"
    return (
        f"Free code scores {words.figure(free)}. "
        f"The top paid score is {words.figure(scores[best])}{price}"
    )
