"""The procedure's figures and fixed names, and the rulebook with them filled in."""

from pathlib import Path
from typing import Literal, get_args

RATE_PLACES = 4

Fault = Literal[
    "SCHEDULE-NOT-HELD",
    "UNDEFINED-FEE-CODE",
    "SCHEDULE-VERSION",
    "RATE-VARIANCE",
    "COUNT-VARIANCE",
    "UNBILLED-ACTIVITY",
]
# In order of precedence: the first that applies is the verdict.
EXCEPTIONS: tuple[str, ...] = get_args(Fault)
NOT_HELD, UNDEFINED, WRONG_VERSION, WRONG_RATE, WRONG_COUNT, UNBILLED = EXCEPTIONS
RECONCILED = "RECONCILED"

RULEBOOK = (
    Path(__file__).with_name("rulebook.md").read_text("utf-8").format(rate_places=RATE_PLACES)
)
