"""With no labels: the share of a logged system's work that free code can take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from math import ceil
from typing import NamedTuple

from harness.analysis.arms import ArmResult
from harness.analysis.bills import rounded, step_for
from harness.analysis.decision import Decision
from harness.records.header import Handover, KitInfo
from harness.records.rows import Row
from harness.stats.agreement import Certificate, Cut, Trial, certify, fewest_rows


class Costs(NamedTuple):
    """What the logged system costs now, and for the rows that are left to it."""

    today: Decimal
    left: Decimal

    @property
    def saving(self) -> Decimal:
        return self.today - self.left


def differs(row: Row) -> bool:
    return not all(check.ok for check in row.checks)


def _sureness(row: Row) -> float | None:
    """None for a row that is passed on at any threshold."""
    return None if row.unfamiliar else row.confidence


def certify_rows(rows: Iterable[Row], target: float) -> Certificate:
    """From a floor's graded rows, where the key is the log."""
    return certify((Trial(_sureness(r), differs(r), r.cluster) for r in rows if r.checks), target)


@dataclass(frozen=True)
class Agreement:
    info: KitInfo
    terms: Handover
    arms: Sequence[ArmResult]

    def arm(self, name: str) -> ArmResult | None:
        return next((arm for arm in self.arms if arm.name == name and arm.scored), None)

    @cached_property
    def certificate(self) -> Certificate | None:
        """None unless the floor answered every row that was set aside."""
        floor = self.arm(self.terms.floor)
        if not (floor and floor.complete):
            return None
        return certify_rows(floor.measured.values(), self.terms.agreement)

    @cached_property
    def cut(self) -> Cut | None:
        """What is promised. None where the rows cannot tell."""
        found = self.certificate
        return found.chosen if found and not found.is_too_short else None

    def shares(self, cut: Cut) -> tuple[float, float]:
        """Of the rows set aside: the share that is free, and the share that stays the same."""
        assert self.certificate
        return cut.kept / self.certificate.rows, 1 - cut.changed / self.certificate.rows

    def kept(self, cut: Cut) -> list[Row]:
        """The floor's rows that are over the cut, the surest first."""
        floor = self.arm(self.terms.floor)
        rows = [r for r in floor.measured.values() if _sureness(r) is not None] if floor else []
        return sorted(rows, key=lambda row: (-(row.confidence or 0), row.pack))[: cut.kept]

    @property
    def changed(self) -> list[Row]:
        return list(filter(differs, self.kept(self.cut))) if self.cut else []

    @property
    def logged(self) -> int:
        return self.info.keyed + self.terms.learned_from

    @property
    def rows_needed(self) -> int | None:
        """For a log that is too short, the fewest rows like its own that could show the target."""
        found = self.certificate
        if not (found and found.is_too_short):
            return None
        # One more, since the share that is set aside is rounded.
        return ceil(self.logged * (fewest_rows(found.target) + 1) / found.effective_rows)

    @property
    def volume(self) -> float:
        return self.terms.volume or 1000

    @property
    def period(self) -> str:
        """What `volume` is, in words."""
        return "a month" if self.terms.volume else "per 1,000"

    def costs(self, cut: Cut) -> Costs | None:
        """By the kept rows' own prices, since the easy rows are often the short and cheap ones."""
        log = self.arm(self.terms.log)
        if log is None or log.price is None:
            return None
        kept = [row.pack for row in self.kept(cut) if row.pack in log.measured]
        spared = (log.cost_on(kept).a_pack or 0) * len(kept) / len(log.measured)
        today, left = self.volume * log.price, self.volume * max(0.0, log.price - spared)
        step = step_for(today)
        return Costs(rounded(today, step), rounded(left, step))

    @property
    def decision(self) -> Decision:
        log = self.arm(self.terms.log)
        if self.cut is None:
            return Decision(verdict="no verdict", arm=log, current=log)
        if not self.cut.kept:
            return Decision(verdict="use the model", arm=log, current=log)
        chain = self.arm(self.terms.chain)
        return Decision(verdict="use the model for part", arm=chain, current=log)
