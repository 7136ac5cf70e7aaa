"""What a caller says about one purchase."""

import math
from dataclasses import dataclass

from harness.core.errors import InputError

NO_MODEL = (
    "no model is set: pass --model NAME, set default_model in harness.toml, or set HARNESS_MODEL, "
    "HARNESS_BASE_URL and HARNESS_API_KEY. `harness cost` lists the names."
)


@dataclass(frozen=True, kw_only=True)
class BuyOptions:
    """A cap given here replaces the project's."""

    max_usd: float | None = None
    max_calls: int | None = None
    concurrency: int | None = None
    retry_set_aside: bool = False
    progress: bool = True

    def __post_init__(self) -> None:
        if self.max_usd is not None and not 0 <= self.max_usd < math.inf:
            raise InputError("--max-usd must be an amount of dollars")
