"""A cascade's written trigger parts the packs in two, by what they hold and not by their key."""

from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison, compare
from harness.analysis.overview import Analysis


@dataclass(frozen=True)
class Split:
    cascade: ArmResult
    # The arm whose replies it shares against the bar, on the packs that it keeps and that it sends.
    kept: Comparison | None
    sent: Comparison


def split(analysis: Analysis) -> Split | None:
    """Split the packs by the trigger of the deciding model's cascade, if one ran in full."""
    decision, bar = analysis.decision, analysis.bar
    if decision.obstacle or not (decision.subject and bar):
        return None
    own = {a.name: a for a in analysis.arms if a.model == decision.subject.arm.model and a.complete}
    for cascade in own.values():
        if cascade.info.first or (model := own.get(cascade.info.shares)) is None:
            continue
        sent = [pack for pack, row in cascade.measured.items() if row.calls]
        kept = [pack for pack, row in cascade.measured.items() if not row.calls]
        if on_sent := compare(model, bar, analysis.headline, sent):
            return Split(cascade, compare(model, bar, analysis.headline, kept), on_sent)
    return None
