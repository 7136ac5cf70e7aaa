"""What goes with a verdict: the money, and what to do next."""

from collections.abc import Iterator
from math import ceil, inf

from harness.analysis.alternatives import among_the_paid, mistakes_spared, near_ties
from harness.analysis.contests import Contest
from harness.analysis.misses import answers, disagreements
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Text, code, joined, listed, say
from harness.report.words import amount, documents
from harness.words import dollars

# The search for how many more stops at a hundredfold, which from so few is no great number.
_FEW = 30
_NEXT = {
    "no key": "Label some documents, and run again. The board's Label tab picks them for you.",
    "unlabelled": "Label them in the board's Label tab, and run again.",
    "no floor": "Run the free options too.",
    "no model": "Run a model on the same documents, or add answers that one gave elsewhere.",
    "part of a run": "Run the options on every labelled document, or add the missing answers.",
    "no price": "Give the model's price, or each answer's cost (usd_per_pack, --usd-per-row).",
    "gaps": "Add the missing answers, or leave those documents out of the data if that is fair.",
    "uneven": "Label a sample in which each source has the share that it has in real use.",
    "free text": "Grade a label or a fact in place of the text, or give the field its own grader.",
    "which model": 'Say which model runs today, as in current = "reader (openai)".',
    "broken": "Mend the run as above. Until then its scores understate whatever broke.",
}


def money(analysis: Analysis) -> Text:
    decision, found = analysis.decision, analysis.decision.subject
    if found is None or decision.obstacle == "broken":
        return _free_code_today(analysis)
    price = _at_most(found) if analysis.info.stakes else _break_even(analysis, found)
    if decision.replacement and not analysis.info.stakes:
        price = _saving(analysis, decision.replacement)
    return joined([_free_code_today(analysis), price, _not_the_top_score(analysis)])


def _saving(analysis: Analysis, switch: Contest) -> Text:
    """Say what a switch saves in calls, and when today's arm pays against free code alone."""
    old, new = switch.against, switch.arm
    own = next(each for each in analysis.decision.overall if each.arm is old)
    if old.price is None or new.price is None:
        return "What a switch saves is not known, as a price is missing."
    usd = amount(1000 * abs(old.price - new.price))
    change = f"save {usd}" if old.price >= new.price else f"cost {usd} more"
    saves = say("A switch to {} would {} per 1,000 documents.", code(new.label), change)
    if switch.better:
        return saves
    return saves, say(" Against the free {}, ", code(own.against.label)), _break_even(analysis, own)


def _not_the_top_score(analysis: Analysis) -> Text:
    use = analysis.decision.arm
    paid = (arm for arm in analysis.arms if arm.contends and arm.comparable)
    top = max(paid, key=lambda arm: arm.score.rate if arm.score else 0, default=None)
    if not (use and top and use.score and top.score and top.score.rate > use.score.rate):
        return ""
    said = say("{} has a higher score than {}", code(top.label), code(use.label))
    return (said, ", but its mistakes cost more.") if (top.loss or 0) > (use.loss or 0) else ""


def _at_most(found: Contest) -> Text:
    if found.to_beat is not None or found.interval is None or found.hopeless:
        return ""
    likely, sure = (amount(1000 * gain) for gain in (found.gain, found.interval.low))
    if found.gain <= 0:
        said = f"at best pays at up to {amount(1000 * found.interval.high)} per 1,000 documents"
    else:
        said = f"breaks even at {likely} per 1,000 documents"
        said += f", and safely pays at under {sure}" if found.interval.low > 0 else ""
    return code(found.arm.label), f" {said}."


def _break_even(analysis: Analysis, found: Contest) -> Text:
    arm, name = found.arm, code(found.arm.label)
    spared = mistakes_spared(analysis, found)
    if arm.price is None:
        if found.hopeless:
            return ""
        fewer = f", but it makes {1000 * spared:,.0f} fewer mistakes per 1,000 documents"
        return say("What {} costs is not known{}.", name, fewer if spared > 0 else "")
    if not arm.price:
        return say("The calls of {} cost nothing.", name)
    price = amount(1000 * arm.price)
    if arm.cost and arm.cost.projected:
        price = f"a projected {price}"
    costs = say("{} costs {} per 1,000 documents", name, price)
    if spared <= 0:
        return costs, ", and makes no fewer mistakes."
    usd = dollars(arm.price / spared)
    mistake = words.priced(analysis.info)
    return costs, f". If these rates hold, it pays when one {mistake} costs you more than {usd}."


def _free_code_today(analysis: Analysis) -> Text:
    found = analysis.decision.switch
    if found is None or found.against.paid or found.better:
        return ""
    names = code(found.arm.label), code(found.against.label)
    return say("{} is the best free option here, but is not shown to beat {}.", *names)


def paid_systems(analysis: Analysis) -> Text:
    if not (contests := among_the_paid(analysis)):
        return ""
    leads = "costs least in all" if analysis.info.stakes else "scores highest"
    said = [say("Of the paid systems, {} {}.", code(contests[0].arm.label), leads)]
    if beaten := [found.against.label for found in contests if found.better]:
        said.append(say("It is shown to beat {}.", listed(beaten, 3)))
    if close := [found.against.label for found in contests if not found.better]:
        said.append(say("Its lead over {} may be chance.", listed(close, 3)))
    return joined(said)


