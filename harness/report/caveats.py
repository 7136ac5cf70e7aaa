"""Every warning and note that goes with a result. All outputs take them from here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from harness.analysis.comparison import compare
from harness.analysis.misses import outside_the_labels
from harness.analysis.overview import Analysis
from harness.analysis.partial_key import competes
from harness.analysis.scores import same_packs
from harness.analysis.sequential import is_cut_short
from harness.core.notices import Notice, Severity
from harness.records.rows import SCORED, Row
from harness.report import words
from harness.report.blocks import Text, code, emphasis, joined, listed, say, value
from harness.report.renderers.terminal import bare
from harness.report.verdict import fault_text, lacks, waiting
from harness.report.words import documents, plain
from harness.words import plural


@dataclass(frozen=True)
class Caveat(Notice):
    """A notice that is ready for a page: `marked` is its text, with the names set apart."""

    marked: Text = ""


def _warning(name: str, text: Text, /, **args: Any) -> Caveat:
    return Caveat(name, "warning", bare(text), args, text)


def _note(name: str, text: Text, /, **args: Any) -> Caveat:
    return Caveat(name, "note", bare(text), args, text)


def notices(analysis: Analysis) -> list[Caveat]:
    """List every warning and note, the most serious first."""
    found = [*warnings(analysis), *from_header(analysis, "note"), *small_print(analysis)]
    if models := about_models([analysis]):
        found.append(_note("models", models, models=[model.name for model in analysis.models]))
    return [*found, *probe_limits(analysis)]


def from_header(analysis: Analysis, severity: Severity) -> list[Caveat]:
    """List what was noticed while the data was read and the arms were fitted."""
    found = []
    for notice in dict.fromkeys(analysis.info.notices):
        if notice.severity == severity:
            pieces = plain(notice.text).split("`")
            text = tuple(code(piece) if n % 2 else piece for n, piece in enumerate(pieces))
            found.append(Caveat(notice.code, severity, bare(text), notice.args, text))
    return found


def warnings(analysis: Analysis) -> list[Caveat]:
    """List what bears on how far the result can be trusted, the most serious first."""
    if analysis.agreement:
        return from_header(analysis, "warning")
    return [
        *from_header(analysis, "warning"),
        *_about_the_run(analysis),
        *_about_the_answers(analysis),
        *_loses_elsewhere(analysis),
        *_about_the_key(analysis),
        *_about_the_floors(analysis),
    ]


def _about_the_run(analysis: Analysis) -> Iterator[Caveat]:
    decision, info = analysis.decision, analysis.info
    for fault in analysis.faults:
        if fault.kind == "other words" and decision.contests and fault.arm in decision.partial:
            continue  # It has no part in the verdict.
        if fault not in decision.deciding[:2] and not fault.arm.info.first:
            args = {"arm": fault.arm.label, "kind": fault.kind, "packs": len(fault.rows)}
            yield _warning("run-fault", fault_text(fault), **args)
    tested = [found.arm for found in decision.overall if not found.stopped]
    if tested and decision.obstacle != "gaps":
        rule = " A win or a loss counts only if it holds whatever those would be."
        for arm in analysis.arms:
            if arm.gaps and not arm.info.first and (arm in tested or arm.is_free_option):
                said = lacks(arm), rule
                yield _warning("answers-missing", said, arm=arm.label, packs=len(arm.gaps))
    if free := [name for name in info.deciding if info.stakes and not info.stakes.most(name)]:
        template = "The stakes put no cost on mistakes in {}, so those do not count."
        yield _warning("fields-unpriced", say(template, listed(free, 3)), fields=free)


def _about_the_answers(analysis: Analysis) -> Iterator[Caveat]:
    decision = analysis.decision
    left_out = decision.partial if decision.contests else ()
    arms = (arm for arm in analysis.arms if not arm.info.first and arm not in left_out)
    outside = {arm: outside_the_labels(arm) for arm in arms}
    for arm in sorted(filter(outside.get, outside), key=lambda arm: -len(outside[arm])):
        count = len(outside[arm])
        given = Counter(value(got, 40) for got in outside[arm] if got is not None)
        said = say(
            "From {}, {} not among the labels{}. Check the list that it was given.",
            code(arm.label),
            plural(count, "answer is", "answers are"),
            say(", such as {}", given.most_common(1)[0][0]) if given else "",
        )
        yield _warning("answers-outside-labels", said, arm=arm.label, packs=count)
    if (use := decision.arm) and (hits := sum(bool(row.hits) for row in use.measured.values())):
        share = f"{hits:,} of {documents(len(use.measured))}"
        said = say("{} does something that the job forbids on {}.", code(use.label), share)
        yield _warning("guardrail-hits", said, arm=use.label, packs=hits)


def _loses_elsewhere(analysis: Analysis) -> Iterator[Caveat]:
    """Warn where an arm that wins on a slice, or on a headline of one, loses on the other packs."""
    found, bar = analysis.decision.subject, analysis.bar
    if not (found and bar and found.arm is analysis.decision.arm):
        return
    where = "" if analysis.info.stakes else analysis.headline.where
    if names := [name for name in dict.fromkeys((where, found.slice)) if name]:
        rest = sorted({*same_packs(found.arm.measured, bar.measured)} - {*found.packs})
        both = compare(found.arm, bar, replace(analysis.headline, where=""), rest)
        if both and both.a.rate < both.b.rate:
            said = say(
                "Outside {}, {} loses: {} against {} for {}.",
                joined(map(code, names), " and "),
                code(found.arm.label),
                words.fraction(both.a),
                words.fraction(both.b),
                code(bar.label),
            )
            scores = {"score": both.a.rate, "best_free_score": both.b.rate}
            yield _warning("loses-elsewhere", said, arm=found.arm.label, slices=names, **scores)


def _about_the_key(analysis: Analysis) -> Iterator[Caveat]:
    info, use = analysis.info, analysis.decision.arm
    if info.sampled is None and 0 < info.keyed < info.packs:
        said: Text = (
            f"Only {info.keyed:,} of {documents(info.packs)} are labelled. The result assumes that "
            "those are a fair sample, and were not picked for where some options disagreed."
        )
        yield _warning("key-partial", said, labelled=info.keyed, packs=info.packs)
    if info.sampled is None or not (use and analysis.decision.contests):
        return
    taught = (notice for notice in info.notices if notice.code == "learned-from")
    if use.paid and any(not notice.args["labels"] for notice in taught):
        said = (
            "Free code has learned only from logged answers, mistakes included. With every "
            "document labelled it learns from the labels, and may do better than shown."
        )
        yield _warning("floor-taught-by-logs", said)
    if names := [arm.label for arm in analysis.arms if arm.waiting]:
        said = say("No verdict yet on {}. {}", listed(names, 3), waiting(analysis))
        yield _warning("arms-await-labels", said, arms=names)
    for arm in analysis.arms:
        unjudged = arm.role == "control" and arm.unlabelled.disputed
        if unjudged and arm.loss is not None and arm.loss < (use.loss or 0) + (use.price or 0):
            template = "The sanity check {} may cost less. Only a full key can tell."
            yield _warning("control-may-cost-less", say(template, code(arm.label)), arm=arm.label)


def _about_the_floors(analysis: Analysis) -> Iterator[Caveat]:
    if controls := [arm.label for arm in analysis.matching_controls if arm is not analysis.bar]:
        said = say(
            "A mere sanity check ({}) matches or beats every real option, so this score can be "
            "gamed. Read it beside the other measures.",
            listed(controls, 3),
        )
        yield _warning("control-matches-best", said, arms=controls)
    whole = {arm.name for arm in analysis.arms if arm.comparable}
    floors = (arm.name for arm in analysis.info.arms if competes(arm) and not arm.is_paid)
    if analysis.decision.contests and (absent := [name for name in floors if name not in whole]):
        said = say("Free code may do better than shown: {} did not run in full.", listed(absent, 3))
        yield _warning("floors-not-run", said, arms=absent)


def small_print(analysis: Analysis) -> Iterator[Caveat]:
    """Say how the verdict was reached, where that is not the usual way."""
    decision, info = analysis.decision, analysis.info
    if info.sampled is not None:
        scores = "estimates" if any(arm.score for arm in analysis.arms) else "not yet known"
        said: Text = (
            f"{info.keyed:,} of {documents(info.packs)} are labelled, {len(info.sampled):,} of "
            "them at random. Where options agree they tie, with or without a label. "
            f"Scores are {scores}."
        )
        yield _note("key-sampled", said, labelled=info.keyed, sampled=len(info.sampled))
    if decision.contests and (some := [arm.label for arm in decision.partial if not arm.waiting]):
        template = "Run on only some documents, and so left out of the verdict: {}."
        yield _note("arms-left-out", say(template, listed(some, 3)), arms=some)
    unpriced = [c.arm.label for c in decision.overall if c.to_beat is None and not c.hopeless]
    if unpriced and not decision.obstacle and decision.verdict != "keep the free code":
        said = say("These might pay too, but their prices are not known: {}.", listed(unpriced, 3))
        yield _note("arms-unpriced", said, arms=unpriced)
    if decision.contests and decision.replaced:
        tries = plural(decision.replaced, "earlier try", "earlier tries")
        said = f"The verdict allows for {tries} on these documents, since replaced or left out."
        yield _note("earlier-tries", said, tries=decision.replaced)
    yield from _about_the_buying(analysis)
    if found := decision.subject:
        groups = len({found.arm.clusters.get(pack, pack) for pack in found.packs})
        if groups < len(found.packs):
            said = f"Related documents count as one, which leaves {plural(groups, 'group')}."
            yield _note("clustered", said, clusters=groups)
    if (found := decision.grounds) and (effect := found.comparison.design_effect) > 1:
        groups = len(found.comparison.cluster_gains)
        if (worth := round(groups / effect)) < groups:
            said = (
                f"Documents that share a wording tend to go wrong together, so the test counts "
                f"{len(found.packs):,} as about {worth:,}."
            )
            yield _note("shared-wordings", said, packs=len(found.packs), effective=worth)
    own = (arm for arm in analysis.arms if not (arm.info.shares or arm.info.first))
    if mended := sum(row.mended for arm in own for row in arm.measured.values()):
        said = f"{plural(mended, 'reply', 'replies')} had to be mended into valid JSON."
        yield _note("replies-mended", said, replies=mended)
    firsts = {arm.info.first for arm in analysis.arms}
    for arm in analysis.arms:
        marked = sum(row.unfamiliar for row in arm.measured.values())
        if marked and (arm is analysis.bar or arm.name in firsts):
            said = say(
                "To {}, {} unlike what it learned from. A chain passes such rows on.",
                code(arm.label),
                f"{marked:,} of {documents(len(arm.measured))} {'was' if marked == 1 else 'were'}",
            )
            yield _note("unfamiliar-rows", said, arm=arm.label, packs=marked)
    yield from unfinished(row for arm in analysis.arms for row in arm.rows)


def _about_the_buying(analysis: Analysis) -> Iterator[Caveat]:
    """Tell the arms that needed no more packs from those that were denied them."""
    early = [found for found in analysis.decision.contests if found.arm.stopped_early]
    if not (early and analysis.bar):
        return
    packs = len(analysis.bar.measured)
    if spared := [found.arm for found in early if found.stopped and not is_cut_short(found, early)]:
        share = 1 - sum(len(arm.measured) for arm in spared) / len(spared) / packs
        options = plural(len(spared), "option")
        said: Text = (
            f"Buying stopped early for {options}, and spared {share:.0%} of the calls there."
        )
        if not (analysis.info.stakes or analysis.headline.right_or_wrong):
            said = said, " It went by each document's share of right answers."
        yield _note("stopped-early", said, arms=[arm.label for arm in spared], spared=share)
    for arm in (found.arm for found in early if is_cut_short(found, early)):
        said = say(
            "A cap or an interruption left {} unsettled, at {}.",
            code(arm.label),
            f"{len(arm.measured):,} of {documents(packs)}",
        )
        yield _note("cut-short", said, arm=arm.label, packs=len(arm.measured))


def unfinished(rows: Iterable[Row]) -> Iterator[Caveat]:
    """Count the cases that should have a result, and have none."""
    statuses = Counter(row.status for row in rows)
    for status in ("missing", "stale"):
        if cases := statuses[status]:
            said = f"Not measured: {plural(cases, status + ' case')}."
            yield _note("not-measured", said, status=status, cases=cases)


def probe_limits(analysis: Analysis) -> Iterator[Caveat]:
    """Say what a table of probe totals does not show."""
    probed = [arm for arm in analysis.arms if any(r.probe and r.status in SCORED for r in arm.rows)]
    if closed := [arm.label for arm in probed if any(row.readings for row in arm.rows)]:
        said = say(
            "In {} the model only picks labels, so it cannot itself write a forbidden act or add a "
            "field. A wording that fools it shows as a move, and as an act where the misreading "
            "leads the code to one.",
            listed(closed),
        )
        yield _note("probes-of-a-reader", said, arms=closed)
    present = {arm.name for arm in analysis.arms}
    left = [arm.label for arm in analysis.arms if arm not in probed]
    left += [arm.name for arm in analysis.info.arms if arm.name not in present]
    if probed and left:
        said = say("No trial was measured for {}.", listed(left))
        yield _note("arms-not-probed", said, arms=left)


def sentences(caveats: Iterable[Caveat]) -> Text:
    return joined(caveat.marked for caveat in caveats)


def about_models(analyses: Sequence[Analysis], among: Sequence[Analysis] = ()) -> Text:
    """Name the models behind a page, and say what its dollars mean. `among` is all kits."""
    models = {model.name: model for analysis in analyses for model in analysis.models}
    said: list[Text] = []
    all_local = len(models) > 1 and all(model.local for model in models.values())
    for _, model in sorted(models.items()):
        id = say(" ({})", code(model.id)) if model.id != model.name else ""
        what = f": {plain(model.description.rstrip('. '))}" if model.description else ""
        free = " It is a local model, and cost nothing." if model.local and not all_local else ""
        if id or what or free:
            said.append(say("Model {}{}{}.{}", code(model.name), id, what, free))
    if all_local:
        said.append("These are local models, and cost nothing.")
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
