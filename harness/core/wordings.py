"""Which packs say the same thing in the same words. An arm tends to misread all of them or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from harness.core.kit import Kit
from harness.core.pack import KeyedPack, Pack

_SENTENCE_END = re.compile(r"[.!?]\s+|\n")
_WORD = re.compile(r"[^\W\d_]+")


def _asked_about(kit: Kit, pack: Pack[object]) -> Iterator[str]:
    """Each sentence that the kit's reader is asked about, without its case and figures."""
    try:
        asks = list(kit.reader.asks(pack)) if kit.reader else []
    except Exception:  # The reader's own arms report this, as a crash on this pack.
        return
    for ask in asks:
        for sentence in _SENTENCE_END.split(ask.text):
            yield " ".join(_WORD.findall(sentence.casefold()))


def sharing_a_wording(kit: Kit, packs: Iterable[KeyedPack]) -> tuple[tuple[str, ...], ...]:
    """The ids of the packs that have each wording, where several do."""
    if not (kit.wordings or kit.reader):
        return ()
    users = defaultdict(set)
    for pack in packs:
        wordings = kit.wordings(pack.blind) if kit.wordings else _asked_about(kit, pack.blind)
        for wording in [wordings] if isinstance(wordings, str) else wordings:
            if wording:
                users[wording].add(pack.id)
    return tuple(sorted({tuple(sorted(ids)) for ids in users.values() if len(ids) > 1}))