def next_steps(analysis: Analysis) -> Iterator[Text]:
    decision, info, bar = analysis.decision, analysis.info, analysis.bar
    if decision.obstacle:
        yield _NEXT[decision.obstacle]
        if decision.obstacle == "no key":
            yield _to_label(analysis)
    elif decision.verdict == "too close to call":
        if decision.replacement and decision.replacement.better:
            yield say("Put {} into use, and check a sample of its answers.", code(decision.use))
        yield _to_settle(analysis)
    elif decision.verdict == "keep the free code":
        yield "Spend nothing on these models. Test again with a new model or prompt."
        if found := next((each for each in decision.contests if each.slice and each.better), None):
            names = code(found.arm.label), code(found.slice)
            yield say("{} does win on the {} documents, if you can pick those out.", *names)
    elif decision.arm is decision.current:
        yield _to_replace(decision.replacement)
    else:
        yield from _to_adopt(analysis)
    default_ran = any(arm.name == info.bar and arm.complete for arm in analysis.arms)
    if bar and bar.complete and bar.name != info.bar and info.bar_named and default_ran:
        names = code(info.bar), code(bar.name)
        yield say("The kit names {} as its default, but {} does better.", *names)
    if decision.contests and not info.stakes and not decision.obstacle:
        template = "For an answer in dollars, set {}: volume, and the cost of a {}."
        yield say(template, code("stakes"), words.priced(analysis.info))


def _to_replace(nearest: Contest | None) -> Text:
    if nearest is None or (more := nearest.packs_to_win()) == inf:
        return "Change nothing. Test again when there is another model or prompt to try."
    return say(
        "Change nothing yet. To show whether {} can take over, label about {} more documents.",
        code(nearest.arm.label),
        _rounded(int(more)),
    )


def _to_label(analysis: Analysis) -> Text:
    shared = sum(len(given) > 1 for given in answers(analysis.arms).values())
    if not shared:
        return ""
    packs = [*dict.fromkeys(pack for pack, _ in disagreements(analysis))]
    said = f"The options disagree on {len(packs):,} of {documents(shared)}."
    return say("{} Start with those: {}.", said, listed(packs, 8)) if packs else said


def _rounded(packs: int) -> str:
    """Round to two digits, or under a hundred up to the next ten."""
    rough = round(packs, 2 - len(str(packs))) if packs >= 100 else 10 * ceil(packs / 10)
    return f"{rough:,}"


def _to_settle(analysis: Analysis) -> Text:
    found, more = analysis.decision.subject, analysis.decision.more_packs
    assert found
    if found.stopped:
        return say(
            "Buying stopped before the answer was known. Resume {}.", code("--until-decided")
        )
    if (switch := analysis.decision.switch) and switch.doubt:
        return _NEXT[switch.doubt]
    if found.interval is None:
        return "Label more documents, from at least ten separate sources."
    if more is None and (packs := len(found.packs)) < _FEW:
        return f"Label many more documents: {packs:,} cannot even show how many it would take."
    if more is None:
        return "The two are too close to matter: no practical number of documents would part them."
    stakes, where = analysis.info.stakes, analysis.headline.where
    kind = say(" of the kind {}", code(where)) if where and not stakes else ""
    if found.arm.clusters:
        kind = kind, " from new sources"
    elif found.comparison.design_effect > 1:
        kind = kind, " in new wordings"
    verb = "Label" if analysis.info.sampled is None else "Add"
    said = say(
        f"{verb} about {_rounded(more)} more documents{{}} to settle it (a rough figure).", kind
    )
    wide = stakes and found.bounds and found.bounds.driven_by_most
    return said, " The range is wide because one mistake could cost so much." if wide else ""


def _to_adopt(analysis: Analysis) -> Iterator[Text]:
    found = analysis.decision.subject
    assert found
    arm, name = found.arm, code(found.arm.label)
    if found.slice:
        yield say(
            "Only the labels say which documents are {}. Write a rule that can tell.",
            code(found.slice),
        )
    elif arm.shares:
        parts = [say("{} answers {}", code(s), f"{share:.0%}") for s, share in arm.shares.items()]
        yield say("Put {} into use. Of the documents, {}.", name, joined(parts, ", "))
    elif arm.info.shares:
        asked = sum(bool(row.calls) for row in arm.measured.values())
        asks = f"{asked:,} of {documents(len(arm.measured))}"
        yield say("Put {} into use. It needed the model for {}.", name, asks)
    else:
        yield say("Put {} into use, and check a sample of its first answers.", name)
    ties = near_ties(analysis) if arm.price and not analysis.info.stakes else []
    if other := next((a for a in ties if a.price and a.price < (arm.price or 0)), None):
        yield say(
            "To spend less, consider {} at {} per 1,000. These documents cannot tell it from {}.",
            code(other.label),
            words.per_thousand(other),
            name,
        )
