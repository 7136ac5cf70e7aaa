"""How alike the two things in a row are."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import fsum, log, sqrt
from typing import NamedTuple

from rapidfuzz import fuzz

from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.text import hashed, pieces, words
from harness.arms.store import Stored

_RATIOS = (fuzz.ratio, fuzz.partial_ratio, fuzz.token_set_ratio, fuzz.token_sort_ratio)


class _Parts(NamedTuple):
    words: frozenset[str]
    trigrams: frozenset[str]
    numbers: frozenset[str]
    # Model numbers and the like, without the hyphens and spaces that two sellers put differently.
    codes: frozenset[str]
    spaced: str
    joined: str


@lru_cache(maxsize=4096)
def _parts(cell: str) -> _Parts:
    found = [word for word in words(cell) if word[0].isalnum()][:60]
    codes = (re.sub(r"\W", "", chunk) for chunk in cell.casefold().split()[:60])
    return _Parts(
        frozenset(found),
        frozenset(f"#{piece}" for word in found[:30] for piece in pieces(word, 3)),
        frozenset(word.removesuffix(".0") for word in found if word[0].isdigit()),
        frozenset(code for code in codes if len(code) > 3 and re.search(r"\d", code)),
        " ".join(found)[:150],
        re.sub(r"\W", "", "".join(found)),
    )


@dataclass(frozen=True)
class Likeness(Stored):
    pairs: list[list[str]]
    columns: Columns
    # The squared inverse document frequency of each word and trigram, by its hash, and of others.
    weights: dict[str, float]
    rarest: float

    @classmethod
    def of(cls, pairs: list[list[str]], columns: Columns, rows: Sequence[InputRow]) -> Likeness:
        # Short text first, so that a title survives where a whole side is cut short.
        pairs = sorted(pairs, key=lambda pair: sum(len(row[pair[0]]) > 150 for row in rows))
        sides = {side for row in rows for side in _sides(pairs, row)}
        seen = Counter(
            term for side in sides for term in _parts(side).words | _parts(side).trigrams
        )
        common = sorted((hashed(term), count) for term, count in seen.items() if count > 1)
        weights = {term: (log(len(sides) / count) + 0.1) ** 2 for term, count in common}
        return cls(pairs, columns, weights, (log(len(sides) or 1) + 0.1) ** 2)

    def sides(self, row: InputRow) -> list[str]:
        return _sides(self.pairs, row)

    def overall(self, row: InputRow) -> float:
        return next(self._compare(*self.sides(row)))

    def measures(self, row: InputRow) -> list[float]:
        """Of the two whole sides, and then of each pair of cells. The first is `overall`."""
        found = list(self._compare(*self.sides(row))) if self.pairs else []
        for a, b in self.pairs:
            if self.columns.kinds[a] == self.columns.kinds[b] == "number":
                x, y = self.columns.number(row, a), self.columns.number(row, b)
                if x is None or y is None:
                    found += [False, -1.0]
                else:
                    found += [x == y, abs(x - y) / (abs(x) + abs(y) or 1)]
            elif len(self.pairs) > 1:
                found += [bool(row[a] and row[b]), *self._compare(row[a], row[b])]
        return found

    def terms(self, row: InputRow) -> list[str]:
        """The words that both sides have, and those that only one has."""
        left, right = (_parts(side).words for side in self.sides(row))
        marked = {"=": left & right, "~": left ^ right, "<": left - right, ">": right - left}
        return [mark + word for mark, some in marked.items() for word in sorted(some)]

    def _compare(self, left: str, right: str) -> Iterator[float]:
        a, b = _parts(left), _parts(right)
        for one, other in ((a.trigrams, b.trigrams), (a.words, b.words)):
            both, x, y = (fsum(self._weights(terms)) for terms in (one & other, one, other))
            yield from (both / (sqrt(x * y) or 1), both / (x or 1), both / (y or 1))
        for one, other in ((a.words, b.words), (a.numbers, b.numbers)):
            yield from (len(one & other), len(one - other), len(other - one))
            yield len(one & other) / len(one | other) if one or other else -1
        for this, that in ((a, b), (b, a)):
            lacking = self._weights(w for w in this.words - that.words if w not in that.joined)
            yield from (sqrt(fsum(lacking)), sqrt(max(lacking, default=0)), len(this.words))
            met = sum(code in that.joined for code in this.codes)
            yield from (met, len(this.codes) - met)
        yield sqrt(max(self._weights(a.words & b.words), default=0))
        yield from (ratio(a.spaced, b.spaced) / 100 for ratio in _RATIOS)

    def _weights(self, terms: Iterable[str]) -> list[float]:
        return [self.weights.get(hashed(term), self.rarest) for term in terms]


def _name(side: str) -> str:
    return hashed(" ".join(side[:150].casefold().split()))


def _sides(pairs: list[list[str]], row: InputRow) -> list[str]:
    return [" ".join(row[pair[side]] for pair in pairs) for side in (0, 1)]


@dataclass(frozen=True)
class Candidates(Stored):
    """The other pairs that each thing is in. One that has a better match seldom has a second."""

    # By side and thing's hash: the other's hash, their likeness, and if they have the rarer label.
    known: list[dict[str, list[tuple[str, float, bool]]]]

    @classmethod
    def of(cls, pairs: Iterable[tuple[list[str], float, bool]]) -> Candidates:
        known: list[dict[str, list[tuple[str, float, bool]]]] = [defaultdict(list) for _ in "lr"]
        for sides, likeness, matched in pairs:
            left, right = map(_name, sides)
            for table, this, that in zip(known, (left, right), (right, left), strict=True):
                if len(table[this]) < 50:
                    table[this].append((that, likeness, matched))
        return cls(known)

    def measures(
        self, sides: list[str], likeness: float, new_left: bool = False, new_right: bool = False
    ) -> Iterator[float]:
        left, right = map(_name, sides)
        for table, this, that in (
            ({} if new_left else self.known[0], left, right),
            ({} if new_right else self.known[1], right, left),
        ):
            # A training pair must not meet its own label here.
            others = [other for other in table.get(this, ()) if other[0] != that]
            matches = [other for other in others if other[2]]
            # None of these may stand in for the likeness itself, or trees would lean on it.
            yield min(len(others), 5)
            yield max((other[1] - likeness for other in others), default=-1)
            yield max((other[1] - likeness for other in matches), default=-1)
