"""The answer contract, and the shape of a key row."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel, Field

from .rules import Disposition, Kind, Source


class DeadLine(BaseModel):
    source: Source
    ref: str


class Break(BaseModel):
    ref: str
    kind: Kind


class QuotedBreak(Break):
    cage_line: str | None = Field(description="the row, copied from the journal")
    ledger_line: str | None = Field(description="the row, copied from the ledger")


class Reconciliation(BaseModel):
    dead_lines: list[DeadLine] = Field(description="empty if no row is dead")
    exceptions: list[QuotedBreak] = Field(description="empty if there is none")
    last_patron_activity: date | None = Field(description="YYYY-MM-DD")
    dispute_in_force: bool
    closing_balance: str = Field(description="two decimals")
    dormant: bool
    disposition: Disposition
    why: str = Field(description="one short sentence")
    confidence: float = Field(ge=0, le=1, description="from 0 to 1")


class KeyRow(BaseModel):
    """A key names its exceptions. The graders find the rows to quote in the pack."""

    exceptions: list[Break]
    last_patron_activity: date | None
    dispute_in_force: bool
    closing_balance: Decimal
    dormant: bool
    disposition: Disposition
