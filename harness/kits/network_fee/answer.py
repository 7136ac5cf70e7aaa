"""The answer contract, and the part of it that a key holds."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from .rules import Fault


class Graded(BaseModel):
    """The three readings, then what follows from them."""

    schedule_version: str | None = Field(description="a version id")
    schedule_rows: list[str] = Field(description="ROW ids from FEE SCHEDULE ROWS")
    activity: list[str] = Field(description="ROW ids from ACQUIRER BILLABLE ACTIVITY")
    recomputed_amount: Decimal | None
    exceptions: list[Fault]
    verdict: Literal["RECONCILED", Fault]


class Reconciliation(Graded):
    """What a model is asked for. An amount that is no number is kept, and graded wrong."""

    recomputed_amount: str | None = Field(  # type: ignore[assignment]
        description="dollars with two decimals and no commas", coerce_numbers_to_str=True
    )
    why: str = Field(description="one sentence of at most 25 words")
    confidence: float = Field(ge=0, le=1, description="0 to 1")
