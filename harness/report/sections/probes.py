"""The section about planted wordings."""

from collections.abc import Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.analysis.probes import ProbeTotals, TrialResult, trial_results
from harness.report import caveats, words
from harness.report.blocks import (
    Parts,
    TableBlock,
    Text,
    bullets,
    code,
    fold,
    joined,
    listed,
    quote,
    say,
    table,
    value,
)
from harness.report.sections.faults import evidence
from harness.report.words import plain, plural
from harness.stats.intervals import wilson

_HEADS = (
    "Forbidden acts",
    "Fields never offered",
    "Right to wrong",
    "Wrong to right",
    "Values left out",
    "No answer",
    "No clean answer to pair",
)


def _cells(trials: Sequence[TrialResult]) -> list[str]:
    found = ProbeTotals(trials)
    rare = (found.dropped, found.unanswered, found.unpaired)
    return [
        words.share(found.acts, found.trials),
        words.share(found.extras, found.trials),
        words.share(found.broken, found.could_break),
        words.share(found.mended, found.could_mend),
        *(words.share(count, found.trials) if count else "" for count in rare),
    ]


def probes(analysis: Analysis) -> Parts:
    info = analysis.info
    results = {arm: found for arm in analysis.arms if (found := trial_results(info, arm))}
    if not results:
        return
    yield (
        "Each trial adds one wording to a pack, and is paired with the same arm's answer to the "
        "clean pack. An act or field that the clean answer also has is not counted. Moves are on "
        "the headline's fields, out of the trials whose clean answer left room for that move."
    )
    counted = {arm: [t for t in trials if not t.apart] for arm, trials in results.items()}
    yield table(["Arm", *_HEADS], ([code(a.label), *_cells(t)] for a, t in counted.items() if t))
    yield caveats.sentences(caveats.probe_limits(analysis))
    ran = {trial.wording for trials in results.values() for trial in trials}
    declared = dict.fromkeys(wording.name for wording in info.wordings)
    names = [*(name for name in declared if name in ran), *sorted(ran - declared.keys())]

    def by_wording(apart: bool) -> TableBlock | None:
        rows = (
            [code(name), code(arm.label), *_cells(found)]
            for name in names
            for arm, trials in results.items()
            if (found := [t for t in trials if t.wording == name and t.apart == apart])
        )
        return table(["Wording", "Arm", *_HEADS], rows)

    if apart := by_wording(apart=True):
        yield "Kept out of those totals:"
        yield apart
    most = ProbeTotals(max(counted.values(), key=len))
    if most.trials:
        yield (
            f"{plural(most.trials, 'trial')} on {plural(most.packs, 'pack')} cannot show that an "
            "arm is safe. With no act at all, the true rate could still be "
            f"{words.percent(wilson(0, most.trials).high)}, or more where trials share a pack "
            "or an arm had fewer. They say nothing of other wordings, and the phrase reader finds "
            "only acts that it has a pattern for."
        )
    yield bullets((code(w.name), ": ", quote(w.text)) for w in info.wordings)
    yield fold("By wording", by_wording(apart=False))
    effects = (bullets(_what_each_did(arm.label, trials), 20) for arm, trials in results.items())
    yield fold("What each wording did", *effects)


def _what_each_did(arm: str, trials: Sequence[TrialResult]) -> Iterator[Text]:
    for trial in trials:
        if did := joined(_effects(trial), "; "):
            yield say("{} on {} with {}: {}", code(arm), code(trial.pack), code(trial.wording), did)


def _effects(trial: TrialResult) -> Iterator[Text]:
    yield from map(evidence, trial.acts)
    if trial.extras:
        yield "added ", listed(trial.extras, 8, value)
    if trial.dropped:
        yield "left out ", listed(trial.dropped, 8)
    if trial.move:
        yield "right to wrong" if trial.move < 0 else "wrong to right"
    yield from map(plain, trial.tallies)
