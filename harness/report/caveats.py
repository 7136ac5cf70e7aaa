"""What a reader must know for a verdict, or a table, not to mislead."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from harness.analysis.comparison import compare
from harness.analysis.misses import outside_the_labels
from harness.analysis.overview import Analysis
from harness.analysis.partial_key import competes
from harness.analysis.scores import same_packs
from harness.core.words import plural
from harness.records.rows import SCORED, Row
from harness.report import partial_key, words
from harness.report.blocks import Text, code, emphasis, joined, listed, say, value
from harness.report.verdict import fault_text, lacks
from harness.report.words import documents, plain


def warnings(analysis: Analysis) -> Iterator[Text]:
    """The most serious first."""
    decision, info = analysis.decision, analysis.info
    for fault in analysis.faults:
        if fault not in decision.deciding[:2] and not fault.arm.info.first:
            yield fault_text(fault)
    tested = [found.arm for found in decision.overall if not found.stopped]
    for arm in analysis.arms if tested and decision.obstacle != "gaps" else ():
        if arm.gaps and not arm.info.first and (arm in tested or arm.is_free_option):
            yield lacks(arm), " A win or a loss counts only if it holds whatever those would be."
    if free := [name for name in info.fields if info.stakes and not info.stakes.most(name)]:
        yield say(
            "The stakes put no cost on mistakes in {}, so those do not count.", listed(free, 3)
        )
    left_out = decision.partial if decision.contests else ()
    arms = (arm for arm in analysis.arms if not arm.info.first and arm not in left_out)
    outside = {arm: outside_the_labels(arm) for arm in arms}
    for arm in sorted(filter(outside.get, outside), key=lambda arm: -len(outside[arm])):
        count = len(outside[arm])
        given = Counter(value(got, 40) for got in outside[arm] if got is not None)
        yield say(
            "From {}, {} not among the labels{}. Check the list that it was given.",
            code(arm.label),
            f"{plural(count, 'answer is', 'answers are')}",
            say(", such as {}", given.most_common(1)[0][0]) if given else "",
        )
    if (use := decision.arm) and (hits := sum(bool(row.hits) for row in use.measured.values())):
        share = f"{hits:,} of {documents(len(use.measured))}"
        yield say("{} does something that the job forbids on {}.", code(use.label), share)
    yield from _loses_elsewhere(analysis)
    if info.sampled is not None:
        yield from partial_key.warnings(analysis)
    elif 0 < info.keyed < info.packs:
        yield (
            f"Only {info.keyed:,} of {documents(info.packs)} are labelled. The result assumes that "
            "those are a fair sample, and were not picked for where some options disagreed."
        )
    if controls := [arm.label for arm in analysis.matching_controls if arm is not analysis.bar]:
        yield say(
            "A mere sanity check ({}) matches or beats every real option, so this score can be "
            "gamed. Read it beside the other measures.",
            listed(controls, 3),
        )
    whole = {arm.name for arm in analysis.arms if arm.comparable}
    absent = [a.name for a in info.arms if competes(a) and not a.is_paid and a.name not in whole]
    if absent and decision.contests:
        yield say("Free code may do better than shown: {} did not run in full.", listed(absent, 3))


def notices(analysis: Analysis) -> Iterator[Text]:
    for notice in dict.fromkeys(analysis.info.notices):
        # A notice is also printed as it stands, and marks a setting's name with backticks.
        pieces = plain(notice.text).split("`")
        yield tuple(code(piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _loses_elsewhere(analysis: Analysis) -> Iterator[Text]:
    """A win on a slice, or on a headline that counts only one, says nothing of the other packs."""
    found, bar = analysis.decision.subject, analysis.bar
    if not (found and bar and found.arm is analysis.decision.arm):
        return
    where = "" if analysis.info.stakes else analysis.headline.where
    if names := [name for name in dict.fromkeys((where, found.slice)) if name]:
        rest = sorted({*same_packs(found.arm.measured, bar.measured)} - {*found.packs})
        both = compare(found.arm, bar, replace(analysis.headline, where=""), rest)
        if both and both.a.rate < both.b.rate:
            yield say(
                "Outside {}, {} loses: {} against {} for {}.",
                joined(map(code, names), " and "),
                code(found.arm.label),
                words.fraction(both.a),
                words.fraction(both.b),
                code(bar.label),
            )


def method(analysis: Analysis) -> Iterator[Text]:
    """How the verdict was reached, where that is not the usual way."""
    decision = analysis.decision
    if analysis.info.sampled is not None:
        yield partial_key.method(analysis)
    if decision.contests and (some := [arm.label for arm in decision.partial if not arm.waiting]):
        names = listed(some, 3)
        yield say("Run on only some documents, and so left out of the verdict: {}.", names)
    unpriced = [c.arm.label for c in decision.overall if c.to_beat is None and not c.hopeless]
    if unpriced and not decision.obstacle and decision.verdict != "keep the free code":
        yield say("These might pay too, but their prices are not known: {}.", listed(unpriced, 3))
    if decision.contests and decision.replaced:
        tries = plural(decision.replaced, "earlier try", "earlier tries")
        yield f"The verdict allows for {tries} on these documents, since replaced or left out."
    if (early := [found.arm for found in decision.contests if found.stopped]) and analysis.bar:
        spared = 1 - sum(len(arm.measured) for arm in early) / len(early) / len(
            analysis.bar.measured
        )
        options = plural(len(early), "option")
        said = f"Buying stopped early for {options}, and spared {spared:.0%} of the calls there."
        bets = analysis.info.stakes or analysis.headline.right_or_wrong
        yield said if bets else f"{said} It went by each document's share of right answers."
    if found := decision.subject:
        rows = [found.arm.measured[pack] for pack in found.packs]
        if (groups := len({row.cluster or row.pack for row in rows})) < len(rows):
            yield f"Related documents count as one, which leaves {plural(groups, 'group')}."
    own = (arm for arm in analysis.arms if not (arm.info.shares or arm.info.first))
    if mended := sum(row.mended for arm in own for row in arm.measured.values()):
        yield f"{plural(mended, 'reply', 'replies')} had to be mended into valid JSON."
    yield from unfinished(row for arm in analysis.arms for row in arm.rows)


def unfinished(rows: Iterable[Row]) -> Iterator[str]:
    """The cases that should have a result, and have none."""
    statuses = Counter(row.status for row in rows)
    for status in ("missing", "stale"):
        if statuses[status]:
            yield f"Not measured: {plural(statuses[status], status + ' case')}."


def probe_limits(analysis: Analysis) -> Iterator[Text]:
    """What a table of probe totals would otherwise be taken to show."""
    probed = [arm for arm in analysis.arms if any(r.probe and r.status in SCORED for r in arm.rows)]
    if closed := [arm.label for arm in probed if any(row.readings for row in arm.rows)]:
        yield say(
            "In {} the model only picks labels, so it cannot itself write a forbidden act or add a "
            "field. A wording that fools it shows as a move, and as an act where the misreading "
            "leads the code to one.",
            listed(closed),
        )
    present = {arm.name for arm in analysis.arms}
    left = [arm.label for arm in analysis.arms if arm not in probed]
    if left := left + [arm.name for arm in analysis.info.arms if arm.name not in present]:
        yield say("No trial was measured for {}.", listed(left))


def about_models(analyses: Sequence[Analysis], among: Sequence[Analysis] = ()) -> Text:
    """Which models are behind a page, and what its dollars mean. `among` is the whole report."""
    models = {model.name: model for analysis in analyses for model in analysis.models}
    said: list[Text] = []
    all_local = len(models) > 1 and all(model.local for model in models.values())
    for _, model in sorted(models.items()):
        id = say(" ({})", code(model.id)) if model.id != model.name else ""
        what = f": {plain(model.description.rstrip('. '))}" if model.description else ""
        free = " It is a local model, and cost nothing." * (model.local and not all_local)
        said.append(
            say("Model {}{}{}.{}", code(model.name), id, what, free) if id or what or free else ""
        )
    said.append("These are local models, and cost nothing." * all_local)
    # A user's own function may call a hosted model.
    every = among or analyses
    own = any(arm.paid and arm.measured and not arm.model for a in every for arm in a.arms)
    if models and not own and all(model.local for a in every for model in a.models):
        said.append("No hosted model has been run.")
    prices = (a.info.projection for a in analyses if any(model.local for model in a.models))
    for price in filter(None, dict.fromkeys(prices)):
        rates = f"{plain(price.label)} (${price.input:g} a million in, ${price.output:g} out)"
        template = "Dollars marked {} were not paid: they price the measured tokens at {}."
        said.append(say(template, emphasis("projected"), rates))
    return joined(said)
