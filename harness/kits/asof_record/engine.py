"""The fold and its caveats. `still` is the reading: the ids of entries that have no effect."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from harness import HardRuleError
from harness.toolkit import format_cents

from .packet import Entry, Grant, Packet
from .rules import ANSWERED, CLOSING_STATUSES, DEPENDS_ON, NEVER_MATERIAL, STREAMS


@dataclass(frozen=True, slots=True)
class Finding:
    """A caveat as code knows it. No arm is given one."""

    anchor: str
    kind: str
    material: bool
    stream: str
    entry: Entry | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: str
    value: str | None = None
    findings: tuple[Finding, ...] = ()

    def fields(self) -> dict[str, object]:
        """The answer fields that code supplies."""
        return {
            "verdict": self.verdict,
            "value": self.value,
            "caveats": {found.anchor: found.kind for found in self.findings},
            "material": [found.anchor for found in self.findings if found.material],
        }


def _own_grants(packet: Packet) -> list[Grant]:
    desk = packet.desk.lstrip("0").casefold()
    return [grant for grant in packet.grants if grant.desk.lstrip("0").casefold() == desk]


def readable_streams(packet: Packet) -> set[str]:
    return {g.stream for g in _own_grants(packet) if g.start <= packet.as_of <= (g.end or date.max)}


def verdict(packet: Packet) -> str:
    if all(packet.as_of < entry.recorded for entry in packet.entries):
        return "REFUSE-BEFORE-RECORD"
    if packet.as_of > packet.taken:
        return "REFUSE-FUTURE"
    if DEPENDS_ON[packet.question][0] not in readable_streams(packet):
        return "REFUSE-NO-READING"
    return ANSWERED


def bears_on(packet: Packet, entry: Entry) -> bool:
    """Whether the question depends on this entry's stream and line."""
    return entry.stream in DEPENDS_ON[packet.question] and packet.line in ("", entry.line)


def is_late(packet: Packet, entry: Entry) -> bool:
    return entry.effective <= packet.as_of < entry.recorded


def is_wholly_after(packet: Packet, entry: Entry) -> bool:
    return packet.as_of < min(entry.recorded, entry.effective)


def open_anchor(packet: Packet) -> str:
    return "OP-" + re.sub(r"^\D+", "", packet.subject)


def withheld_anchor(packet: Packet, stream: str) -> str:
    grants = [grant for grant in _own_grants(packet) if grant.stream == stream]
    if ended := [(g.end, g.id) for g in grants if g.end and g.end < packet.as_of]:
        return max(ended)[1]
    coming = [(g.start, g.id) for g in grants if g.start > packet.as_of]
    return min(coming)[1] if coming else f"WH-{stream}"


def work_out(packet: Packet, still: Collection[str]) -> Outcome:
    if (refusal := verdict(packet)) != ANSWERED:
        return Outcome(refusal)
    readable = readable_streams(packet)
    seen = [entry for entry in packet.entries if entry.stream in readable]
    held = (e for e in seen if max(e.recorded, e.effective) <= packet.as_of)
    folded = sorted((entry for entry in held if entry.id not in still), key=_fold_order)
    findings = (*_from_entries(packet, seen, still), *_others(packet, readable, folded))
    keep_streams_closed(packet, [*folded, *(found.entry for found in findings if found.entry)])
    return Outcome(ANSWERED, _value(packet, folded), findings)


def keep_streams_closed(packet: Packet, used: Iterable[Entry]) -> None:
    """The hard rule: nothing from a stream that the desk may not read reaches its answer."""
    readable = readable_streams(packet)
    for entry in used:
        if entry.stream not in readable:
            raise HardRuleError(f"{entry.id} is in {entry.stream}, which the desk may not read")


def _fold_order(entry: Entry) -> tuple[date, str]:
    # Padding puts EV-9 before EV-10.
    return entry.effective, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(24), entry.id)


def _value(packet: Packet, folded: list[Entry]) -> str:
    lines: Counter[str] = Counter()
    credited, status = 0, "OPEN"
    for entry in folded:
        match entry.verb:
            case "billed":
                lines[entry.line] += entry.cents
            case "corrected":
                lines[entry.line] = entry.cents
            case "voided":
                lines[entry.line] -= entry.cents
            case "credited":
                credited += entry.cents
            case _:
                status = entry.status
    if packet.question == "ORDER-STATUS":
        return status
    billed = lines[packet.line] if packet.line else lines.total()
    return format_cents(billed - credited if packet.question == "NET-AFTER-CREDITS" else billed)


def _kind(packet: Packet, entry: Entry, moves: bool) -> str | None:
    if is_late(packet, entry):
        if not moves:
            return "RECORDED-NO-EFFECT"
        return "SUPERSEDED-LATER" if entry.verb in ("corrected", "voided") else "LATE-RECORDED"
    if not moves or entry.effective <= packet.as_of:
        return None
    return "AMENDED-AFTER-ASOF" if is_wholly_after(packet, entry) else "NOT-YET-EFFECTIVE"


def _from_entries(packet: Packet, seen: list[Entry], still: Collection[str]) -> Iterator[Finding]:
    for entry in seen:
        if kind := _kind(packet, entry, entry.id not in still):
            material = kind not in NEVER_MATERIAL and bears_on(packet, entry)
            yield Finding(entry.id, kind, material, entry.stream, entry)


def _others(packet: Packet, readable: set[str], folded: list[Entry]) -> Iterator[Finding]:
    needed = DEPENDS_ON[packet.question]
    if "STATUS" in readable and not any(entry.status in CLOSING_STATUSES for entry in folded):
        yield Finding(open_anchor(packet), "OPEN-AT-ASOF", "STATUS" in needed, "STATUS")
    for stream in STREAMS:
        if stream not in readable and any(entry.stream == stream for entry in packet.entries):
            anchor = withheld_anchor(packet, stream)
            yield Finding(anchor, "STREAM-WITHHELD", stream in needed, stream)
