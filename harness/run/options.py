"""The options of a purchase."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

from harness.calls.budget import Budget
from harness.calls.settings import Limits
from harness.core.flags import flag
from harness.errors import InputError


def no_model() -> InputError:
    """The error for a model arm that is asked to answer with no model."""
    return InputError(
        f"no model is set: pass {flag('models', 'NAME')}, set default_model in harness.toml, or "
        "set HARNESS_MODEL, HARNESS_BASE_URL and HARNESS_API_KEY. `harness cost` lists the names."
    )


@dataclass(frozen=True, kw_only=True)
class BuyOptions:
    """How to buy. The caps replace the project's, and hold over all purchases that share these."""

    max_usd: float | None = None
    max_calls: int | None = None
    concurrency: int | None = None
    retry_set_aside: bool = False
    until_decided: bool = False
    batch_api: bool = False
    progress: bool = True
    # What those purchases have spent so far.
    budget: Budget = field(default_factory=Budget, compare=False)

    def __post_init__(self) -> None:
        if self.max_usd is not None and not 0 <= self.max_usd < math.inf:
            raise InputError(f"{flag('max_usd')} must be an amount of dollars")
        if self.until_decided and self.batch_api:
            raise InputError(
                f"{flag('until_decided')} would wait for one batch after another; choose one"
            )

    def within(self, limits: Limits) -> Self:
        """These options, with the project's caps where they give none."""
        return replace(
            self,
            max_usd=limits.max_usd if self.max_usd is None else self.max_usd,
            max_calls=limits.max_calls if self.max_calls is None else self.max_calls,
        )
