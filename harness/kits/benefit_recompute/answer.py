"""The answer contract, and the shape of a key row."""

from typing import Literal

from pydantic import BaseModel, Field

Finding = Literal[
    "PERIOD-DATA-MISSING",
    "RULE-VERSION-NOT-DETERMINABLE",
    "OVER-ISSUED",
    "UNDER-ISSUED",
    "AS-ISSUED",
]
Basis = Literal["period-data", "rule-version", "over-issuance", "under-issuance", "none"]
Route = Literal["WORKER-REVIEW", "SUPERVISOR-REVIEW", "WORKER-FILE"]
Timeliness = Literal["WITHIN-STANDARD", "BEYOND-STANDARD"]


class Period(BaseModel):
    period: int = Field(description="the row's number")
    version_applied: str | None = Field(description="a name from the version table")
    cap_exempt: bool | None
    recomputed_amount: int | None
    difference: int | None
    finding: Finding
    basis: Basis
    evidence: str | None


class Recomputation(BaseModel):
    periods: list[Period] = Field(description="one for every benefit month")
    net_difference: int
    flagged_periods: list[int]
    total_is_complete: bool
    review_route: Route
    timeliness: Timeliness
    why: str = Field(description="one short sentence on the two readings")
    confidence: Literal["low", "medium", "high"]


class KeyPeriod(BaseModel):
    """`evidence` is for a month with no version: the ids of the notices that may be quoted."""

    period: int
    version_applied: str | None
    cap_exempt: bool | None
    recomputed_amount: int | None
    difference: int | None
    finding: Finding
    basis: Basis
    evidence: list[str] | str | None = None


class KeyRow(BaseModel):
    periods: list[KeyPeriod]
    net_difference: int
    flagged_periods: list[int]
    total_is_complete: bool
    review_route: Route
    timeliness: Timeliness
