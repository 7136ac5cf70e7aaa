"""What an account file prints. Nothing here is a judgement."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from .rules import Tariff


@dataclass(frozen=True)
class Cycle:
    """A billing cycle and the kWh that it was billed on an estimate."""

    id: str
    start: date
    end: date
    estimated: int

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1


@dataclass(frozen=True)
class ClosedCycle(Cycle):
    actual: int


@dataclass(frozen=True)
class Note:
    """A row of section 6 or 7. `day` is the row's date, which may not be the event's."""

    id: str
    day: date
    text: str


@dataclass(frozen=True)
class Panel:
    """What the billing system printed, where it printed anything."""

    adjustment_kwh: int | None
    drift_flag: bool


@dataclass(frozen=True, kw_only=True)
class Account:
    digits: int
    average: int
    tariff: Tariff
    history: tuple[ClosedCycle, ...]
    old_register: int
    gap: tuple[Cycle, ...]
    new_register: int
    notes: tuple[Note, ...]
    panel: Panel
    # Each row as printed, by its id.
    lines: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def billed(self) -> int:
        return sum(cycle.estimated for cycle in self.gap)
