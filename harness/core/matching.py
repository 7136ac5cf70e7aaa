"""Pairing the members of two lists, in any order."""

from collections import deque
from collections.abc import Callable
from functools import cache


def pair_up(given: int, wanted: int, fits: Callable[[int, int], bool]) -> dict[int, int]:
    """As many pairs as there can be, as a given member's place by a wanted one's.

    Under a tolerance one member can fit several, so the first fit may have to give way.
    """
    pairs: dict[int, int] = {}
    free, unpaired = dict.fromkeys(range(wanted)), []
    for g in range(given):
        if (w := next((w for w in free if fits(g, w)), None)) is None:
            unpaired.append(g)
        else:
            pairs[w] = g
            del free[w]
    fitting = cache(lambda g: [w for w in range(wanted) if fits(g, w)]) if unpaired else None
    for g in unpaired:
        if fitting and len(pairs) < wanted:
            pairs.update(_making_room(g, pairs, fitting))
    return pairs


def _making_room(
    start: int, pairs: dict[int, int], fitting: Callable[[int], list[int]]
) -> dict[int, int]:
    """The shortest chain of new pairs that finds `start` a partner and leaves nobody without."""
    seen: set[int] = set()
    chains: deque[tuple[int, dict[int, int]]] = deque([(start, {})])
    while chains:
        g, chain = chains.popleft()
        for w in fitting(g):
            if w not in pairs:
                return {**chain, w: g}
            if w not in seen:
                seen.add(w)
                chains.append((pairs[w], {**chain, w: g}))
    return {}
