"""Packs that say the same, or nearly, and so are not separate evidence."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from zlib import crc32

from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack
from harness.core.progress import step
from harness.words import plural

# Two texts are near if this share of their pairs of neighbouring words is the same.
NEAR = 0.8
# A text is compared only with a few that share one of its lowest hashes, so time stays linear.
_LOOKUPS = 4
_SAMPLE = 100
# Every run seeks near-duplicates, so that search has a bound. The one for duplicates has none.
_SEARCHED = 5_000
_STOPS = bytes.maketrans(b".,;:!?\"'()", b" " * 10)
# Thai, Chinese and Japanese leave no space between words.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3001-\u30ff\u4e00-\u9fff])")


def _words(text: str) -> list[bytes]:
    spaced = text if text.isascii() else _UNSPACED.sub(r" \1 ", text)
    whole = spaced.casefold().encode(errors="replace")
    return whole.translate(_STOPS).split() or [whole]


def _pairs(words: list[bytes]) -> set[int]:
    # The hash of a pair of numbers is the same in every process, unlike that of a string.
    return set(map(hash, pairwise(map(crc32, words))))


def _boilerplate(packs: Sequence[KeyedPack]) -> set[int]:
    """The word pairs that most texts have, such as headings, and that make no two alike."""
    some = {pack.text for pack in packs[:: len(packs) // _SAMPLE + 1]}
    counts = Counter(pair for text in some for pair in _pairs(_words(text)))
    return {pair for pair, count in counts.items() if count > max(2, len(some) / 2)}


def _originals(packs: Sequence[KeyedPack], near: int) -> Iterator[tuple[int, bool]]:
    """For each pack, the place of an earlier one like it, or its own; and whether they are equal.

    Near-duplicates are sought among the first `near`. A text is compared only with originals,
    so that no chain of small steps joins unlike texts.
    """
    common = _boilerplate(packs)
    same: dict[int, int] = {}
    holders: dict[int, tuple[int, ...]] = {}
    held: dict[int, array[int]] = {}
    for place, pack in enumerate(packs):
        words = _words(pack.text)
        if (first := same.setdefault(hash(tuple(words)), place)) != place or place >= near:
            yield first, True
            continue
        ordered = sorted(pairs := _pairs(words) - common)
        lowest = ordered[:_LOOKUPS]
        for other in sorted({other for pair in lowest for other in holders.get(pair, ())}):
            if 2 * len(pairs.intersection(held[other])) >= NEAR * (len(pairs) + len(held[other])):
                yield other, False
                break
        else:
            held[place] = array("q", ordered)
            for pair in lowest:
                holders[pair] = (place, *holders.get(pair, ()))[:_LOOKUPS]
            yield place, True


@step("Looking for duplicates")
def duplicate_groups(packs: Sequence[KeyedPack]) -> list[int]:
    """A number for each pack, shared by duplicates, by near-duplicates and by a cluster.

    Case, spacing and sentence punctuation do not count. The number is the group's first place.
    """
    groups, clusters = list(range(len(packs))), dict[str, int]()

    def root(place: int) -> int:
        while groups[place] != place:
            groups[place] = groups[groups[place]]
            place = groups[place]
        return place

    for place, (original, _) in enumerate(_originals(packs, len(packs))):
        cluster = packs[place].cluster
        for other in (original, clusters.setdefault(cluster, place) if cluster else place):
            low, high = sorted((root(place), root(other)))
            groups[high] = low
    return [root(place) for place in range(len(packs))]


def tie_duplicates(packs: Sequence[KeyedPack]) -> tuple[list[KeyedPack], list[Notice]]:
    """The packs, with those that repeat each other in one group. A pack's own cluster stands."""
    loose = [pack for pack in packs if pack.key and not pack.cluster]
    repeats: dict[str, str] = {}
    counts = Counter[bool]()
    for pack, (place, equal) in zip(loose, _originals(loose, _SEARCHED), strict=True):
        if (first := loose[place]) is not pack:
            repeats[pack.id] = repeats.setdefault(first.id, first.id)
            counts[equal] += 1
    if not repeats:
        return list(packs), []
    kinds = {"duplicate": counts[True], "near-duplicate": counts[False]}
    counted = " and ".join(plural(count, kind) for kind, count in kinds.items() if count)
    again, original = next(pair for pair in repeats.items() if pair[0] != pair[1])
    text = (
        f"The {len(loose):,} documents include {counted} (`{again}` repeats `{original}`). "
        "Intervals and tests take each set of them as one cluster."
    )
    tied = [replace(p, repeats=repeats[p.id]) if p.id in repeats else p for p in packs]
    found = note(
        "duplicates", text, exact=counts[True], near=counts[False], first=[again, original]
    )
    return tied, [found]


def without_overlap(
    examples: Sequence[KeyedPack], packs: Sequence[KeyedPack]
) -> tuple[list[KeyedPack], list[Notice]]:
    """The training packs that give no scored pack's key away, and what to say of the others."""
    scored = {hash(tuple(_words(pack.text))) for pack in packs} if examples else set()
    kept = [pack for pack in examples if hash(tuple(_words(pack.text))) not in scored]
    lost = len(examples) - len(kept)
    text = f"Left out of training, since the same text is scored: {plural(lost, 'document')}."
    return kept, [note("scored-text-in-training", text, documents=lost)] if lost else []
