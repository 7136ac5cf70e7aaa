"""Which documents the free code can take, which need a model, and what that costs."""

from collections.abc import Iterator

from harness.analysis.comparison import Comparison
from harness.analysis.overview import Analysis
from harness.analysis.triggers import Split, split
from harness.report import words
from harness.report.blocks import Text, code, say


def which_documents(analysis: Analysis) -> Iterator[Text]:
    if (found := split(analysis)) is None:
        return
    name = code(found.cascade.label)
    if found.kept:
        these = say("The {} that {} does not send", f"{len(found.kept.packs):,}", name)
        yield _side(analysis, found, found.kept, these)
        yield _side(analysis, found, found.sent, f"The other {len(found.sent.packs):,}")
    else:
        yield _side(analysis, found, found.sent, say("{} sends every one. They", name))
    if found.cascade.price and found.sent.arm.price:
        some, every = words.per_thousand(found.cascade), words.per_thousand(found.sent.arm)
        others = f", or {every} to send all" if found.kept and some != every else ""
        yield f"At 1,000 a month, the calls cost {some}{others}."


def _side(analysis: Analysis, found: Split, both: Comparison, these: Text) -> Text:
    """Advise on one side of the trigger. A lead is only a hint unless the verdict agrees."""
    decision = analysis.decision
    senders = (both.arm, found.cascade) if both is found.sent else (both.arm,)
    advice = "can go to free code"
    if both.a.rate > both.b.rate:
        shown = decision.arm in senders and decision.subject and not decision.subject.slice
        advice = "should go to the model" if shown else "may need the model"
    scores = words.fraction(both.b), words.fraction(both.a)
    return say(
        "{} {}: {} scores {}, the model {}.", these, advice, code(both.against.label), *scores
    )
