"""The reader's one question, and the code that picks and writes caveats from its answers."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from harness import Ask, Pack, Question, Reader
from harness.toolkit import mask_dates

from . import engine
from .handover import handed
from .packet import Caveat, Entry, Packet
from .rules import DEPENDS_ON, LIMIT
from .vocabulary import sounds_still, still_by_word_list

MOVES, STILL = "counts", "ignored"
_LEAD = "The entry was logged, "
NOTHING_MATTERS = "No caveat bears on this question."

EFFECT = Question(
    name="effect",
    instructions=(
        'Classify each billing entry as "real" or "no effect" (a test, draft, rejected or only '
        "for show)."
    ),
    choices=(MOVES, STILL),
    labels=("real", "no effect"),
    examples=tuple(
        (f"{_LEAD}{clause}.", choice)
        for clause, choice in (
            ("with the paperwork sent upstairs", MOVES),
            ("only to show a trainee the screen", STILL),
            ("but the account stays as it was", STILL),
            ("no longer a draft and now binding", MOVES),
            ("and nobody has objected to it", MOVES),
            ("approved at first and then thrown out", STILL),
            ("replacing a test entry that was dropped", MOVES),
            ("in a copy that feeds no real balance", STILL),
        )
    ),
)


@lru_cache(maxsize=4096)
def ask_text(clause: str) -> str:
    """A clause without its particulars, so that clauses which differ only in them are one."""
    plain = mask_dates(clause, "that day")
    plain = re.sub(r"\$ ?[0-9](?:[0-9,.]*[0-9])?", "that amount", plain)
    plain = re.sub(r"\b[A-Z]{1,6}-[0-9]+\b", "record R", plain)
    return f"{_LEAD}{plain}."


def by_word_list(ask: Ask) -> str:
    return STILL if sounds_still(ask.text.removeprefix(_LEAD)) else MOVES


def asks(pack: Pack[Packet]) -> list[Ask]:
    packet = pack.doc
    readable = engine.readable_streams(packet)
    return [
        Ask(entry.id, EFFECT, ask_text(entry.clause))
        for entry in packet.entries
        if entry.clause and entry.stream in readable and _needs_reading(packet, entry)
    ]


def _needs_reading(packet: Packet, entry: Entry) -> bool:
    if not engine.bears_on(packet, entry) or engine.is_wholly_after(packet, entry):
        return False
    # Once the caveats are fixed, only a late entry can be among them and have no effect.
    return packet.caveats is None or engine.is_late(packet, entry)


def answer(pack: Pack[Packet], readings: Mapping[str, str]) -> dict[str, Any]:
    packet = pack.doc
    still = {id for id, choice in readings.items() if choice == STILL}
    if packet.caveats is not None:
        return {"answer": _write(packet, packet.caveats, still)}
    # With no planted record the readings drive the fold too, so the station needs them.
    still |= still_by_word_list(packet) - readings.keys()
    return {"answer": _write(packet, handed(packet, still), still), "no_effect": sorted(still)}


def _write(packet: Packet, caveats: tuple[Caveat, ...], still: set[str]) -> str:
    """The caveats that matter, in the fullest form that fits."""
    entries = {entry.id: entry for entry in packet.entries}
    needed = DEPENDS_ON[packet.question]
    standing = {engine.withheld_anchor(packet, stream) for stream in needed}
    if "STATUS" in needed:
        standing.add(engine.open_anchor(packet))
    forms = []
    for caveat in caveats:
        entry = entries.get(caveat.anchor)
        if caveat.anchor in standing:
            forms.append((caveat.sentence, caveat.sentence, caveat.anchor))
        elif entry and entry.id not in still and _could_matter(packet, entry):
            forms.append(_forms(packet, entry))
    texts = [" ".join(form) for form in zip(*forms, strict=True)] or [NOTHING_MATTERS]
    return next((text for text in texts if len(text) <= LIMIT), texts[-1])


def _could_matter(packet: Packet, entry: Entry) -> bool:
    return engine.bears_on(packet, entry) and not engine.is_wholly_after(packet, entry)


def _forms(packet: Packet, entry: Entry) -> tuple[str, str, str]:
    if engine.is_late(packet, entry):
        when = f"took effect {entry.effective} but was only recorded {entry.recorded}"
        brief = "was recorded later"
    else:
        when = f"was on record but took effect only on {entry.effective}"
        brief = "took effect later"
    return f"{entry.id} {when}: {entry.act}.", f"{entry.id} {brief}.", entry.id


reader = Reader(asks=asks, answer=answer)
