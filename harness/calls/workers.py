"""The queue of one model's orders, and the workers that buy them."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Generic, TypeVar

import tenacity

from harness.calls.cache import Reply, Usage
from harness.calls.client import Client
from harness.calls.errors import CallError, without_key
from harness.calls.pending import PendingCall, PendingFunction, set_aside_message
from harness.calls.prices import price
from harness.calls.rescue import is_rescued
from harness.calls.streaming import StreamedReply
from harness.calls.tracker import POLL_SECONDS, PurchaseTracker, ledger_trouble
from harness.calls.truncation import cannot_fit

BACKOFF_SECONDS = 0.5
FAILURES_IN_A_ROW = 10
# Services cache no prefix of under about a thousand tokens.
_CACHEABLE_CHARACTERS = 2000
# Shorter keys are placeholders such as "ollama", and a reply may well hold that word.
_SHORTEST_REAL_KEY = 16

AnOrder = TypeVar("AnOrder", PendingCall, PendingFunction)


class WorkerPool(Generic[AnOrder]):
    def __init__(self, orders: Sequence[AnOrder], tracker: PurchaseTracker, width: int) -> None:
        self.tracker = tracker
        self.width = min(width, len(orders))
        self.queue: deque[AnOrder] = deque(orders)

    async def run(self, set_aside_at: dict[str, int | None]) -> None:
        async with asyncio.TaskGroup() as workers:
            for _ in range(self.width):
                workers.create_task(self._work(set_aside_at))

    async def buy(self, order: AnOrder) -> None:
        raise NotImplementedError

    def passed(self, order: AnOrder) -> None:
        """A worker is done with this order, for now or for good."""

    async def _work(self, set_aside_at: dict[str, int | None]) -> None:
        tracker = self.tracker
        taken_by_others = 0
        while self.queue and not tracker.stopped:
            order = self.queue.popleft()
            try:
                if tracker.ledger.claim(order.key):
                    taken_by_others = 0
                    if self._still_missing(order, set_aside_at[order.key]):
                        await self.buy(order)
                    tracker.ledger.release(order.key)
                else:
                    # Come back to it: the other run may yet fail, or be killed.
                    self.queue.append(order)
                    taken_by_others += 1
                    await asyncio.sleep(POLL_SECONDS if taken_by_others >= len(self.queue) else 0)
            except sqlite3.Error as error:
                tracker.stop(ledger_trouble(error))
            finally:
                self.passed(order)

    def _still_missing(self, order: AnOrder, set_aside_at: int | None) -> bool:
        """Another run may have paid for it since this one made its plan."""
        tracker, name = self.tracker, (order.model_id, order.key)
        if tracker.cache.get(*name):
            tracker.found()
        elif is_rescued(tracker.cache, *name):
            tracker.stop("Another run could not write to the cache. Make room and run again.")
        elif tracker.cache.set_aside_at(*name) != set_aside_at and (
            reason := tracker.cache.set_aside(*name)
        ):
            tracker.fail(order, set_aside_message(tracker.cache, order, reason))
        else:
            return True
        return False


class ModelPool(WorkerPool[PendingCall]):
    def __init__(
        self, orders: Sequence[PendingCall], tracker: PurchaseTracker, concurrency: int | None
    ) -> None:
        self._model = model = orders[0].model
        width = concurrency or model.concurrency
        groups: dict[tuple[str, ...], list[PendingCall]] = {}
        for order in orders:
            prefix = tuple(part.text for part in order.prompt.parts if part.fixed)
            groups.setdefault(prefix, []).append(order)
        # A prefix is cached once its first reply has begun, so where that saves money one order
        # of each group goes ahead and the others wait for it.
        self._opens: dict[str, asyncio.Event] = {}
        self._waits_for: dict[str, asyncio.Event] = {}
        for prefix, (first, *rest) in groups.items():
            if width > 1 and first.max_usd and sum(map(len, prefix)) >= _CACHEABLE_CHARACTERS:
                self._opens[first.key] = gate = asyncio.Event()
                self._waits_for |= {order.key: gate for order in rest}
        grouped = [order for group in groups.values() for order in group]
        super().__init__(sorted(grouped, key=lambda o: o.key not in self._opens), tracker, width)
        self._client = Client(model)
        self._quiet_until = 0.0
        self._failures_in_a_row = 0

    async def run(self, set_aside_at: dict[str, int | None]) -> None:
        try:
            await super().run(set_aside_at)
        finally:
            await self._client.close()

    def passed(self, order: PendingCall) -> None:
        if gate := self._opens.get(order.key):
            gate.set()

    async def buy(self, order: PendingCall) -> None:
        if too_long := cannot_fit(order.model, order.prompt):
            self.tracker.fail(order, too_long)
            return
        if gate := self._waits_for.get(order.key):
            await gate.wait()
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda fault: fault and fault.action == "retry"),
            stop=tenacity.stop_after_attempt(order.model.attempts),
            wait=tenacity.wait_random_exponential(BACKOFF_SECONDS, 8, min=BACKOFF_SECONDS / 2),
            sleep=self.tracker.pause,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        fault: CallError | None = await retrying(self._attempt, order)
        if fault and (fault.action == "stop" or fault.charge == "unsent"):
            self.tracker.stop(fault.message)
        elif fault:
            tries = order.model.attempts if fault.action == "retry" else 1
            self.tracker.fail(order, fault.message + (f" ({tries} attempts)" if tries > 1 else ""))
            self._note_failure(fault)

    async def _attempt(self, order: PendingCall) -> CallError | None:
        """Returns a fault that is still to be dealt with, if there is one."""
        tracker = self.tracker
        # A Retry-After speaks to every worker, not just to the one that heard it.
        while not tracker.stopped and (wait := self._quiet_until - time.monotonic()) > 0:
            await tracker.pause(wait)
        if (attempt := await tracker.reserve(order)) is None:
            return None
        stream, began = StreamedReply(), datetime.now(UTC)
        try:
            fault = await self._client.call(order.prompt, stream, lambda: self.passed(order))
        except asyncio.CancelledError:
            await self._record(order, attempt, stream, began, CallError("the call was interrupted"))
            raise
        if fault and fault.charge == "unsent":
            tracker.ledger.cancel(attempt)
            return fault
        if fault:
            self._quiet_until = max(self._quiet_until, time.monotonic() + fault.retry_after)
        if not await self._record(order, attempt, stream, began, fault):
            return fault
        if fault is None:
            self._failures_in_a_row = 0
        elif fault.action == "stop":
            tracker.stop(fault.message)
        else:
            self._note_failure(fault)
        return None

    async def _record(
        self,
        order: PendingCall,
        attempt: int,
        stream: StreamedReply,
        began: datetime,
        fault: CallError | None,
    ) -> bool:
        """Store and price what came. False if nothing did, so that there is nothing to keep."""
        usd = price(stream.usage, order.model, began) if stream.usage and stream.finish else None
        if order.model.local or (fault and fault.charge == "refused"):
            usd = 0.0
        if fault and not stream.characters and not (stream.finish and fault.action != "retry"):
            self.tracker.settle(order, attempt, "failed", usd)
            return False
        reply = Reply(
            key=order.key,
            model=order.model_id,
            text=without_key(stream.text, order.model, _SHORTEST_REAL_KEY),
            finish=stream.finish or "none",
            usage=stream.usage or Usage(),
            latency_ms=stream.latency_ms,
            date=began.date().isoformat(),
            usd=None if usd is None else round(usd, 12),
            max_tokens=order.max_tokens,
        )
        await self.tracker.keep(order, reply, fault.message.rstrip(".") if fault else None)
        self.tracker.settle(order, attempt, "set aside" if fault else "admitted", usd)
        return True

    def _note_failure(self, fault: CallError) -> None:
        self._failures_in_a_row += not fault.of_this_order
        if self._failures_in_a_row >= FAILURES_IN_A_ROW:
            self.tracker.stop(
                f"{FAILURES_IN_A_ROW} orders in a row failed for {self._model.name}, the last "
                f"because {fault.message}. Check the server and its settings, and run again."
            )


class FunctionPool(WorkerPool[PendingFunction]):
    async def run(self, set_aside_at: dict[str, int | None]) -> None:
        with ThreadPoolExecutor(self.width) as self._threads:
            await super().run(set_aside_at)

    async def buy(self, order: PendingFunction) -> None:
        if (attempt := await self.tracker.reserve(order)) is None:
            return
        call = asyncio.wrap_future(self._threads.submit(_call_function, order))
        result = await self.tracker.wait_uncancelled(call)
        if isinstance(result, Reply):
            await self.tracker.keep(order, result)
        else:
            self.tracker.fail(order, result)
        self.tracker.settle(
            order, attempt, "failed" if isinstance(result, str) else "admitted", None
        )


def _call_function(order: PendingFunction) -> Reply | str:
    """The reply, or why there is none."""
    date, began = datetime.now(UTC).date().isoformat(), time.monotonic()
    try:
        text: object = order.call()
    except BaseException as error:  # Even sys.exit() or pytest.fail() fails only this order.
        return f"the function raised {type(error).__name__}: {error}"
    if not isinstance(text, str):
        return f"the function returned {type(text).__name__}, and must return text"
    return Reply(
        key=order.key,
        model=order.model_id,
        text=text,
        finish="stop",
        usage=Usage(),
        latency_ms=round((time.monotonic() - began) * 1000),
        date=date,
        usd=None,
        max_tokens=0,
    )
