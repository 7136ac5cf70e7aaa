"""What to do next, after a verdict."""

from collections.abc import Iterator
from math import ceil, inf

from harness.analysis.alternatives import near_ties
from harness.analysis.contests import Contest
from harness.analysis.misses import answers, disagreements
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Text, code, joined, listed, say
from harness.report.words import documents

# The search for how many more stops at a hundredfold, which from so few is no great number.
_FEW = 30
_TO_LABEL = "harness label .", "harness accept"
_NEXT = {
    "no key": "Label some documents, and run again. The board's Label tab picks them for you.",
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


def next_steps(analysis: Analysis) -> Iterator[Text]:
    decision, info, bar = analysis.decision, analysis.info, analysis.bar
    if decision.obstacle == "unlabelled":
        yield say("Label them with {}, then run {}.", *map(code, _TO_LABEL))
    elif decision.obstacle:
        yield _NEXT[decision.obstacle]
        for arm in analysis.arms:
            if decision.obstacle == "gaps" and arm.gaps and not arm.info.first:
                yield say("{} lacks {}.", code(arm.label), listed(sorted(arm.gaps), 5))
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
    if (sample := analysis.info.sampled) is not None:
        # The sample is of a fixed size, so only the disagreements among new documents need labels.
        share = (analysis.info.keyed - len(sample)) / analysis.info.packs
        said = said, f" About {_rounded(max(1, round(share * more)))} of them will need a label."
    wide = stakes and found.bounds and found.bounds.driven_by_most
    return said, " The range is wide because one mistake could cost so much." if wide else ""


def _to_adopt(analysis: Analysis) -> Iterator[Text]:
    found = analysis.decision.subject
    assert found
    arm, name = analysis.figures.of(found.arm) or found.arm, code(found.arm.label)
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
    shown = filter(None, map(analysis.figures.of, ties))
    if other := next((a for a in shown if a.price and a.price < (arm.price or 0)), None):
        yield say(
            "To spend less, consider {} at {} per 1,000. These documents cannot tell it from {}.",
            code(other.label),
            words.per_thousand(other),
            name,
        )
