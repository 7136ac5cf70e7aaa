"""The `whole` arm, which is shown the caveats and never the packet."""

import re

from harness import HardRuleError, Pack, whole_arm
from harness.toolkit import find_amounts

from .answer import Caveats
from .handover import handed
from .packet import Caveat, Packet
from .rules import KINDS, STATUSES, WRITING_RULES

TASK = "You write the caveats that go with an answer from an append-only billing log."
_LEAK = re.compile(rf"\b(?:{'|'.join((*KINDS, *STATUSES))}|(?i:(?:im)?material(?:ity)?))\b")


def briefing(packet: Packet, caveats: tuple[Caveat, ...]) -> str:
    """All that an arm is handed. The question names the subject."""
    listed = "\n".join(caveat.sentence for caveat in caveats) or "(none)"
    return f"Question: {packet.asked}\nAs-of date: {packet.as_of}\nCaveats:\n{listed}"


def check_for_leaks(packet: Packet, caveats: tuple[Caveat, ...], prompt: str) -> None:
    """Refuse a prompt that adds a kind, a flag, a status or an amount to the entries' own text."""
    texts = {entry.id: entry.text for entry in packet.entries}
    own = {caveat.sentence: texts.get(caveat.anchor, "") for caveat in caveats}
    for line in prompt.split("\n"):
        added = line.replace(own.get(line, ""), "", 1).replace(packet.subject, "")
        leaks = [added[a.start : a.end] for a in find_amounts(added)] + _LEAK.findall(added)
        if leaks:
            raise HardRuleError(f"the prompt would give away {leaks[0]!r}, so it was not sent")


def show(pack: Pack[Packet]) -> str:
    caveats = handed(pack.doc)
    text = briefing(pack.doc, caveats)
    check_for_leaks(pack.doc, caveats, f"{TASK}\n{WRITING_RULES}\n{text}")
    return text


WHOLE = whole_arm(
    Caveats,
    {"task": TASK, "rulebook": WRITING_RULES},
    show=show,
    # Room to restate a crowded pack, so that an over-long answer is cut and graded, not lost.
    max_tokens=520,
    about="one call a pack: the model picks the caveats and writes them",
)
