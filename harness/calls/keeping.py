"""From what a server said to a priced and stored reply."""

from datetime import datetime

from harness.calls.cache import Reply, Usage
from harness.calls.errors import SHORTEST_REAL_KEY, CallError, without_key
from harness.calls.pending import BatchedCall, PendingCall
from harness.calls.prices import in_batch, price
from harness.calls.streaming import StreamedReply
from harness.calls.tracker import PurchaseTracker


def as_reply(
    request: PendingCall | BatchedCall, stream: StreamedReply, began: datetime, usd: float | None
) -> Reply:
    return Reply(
        key=request.key,
        model=request.model_id,
        text=without_key(stream.text, request.model, SHORTEST_REAL_KEY),
        finish=stream.finish or "none",
        usage=stream.usage or Usage(),
        latency_ms=stream.latency_ms,
        date=began.date().isoformat(),
        usd=None if usd is None else round(usd, 12),
        max_tokens=request.max_tokens,
        batch=isinstance(request, BatchedCall),
    )


async def keep_reply(
    tracker: PurchaseTracker,
    request: PendingCall | BatchedCall,
    attempt: int,
    stream: StreamedReply,
    began: datetime,
    failure: CallError | None,
) -> bool:
    """Store and price what came. False if nothing did, so that there is nothing to keep."""
    usd = price(stream.usage, request.model, began) if stream.usage and stream.finish else None
    if isinstance(request, BatchedCall):
        usd = in_batch(usd)
    if request.model.local or (failure and failure.charge == "refused"):
        usd = 0.0
    if failure and failure.filtered:
        stream.finish, failure = "refusal", None
    if failure and not stream.characters and not (stream.finish and failure.action != "retry"):
        tracker.settle(request, attempt, "failed", usd)
        return False
    reply = as_reply(request, stream, began, usd)
    await tracker.keep(request, reply, failure.message.rstrip(".") if failure else None)
    tracker.settle(request, attempt, "set aside" if failure else "admitted", usd)
    return True
