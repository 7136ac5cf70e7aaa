"""What several purchases have spent between them, so that one pair of caps holds over all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import RLock

from harness.calls.pacing import Pacer
from harness.core.flags import flag
from harness.core.notices import Notice, warning
from harness.words import dollars

# The codes of the two reasons to stop that callers treat apart from the rest.
CAP_REACHED = "cap_reached"
INTERRUPTED = "interrupted"
# With no cap anywhere: the dollars that a run may spend, and its calls of an unknown price.
DEFAULT_USD = 5.0
DEFAULT_CALLS = 1_000


@dataclass
class Budget:
    """The spend of the purchases that have ended. The ledger counts those that are under way."""

    usd: float = 0.0
    calls: int = 0
    unpriced_calls: int = 0
    # The pipelines that have made a call which the recorder saw.
    visible_pipelines: set[str] = field(default_factory=set)
    # By address and model id.
    pacers: dict[tuple[str | None, str], Pacer] = field(default_factory=dict)
    # Held as a purchase begins and as it ends, so that any other counts it exactly once.
    lock: RLock = field(default_factory=RLock, repr=False, compare=False)

    def add(self, costs: Sequence[float | None]) -> None:
        """Count some calls. A cost of None is unknown."""
        self.usd += sum(filter(None, costs))
        self.calls += len(costs)
        self.unpriced_calls += costs.count(None)

    def used_up(self, max_usd: float | None, max_calls: int | None) -> Notice | None:
        """The cap that leaves no room for another call, if one does. Free calls fit $0."""
        if max_calls is not None and self.calls >= max_calls:
            return cap_reached("max_calls", max_calls)
        if max_usd and self.usd >= max_usd:
            return cap_reached("max_usd", max_usd)
        return None


def cap_reached(
    setting: str, cap: float, next_usd: float = 0.0, *, shared: bool = False, default: bool = False
) -> Notice:
    """Name the cap, and say how to go on. A cap is `shared` if other runs have spent some of it."""
    amount = f"{cap:g}" if setting.endswith("usd") else f"{cap:,}"
    if next_usd:
        amount += f": the next call could cost {dollars(next_usd)}, which would pass it"
    if setting.startswith("daily"):
        text = (
            f"This machine has reached its daily cap, {setting} = {amount}. "
            "Run again after midnight UTC, or raise it under [limits] in harness.toml."
        )
    else:
        others = " Calls by runs that overlap this one count towards it." if shared else ""
        text = (
            f"Reached the {'default cap' if default else 'cap'} {flag(setting, amount)}.{others} "
            f"Run again, with a higher {flag(setting)} if need be, to buy only what is missing."
        )
    return warning(CAP_REACHED, text, setting=setting, cap=cap, shared=shared)
