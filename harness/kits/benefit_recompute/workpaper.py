"""A workpaper as it is printed. Amounts are whole dollars, and a month is its first day."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, cast

from harness.toolkit import FoundDate

from .rules import Standards


@dataclass(frozen=True)
class Figures:
    """One row of the version table. `allowances` starts at a household of one."""

    allowances: tuple[int, ...]
    standard_deduction: int
    earned_disregard: int
    shelter_threshold: int
    shelter_cap: int
    reduction_rate: int
    minimum: int
    minimum_sizes: tuple[int, ...]


class Budget(NamedTuple):
    size: int
    earned: int
    unearned: int
    shelter: int


@dataclass(frozen=True)
class Month:
    """One benefit month. `cells` are size, earned, unearned and shelter; a dash is None."""

    period: int
    month: date
    cells: tuple[int | None, ...]
    issued: int
    version_used: str | None
    cap_used: bool | None
    note: str = ""
    line: str = ""

    @property
    def budget(self) -> Budget | None:
        return None if None in self.cells else Budget(*cast("tuple[int, ...]", self.cells))


@dataclass(frozen=True)
class Prose:
    """Free text, and every date in it. What a date stands for is a reading."""

    text: str
    dates: tuple[FoundDate, ...]


@dataclass(frozen=True)
class Notice:
    id: str
    prose: Prose
    line: str


@dataclass(frozen=True)
class Workpaper:
    first_month: date
    last_month: date
    finding_recorded: date
    dated: date
    standards: Standards
    versions: Mapping[str, Figures]
    notices: tuple[Notice, ...]
    narrative: Prose
    months: tuple[Month, ...]
    case_notes: tuple[str, ...]

    def version_named(self, name: str | None) -> str | None:
        """The table's spelling of a version ("Version 3" is v3), or None if it has no such row."""
        bare = (name or "").lower().strip().removeprefix("version").strip()
        return next((v for v in self.versions if v in (bare, f"v{bare}")), None)
