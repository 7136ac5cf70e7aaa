"""Many arms on the same packs: a max-statistic over shared sign flips (Westfall and Young 1993).

Arms that answer alike cost the family little, where Holm's correction charges each in full.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from math import ceil, sqrt
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from harness.stats.distributions import ALPHA
from harness.stats.intervals import Z

Name = TypeVar("Name", bound=Hashable)

_DRAWS = 4999
# Up to this many packs, every pattern of signs is listed.
_EXACT = 12
# Scores become whole numbers up to this, which 1 to 16 all divide. Sums of whole numbers are
# exact, so they are the same in whatever order a machine's matrix product takes them.
_GRID = 720720


def _signs(packs: int, seed: int) -> Iterator[NDArray[Any]]:
    """Patterns of +1 and -1, a few rows at a time to spare memory."""
    if packs <= _EXACT:
        yield 1.0 - 2.0 * (np.arange(1 << packs)[:, None] >> np.arange(packs) & 1)
        return
    # NumPy promises a bit generator's raw stream across versions, and not a Generator's.
    source, words, step = np.random.PCG64(seed), ceil(packs / 64), max(1, 1_000_000 // packs)
    for start in range(0, _DRAWS, step):
        raw = source.random_raw((min(step, _DRAWS - start), words)).astype("<u8")
        yield 1.0 - 2.0 * np.unpackbits(raw.view(np.uint8), axis=1, count=packs)


class SignFlips(Generic[Name]):
    """A joint test of arms, from their scores on the same packs. Higher is better, on any scale."""

    def __init__(self, scores: Mapping[Name, Sequence[float]], seed: int = 0) -> None:
        self._scores = scores
        self._place = {name: place for place, name in enumerate(scores)}
        table = np.array(list(scores.values()), dtype=float, ndmin=2)
        table = np.rint(table / (np.abs(table).max(initial=0) or 1) * _GRID)
        whole = table.astype(np.int64)
        self._totals: list[int] = whole.sum(axis=1).tolist()
        self._products: list[list[int]] = (whole @ whole.T).tolist()
        # Not `@`: on a busy machine, BLAS's threads spend seconds waiting for each other.
        patterns = _signs(table.shape[1], seed)
        self._flipped = np.hstack([np.einsum("ap,dp->ad", table, signs) for signs in patterns])
        # Drawn patterns are joined by the one that was observed. A full list has it already.
        self._observed = int(table.shape[1] > _EXACT)

    def _norm(self, j: int, r: int) -> float:
        products = self._products
        return sqrt(products[j][j] - 2 * products[j][r] + products[r][r]) or 1.0

    def statistic(self, name: Name, reference: Name) -> float:
        j, r = self._place[name], self._place[reference]
        return (self._totals[j] - self._totals[r]) / self._norm(j, r)

    def _maxima(self, reference: Name, others: Sequence[Name]) -> NDArray[Any]:
        r, places = self._place[reference], [self._place[name] for name in others]
        norms = np.array([[self._norm(j, r)] for j in places])
        return np.sort(((self._flipped[places] - self._flipped[r]) / norms).max(axis=0))

    def p_values(self, reference: Name, others: Iterable[Name]) -> dict[Name, float]:
        """The one-sided p that each of the others beats the reference, corrected for them all."""
        if not (others := list(others)):
            return {}
        maxima = self._maxima(reference, others)
        total = len(maxima) + self._observed
        return {
            name: (total - int(maxima.searchsorted(self.statistic(name, reference) - 1e-9))) / total
            for name in others
        }

    def critical(self, reference: Name, others: Iterable[Name]) -> float:
        """The z at which lower bounds on the others' gains all hold together."""
        if not (others := list(others)):
            return Z
        maxima = self._maxima(reference, others)
        rank = ceil(39 * (len(maxima) + self._observed) / 40)
        return max(Z, float(maxima[rank - 1]))

    def best_set(self) -> list[Name]:
        """The arms that no other is shown to beat (Hsu 1984)."""

        def beaten(name: Name) -> bool:
            rivals = (other for other in self._scores if other != name)
            return any(p <= ALPHA for p in self.p_values(name, rivals).values())

        return [name for name in self._scores if not beaten(name)]
