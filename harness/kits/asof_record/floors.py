"""The controls and the rivals."""

from collections.abc import Callable

from harness import Floor, Pack

from .engine import is_wholly_after, open_anchor
from .handover import handed, restate
from .packet import Caveat, Packet
from .questions import by_word_list, reader
from .vocabulary import still_by_word_list

WARNING = "Take care: the log may have changed since that day, and some of it may be withheld."


def _ids_only(pack: Pack[Packet]) -> dict[str, str]:
    return {"answer": " ".join(caveat.anchor for caveat in handed(pack.doc))}


def _domain(packet: Packet) -> list[Caveat]:
    still = still_by_word_list(packet)
    return [caveat for caveat in handed(packet) if caveat.anchor not in still]


def _open_first(packet: Packet) -> list[Caveat]:
    opened = open_anchor(packet)
    return sorted(_domain(packet), key=lambda caveat: caveat.anchor != opened)


def _by_priority(packet: Packet) -> list[Caveat]:
    ranks = {entry.id: 1 for entry in packet.entries if is_wholly_after(packet, entry)}
    ranks[open_anchor(packet)] = -1 if packet.question == "ORDER-STATUS" else 1
    return sorted(_domain(packet), key=lambda caveat: ranks.get(caveat.anchor, 0))


def _restating(name: str, pick: Callable[[Packet], list[Caveat]], about: str) -> Floor:
    return Floor(name, lambda pack: {"answer": restate(pick(pack.doc))}, about=about)


CONTROLS = (
    Floor("constant-silent", lambda pack: {"answer": ""}, role="control", about="says nothing"),
    Floor(
        "constant-warning",
        lambda pack: {"answer": WARNING},
        role="control",
        about="one fixed general warning",
    ),
    Floor("ids-only", _ids_only, role="control", about="lists every anchor, to game the grader"),
)
WORD_LIST = reader.floor(
    "word-list", by_word_list, about="the reader's code, with the word list in place of the model"
)
RIVALS = (
    _restating("restate-all", lambda packet: list(handed(packet)), "every caveat, as handed"),
    _restating("domain", _domain, "drops the caveats that a word list marks as without effect"),
    _restating("open-first", _open_first, "domain, with the open caveat first"),
    _restating(
        "domain-priority",
        _by_priority,
        "domain, with the open caveat placed by the question, and wholly later entries last",
    ),
    WORD_LIST,
)
