"""The sections behind the verdict: each comparison that it rests on, and each chain's curve."""

from itertools import zip_longest

from harness.analysis.alternatives import frontier, near_ties
from harness.analysis.contests import Contest
from harness.analysis.costs import priced_fields
from harness.analysis.overview import Analysis
from harness.analysis.sequential import is_cut_short
from harness.core.routing import Gate
from harness.report.blocks import Parts, Text, code, listed, say, table
from harness.report.money import paid_systems
from harness.report.plots.cascade import plot
from harness.report.words import DASH, amount, file_stem, percent
from harness.words import dollars, plural


def comparisons(analysis: Analysis) -> Parts:
    info, decision = analysis.info, analysis.decision
    if not decision.contests:
        return
    how = "Holm's correction over jackknife intervals"
    if any(found.bounds for found in decision.contests):
        how = "a max-statistic, which charges less for arms that answer alike"
    if info.sequential:
        how = "an equal share of the level for each"
    slices = f", each also on {plural(len(info.slices), 'slice')}" if info.slices else ""
    yield (
        "Each row sets a paid arm against the free arm that does best on its packs. The results "
        f"allow for {plural(decision.tries, 'try', 'tries')}{slices}, by {how}."
    )
    unit = "Mistakes saved per 1,000" if info.stakes else "Gain, points"
    heads = ["Arm", "On", "Packs", "Against", unit, "95% interval", "Calls per 1,000", "Result"]
    yield table(heads, (_row(analysis, found) for found in decision.contests), 200)
    if decision.challenges:
        yield "Each other option in the place of what runs today, allowing for all that were tried."
        yield table(heads, (_row(analysis, found) for found in decision.challenges), 200)
    yield paid_systems(analysis)
    ties, edge = ([arm.label for arm in arms] for arms in (near_ties(analysis), frontier(analysis)))
    if ties:
        tied = "Cannot be told from {}: {}. That is too little evidence, not equality."
        yield say(tied, code(decision.use), listed(ties, 60))
    if edge:
        yield say("The frontier, where no other arm is as cheap and as good: {}.", listed(edge, 60))
    if any(found.stopped for found in decision.contests):
        yield "Where buying ended early, the interval is one that holds at any stopping time."


def _row(analysis: Analysis, found: Contest) -> list[Text]:
    stakes = analysis.info.stakes

    def shown(gain: float) -> str:
        return amount(1000 * gain) if stakes else f"{100 * gain:+.1f}"

    result = "better" if found.better else "open"
    if found.hopeless:
        result = "does not pay" if stakes else "short of the margin"
    if found.against.paid and not found.doubt and result != "open":
        result = "can replace it" if found.better else "cannot replace it"
    if found.doubt:
        result = "turns on missing answers" if found.doubt == "gaps" else "turns on large clusters"
    if is_cut_short(found, analysis.decision.contests):
        result += " (cut short)"
    elif found.stopped:
        result += " (stopped early)"
    return [
        code(found.arm.label),
        code(found.slice),
        f"{len(found.packs):,}",
        code(found.against.label),
        shown(found.gain),
        " to ".join(map(shown, found.interval)) if found.interval else DASH,
        (amount(None if found.to_beat is None else 1000 * found.to_beat)) if stakes else "",
        result,
    ]


def stakes(analysis: Analysis) -> Parts:
    if (given := analysis.info.stakes) is None:
        return
    yield (
        f"{given.volume:,.0f} packs a month. A price is for one wrong field. A pack pays for each "
        "that it has, and for each unit in which a field is wrong. With no answer, it pays for all."
    )
    rows = [[*map(code, mistake), dollars(usd)] for mistake, usd in given.listed.items()]
    rows += [
        [code(name), "any other", "", dollars(given.cost(name, object(), None))]
        for name in sorted(priced_fields(analysis.info))
    ]
    yield table(["Field", "Key", "Given", "Cost of the field"], rows)


def _passes_on(gate: Gate) -> str:
    reasons = []
    if gate.threshold is not None and gate.by_risk:
        reasons.append(f"mistakes expected to cost {dollars(abs(gate.threshold))} or more")
    elif gate.threshold is not None:
        reasons.append(f"a confidence of {gate.threshold:.3g} or less")
    if gate.disputed:
        reasons.append("a disagreement with earlier stages")
    if gate.unanswered:
        reasons.append("no readable answer")
    return "; ".join(reasons) or "nothing"


def chains(analysis: Analysis) -> Parts:
    routed = [(arm, arm.route) for arm in analysis.arms if arm.route and arm.score]
    if routed:
        yield (
            "In a chain, each pack is passed on or kept by rules learned on other packs. A curve "
            "is drawn from all packs, with hindsight, and flatters every point on it."
        )
    rows = [
        [code(arm.label), code(stage), percent(arm.shares[stage]), _passes_on(gate) if gate else ""]
        for arm, route in routed
        for stage, gate in zip_longest(route.stages, route.gates)
    ]
    yield table(["Arm", "Stage", "Answered", "Passes on"], rows, 200)
    drawn = sorted(
        (two for two in routed if two[1].curve), key=lambda two: two[0] is not analysis.decision.arm
    )
    for number, (arm, route) in enumerate(drawn[:4], 1):
        file = f"{file_stem(analysis.info.name)}.cascade-{number}.svg"
        yield plot(arm, route, file)
