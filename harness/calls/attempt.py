"""One paid attempt: claim the request, reserve its cost, send it, then store and settle.

A model's call, a user's own function and a pipeline's call differ only in how they are sent. A
batch takes the same steps, with hours between the sending and the settling.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from harness.calls.cache import Reply, Usage
from harness.calls.errors import SHORTEST_REAL_KEY, CallError, without_key
from harness.calls.ledger import CapReached
from harness.calls.obstacles import outside_hours
from harness.calls.pending import BatchedCall, Pending, PendingCall, PendingFunction
from harness.calls.prices import price_of_reply
from harness.calls.stored import server_of
from harness.calls.streaming import StreamedReply
from harness.calls.tokens import most_tokens
from harness.calls.tracker import PurchaseTracker

POLL_SECONDS = 0.05
# Workers that start together stay in step, and each then waits on the others' work at every call.
_APART_SECONDS = 0.005

Request = TypeVar("Request", bound=Pending)


@dataclass(frozen=True)
class Outcome:
    """How one attempt ended. A reply that comes with a failure is set aside."""

    reply: Reply | None = None
    failure: CallError | None = None
    # None is unknown, and then all that was reserved stays counted.
    usd: float | None = None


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


@asynccontextmanager
async def claim(tracker: PurchaseTracker, name: str, *, wait: bool = True) -> AsyncIterator[bool]:
    """Hold the sole right to a request or a batch. False if another run or worker still has it.

    Whoever has it may yet fail, or be killed, so by default this waits until the run stops.
    """
    while not (claimed := tracker.ledger.claim(name)) and wait and not tracker.stopped:
        await tracker.pause(POLL_SECONDS)
    try:
        yield claimed
    finally:
        if claimed:
            tracker.ledger.release(name)


async def buy_each(
    tracker: PurchaseTracker,
    requests: Sequence[Request],
    width: int,
    buy: Callable[[Request], Awaitable[None]],
) -> None:
    """Claim each request, `width` at a time, and buy it if no other run has by then."""
    queue = deque(requests)

    async def work() -> None:
        while queue and not tracker.stopped:
            request = queue.popleft()
            with tracker.stopping_if_ledger_fails():
                async with claim(tracker, request.key) as claimed:
                    if claimed and tracker.still_missing(request):
                        await buy(request)

    async with asyncio.TaskGroup() as workers:
        for _ in range(min(width, len(requests))):
            workers.create_task(work())
            await asyncio.sleep(_APART_SECONDS if queue else 0)


async def attempt(
    tracker: PurchaseTracker, request: Pending, send: Callable[[], Awaitable[Outcome]]
) -> Outcome | None:
    """Pay for a claimed request once. None if the run stopped before it could be sent."""
    reservation = await _reserve_in_turn(tracker, request)
    if reservation is None:
        return None
    outcome = Outcome()  # If sending raises, the call may still have been charged for.
    try:
        outcome = await send()
        if outcome.failure and isinstance(request, PendingCall):
            # A wait speaks to every worker, not just to the one that heard it.
            tracker.pacer(request.model).hold(outcome.failure.retry_after)
    finally:
        await settle(tracker, request, reservation, outcome)
    return outcome


async def _reserve_in_turn(tracker: PurchaseTracker, request: Pending) -> int | None:
    """Wait until the model's rate limits and the caps allow the request, or the run stops."""
    model, tokens = None, 0
    if isinstance(request, PendingCall):
        # Services count the ceiling against a limit, and guess the input from its length.
        model = request.model
        tokens = most_tokens(request.prompt, model) // 3 + request.max_tokens
    try:
        while not tracker.stopped:
            if model and (closed := outside_hours(model)):
                tracker.stop(closed)
            elif model and (wait := tracker.pacer(model).start(model, tokens)):
                await tracker.pause(wait)
            elif reservation := tracker.reserve(request):
                return reservation
            else:
                await tracker.pause(POLL_SECONDS)
    except CapReached as cap:
        tracker.stop(cap.notice)
    return None


async def settle(
    tracker: PurchaseTracker, request: Pending | BatchedCall, reservation: int, outcome: Outcome
) -> None:
    """Store the reply, and only then close the reservation, which a kill leaves counted."""
    reply, failure = outcome.reply, outcome.failure
    if failure and failure.charge == "unsent":
        tracker.ledger.cancel(reservation)
        return
    tracker.count_call(request, outcome.usd)
    ending = "failed"
    if reply:
        if not (reply.server or isinstance(request, PendingFunction)):
            reply = replace(reply, server=server_of(request.model), bought_as=request.model.name)
        await tracker.keep(request, reply, failure.message.rstrip(".") if failure else None)
        ending = "set aside" if failure else "admitted"
    with tracker.stopping_if_ledger_fails():
        tracker.ledger.settle(reservation, ending, outcome.usd)
