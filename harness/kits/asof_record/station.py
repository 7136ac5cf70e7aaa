"""Code's part of an answer: refusals, the figure, and the cut."""

from collections.abc import Mapping
from typing import Any

from harness import Pack

from .engine import Outcome, verdict, work_out
from .handover import handed
from .packet import Caveat, Packet
from .rules import ANSWERED, LIMIT
from .tokens import cut
from .vocabulary import still_by_word_list


def refuse(pack: Pack[Packet]) -> dict[str, Any] | None:
    ruling = verdict(pack.doc)
    return None if ruling == ANSWERED else {**Outcome(ruling).fields(), "answer": ""}


def caveats_behind(packet: Packet, answer: Mapping[str, Any]) -> tuple[Caveat, ...]:
    """The caveats that this answer was written from."""
    return handed(packet, answer.get("no_effect"))


def station(pack: Pack[Packet], raw: Mapping[str, Any]) -> dict[str, Any]:
    packet, text = pack.doc, raw["answer"]
    anchors = tuple(caveat.anchor for caveat in caveats_behind(packet, raw))
    written = {"answer": cut(text, packet.as_of, anchors), "over_long": len(text) > LIMIT}
    if packet.caveats is not None:
        return written  # The planted record supplies the rest.
    still = set(raw.get("no_effect", still_by_word_list(packet)))
    return {**work_out(packet, still).fields(), **written, "no_effect": sorted(still)}


def evidence(pack: Pack[Packet], answer: Mapping[str, Any]) -> list[str]:
    """The text of each entry behind a material caveat."""
    material = {anchor.upper() for anchor in answer.get("material") or ()}
    return [entry.text for entry in pack.doc.entries if entry.id in material]


def notes(pack: Pack[Packet]) -> list[str]:
    return [entry.clause for entry in pack.doc.entries]
