"""The answer contract, and the shape of a key row."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .rules import LoadChange, MeterEvent

Direction = Literal["ESTIMATE-LOW", "ESTIMATE-HIGH", "EXACT"]
Status = Literal["REBILL-CANDIDATE", "WITHIN-TOLERANCE", "READ-DEFECTIVE"]
Verdict = Literal[
    "NO-DRIFT-SHORT-HISTORY",
    "HISTORY-BROKEN",
    "EXPLAINED-LOAD-CHANGE",
    "PERSISTENT-UNDER-ESTIMATE",
    "PERSISTENT-OVER-ESTIMATE",
    "SEASONAL-SWING",
    "NO-DRIFT",
]
Cause = Literal[MeterEvent, LoadChange]

TRUE_UP_FIELDS = ("adjustment_kwh", "adjustment_amount", "direction", "rebill_status")
DRIFT_FIELDS = ("drift_verdict", "drift_cause", "cites")


class _Lazy(BaseModel):
    # Floors never validate, so they need not pay for building a validator.
    model_config = ConfigDict(defer_build=True)


class Cite(_Lazy):
    line_id: str
    line: str = Field(description="the line, copied from the pack")


class _Findings(_Lazy):
    adjustment_kwh: int | None
    adjustment_amount: int | None = Field(description="cents")
    direction: Direction | None
    rebill_status: Status
    drift_verdict: Verdict
    drift_cause: Cause | None


class Answer(_Findings):
    cites: list[Cite]
    why: str = Field(description="one short sentence")
    confidence: float = Field(ge=0, le=1, description="0 to 1")


class KeyRow(_Findings):
    cites: list[str]
