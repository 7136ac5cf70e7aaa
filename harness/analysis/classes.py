"""One arm's scores by class, and the classes that it takes for one another."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from harness.core.accepted import first_accepted
from harness.core.grading import class_name
from harness.records.rows import Row
from harness.stats import jackknife

_FEWEST_ITEMS = 5


class ClassScore(NamedTuple):
    """The counts for one class: a choice, a member of a set, or the name of a dict's entry."""

    name: str
    right: int
    given: int
    total: int

    @property
    def precision(self) -> float | None:
        return self.right / self.given if self.given else None

    @property
    def recall(self) -> float | None:
        return self.right / self.total if self.total else None

    @property
    def f1(self) -> float:
        return jackknife.f1(self.right, self.given - self.right, self.total - self.right)

    @property
    def rare(self) -> bool:
        """Whether the key has too few for its scores, or an interval over them, to be trusted."""
        return 0 < self.total < _FEWEST_ITEMS


class Confusion(NamedTuple):
    expected: str
    got: str
    packs: tuple[str, ...]


def by_class(rows: Iterable[Row], field: str) -> list[ClassScore]:
    """Score each class that was given or is in the key, the key's commonest first."""
    totals = jackknife.merged(
        row.counts[field].classes or () for row in rows if field in row.counts
    )
    scores = (ClassScore(name, int(tp), int(tp + fp), int(tp + fn)) for name, tp, fp, fn in totals)
    return sorted(scores, key=lambda score: (-score.total, -score.given, score.name))


def class_fields(rows: Collection[Row]) -> list[str]:
    """The fields whose classes recur. A table of names or amounts would only list the packs."""

    def recur(field: str) -> bool:
        sizes = [score.total for score in by_class(rows, field) if score.total and score.name]
        return 1 < len(sizes) <= sum(sizes) / 2

    return list(filter(recur, dict.fromkeys(field for row in rows for field in row.counts)))


def confusions(rows: Iterable[Row], field: str) -> list[Confusion]:
    """Each wrong single value with the key's, commonest first."""
    packs = defaultdict(list)
    for row in rows:
        for name, ok, got, expected, _ in row.checks:
            if name == field and not ok and not isinstance(first_accepted(expected), dict | list):
                packs[class_name(expected), class_name(got)].append(row.pack)
    found = (Confusion(*pair, tuple(sorted(set(ids)))) for pair, ids in packs.items())
    return sorted(found, key=lambda one: (-len(one.packs), one.expected, one.got))
