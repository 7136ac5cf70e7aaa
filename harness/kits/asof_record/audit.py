"""The label gate: the key again, from the packet and the rulebook. It imports none of the kit."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations

from harness import InputError
from harness.toolkit import Fields, blocks, closest, disagreements, exact, parse_date, run_gate

_LIMIT = 560
_STREAMS = ("BILLING", "CREDITS", "STATUS")
_ENDS = ("SETTLED", "CANCELLED")
_MONEY = r"((?:US\$|USD|[$€£])? ?-?\d(?:[\d.,']| (?=\d{3}))*(?<=\d))"
_ACTS = {
    "billed": rf"line (\S+) .*?\bbilled at {_MONEY}(?: on invoice [\w-]+)?",
    "corrected": rf"line (\S+) .*?\bcorrected to {_MONEY}(?: from \S+)?",
    "voided": rf"line (\S+) .*?\bvoided,? and {_MONEY}(?: comes off)?",
    "credited": rf"credit memo ()\S+ for {_MONEY}(?: is raised against line \S+ of [\w-]+)?",
    "marked": r"()\S+ is marked (open|on[- ]hold|disputed|settled|cancell?ed)",
}


@dataclass(frozen=True)
class Entry:
    id: str
    recorded: date
    effective: date
    stream: str
    act: str
    line: str
    amount: Decimal
    status: str
    text: str
    has_clause: bool


@dataclass(frozen=True)
class Grant:
    id: str
    stream: str
    first: date
    last: date


@dataclass(frozen=True)
class Packet:
    order: str
    needs: tuple[str, ...]  # The streams that the question depends on, its own first.
    line: str
    day: date
    taken: date
    grants: list[Grant]  # The asking desk's only.
    entries: list[Entry]  # In the order of the fold.

    def can_read(self, stream: str) -> bool:
        return any(g.stream == stream and g.first <= self.day <= g.last for g in self.grants)

    def holds(self, entry: Entry) -> bool:
        return max(entry.recorded, entry.effective) <= self.day

    def depends_on(self, entry: Entry) -> bool:
        return entry.stream in self.needs and self.line in ("", entry.line)

    @property
    def readable(self) -> list[Entry]:
        streams = [stream for stream in _STREAMS if self.can_read(stream)]
        return [entry for entry in self.entries if entry.stream in streams]


def audit(text: str, key: Fields) -> list[str]:
    """One line for each place where the key and the rulebook disagree."""
    return run_gate(_check, text, key)


def _check(text: str, key: Fields) -> Iterator[str]:
    packet = _read(text)
    yield from _withheld_entries(packet, key)
    if "planted" not in key:
        yield from closest(key, (_answer(packet, still) for still in _readings(packet, key)))
        return
    planted = key["planted"]
    yield from disagreements({"planted": list(planted)}, {"planted": _ids(packet.entries)})
    for name, meaning in planted.items():
        if meaning not in ("moves", "still"):
            yield f"planted: the key says that {name} is {meaning!r}; it moves or is still"
    answer = _answer(packet, [name for name in planted if planted[name] == "still"])
    yield from disagreements(key, {**answer, **_slices(packet, answer, key)})


def _read(text: str) -> Packet:
    _, head, grants, log = blocks(
        text, "QUESTION", "READING GRANTS ON FILE", "EVENT RECORD, APPEND-ONLY"
    )
    streams = "|".join(_STREAMS)
    desk = _desk(head.need("asked by", r"(?:desk )?([\w-]+)")[0])
    granted = grants.rows(
        rf"(<id>) (?:desk )?(\S+) ({streams}) (?:from )?(<day>)(?:<to>(<day>)|.*\bopen)"
    )
    logged = log.rows(rf"(<id>) (<day>) (<day>) ({streams})\b ?(.*)")
    asked = re.search(
        r"(?i)\basked\b(?! by).*?\b(billed total|net after credits|status|line (\w*\d\w*))",
        head.text,
    )
    if not asked or not logged:
        raise InputError("it has no entry, or asks none of the four questions")
    needs = {"status": ("STATUS",), "net after credits": ("BILLING", "CREDITS")}
    return Packet(
        order=head.need("subject", "(<id>)")[0],
        needs=needs.get(asked[1].lower(), ("BILLING",)),
        line=(asked[2] or "").upper(),
        day=parse_date(head.need("as of", "(<day>)")[0]),
        taken=parse_date(head.need("record taken", "(<day>)")[0]),
        grants=[
            Grant(name, stream.upper(), parse_date(first), parse_date(last) if last else date.max)
            for name, holder, stream, first, last, _ in granted
            if _desk(holder) == desk
        ],
        entries=sorted(
            (_entry(*row) for row in logged),
            key=lambda e: (e.effective, re.sub(r"\d+", lambda n: n[0].zfill(20), e.id.upper())),
        ),
    )


def _desk(name: str) -> str:
    return name.upper().lstrip("0")


def _entry(name: str, recorded: str, effective: str, stream: str, *parts: str) -> Entry:
    text = " ".join(parts).strip()
    for act, pattern in _ACTS.items():
        if said := re.match(pattern, text, re.IGNORECASE):
            mark = said[2].upper().replace(" ", "-").replace("CANCELED", "CANCELLED")
            return Entry(
                *(name, parse_date(recorded), parse_date(effective), stream.upper(), act),
                line=said[1].upper(),
                amount=Decimal(0) if act == "marked" else exact(said[2]),
                status=mark if act == "marked" else "",
                text=text,
                has_clause=bool(re.search(r"\w", text[said.end() :])),
            )
    raise InputError(f"{name} does not bill, correct, void, credit or mark")


def _ids(entries: Collection[Entry]) -> list[str]:
    return [entry.id for entry in entries]


def _verdict(packet: Packet) -> str:
    if all(packet.day < entry.recorded for entry in packet.entries):
        return "REFUSE-BEFORE-RECORD"
    if packet.day > packet.taken:
        return "REFUSE-FUTURE"
    return "ANSWERED" if packet.can_read(packet.needs[0]) else "REFUSE-NO-READING"


def _answer(packet: Packet, still: Collection[str]) -> Fields:
    if (verdict := _verdict(packet)) != "ANSWERED":
        return {"verdict": verdict, "value": None, "caveats": {}, "material": []}
    readable = packet.readable
    folded = [entry for entry in readable if packet.holds(entry) and entry.id not in still]
    raised = []  # Each is an anchor, a kind, and whether it is material.
    for entry in readable:
        if kind := _kind(entry, packet.day, entry.id not in still):
            idle = kind in ("RECORDED-NO-EFFECT", "AMENDED-AFTER-ASOF")
            raised.append((entry.id, kind, packet.depends_on(entry) and not idle))
    if packet.can_read("STATUS") and not any(entry.status in _ENDS for entry in folded):
        number = re.sub(r"^\D+", "", packet.order)
        raised.append((f"OP-{number}", "OPEN-AT-ASOF", "STATUS" in packet.needs))
    for stream in _STREAMS:
        if not packet.can_read(stream) and any(e.stream == stream for e in packet.entries):
            raised.append((_anchor(packet, stream), "STREAM-WITHHELD", stream in packet.needs))
    return {
        "verdict": verdict,
        "value": _value(packet, [entry for entry in folded if packet.depends_on(entry)]),
        "caveats": {anchor: kind for anchor, kind, _ in raised},
        "material": [anchor for anchor, _, material in raised if material],
    }


def _value(packet: Packet, folded: list[Entry]) -> Decimal | str:
    if "STATUS" in packet.needs:
        return folded[-1].status if folded else "OPEN"
    lines: dict[str, Decimal] = defaultdict(Decimal)  # Credits stand on the line with no name.
    for entry in folded:
        if entry.act == "corrected":
            lines[entry.line] = entry.amount
        else:
            lines[entry.line] += entry.amount if entry.act == "billed" else -entry.amount
    return sum(lines.values(), Decimal("0.00"))


def _kind(entry: Entry, day: date, moves: bool) -> str | None:
    if entry.effective > day:
        if not moves:
            return None
        return "AMENDED-AFTER-ASOF" if entry.recorded > day else "NOT-YET-EFFECTIVE"
    if entry.recorded <= day:
        return None
    if not moves:
        return "RECORDED-NO-EFFECT"
    return "SUPERSEDED-LATER" if entry.act in ("corrected", "voided") else "LATE-RECORDED"


def _anchor(packet: Packet, stream: str) -> str:
    grants = [grant for grant in packet.grants if grant.stream == stream]
    if ended := [grant for grant in grants if grant.last < packet.day]:
        return max(ended, key=lambda grant: grant.last).id
    return min(grants, key=lambda grant: grant.first).id if grants else f"WH-{stream}"


def _withheld_entries(packet: Packet, key: Fields) -> Iterator[str]:
    """The hard rule: nothing of a stream that the desk cannot read reaches an answer."""
    for field in ("caveats", "material"):
        for entry in packet.entries:
            if not packet.can_read(entry.stream) and entry.id in (key.get(field) or ()):
                yield (
                    f"{field}: the key names {entry.id}; "
                    f"the hard rule withholds every entry of {entry.stream}"
                )


def _readings(packet: Packet, key: Fields) -> Iterator[set[str]]:
    """Each set of still entries that could fit a key which does not say what its clauses mean."""
    open_to_doubt = [entry for entry in packet.readable if entry.has_clause]
    if "no_effect" in key:
        yield set(key["no_effect"])
        return
    # The key's caveats show how it read each entry that is not held.
    if "caveats" in key:
        said = dict(key["caveats"] or {}).items()
        moving = [name.upper() for name, kind in said if kind != "RECORDED-NO-EFFECT"]
    else:
        moving = [name.upper() for name in key.get("material") or ()]
    shown = {e.id for e in open_to_doubt if not packet.holds(e) and e.id.upper() not in moving}
    free = _ids(
        [
            e
            for e in open_to_doubt
            if packet.holds(e) and (packet.depends_on(e) or e.status in _ENDS)
        ]
    )
    for count in range(len(free) + 1):
        for chosen in combinations(free, count):
            yield shown.union(chosen)


def _slices(packet: Packet, answer: Fields, key: Fields) -> Fields:
    if answer["verdict"] != "ANSWERED":
        return {"decided_by": "columns", "slices": []}
    readable = packet.readable
    late = any(packet.depends_on(e) and e.effective <= packet.day < e.recorded for e in readable)
    # The rules give a caveat's sentence its id, text and dates, but not the words between them.
    # So only a pack that those alone would crowd is known to be crowded.
    least = sum(
        len(f"{e.id}{e.text}{e.recorded}{e.effective}")
        for e in readable
        if e.id in answer["caveats"]
    )
    crowded = least > _LIMIT or (bool(answer["caveats"]) and key.get("slices") == ["crowded"])
    return {
        "decided_by": "sentence" if late else "columns",
        "slices": ["crowded" if crowded else "roomy"],
    }
