"""What came of sending a request: a reply, a failure or both, and the price."""

from dataclasses import dataclass
from datetime import datetime

from harness.calls.cache import Reply, Usage
from harness.calls.errors import SHORTEST_REAL_KEY, CallError, without_key
from harness.calls.pending import BatchedCall, PendingCall
from harness.calls.prices import price_of_reply
from harness.calls.streaming import StreamedReply


@dataclass(frozen=True)
class Outcome:
    """How one attempt ended. A reply that comes with a failure is set aside."""

    reply: Reply | None = None
    failure: CallError | None = None
    # None is unknown, and then all that was reserved stays counted.
    usd: float | None = None


def failed(call: PendingCall, failure: CallError) -> Outcome:
    """The outcome of a call that brought nothing back."""
    free = call.model.local or failure.charge == "refused"
    return Outcome(failure=failure, usd=0.0 if free else None)


def outcome_of(
    call: PendingCall | BatchedCall,
    stream: StreamedReply,
    began: datetime,
    failure: CallError | None,
) -> Outcome:
    """Price what came, and make a reply of it if there is anything to keep."""
    usd = price_of_reply(stream, call.model, began, batch=isinstance(call, BatchedCall))
    if failure and failure.charge == "refused":
        usd = 0.0
    if failure and failure.filtered:
        stream.finish, failure = "refusal", None
    if failure and not stream.characters and (not stream.finish or failure.action == "retry"):
        return Outcome(None, failure, usd)
    return Outcome(as_reply(call, stream, began, usd), failure, usd)


def as_reply(
    call: PendingCall | BatchedCall, stream: StreamedReply, began: datetime, usd: float | None
) -> Reply:
    return Reply(
        key=call.key,
        model=call.model_id,
        text=without_key(stream.text, call.model, SHORTEST_REAL_KEY),
        finish=stream.finish or "none",
        usage=sum((usage for _, usage in stream.steps), stream.usage or Usage()),
        latency_ms=stream.latency_ms,
        date=began.date().isoformat(),
        usd=None if usd is None else round(usd, 12),
        max_tokens=call.max_tokens,
        batch=isinstance(call, BatchedCall),
    )
