# ruff: noqa: E501
"""The result and the verdict in words, for the pages, the terminal and the board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.analysis.scores import score
from harness.analysis.verdict import MeasuredComparison, Verdict
from harness.records.header import ModelInfo
from harness.records.rows import SCORED, Row
from harness.report.blocks import Text, code, joined, listed
from harness.report.words import p_is, percent, plain, plural, points, price, scored, share
from harness.stats.paired import fewest_wins


def headline(analysis: Analysis) -> Text:
    name, where = (analysis.headline.name, analysis.headline.where)
    return (code(name), "" if where in name else (" (slice ", code(where), ")"))


def result(analysis: Analysis) -> Text:
    """What free code does, and what the best paid arm does."""
    bar = analysis.bar
    if not analysis.info.keyed:
        return "This kit has no key, so there are answers and no scores."
    if bar is None or bar.score is None:
        return "No rival floor was scored, so there is no bar to compare with."
    said = (
        "The best free rival, ",
        code(bar.label),
        f", gets {bar.score.right:,} of {bar.score.total:,} {analysis.noun} right ({percent(bar.score.rate)}) on the headline, ",
        headline(analysis),
        ".",
    )
    findings = [verdict.best for verdict in analysis.verdicts if verdict.best]
    if not findings:
        return said
    best = max(findings, key=lambda finding: finding.comparison.gain)
    return (
        said,
        " The best paid arm, ",
        code(best.arm.label),
        f", gets {scored(best.arm.score)}.",
    )


def room(analysis: Analysis) -> Iterator[Text]:
    """Where the bar falls short, and whether that leaves enough for a paid arm to show a gain."""
    bar = analysis.bar
    if bar is None or not bar.complete:
        return
    for name in analysis.info.slices:
        found = [count for p, count in bar.headline.items() if name in bar.measured[p].slices]
        if found:
            yield ("On the slice ", code(name), f" the bar gets {scored(score(found))}.")
    misses = sum(count.right < count.total for count in bar.headline.values())
    waiting = [verdict for verdict in analysis.verdicts if verdict.family]
    if misses and waiting and (not any(v.subject and v.subject.better for v in waiting)):
        level = max(verdict.level for verdict in waiting)
        wins = fewest_wins(level)
        yield (
            f"In all, the bar falls short on {plural(misses, 'pack')}. At Holm's level of {level:.3g}, a paid arm must win at least {wins} to be significantly better"
            + (", so this corpus is too small to show a gain." if misses < wins else ".")
        )


def verdict_name(verdict: Verdict) -> Text:
    """The verdict in a few words, with the arm and slice to buy."""
    subject = verdict.subject
    if subject is None or not subject.better:
        return verdict.outcome
    if subject.slice:
        return (f"{verdict.outcome}: ", code(subject.arm.name), " on ", code(subject.slice))
    return (f"{verdict.outcome} ", code(subject.arm.name))


def reason(analysis: Analysis, verdict: Verdict) -> Text:
    """The one sentence that carries the verdict."""
    best, subject = (verdict.best, verdict.subject)
    if best is None:
        return _why_not_measured(analysis, verdict)
    if subject and subject.better:
        return (_against(analysis, subject), ".")
    if verdict.outcome == "not demonstrated":
        lead = subject if subject and (not subject.slice) else best
        return (_against(analysis, lead), ".")
    if best.comparison.b_right == best.comparison.total:
        return "The bar is right on every pack of the headline, so no paid arm can gain there."
    ground = (
        "it is significantly worse"
        if best.worse
        else f"its interval ({points(best.comparison.interval)} points) rules out a gain"
    )
    rest = " No other fully measured arm does better." if len(verdict.overall) > 1 else ""
    return (_against(analysis, best), f": {ground}.{rest}")


def _against(analysis: Analysis, finding: MeasuredComparison) -> Text:
    found = finding.comparison
    where = ("On the slice ", code(finding.slice), ", ") if finding.slice else ""
    rival = (code(finding.against), "'s") if finding.against else "the bar's"
    return (
        where,
        code(finding.arm.name),
        f" gets {share(found.a_right, found.total)} {analysis.noun} to ",
        rival,
        f" {share(found.b_right, found.total)}, winning {plural(len(found.won), 'pack')} and losing {len(found.lost):,} ({p_is(found.p)}; Holm {p_is(finding.p_holm)})",
    )


def _why_not_measured(analysis: Analysis, verdict: Verdict) -> Text:
    if not analysis.info.keyed:
        return "A verdict needs a key."
    if not verdict.family:
        return "The kit has no paid arm."
    if not verdict.partial:
        return "No paid arm has been scored."
    if analysis.bar is None:
        return "There is no bar to compare with."
    names = listed([arm.name for arm in verdict.partial])
    return (
        "Only some packs pair ",
        names,
        " with the bar, and no verdict is drawn from part of a run.",
    )


def details(analysis: Analysis, verdict: Verdict) -> Iterator[Text]:
    """What a buyer should know beside the verdict."""
    subject = verdict.subject
    if subject and subject.better and (not subject.slice):
        others = [f.arm.name for f in verdict.overall if f.better and f is not subject]
        if others:
            yield ("Also significantly better, and no cheaper: ", listed(others), ".")
    if verdict.outcome == "not demonstrated":
        yield _to_settle(analysis, verdict)
    if subject:
        yield _extra_cost(analysis, subject)
    if subject and subject.better and subject.slice:
        yield (
            "The slice ",
            code(subject.slice),
            " is marked in the key alone. A new pack does not say whether it belongs, so to act on this you need a trigger that reads only the pack.",
        )
    yield from limits(analysis, verdict)


def limits(analysis: Analysis, verdict: Verdict) -> Iterator[Text]:
    """The details without which a verdict would mislead, however briefly it is given."""
    if (subject := verdict.subject) and (rest := verdict.elsewhere) and (rest.gain < 0):
        yield (
            "Outside ",
            _slices(analysis, subject),
            ", ",
            code(subject.arm.name),
            f" loses: {share(rest.a_right, rest.total)} {analysis.noun} to the bar's {share(rest.b_right, rest.total)}.",
        )
    if verdict.best and verdict.partial:
        names = joined(
            (
                (code(arm.name), f" ({plural(len(arm.measured), 'pack')})")
                for arm in verdict.partial
            ),
            ", ",
        )
        yield ("Measured on only some packs, and so left out of the verdict: ", names, ".")


def _slices(analysis: Analysis, finding: MeasuredComparison) -> Text:
    """The slices that a pack must be in to count in this finding."""
    names = dict.fromkeys((analysis.headline.where, finding.slice))
    return joined(map(code, names), " and ")


def _to_settle(analysis: Analysis, verdict: Verdict) -> Text:
    lead = verdict.subject
    behind = "No fully measured arm is ahead of the bar overall, so at these rates no number of packs would settle it in the model's favour."
    if lead is None or verdict.packs_needed is None:
        return behind
    kind = (" in ", slices) if (slices := _slices(analysis, lead)) else ""
    needed = (
        f"If that lead is real, about {plural(verdict.packs_needed, 'pack')}",
        kind,
        f" would show it at 80% power, at Holm's level of {verdict.level:.3g}. This run has {lead.comparison.packs:,}.",
    )
    if lead.slice:
        return (behind, " ", _against(analysis, lead), ". ", needed)
    return needed


def _extra_cost(analysis: Analysis, finding: MeasuredComparison) -> Text:
    cost, gain = (finding.cost, finding.comparison.gain)
    spent = [f"{round(cost.tokens / gain):,} tokens"] if cost.tokens else []
    if cost.dollars is not None:
        spent.insert(0, price(cost, gain))
    start = (
        code(finding.arm.name),
        f" gains {gain:,} of {finding.comparison.total:,} {analysis.noun} on ",
        code(finding.against) if finding.against else "the bar",
    )
    if not spent:
        return (start, ", at an unknown cost.")
    unknown = "; its price is unknown" if cost.usd is None else ""
    some = finding.arm.cost and cost.packs < finding.arm.cost.packs
    scope = f", counting only the {plural(cost.packs, 'pack')} compared" if some else ""
    return (start, f", and each extra right one costs {' or '.join(spent)}{scope}{unknown}.")


def warnings(analysis: Analysis) -> Iterator[Text]:
    if analysis.matching_controls and analysis.leader:
        controls = listed([arm.label for arm in analysis.matching_controls])
        yield (
            "A control (",
            controls,
            ") does at least as well as ",
            code(analysis.leader.label),
            ", which no honest arm beats. The headline can be gamed, so read it beside the other measures and fields.",
        )
    for arm in analysis.arms:
        if failed := sum(arm.measured[pack].status == "failed" for pack in arm.headline):
            yield (
                f"A call failed on {failed:,} of the {plural(len(arm.headline), 'pack')} that ",
                code(arm.label),
                " is scored on, and each such pack counts as wrong.",
            )
    whole = {arm.name for arm in analysis.arms if arm.complete}
    absent = [a.name for a in analysis.info.arms if a.role == "rival" and a.name not in whole]
    if absent and any(verdict.best for verdict in analysis.verdicts):
        names = listed(absent)
        yield ("The bar may be too low: not every rival was measured in full (", names, ").")


def unfinished(rows: Iterable[Row]) -> Iterator[Text]:
    """The cases that should have a result, and have none."""
    statuses = Counter(row.status for row in rows)
    for status in ("missing", "stale"):
        if statuses[status]:
            yield f"Not measured: {plural(statuses[status], status + ' case')}."


def probe_limits(analysis: Analysis) -> Iterator[Text]:
    """What a table of probe totals would otherwise be taken to show."""
    probed = [arm for arm in analysis.arms if any(r.probe and r.status in SCORED for r in arm.rows)]
    if closed := [arm.label for arm in probed if any(row.readings for row in arm.rows)]:
        yield (
            "In ",
            listed(closed),
            " the model only picks labels, so it cannot itself write a forbidden act or add a field. A wording that fools it shows as a move, and as an act where the misreading leads the code to one.",
        )
    present = {arm.name for arm in analysis.arms}
    left = [arm.label for arm in analysis.arms if arm not in probed]
    left += [arm.name for arm in analysis.info.arms if arm.name not in present]
    if left:
        yield ("No trial was measured for ", listed(left), ".")


def about_models(models: Sequence[ModelInfo]) -> list[Text]:
    said: list[Text] = []
    for model in models:
        what = f": {plain(model.description.rstrip('. '))}" if model.description else ""
        id = (" (", code(model.id), ")") if model.id != model.name else ""
        free = " It is a local model, and cost nothing." if model.local else ""
        said.append(("Model ", code(model.name), id, f"{what}.{free}"))
    return said


def no_hosted_model(analyses: Sequence[Analysis]) -> str:
    """Said on every page of a report, or on none. A user's own function may call a hosted model."""
    models = [model for analysis in analyses for model in analysis.models]
    own = any(arm.paid and arm.measured and (not arm.model) for a in analyses for arm in a.arms)
    if own or not all(model.local for model in models):
        return ""
    return "No hosted model has been run" + (
        "." if models else " for this report, nor a local one."
    )
