"""The result and the verdict in words, for the pages, the terminal and the board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.analysis.scores import score
from harness.analysis.verdict import MeasuredComparison, Verdict
from harness.records.header import ModelInfo
from harness.records.rows import SCORED, Row
from harness.report.words import (
    Quote,
    listed,
    p_is,
    percent,
    plain,
    plural,
    points,
    price,
    scored,
    share,
)
from harness.stats.paired import fewest_wins


def headline(analysis: Analysis, quote: Quote = plain) -> str:
    name, where = analysis.headline.name, analysis.headline.where
    return quote(name) + ("" if where in name else f" (slice {quote(where)})")


def result(analysis: Analysis, quote: Quote = plain) -> str:
    """What free code does, and what the best paid arm does."""
    bar = analysis.bar
    if not analysis.info.keyed:
        return "This kit has no key, so there are answers and no scores."
    if bar is None or bar.score is None:
        return "No rival floor was scored, so there is no bar to compare with."
    said = (
        f"The best free rival, {quote(bar.label)}, gets {bar.score.right:,} of "
        f"{bar.score.total:,} {analysis.noun} right ({percent(bar.score.rate)}) on the headline, "
        f"{headline(analysis, quote)}."
    )
    findings = [verdict.best for verdict in analysis.verdicts if verdict.best]
    if not findings:
        return said
    best = max(findings, key=lambda finding: finding.comparison.gain)
    return f"{said} The best paid arm, {quote(best.arm.label)}, gets {scored(best.arm.score)}."


def room(analysis: Analysis, quote: Quote = plain) -> Iterator[str]:
    """Where the bar falls short, and whether that leaves enough for a paid arm to show a gain."""
    bar = analysis.bar
    if bar is None or not bar.complete:
        return
    for name in analysis.info.slices:
        found = [count for p, count in bar.headline.items() if name in bar.measured[p].slices]
        if found:
            yield f"On the slice {quote(name)} the bar gets {scored(score(found))}."
    misses = sum(count.right < count.total for count in bar.headline.values())
    waiting = [verdict for verdict in analysis.verdicts if verdict.family]
    if misses and waiting and not any(v.subject and v.subject.better for v in waiting):
        level = max(verdict.level for verdict in waiting)
        wins = fewest_wins(level)
        yield (
            f"In all, the bar falls short on {plural(misses, 'pack')}. At Holm's level of "
            f"{level:.3g}, a paid arm must win at least {wins} to be significantly better"
            + (", so this corpus is too small to show a gain." if misses < wins else ".")
        )


def verdict_name(verdict: Verdict, quote: Quote = plain) -> str:
    """The verdict in a few words, with the arm and slice to buy."""
    subject = verdict.subject
    if subject is None or not subject.better:
        return verdict.outcome
    if subject.slice:
        return f"{verdict.outcome}: {quote(subject.arm.name)} on {quote(subject.slice)}"
    return f"{verdict.outcome} {quote(subject.arm.name)}"


def reason(analysis: Analysis, verdict: Verdict, quote: Quote = plain) -> str:
    """The one sentence that carries the verdict."""
    best, subject = verdict.best, verdict.subject
    if best is None:
        return _why_not_measured(analysis, verdict, quote)
    if subject and subject.better:
        return f"{_against(analysis, subject, quote)}."
    if verdict.outcome == "not demonstrated":
        lead = subject if subject and not subject.slice else best
        return f"{_against(analysis, lead, quote)}."
    if best.comparison.b_right == best.comparison.total:
        return "The bar is right on every pack of the headline, so no paid arm can gain there."
    ground = (
        "it is significantly worse"
        if best.worse
        else f"its interval ({points(best.comparison.interval)} points) rules out a gain"
    )
    rest = " No other fully measured arm does better." if len(verdict.overall) > 1 else ""
    return f"{_against(analysis, best, quote)}: {ground}.{rest}"


def _against(analysis: Analysis, finding: MeasuredComparison, quote: Quote) -> str:
    found = finding.comparison
    where = f"On the slice {quote(finding.slice)}, " if finding.slice else ""
    rival = f"{quote(finding.against)}'s" if finding.against else "the bar's"
    return (
        f"{where}{quote(finding.arm.name)} gets {share(found.a_right, found.total)} "
        f"{analysis.noun} to {rival} {share(found.b_right, found.total)}, winning "
        f"{plural(len(found.won), 'pack')} and losing {len(found.lost):,} "
        f"({p_is(found.p)}; Holm {p_is(finding.p_holm)})"
    )


def _why_not_measured(analysis: Analysis, verdict: Verdict, quote: Quote) -> str:
    if not analysis.info.keyed:
        return "A verdict needs a key."
    if not verdict.family:
        return "The kit has no paid arm."
    if not verdict.partial:
        return "No paid arm has been scored."
    if analysis.bar is None:
        return "There is no bar to compare with."
    names = listed([arm.name for arm in verdict.partial], quote)
    return f"Only some packs pair {names} with the bar, and no verdict is drawn from part of a run."


def details(analysis: Analysis, verdict: Verdict, quote: Quote = plain) -> Iterator[str]:
    """What a buyer should know beside the verdict."""
    subject = verdict.subject
    if subject and subject.better and not subject.slice:
        others = [f.arm.name for f in verdict.overall if f.better and f is not subject]
        if others:
            yield f"Also significantly better, and no cheaper: {listed(others, quote)}."
    if verdict.outcome == "not demonstrated":
        yield _to_settle(analysis, verdict, quote)
    if subject:
        yield _extra_cost(analysis, subject, quote)
    if subject and subject.better and subject.slice:
        yield (
            f"The slice {quote(subject.slice)} is marked in the key alone. A new pack does not say "
            "whether it belongs, so to act on this you need a trigger that reads only the pack."
        )
    yield from limits(analysis, verdict, quote)


def limits(analysis: Analysis, verdict: Verdict, quote: Quote = plain) -> Iterator[str]:
    """The details without which a verdict would mislead, however briefly it is given."""
    if (subject := verdict.subject) and (rest := verdict.elsewhere) and rest.gain < 0:
        yield (
            f"Outside {_slices(analysis, subject, quote)}, {quote(subject.arm.name)} loses: "
            f"{share(rest.a_right, rest.total)} {analysis.noun} to the bar's "
            f"{share(rest.b_right, rest.total)}."
        )
    if verdict.best and verdict.partial:
        names = ", ".join(
            f"{quote(arm.name)} ({plural(len(arm.measured), 'pack')})" for arm in verdict.partial
        )
        yield f"Measured on only some packs, and so left out of the verdict: {names}."


def _slices(analysis: Analysis, finding: MeasuredComparison, quote: Quote) -> str:
    """The slices that a pack must be in to count in this finding."""
    names = dict.fromkeys((analysis.headline.where, finding.slice))
    return " and ".join(quote(name) for name in names if name)


def _to_settle(analysis: Analysis, verdict: Verdict, quote: Quote) -> str:
    lead = verdict.subject
    behind = (
        "No fully measured arm is ahead of the bar overall, so at these rates no number of packs "
        "would settle it in the model's favour."
    )
    if lead is None or verdict.packs_needed is None:
        return behind
    kind = f" in {slices}" if (slices := _slices(analysis, lead, quote)) else ""
    needed = (
        f"If that lead is real, about {plural(verdict.packs_needed, 'pack')}{kind} would show it "
        f"at 80% power, at Holm's level of {verdict.level:.3g}. "
        f"This run has {lead.comparison.packs:,}."
    )
    if lead.slice:
        return f"{behind} {_against(analysis, lead, quote)}. {needed}"
    return needed


def _extra_cost(analysis: Analysis, finding: MeasuredComparison, quote: Quote) -> str:
    cost, gain = finding.cost, finding.comparison.gain
    spent = [f"{round(cost.tokens / gain):,} tokens"] if cost.tokens else []
    if cost.dollars is not None:
        spent.insert(0, price(cost, gain))
    start = (
        f"{quote(finding.arm.name)} gains {gain:,} of {finding.comparison.total:,} "
        f"{analysis.noun} on {quote(finding.against) if finding.against else 'the bar'}"
    )
    if not spent:
        return f"{start}, at an unknown cost."
    unknown = "; its price is unknown" if cost.usd is None else ""
    some = finding.arm.cost and cost.packs < finding.arm.cost.packs
    scope = f", counting only the {plural(cost.packs, 'pack')} compared" if some else ""
    return f"{start}, and each extra right one costs {' or '.join(spent)}{scope}{unknown}."


def warnings(analysis: Analysis, quote: Quote = plain) -> Iterator[str]:
    if analysis.matching_controls and analysis.leader:
        controls = listed([arm.label for arm in analysis.matching_controls], quote)
        yield (
            f"A control ({controls}) does at least as "
            f"well as {quote(analysis.leader.label)}, which no honest arm beats. The headline can "
            "be gamed, so read it beside the other measures and fields."
        )
    for arm in analysis.arms:
        if failed := sum(arm.measured[pack].status == "failed" for pack in arm.headline):
            yield (
                f"A call failed on {failed:,} of the {plural(len(arm.headline), 'pack')} that "
                f"{quote(arm.label)} is scored on, and each such pack counts as wrong."
            )
    whole = {arm.name for arm in analysis.arms if arm.complete}
    absent = [a.name for a in analysis.info.arms if a.role == "rival" and a.name not in whole]
    if absent and any(verdict.best for verdict in analysis.verdicts):
        names = listed(absent, quote)
        yield f"The bar may be too low: not every rival was measured in full ({names})."


def unfinished(rows: Iterable[Row]) -> Iterator[str]:
    """The cases that should have a result, and have none."""
    statuses = Counter(row.status for row in rows)
    for status in ("missing", "stale"):
        if statuses[status]:
            yield f"Not measured: {plural(statuses[status], status + ' case')}."


def probe_limits(analysis: Analysis, quote: Quote = plain) -> Iterator[str]:
    """What a table of probe totals would otherwise be taken to show."""
    probed = [arm for arm in analysis.arms if any(r.probe and r.status in SCORED for r in arm.rows)]
    if closed := [arm.label for arm in probed if any(row.readings for row in arm.rows)]:
        yield (
            f"In {listed(closed, quote)} the model only picks labels, so it cannot itself write a "
            "forbidden act or add a field. A wording that fools it shows as a move, and as an act "
            "where the misreading leads the code to one."
        )
    present = {arm.name for arm in analysis.arms}
    left = [arm.label for arm in analysis.arms if arm not in probed]
    left += [arm.name for arm in analysis.info.arms if arm.name not in present]
    if left:
        yield f"No trial was measured for {listed(left, quote)}."


def about_models(models: Sequence[ModelInfo], quote: Quote, prose: Quote) -> list[str]:
    said = []
    for model in models:
        what = f": {prose(model.description.rstrip('. '))}" if model.description else ""
        id = f" ({quote(model.id)})" if model.id != model.name else ""
        free = " It is a local model, and cost nothing." if model.local else ""
        said.append(f"Model {quote(model.name)}{id}{what}.{free}")
    return said


def no_hosted_model(analyses: Sequence[Analysis]) -> str:
    """Said on every page of a report, or on none. A user's own function may call a hosted model."""
    models = [model for analysis in analyses for model in analysis.models]
    own = any(arm.paid and arm.measured and not arm.model for a in analyses for arm in a.arms)
    if own or not all(model.local for model in models):
        return ""
    return "No hosted model has been run" + (
        "." if models else " for this report, nor a local one."
    )
