"""What one buying run came to."""

from dataclasses import dataclass, field

from harness.core.notices import Notice
from harness.words import dollars, plural


@dataclass(kw_only=True)
class Purchase:
    """What a run came to. `usd` is None if any call had no price, and includes `assumed_usd`."""

    bought: int = 0
    cached: int = 0
    recovered: int = 0
    remaining: int = 0
    calls: int = 0
    usd: float | None = 0.0
    assumed_usd: float = 0.0
    failures: dict[str, str] = field(default_factory=dict)
    stopped: Notice | None = None
    in_batches: int = 0
    warnings: list[Notice] = field(default_factory=list)

    @property
    def notices(self) -> list[Notice]:
        """All that there is to say beside the figures. Why the run stopped comes last."""
        return [*self.warnings, self.stopped] if self.stopped else self.warnings

    def warn(self, notice: Notice) -> None:
        """Add a warning once, however many rounds the run buys in."""
        if notice not in self.warnings:
            self.warnings.append(notice)

    def add(self, other: "Purchase") -> None:
        """Count a later purchase of the same run."""
        for figure in ("bought", "cached", "recovered", "remaining", "calls", "in_batches"):
            setattr(self, figure, getattr(self, figure) + getattr(other, figure))
        self.usd = None if self.usd is None or other.usd is None else self.usd + other.usd
        self.assumed_usd += other.assumed_usd
        self.failures |= other.failures
        self.stopped = self.stopped or other.stopped
        for notice in other.warnings:
            self.warn(notice)

    def describe(self, *, warnings: bool = True) -> str:
        """The receipt: a line of figures, and a line for each note and each warning."""
        cost = dollars(self.usd)
        if self.usd and self.assumed_usd:
            cost += f", of which {dollars(self.assumed_usd)} is a bound for calls with no usage"
        facts = [
            f"Bought {plural(self.bought, 'reply', 'replies')} in {plural(self.calls, 'call')}",
            f"cost {cost}",
        ]
        counts = {
            "already cached": self.cached,
            "recovered from an earlier run": self.recovered,
            "failed": len(self.failures),
            "still to buy": max(self.remaining - self.in_batches, 0),
            "in batches that a later buying run collects": self.in_batches,
        }
        facts += [f"{count:,} {what}" for what, count in counts.items() if count]
        said = [notice.text for notice in self.notices if warnings or notice.severity == "note"]
        return "\n".join(["; ".join(facts) + ".", *said])
