"""A cascade's written trigger parts the packs in two. Which of them need a model?"""

from collections.abc import Iterator

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison, compare
from harness.analysis.decision import Decision
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Text, code, say


def which_documents(analysis: Analysis) -> Iterator[Text]:
    """Advise by the trigger of the deciding model's cascade, if one ran in full."""
    decision, bar = analysis.decision, analysis.bar
    if decision.obstacle or not (decision.subject and bar):
        return
    figures, name_of_model = analysis.figures, decision.subject.arm.model
    own = {a.name: a for a in figures.arms if a.model == name_of_model and a.complete}
    for cascade in own.values():
        if cascade.info.first or (model := own.get(cascade.info.shares)) is None:
            continue
        # A trigger is a way to find a slice, so it is judged outside the slice too.
        shown = cascade if figures.slice else figures.arms[cascade]
        asked = [pack for pack, row in shown.measured.items() if row.calls]
        rest = [pack for pack, row in shown.measured.items() if not row.calls]
        if not (sent := compare(model, bar, analysis.headline, asked)):
            continue
        name, kept = code(cascade.label), compare(model, bar, analysis.headline, rest)
        if kept:
            these = say("The {} that {} does not send", f"{len(kept.packs):,}", name)
            yield _side(decision, kept, these, model)
            yield _side(decision, sent, f"The other {len(sent.packs):,}", model, cascade)
        else:
            yield _side(decision, sent, say("{} sends every one. They", name), model, cascade)
        if cascade.price and model.price and not figures.slice:
            some, every = words.per_thousand(shown), words.per_thousand(figures.arms[model])
            others = f", or {every} to send all" if kept and some != every else ""
            yield f"For 1,000 documents, the calls cost {some}{others}."
        return


def _side(decision: Decision, both: Comparison, these: Text, *senders: ArmResult) -> Text:
    """Advise on one side of the trigger. A lead is only a hint unless the verdict agrees."""
    advice = "can go to free code"
    if both.a.rate > both.b.rate:
        shown = decision.arm in senders and decision.subject and not decision.subject.slice
        advice = "should go to the model" if shown else "may need the model"
    scores = words.fraction(both.b), words.fraction(both.a)
    return say(
        "{} {}: {} scores {}, the model {}.", these, advice, code(both.against.label), *scores
    )
