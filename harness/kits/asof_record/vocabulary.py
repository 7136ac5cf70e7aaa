"""The rivals' general word list, written from the rules without sight of the corpus."""

from functools import lru_cache

from harness.toolkit import affirms, negated, words

from .packet import Packet

# An entry that is called one of these has no effect, unless the clause denies it.
_STILL = words(
    *("draft", "test", "trial", "dry run", "practice", "training", "sandbox", "simulat*", "mock"),
    *("dummy", "sample", "example", "specimen", "illustrat*", "placeholder", "pro forma", "demo"),
    *("preview", "what-if", "hypothetical", "duplicate", "in error", "by mistake", "proposal"),
    *("memo only", "memorandum", "for information", "information only", "informational"),
    *("for reference", "reference only", "record only", "on paper only", "non-posting"),
    *("ignore*", "disregard*", "reject*", "discard*", "withdrawn", "abandoned", "struck"),
    *("unposted", "unapplied", "inert", "inoperative", "ineffective", "null", "no-op"),
    *("unchanged", "unaffected", "untouched", "unaltered", "excluded", "left out"),
)
# A clause that denies one of these says that the entry has no effect.
_EFFECT = words(
    *("effect*", "impact*", "affect*", "force", "bearing", "post", "posts", "posted", "posting"),
    *("apply", "applies", "applied", "count", "counts", "counted", "booked", "bind*"),
    *("move*", "alter*", "reach*", "committed", "actioned", "acted", "executed", "live"),
)
_NO_CHANGE = words("no change", "changes nothing", "changing nothing", "moves nothing")


@lru_cache(maxsize=4096)
def sounds_still(clause: str) -> bool:
    if _NO_CHANGE.search(clause) or affirms(_STILL, clause):
        return True
    return any(negated(clause, found.start()) for found in _EFFECT.finditer(clause))


def still_by_word_list(packet: Packet) -> set[str]:
    return {entry.id for entry in packet.entries if sounds_still(entry.clause)}
