"""The table that a chain is fitted from, out of the graded rows of its stages."""

from collections.abc import Callable, Iterable, Sequence

from harness.analysis.arms import ArmResult, awaiting_labels
from harness.analysis.gathering import gather
from harness.analysis.measures import ratio_of
from harness.analysis.sequential import buying_order
from harness.core.routing import Signal
from harness.records.rows import Row
from harness.records.runs import KitRun
from harness.stats.routing import HeldOut, Outcome


def held_out(run: KitRun, names: Sequence[str], signal: Callable[[Row], Signal]) -> HeldOut | None:
    """The packs that every stage has a result for. None while a stage has no score."""
    info, arms = run.info, {arm.name: arm for arm in gather(run) if arm.scored}
    if not arms.keys() >= {*names}:
        return None
    stages, last = [arms[name] for name in names], arms[names[-1]]
    graded = {p for p, row in last.measured.items() if row.checks}
    graded.intersection_update(*(arm.measured for arm in stages))
    common = graded.intersection(*(arm.worth for arm in stages))
    waiting = awaiting_labels(stages[1:])
    common = set() if waiting else common | last.unlabelled.ties
    # A failed call at the end says nothing of when that stage helps.
    packs = {p: last.measured[p].cluster for p in common if last.measured[p].status != "failed"}
    return HeldOut(
        clusters=buying_order(packs, 0),
        arms={arm.name: _outcomes(arm, packs, signal) for arm in stages},
        in_dollars=bool(info.stakes),
        # A score takes a full key.
        ratio=ratio_of(info.measures[0]) if info.sampled is None else None,
        margin=info.margin,
        others=sorted(graded - packs.keys()),
        unlabelled=len(waiting),
    )


def _outcomes(
    arm: ArmResult, packs: Iterable[str], signal: Callable[[Row], Signal]
) -> dict[str, Outcome]:
    return {
        pack: Outcome(
            signal=signal(arm.measured[pack]),
            worth=arm.worth[pack],
            usd=arm.cost_on([pack]).a_pack if arm.measured[pack].calls else 0.0,
            counts=arm.headline[pack].counts if pack in arm.headline else (),
            calls=int(arm.paid),
        )
        for pack in packs
    }
