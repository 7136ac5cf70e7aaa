"""For generators: deal wordings, scale a mix, and test that decoys are hard to tell."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deck(Generic[T]):
    """Deals from a pool in random order, and uses all of it before anything repeats."""

    def __init__(self, pool: Sequence[T], rng: Random) -> None:
        if not pool:
            raise ValueError("a deck needs at least one item")
        self._pool = tuple(pool)
        self._rng = rng
        self._left: list[T] = []

    def deal(self) -> T:
        if not self._left:
            self._left = list(self._pool)
            self._rng.shuffle(self._left)
        return self._left.pop()


class Dealer:
    """A deck for each pool, kept for a whole corpus, so that wordings seldom repeat."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._decks: dict[tuple[str, tuple[Any, ...]], Deck[Any]] = {}

    def deal(self, pool: tuple[T, ...], purpose: str = "") -> T:
        """One pool has a separate deck for each `purpose`."""
        if (purpose, pool) not in self._decks:
            self._decks[purpose, pool] = Deck(pool, self.rng)
        dealt: T = self._decks[purpose, pool].deal()
        return dealt


def line_up(weights: Mapping[T, int], count: int) -> list[T]:
    """`count` items in the mix's order, each family as often as `apportion` gives it."""
    return [family for family, share in apportion(weights, count).items() for _ in range(share)]


def apportion(weights: Mapping[T, int], count: int) -> dict[T, int]:
    """Scale a mix to `count`. Every family with weight is present if the count allows it."""
    families = [family for family, weight in weights.items() if weight > 0]
    if count < 0 or not families:
        raise ValueError("apportion needs a count of zero or more and a positive weight")
    total = sum(weights[family] for family in families)
    shares = dict.fromkeys(weights, 0)
    if count <= len(families):
        return shares | dict.fromkeys(sorted(families, key=lambda f: -weights[f])[:count], 1)
    shares |= {family: max(1, weights[family] * count // total) for family in families}

    def shortfall(family: T) -> int:
        return weights[family] * count - shares[family] * total

    while sum(shares.values()) < count:
        shares[max(families, key=shortfall)] += 1
    while sum(shares.values()) > count:
        shares[min((family for family in families if shares[family] > 1), key=shortfall)] -= 1
    return shares


@dataclass(frozen=True, slots=True)
class Separability:
    """The best balanced accuracy of two cheap tests: 0.5 is chance, and 1.0 gives the key away."""

    word: str
    by_word: float
    length: int
    by_length: float


def separability(real: Iterable[str], decoys: Iterable[str]) -> Separability:
    """How well one word, or one threshold on length in characters, tells real from decoy."""
    sides = list(real), list(decoys)
    if not all(sides):
        raise ValueError("separability needs real notes and decoys")

    def accuracy(in_real: int, in_decoys: int) -> float:
        return 0.5 + abs(in_real / len(sides[0]) - in_decoys / len(sides[1])) / 2

    ours, theirs = (
        Counter(word for note in side for word in set(re.findall(r"[\w']+", note.lower())))
        for side in sides
    )
    word = max(sorted(ours | theirs), key=lambda w: accuracy(ours[w], theirs[w]), default="")

    def by_length(most: int) -> float:
        return accuracy(*(sum(len(note) <= most for note in side) for side in sides))

    length = max(sorted({len(note) for side in sides for note in side}), key=by_length)
    return Separability(word, accuracy(ours[word], theirs[word]), length, by_length(length))
