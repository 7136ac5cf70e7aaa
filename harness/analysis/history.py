"""A run as the entries that the history keeps of it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from harness.analysis.arms import ArmResult, gather
from harness.core.files import digest
from harness.records.header import KitInfo
from harness.records.history import Entry
from harness.records.runs import KitRun


def entries(run: KitRun) -> list[Entry]:
    return [_entry(run.info, arm, _digest(arm)) for arm in gather(run) if arm.measured]


def _digest(arm: ArmResult) -> str:
    results = [
        [pack, row.input, row.result, [(call.key, call.digest) for call in row.calls]]
        for pack, row in sorted(arm.measured.items())
    ]
    return digest(results)


def _entry(info: KitInfo, arm: ArmResult, result: str = "") -> Entry:
    cost, score = arm.cost, arm.score
    count = score.count if score else None
    usd = cost.usd if cost else 0.0
    return Entry(
        kit=info.name,
        model=arm.model,
        arm=arm.name,
        measure=info.measures[0].name,
        right=count.right if count else None,
        total=count.total if count else None,
        score=round(score.rate, 6) if score and not count else None,
        packs=len(arm.measured),
        hits=sum(bool(row.hits) for row in arm.measured.values()),
        usd=None if usd is None else round(usd, 9),
        tokens=cost.tokens if cost and cost.tokens else None,
        p50_ms=cost.latency_ms(50) if cost else None,
        p95_ms=cost.latency_ms(95) if cost else None,
        date=cost.last_date if cost else "",
        result=result,
    )


def replaced_tries(info: KitInfo, arms: Sequence[ArmResult], history: Sequence[Entry]) -> int:
    """Paid results that were accepted, and that this run does not have.

    New replies to as many packs are a new try. New grades of the same replies are none, and nor
    are replies to more packs.
    """
    past = defaultdict(list)
    for entry in history:
        if entry.model or entry.usd != 0:
            past[entry.model, entry.arm].append(entry)
    now, tries = {(arm.model, arm.name): arm for arm in arms if arm.measured}, 0
    for name, results in past.items():
        if name in now and now[name].info.first:
            continue  # A cascade's replies move with its threshold, and are its model's own.
        if name in now:
            results.append(_entry(info, now[name]))
        else:
            tries += 1
        seen = {_replies(results[0])}
        for before, after in pairwise(results):
            known = _replies(before) != (None, None) != _replies(after)
            if known and after.packs == before.packs and _replies(after) not in seen:
                tries += 1
            seen.add(_replies(after))
    return tries


def _replies(entry: Entry) -> tuple[object, ...]:
    """What tells one set of replies from another. Answers made elsewhere may have only a score."""
    usage = entry.tokens, entry.p50_ms, entry.p95_ms, entry.date
    return usage if any(usage) else (entry.right, entry.score)
