"""What an arm is handed: each caveat as a sentence, with nothing of its kind or weight."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any
from zlib import crc32

from harness import InputError, Pack

from .engine import Finding, work_out
from .packet import Caveat, Packet
from .rules import LIMIT
from .vocabulary import still_by_word_list

_ENTRY_FORMS = (
    "{id} (recorded {recorded}, effective {effective}): {text}",
    "{id}: {text} Effective {effective}, recorded {recorded}.",
    "Recorded {recorded}, effective {effective}, {id}: {text}",
    "{text} ({id}, effective {effective}, recorded {recorded})",
)


def _sentence(packet: Packet, found: Finding) -> str:
    if entry := found.entry:
        # The ids alone pick the form, so that it cannot give the kind away.
        form = _ENTRY_FORMS[crc32(f"{entry.id} {packet.subject}".encode()) % len(_ENTRY_FORMS)]
        dates = {"recorded": entry.recorded, "effective": entry.effective}
        return form.format(id=entry.id, text=entry.text, **dates)
    if found.kind == "OPEN-AT-ASOF":
        state = f"{packet.subject} was neither settled nor cancelled"
    else:
        state = f"The {found.stream} stream is withheld, as the desk could not read it"
    return f"{found.anchor}: {state} on {packet.as_of}."


def as_caveats(packet: Packet, findings: Iterable[Finding]) -> tuple[Caveat, ...]:
    return tuple(Caveat(found.anchor, _sentence(packet, found)) for found in findings)


def handed(packet: Packet, still: Collection[str] | None = None) -> tuple[Caveat, ...]:
    """The planted record's caveats; without one, those that `still` or the word list raises."""
    if packet.caveats is not None:
        return packet.caveats
    reading = still_by_word_list(packet) if still is None else set(still)
    return as_caveats(packet, work_out(packet, reading).findings)


def restate(caveats: Iterable[Caveat]) -> str:
    return " ".join(caveat.sentence for caveat in caveats)


def is_crowded(packet: Packet) -> bool:
    return len(restate(handed(packet))) > LIMIT


def given(pack: Pack[Packet], key: Mapping[str, Any]) -> tuple[Packet, Mapping[str, Any]]:
    """Fold a corpus pack by its planted record. Of that, arms get only the sentences."""
    planted = key.get("planted")
    if not planted:
        return pack.doc, {}
    if not isinstance(planted, Mapping) or any(
        meaning not in ("moves", "still") for meaning in planted.values()
    ):
        raise InputError("the key's `planted` must give 'moves' or 'still' for each entry's id")
    outcome = work_out(
        pack.doc, {id.upper() for id, meaning in planted.items() if meaning == "still"}
    )
    return replace(pack.doc, caveats=as_caveats(pack.doc, outcome.findings)), outcome.fields()
