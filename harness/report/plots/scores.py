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
from harness.report.plots.shares import REVIEW

_MOST = 8


def plot(analysis: Analysis, ranked: Sequence[ArmResult]) -> Plot | None:
    """Draw the arms in the table's order. None where no arm has a headline score."""
    file = f"{words.file_stem(analysis.info.name)}.svg"
    figures = analysis.figures
    scores = {arm: own.score for arm in ranked if (own := figures.of(arm)) and own.score}
    if billed := [arm for arm in figures.options if arm in scores and arm in figures.bills]:
        return _totals(analysis, billed, file)
    return _scores(analysis, scores, file) if scores else None


def _named(analysis: Analysis, arms: Sequence[ArmResult]) -> list[ArmResult]:
    """The first, and those that the verdict speaks of."""
    decision = analysis.decision
    named = [arms[0], decision.arm, decision.current, analysis.bar]
    named.append(decision.subject.arm if decision.subject else None)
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
    return replace(line, tag="in use today") if arm is decision.current else line


def _totals(analysis: Analysis, arms: Sequence[ArmResult], file: str) -> Plot:
    figures, bills = analysis.figures, analysis.figures.bills
    # An option that is far dearer than any in question would shrink the bars that matter.
    limit = 2 * max(bills[arm].total for arm in _named(analysis, arms))
    shown = _some(analysis, [arm for arm in arms if bills[arm].total <= limit])
    x = Scale((0, float(max(bills[arm].total for arm in shown)) or 1), 0, BEFORE_TAG)
    lines = []
    for arm in shown:
        calls, total = x(float(bills[arm].calls)), x(float(bills[arm].total))
        marks = [bar(calls, total, "other"), bar(0, calls, "paid")]
        parts = (("calls", "paid"), ("mistakes", "other"))
        detail = [(f"{part} {words.monthly(figures, arm, part)}", colour) for part, colour in parts]
        line = Line(arm.label, words.monthly(figures, arm, "total"), marks, detail)
        lines.append(_marked(analysis, arm, line))
    title, least = "What each option costs a month", figures.arms[shown[0]]
    # What is not known can only add to the others' totals.
    if len(shown) > 1 and least.price is not None and least.loss is not None:
        title = f"{short(least.label)} cost least in the test: {lines[0].figure} a month in all"
    note = f"Dollars a month for {figures.volume:,.0f} documents{_slice(analysis)}."
    if any(REVIEW in arm.shares for arm in shown):
        note += " Calls include a person's reviews."
    return framed(title, drawn(lines), note + _left_out(analysis, shown), file)


def _slice(analysis: Analysis) -> str:
    name = analysis.figures.slice
    return name and f" that are marked “{short(name)}”"


def _scores(analysis: Analysis, scores: dict[ArmResult, Score], file: str) -> Plot:
    shown = _some(analysis, [*scores])
    ends = [end for arm in shown for end in (scores[arm].rate, *(scores[arm].interval or ()))]
    x, edge = Scale(round_ticks(min(ends), max(ends)), 4, BEFORE_TAG), frontier(analysis)
    lines = []
    for arm in shown:
        score, colour, price = scores[arm], "other", "for reference only"
        own = analysis.figures.arms[arm]
        if arm.contends:
            colour, price = "paid", f"{words.per_thousand(own)} per 1,000"
            price = "price not known" if own.price is None else price
        elif arm.is_free_option:
            colour, price = "free", "free"
        marks = [*spread(x, score.rate, score.interval, colour, hollow=arm not in edge)]
        line = Line(arm.label, words.figure(score), marks, [(price, colour)])
        lines.append(_marked(analysis, arm, line))
    percent = analysis.headline.right_or_wrong
    axis = [(x(tick), tick_label(tick, percent=percent)) for tick in x.ticks]
    note = (
        f"The score is “{words.plain(analysis.headline.title, 60)}”, on "
        f"{words.documents(len(analysis.figures.packs))}{_slice(analysis)}. A band is its likely "
        f"range (95%). A filled dot is the best score for its price.{_left_out(analysis, shown)}"
    )
    return framed(_finding(analysis, scores), drawn(lines, axis), note, file)


def _finding(analysis: Analysis, scores: dict[ArmResult, Score]) -> str:
    free = scores.get(analysis.bar) if analysis.bar else None
    paid = [arm for arm in scores if arm.contends]
    if not free:
        return "What each option scores and costs"
    if not paid:
        return f"Free code scores {words.figure(free)}"
    best = max(paid, key=lambda arm: scores[arm].rate)
    own = analysis.figures.arms[best]
    price = "" if own.price is None else f", for {words.per_thousand(own)} per 1,000 documents"
    return (
        f"Free code scores {words.figure(free)}. "
        f"The top paid score is {words.figure(scores[best])}{price}"
    )
