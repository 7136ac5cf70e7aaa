"""How much a floor may keep, so that nearly all answers stay what a logged system gave.

A row changes if the floor keeps it and answers otherwise. That count only grows as the threshold
loosens, so thresholds are tested in order with no correction (Angelopoulos and others 2021).
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, inf, log, nextafter
from typing import NamedTuple

# The chance that the promise is false.
RISK = 0.05
# A threshold that no confidence is over. It is finite, since it is stored as JSON.
KEEP_NONE = sys.float_info.max


class Trial(NamedTuple):
    """The floor's answer to a row that it did not learn from."""

    # A row with none is never kept.
    confidence: float | None
    differs: bool
    # Shared by rows that are not separate evidence. Empty for a row that stands alone.
    cluster: str = ""


class Cut(NamedTuple):
    """The floor keeps the rows whose confidence is over `threshold`."""

    threshold: float
    kept: int
    changed: int


@dataclass(frozen=True)
class Certificate:
    target: float
    rows: int
    # The number of independent rows that they are worth.
    effective_rows: float
    # From keeping nothing to keeping all that have a confidence.
    cuts: Sequence[Cut]

    def loosest(self, target: float) -> Cut:
        """The last cut before the first that fails the test at this target."""
        passed, weight = self.cuts[0], self.effective_rows / max(self.rows, 1)
        for cut in self.cuts[1:]:
            if p_value(cut.changed * weight, self.effective_rows, target) > RISK:
                break
            passed = cut
        return passed

    def assured(self, cut: Cut) -> float:
        """The highest target at which this cut passes the test."""
        from scipy.special import betaincinv

        changed = cut.changed * self.effective_rows / self.rows
        if cut.changed == self.rows:
            return 0.0
        return float(betaincinv(self.effective_rows - changed, changed + 1, RISK))

    @property
    def chosen(self) -> Cut:
        return self.loosest(self.target)

    @property
    def is_too_short(self) -> bool:
        """Whether even a floor that never differed would fail."""
        return p_value(0, self.effective_rows, self.target) > RISK


def p_value(changed: float, rows: float, target: float) -> float:
    """The chance of so few changes if only `target` of all answers stayed the same.

    It is the binomial distribution function, in the form that takes fractions of a row.
    """
    from scipy.special import betainc

    return float(betainc(rows - changed, changed + 1, target)) if changed < rows else 1.0


def fewest_rows(target: float) -> int:
    """The fewest independent rows that can show the target, which they do if none changes."""
    return ceil(log(RISK) / log(target))


def certify(trials: Iterable[Trial], target: float) -> Certificate:
    trials = list(trials)
    answered = sorted((t.confidence, t.differs) for t in trials if t.confidence is not None)
    cuts = [Cut(KEEP_NONE, 0, 0)]
    for confidence, tied in groupby(reversed(answered), key=lambda pair: pair[0]):
        differs = [each for _, each in tied]
        kept, changed = cuts[-1].kept + len(differs), cuts[-1].changed + sum(differs)
        cuts.append(Cut(nextafter(confidence, -inf), kept, changed))
    return Certificate(target, len(trials), _effective_rows(trials), cuts)


def _effective_rows(trials: Sequence[Trial]) -> float:
    """Kish's effective size, at the worst: the rows of a cluster all change together."""
    sizes = Counter(trial.cluster or place for place, trial in enumerate(trials))
    return len(trials) ** 2 / sum(size**2 for size in sizes.values()) if trials else 0.0
