"""What a log shows of a shipped arm, against what its card promised."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from harness.core.kit import Kit
from harness.core.pack import Answer
from harness.errors import InputError
from harness.run.saving.card import Card
from harness.serving.log import Against, Entry, Log
from harness.serving.promise import Promise
from harness.stats.alarm import first_alarm
from harness.stats.intervals import wilson_of_rate


@dataclass(frozen=True, kw_only=True)
class Gauge:
    """A share of all rows that should stay low. None is not measured, or not promised."""

    share: float | None
    # The rows that it stands on, and those of them that count against it.
    rows: int
    flagged: Sequence[Entry]
    expected: float | None = None
    limit: float | None
    # The row at which its alarm rang.
    alarm: Entry | None


@dataclass(frozen=True)
class Watch:
    card: Card
    log: Log
    # Those of the card's own saved version.
    entries: Sequence[Entry]
    passed_on: Gauge
    unfamiliar: Gauge
    # A free answer that is not the next stage's, and one that is not the label.
    changed: Gauge
    wrong: Gauge
    usd_per_row: float | None
    audit_usd: float | None

    @property
    def gauges(self) -> dict[str, Gauge]:
        return {name: part for name, part in vars(self).items() if isinstance(part, Gauge)}

    @property
    def alarms(self) -> dict[str, Entry]:
        return {name: gauge.alarm for name, gauge in self.gauges.items() if gauge.alarm}

    @property
    def waiting(self) -> list[Entry]:
        """Audited rows that have neither the next stage's answer nor a label."""
        second = self.log.second
        audited = (entry for entry in self.entries if entry.audited)
        return [e for e in audited if not (second(e, "answer") or second(e, "label"))]


def own_entries(log: Log, saved: str) -> list[Entry]:
    if not (entries := [entry for entry in log.entries if entry.saved == saved]):
        cause = "every row here was answered by another saved version; watch it with that one"
        raise InputError(cause, file=log.file)
    return entries


def watched(promise: Promise, log: Log) -> Watch:
    kit, card, entries = promise.kit, promise.card, own_entries(log, promise.saved)
    passed = None if card.free_share is None else max(0.0, 1 - card.free_share)
    most_passed = None if passed is None else wilson_of_rate(passed, card.rows).high
    asked = [e for e in entries if e.is_free and e.audited and log.second(e, "answer")]
    usd = _total([e.usd for e in entries if not e.is_free], card.next_usd)
    return Watch(
        card,
        log,
        entries,
        passed_on=_counted(entries, [not e.is_free for e in entries], passed, most_passed),
        unfamiliar=_counted(
            entries, [e.unfamiliar for e in entries], card.unfamiliar_share, card.max_unfamiliar
        ),
        changed=_audited(kit, log, entries, "answer", card.max_disagreement),
        wrong=_audited(kit, log, entries, "label", card.max_wrong),
        usd_per_row=None if usd is None else usd / len(entries),
        audit_usd=_total([e.audit_usd for e in asked], card.next_usd),
    )


def _total(costs: Sequence[float | None], usual: float | None) -> float | None:
    """A call that was made elsewhere is taken at the price that the next stage was graded at."""
    known = [usd for usd in (usual if usd is None else usd for usd in costs) if usd is not None]
    return fsum(known) if len(known) == len(costs) else None


def _counted(
    entries: Sequence[Entry], events: Sequence[bool], expected: float | None, limit: float | None
) -> Gauge:
    return Gauge(
        share=sum(events) / len(events),
        rows=len(events),
        flagged=[entry for entry, event in zip(entries, events, strict=True) if event],
        expected=expected,
        limit=limit,
        alarm=_alarm(entries, events, limit),
    )


def _audited(
    kit: Kit, log: Log, entries: Sequence[Entry], against: Against, limit: float | None
) -> Gauge:
    """The limit is a share of all rows, so an audited row that was passed on counts as unchanged.

    To the alarm, so does one that nobody has checked. Then no choice of which rows to label, such
    as only those complained of, can ring it falsely. The share shown stands on checked rows alone.
    """
    audited = [entry for entry in entries if entry.audited]
    events = [differs(kit, entry.free_answer, log.second(entry, against)) for entry in audited]
    checked = sum(1 for entry in audited if entry.is_free and log.second(entry, against))
    free_share = sum(entry.is_free for entry in entries) / len(entries)
    return Gauge(
        share=free_share * sum(events) / checked if checked else None,
        rows=checked,
        flagged=[entry for entry, event in zip(audited, events, strict=True) if event],
        limit=limit,
        alarm=_alarm(audited, events, limit),
    )


def _alarm(entries: Sequence[Entry], events: Sequence[bool], limit: float | None) -> Entry | None:
    row = first_alarm(events, limit) if limit else None
    return entries[row - 1] if row else None


def differs(kit: Kit, free: Answer | None, second: Answer | None) -> bool:
    """Whether any graded field that the second answer gives is another, as a key would have it."""
    if free is None or second is None:
        return False
    return any(
        not graded.same(free.get(graded.name), second[graded.name], graded.kind)
        for graded in kit.graded
        if graded.name in second and not graded.secondary
    )
