"""The answer contract, and the shape of a key row."""

from typing import Literal

from pydantic import BaseModel, Field

from .rules import LIMIT


class Caveats(BaseModel):
    answer: str = Field(
        description=f"the caveats that matter, by id, in {LIMIT} characters or less"
    )


class KeyRow(BaseModel):
    verdict: Literal["ANSWERED", "REFUSE-BEFORE-RECORD", "REFUSE-FUTURE", "REFUSE-NO-READING"]
    value: str | None
    caveats: dict[str, str]
    material: list[str]
