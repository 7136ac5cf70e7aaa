"""A pack as printed. Quantities are hundredths (cents, for a volume); rates are scaled integers."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

POSTED, HELD, REVERSED = "POSTED", "HELD", "REVERSED"
PER_ITEM, PERCENT = "per item", "pct volume"
DESK_CHECKS = ("FEE CODE CHECK", "RATE CHECK", "QUANTITY CHECK")


class Rate(NamedTuple):
    unit: str
    value: int


@dataclass(frozen=True, slots=True)
class Version:
    id: str
    effective: date
    loaded: bool
    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class FeeRow:
    id: str
    version: str
    code: str
    driver: str
    rate: Rate
    effective: date
    source: str
    text: str = field(default="", compare=False)

    @property
    def correction(self) -> bool:
        source = self.source.lower()
        return "correct" in source or ("bulletin" in source and "schedule" not in source)


@dataclass(frozen=True, slots=True)
class Activity:
    id: str
    driver: str
    batch: str
    dates: tuple[date, date]
    source: str
    quantity: int
    status: str
    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class InvoiceLine:
    id: str
    code: str
    description: str
    driver: str
    quantity: int
    rate: Rate
    cents: int
    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Desk:
    """The desk's printed result: which of `DESK_CHECKS` failed, and its status."""

    failed: tuple[str, ...]
    status: str


@dataclass(frozen=True, kw_only=True)
class Invoice:
    month: date
    as_at: date
    versions: tuple[Version, ...]
    rows: tuple[FeeRow, ...]
    activity: tuple[Activity, ...]
    lines: tuple[InvoiceLine, ...]
    desk: Desk
    notes: tuple[str, ...]

    @property
    def total(self) -> int:
        return sum(line.cents for line in self.lines)

    def holds(self, version: str | None) -> bool:
        return any(v.id == version and v.loaded for v in self.versions)
