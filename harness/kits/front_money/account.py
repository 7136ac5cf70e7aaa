"""What a reconciliation file prints. Amounts are cents."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from .rules import Source

# A row's source, and its position in that table from 1. A reference may repeat; this cannot.
Place = tuple[Source, int]


@dataclass(frozen=True, kw_only=True)
class Movement:
    source: Source
    row: int
    ref: str
    day: date
    type: str
    cents: int
    # The cage's window, or the ledger's batch.
    desk: str
    memo: str = ""
    note: str = ""
    # The row as printed, with single spaces.
    text: str = field(default="", compare=False)

    @property
    def place(self) -> Place:
        return self.source, self.row


@dataclass(frozen=True, kw_only=True)
class Panel:
    """The cage's own result."""

    closing: int
    exceptions: int
    last_activity: date | None
    dormant: bool
    disposition: str


@dataclass(frozen=True, kw_only=True)
class Account:
    opening: int
    window_days: int
    de_minimis: int
    start: date
    end: date
    # The cage's rows and then the ledger's, each in printed order.
    movements: tuple[Movement, ...]
    notes: tuple[str, ...]
    panel: Panel

    @cached_property
    def by_ref(self) -> dict[str, list[Movement]]:
        """The rows that the rules look at: those dated up to the period's end."""
        grouped: dict[str, list[Movement]] = {}
        for movement in self.movements:
            if movement.day <= self.end:
                grouped.setdefault(movement.ref, []).append(movement)
        return grouped

    def rows(self, source: Source, ref: str) -> list[Movement]:
        return [row for row in self.by_ref.get(ref, ()) if row.source == source]


def plain_ref(ref: str) -> str:
    """A reference in the one spelling in which references are compared."""
    return ref.strip().upper()
