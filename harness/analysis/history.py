"""A run as the entries that the history keeps of it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from harness.analysis.arms import ArmResult
from harness.analysis.gathering import gather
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
    replies = sorted((c.key, c.digest) for row in arm.measured.values() for c in row.calls)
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
        corpus=info.corpus_digest if arm.paid else "",
        replies=digest(replies) if replies else "",
    )


def replaced_tries(info: KitInfo, arms: Sequence[ArmResult], history: Sequence[Entry]) -> int:
    """Paid results that were accepted, and that this run does not have.

    New replies to the same packs are a new try. New grades of the same replies, as after a label
    is corrected, are none. Nor are replies to other packs.
    """
    # A chain's replies move with its thresholds, and are its model's own. The labels also decide
    # whether an optional one is shown at all.
    chains = {arm.name for arm in info.arms if arm.first or arm.optional}
    past = defaultdict(list)
    for entry in history:
        if (entry.model or entry.usd != 0) and entry.arm not in chains:
            past[entry.model, entry.arm].append(entry)
    now, tries = {(arm.model, arm.name): arm for arm in arms if arm.measured}, 0
    for name, results in past.items():
        if name in now:
            results.append(_entry(info, now[name]))
        else:
            tries += 1
        for place, (before, after) in enumerate(pairwise(results), 1):
            seen = any(_same_replies(earlier, after) for earlier in results[:place])
            known = _signs(before) != (None, None) != _signs(after)
            if known and _same_packs(before, after) and not seen:
                tries += 1
    return tries


def _same_packs(a: Entry, b: Entry) -> bool:
    return a.packs == b.packs and (a.corpus == b.corpus or not (a.corpus and b.corpus))


def _same_replies(a: Entry, b: Entry) -> bool:
    return bool(a.replies and a.replies == b.replies) or _signs(a) == _signs(b)


def _signs(entry: Entry) -> tuple[object, ...]:
    """What new replies would move, and a new price would not. A log may have only a score."""
    usage = entry.tokens, entry.p50_ms, entry.p95_ms, entry.date
    return usage if any(usage) else (entry.right, entry.score)
