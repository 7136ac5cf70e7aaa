"""The options side by side: in dollars a month with stakes, and else by score and price."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.alternatives import frontier
from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score
from harness.report import words
from harness.report.blocks import Plot
from harness.report.plots.canvas import Scale, framed, round_ticks, short, tick_label
from harness.report.plots.rows import BEFORE_TAG, Line, bar, drawn, spread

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


def _named(analysis: Analysis, arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The first, and those that the verdict speaks of."""
    decision = analysis.decision
    named = [arms[0], decision.arm, decision.current, analysis.bar]
    named.append(decision.subject and decision.subject.arm)
    return [arm for arm in arms if arm in named]


def _some(analysis: Analysis, arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The arms that there is room for."""
    named = _named(analysis, arms)
    kept = sorted(arms, key=lambda arm: arm not in named)[:_MOST]
    return [arm for arm in arms if arm in kept]


def _left_out(analysis: Analysis, shown: Sequence[ArmResult]) -> str:
    count = sum(bool(arm.score) for arm in analysis.arms)
    return f" It shows {len(shown)} of {count} options." if len(shown) < count else ""


def _marked(analysis: Analysis, arm: ArmResult, line: Line) -> Line:
    decision = analysis.decision
    if arm is decision.arm and not decision.obstacle:
        return replace(line, tag="run this", chosen=True)
    if not arm.comparable:
        return replace(line, tag="part tested")
    return replace(line, tag="in use today") if arm is decision.current else line


def _totals(analysis: Analysis, arms: Sequence[ArmResult], volume: float, file: str) -> Plot:
    costs = {arm: (volume * (arm.price or 0), volume * (arm.loss or 0)) for arm in arms}
    # An option that is far dearer than any in question would shrink the bars that matter.
    limit = 2 * max(sum(costs[arm]) for arm in _named(analysis, arms))
    shown = _some(analysis, [arm for arm in arms if sum(costs[arm]) <= limit])
    x = Scale((0, max(sum(costs[arm]) for arm in shown) or 1), 0, BEFORE_TAG)
    lines = {}
    for arm in shown:
        calls, mistakes = costs[arm]
        total = words.amount(calls + mistakes) + ("+" if arm.price is None else "")
        marks = [bar(x(calls), x(calls + mistakes), "other"), bar(0, x(calls), "paid")]
        paid = "unknown" if arm.price is None else words.amount(calls)
        detail = [(f"calls {paid}", "paid"), (f"mistakes {words.amount(mistakes)}", "other")]
        lines[arm] = _marked(analysis, arm, Line(arm.label, total, marks, detail))
    title = "What each option costs a month"
    known = [arm for arm in shown if arm.comparable and arm.price is not None]
    if len(known) > 1:
        least = min(known, key=lambda arm: sum(costs[arm]))
        among = "" if known == shown else " of those fully measured"
        title = f"{short(least.label)} costs least{among}: {lines[least].figure} a month in all"
    note = f"Dollars a month for {volume:,.0f} documents, at the test's rate of mistakes."
    if any("review" in arm.shares for arm in shown):
        note += " Calls include a person's reviews."
    return framed(title, drawn([*lines.values()]), note + _left_out(analysis, shown), file)


def _scores(analysis: Analysis, scores: dict[ArmResult, Score], file: str) -> Plot:
    shown = _some(analysis, [*scores])
    ends = [end for arm in shown for end in (scores[arm].rate, *(scores[arm].interval or ()))]
    x, edge = Scale(round_ticks(min(ends), max(ends)), 4, BEFORE_TAG), frontier(analysis)
    lines = []
    for arm in shown:
        score, colour, price = scores[arm], "other", "for reference only"
        if arm.contends:
            colour, price = "paid", f"{words.per_thousand(arm)} per 1,000"
            price = "price not known" if arm.price is None else price
        elif arm.is_free_option:
            colour, price = "free", "free"
        marks = [*spread(x, score.rate, score.interval, colour, hollow=arm not in edge)]
        line = Line(arm.label, words.figure(score), marks, [(price, colour)])
        lines.append(_marked(analysis, arm, line))
    percent = analysis.headline.right_or_wrong
    axis = [(x(tick), tick_label(tick, percent=percent)) for tick in x.ticks]
    note = (
        f"The score is “{words.plain(analysis.headline.title, 60)}”. A band is its likely range "
        f"(95%). A filled dot is the best score for its price.{_left_out(analysis, shown)}"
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
