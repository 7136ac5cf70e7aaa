"""Pair the members of two lists, in any order."""

from collections.abc import Callable

Fits = Callable[[int, int], bool]


def pair_up(given: int, wanted: int, fits: Fits) -> dict[int, int]:
    """As many pairs as there can be, as a given member's place by a wanted one's."""
    pairs: dict[int, int] = {}
    free, unpaired = dict.fromkeys(range(wanted)), []
    for g in range(given):
        if (w := next((w for w in free if fits(g, w)), None)) is None:
            unpaired.append(g)
        else:
            pairs[w] = g
            del free[w]
    # Under a tolerance one member can fit several, so the first fit may have to give way.
    if free and any(fits(g, w) for g in unpaired for w in pairs):
        most = _most_pairs(given, wanted, fits)
        if len(most) > len(pairs):
            return most
    return pairs


def _most_pairs(given: int, wanted: int, fits: Fits) -> dict[int, int]:
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    graph = csr_matrix([[fits(g, w) for w in range(wanted)] for g in range(given)])
    partners = maximum_bipartite_matching(graph, perm_type="row")
    return {w: int(g) for w, g in enumerate(partners) if g >= 0}
