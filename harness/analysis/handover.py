"""The table that a cascade is fitted from, out of the graded rows of its arms."""

from collections.abc import Iterable

from harness.analysis.arms import ArmResult, gather
from harness.analysis.costs import cost_of
from harness.analysis.measures import ratio_of
from harness.analysis.sequential import buying_order
from harness.records.header import KitInfo
from harness.records.runs import KitRun
from harness.stats.cascade import HeldOut, Outcome


def held_out(run: KitRun, first: str, then: str) -> HeldOut | None:
    """The packs that both arms have a result for. None while the paid arm has no score."""
    info, arms = run.info, {arm.name: arm for arm in gather(run)}
    if len(arms) < 2 or not arms[then].scored:
        return None
    floor, paid = arms[first], arms[then]
    both = floor.headline.keys() & paid.headline.keys() & paid.worth.keys()
    both = set() if paid.waiting else both | paid.unlabelled.ties
    # A failed call says nothing of when the model helps.
    packs = {p: floor.measured[p].cluster for p in both if paid.measured[p].status != "failed"}
    return HeldOut(
        clusters=buying_order(packs, 0),
        arms={arm.name: _outcomes(info, arm, packs) for arm in (floor, paid)},
        in_dollars=bool(info.stakes),
        # A score takes a full key.
        ratio=ratio_of(info.measures[0]) if info.sampled is None else None,
        margin=0.0 if info.stakes else info.margin,
    )


def _outcomes(info: KitInfo, arm: ArmResult, packs: Iterable[str]) -> dict[str, Outcome]:
    return {
        pack: Outcome(
            confidence=arm.measured[pack].confidence,
            worth=arm.worth[pack],
            usd=cost_of(info, arm.model, [arm.measured[pack]]).a_pack if arm.paid else 0.0,
            counts=arm.headline[pack].counts if pack in arm.headline else (),
        )
        for pack in packs
    }
