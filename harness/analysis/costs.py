"""Tokens, dollars, latency and the cost of mistakes. A shared reply is paid for once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from operator import attrgetter

from harness.core.accepted import first_accepted
from harness.core.replies import CUT_OFF
from harness.records.header import KitInfo, ModelInfo
from harness.records.rows import Call, Row

_INPUT = ("fresh", "cached", "cache_write")


@dataclass(frozen=True, kw_only=True)
class Cost:
    packs: int
    # Those whose usage is known: a failed call leaves none.
    metered: int
    calls: int
    input: int
    cached: int
    output: int
    # As if no reply were shared between packs.
    tokens_unshared: int
    # What was paid. None is unknown.
    usd: float | None
    # For a local model: the same tokens at the list price of `KitInfo.projection`.
    projected: float | None
    local: bool
    # A reply from a batch has none.
    latencies_ms: Sequence[int]
    # The reply with the most output tokens.
    longest: Call | None
    cut_off: int
    last_date: str

    @property
    def tokens(self) -> int:
        return self.input + self.output

    @property
    def tokens_a_pack(self) -> int:
        return round(self.tokens / self.metered) if self.tokens else 0

    @property
    def dollars(self) -> float | None:
        """The figure to weigh an arm by: what was paid, or for a local model the projection."""
        return self.usd if self.projected is None else self.projected

    @property
    def a_pack(self) -> float | None:
        return self.dollars / self.metered if self.metered and self.dollars is not None else None

    def latency_ms(self, percentile: int) -> int | None:
        """The nearest-rank percentile, which is always a latency that was measured."""
        if not self.latencies_ms:
            return None
        import numpy as np

        return int(np.percentile(self.latencies_ms, percentile, method="inverted_cdf"))


def model_info(info: KitInfo, name: str) -> ModelInfo | None:
    return next((model for model in info.models if model.name == name), None)


def _tokens(calls: Sequence[Call], *kinds: str) -> int:
    return sum(sum(map(attrgetter(kind), calls)) for kind in kinds)


def cost_of(info: KitInfo, model: str, rows: Iterable[Row]) -> Cost:
    """What these rows of a paid arm cost."""
    rows = list(rows)
    every = [call for row in rows for call in row.calls]
    calls = list({call.key: call for call in every}.values())
    described = model_info(info, model)
    local = bool(described and described.local)
    prices = [call.usd for call in calls if call.usd is not None]
    # A user's own function spends out of sight, and so does a call that failed.
    seen = bool(calls) or bool(model and rows and all(r.status != "failed" for r in rows))
    usd = fsum(prices) if seen and len(prices) == len(calls) else None
    # Before a local model, a chain may have stages that were paid for.
    charged = {call for row in rows if row.answered_by for call in row.calls if call.usd != 0}
    if local and not charged:
        usd = 0.0
    projected = None
    if local and (rate := info.projection) and seen and usd is not None:
        free = [call for call in calls if call not in charged]
        listed = _tokens(free, *_INPUT) * rate.input + _tokens(free, "output") * rate.output
        projected = usd + listed / 1e6
    return Cost(
        packs=len(rows),
        metered=sum(bool(row.calls) or row.status != "failed" for row in rows),
        calls=len(calls),
        input=_tokens(calls, *_INPUT),
        cached=_tokens(calls, "cached"),
        output=_tokens(calls, "output"),
        tokens_unshared=_tokens(every, *_INPUT, "output"),
        usd=usd,
        projected=projected,
        local=local and not charged,
        latencies_ms=[call.latency_ms for call in calls if call.latency_ms],
        longest=max(calls, key=lambda call: (call.output, -call.max_tokens), default=None),
        cut_off=sum(call.finish in CUT_OFF for call in calls),
        last_date=max(map(attrgetter("date"), calls), default="")[:10],
    )


def priced_fields(info: KitInfo) -> set[str]:
    """The fields whose mistakes cost money. One that decides nothing does only if it is named."""
    if (stakes := info.stakes) is None:
        return set()
    return {*info.deciding, *stakes.fields}


def losses(info: KitInfo, rows: Iterable[Row]) -> dict[str, float]:
    """By pack, what its mistakes cost. Empty without stakes."""
    if (stakes := info.stakes) is None:
        return {}
    priced = priced_fields(info)

    def loss(row: Row) -> float:
        usd = 0.0
        for name, ok, got, expected, _ in row.checks:
            if not ok and name in priced:
                usd += stakes.cost(name, first_accepted(expected), got)
        return usd

    return {row.pack: loss(row) for row in rows if row.checks}


def max_loss(info: KitInfo, rows: Iterable[Row]) -> float:
    """The most that the mistakes on one of these packs could cost. 0 without stakes."""
    if (stakes := info.stakes) is None:
        return 0.0
    most = {name: stakes.most(name) for name in priced_fields(info)}
    shapes = {tuple(check.field for check in row.checks) for row in rows}
    return max((sum(most.get(name, 0.0) for name in shape) for shape in shapes), default=0.0)
