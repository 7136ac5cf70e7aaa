"""A run as the entries that the history keeps of it."""

from harness.analysis.arms import ArmResult, gather
from harness.core.files import digest
from harness.records.header import KitInfo
from harness.records.history import Entry
from harness.records.runs import KitRun


def entries(run: KitRun) -> list[Entry]:
    return [_entry(run.info, arm) for arm in gather(run) if arm.measured]


def _entry(info: KitInfo, arm: ArmResult) -> Entry:
    cost, score = arm.cost, arm.score
    results = [
        [pack, row.input, row.result, [(call.key, call.digest) for call in row.calls]]
        for pack, row in sorted(arm.measured.items())
    ]
    return Entry(
        kit=info.name,
        model=arm.model,
        arm=arm.name,
        measure=info.measures[0].name,
        right=score.right if score else None,
        total=score.total if score else None,
        packs=len(arm.measured),
        hits=sum(bool(row.hits) for row in arm.measured.values()),
        usd=0.0 if cost is None else None if cost.usd is None else round(cost.usd, 9),
        tokens=cost.tokens if cost and cost.tokens else None,
        p50_ms=cost.p50_ms if cost else None,
        p95_ms=cost.p95_ms if cost else None,
        date=cost.last_date if cost else "",
        result=digest(results),
    )
