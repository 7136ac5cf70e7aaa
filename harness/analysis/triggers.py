"""A cascade's written trigger parts the packs in two, by what they hold and not by their key."""

from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.pairs import Comparison, compare


@dataclass(frozen=True, kw_only=True)
class Split:
    cascade: ArmResult
    # The arm whose replies it shares, which asks the model about every pack.
    model: ArmResult
    bar: ArmResult
    # That arm against the bar, on the packs that the cascade keeps from it, and on those it sends.
    kept: Comparison | None
    sent: Comparison


def split(analysis: Analysis) -> Split | None:
    """For the model that the verdict rests on, if it has such a cascade and ran in full."""
    decision, bar = analysis.decision, analysis.bar
    if decision.obstacle or not (decision.subject and bar):
        return None
    own = {a.name: a for a in analysis.arms if a.model == decision.subject.arm.model and a.complete}
    for cascade in own.values():
        if cascade.info.first or (model := own.get(cascade.info.shares)) is None:
            continue
        kept, sent = (
            compare(model, bar, analysis.headline, packs) if packs else None
            for packs in (
                [pack for pack, row in cascade.measured.items() if not row.calls],
                [pack for pack, row in cascade.measured.items() if row.calls],
            )
        )
        if sent:
            return Split(cascade=cascade, model=model, bar=bar, kept=kept, sent=sent)
    return None
