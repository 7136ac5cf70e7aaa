"""The queue of one model's requests, and the workers that buy them."""

import asyncio
import re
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
from harness.calls.families import THINKING_ROOM, cacheable_characters
from harness.calls.pending import BatchedCall, PendingCall, PendingFunction
from harness.calls.prices import in_batch, price
from harness.calls.streaming import StreamedReply
from harness.calls.tracker import POLL_SECONDS, PurchaseTracker, ledger_trouble
from harness.calls.truncation import cannot_fit
from harness.core.errors import Unreadable

BACKOFF_SECONDS = 0.5
FAILURES_IN_A_ROW = 10
EMPTY_IN_A_ROW = 3
# Nothing, or reasoning that never ends.
_NO_ANSWER = re.compile(r"\s*(<(think\w*|reasoning)>(?!.*</\2>\s*\S).*)?", re.S)
# Shorter keys are placeholders such as "ollama", and a reply may well hold that word.
_SHORTEST_REAL_KEY = 16

Request = TypeVar("Request", PendingCall, PendingFunction)


class WorkerPool(Generic[Request]):
    def __init__(self, requests: Sequence[Request], tracker: PurchaseTracker, width: int) -> None:
        self.tracker = tracker
        self.width = min(width, len(requests))
        self.queue: deque[Request] = deque(requests)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as workers:
            for _ in range(self.width):
                workers.create_task(self._work())

    async def buy(self, request: Request) -> None:
        raise NotImplementedError

    def passed(self, request: Request) -> None:
        """A worker is done with this request, for now or for good."""

    def note_failure(self, name: str, message: str, suspect: str) -> None:
        if self.tracker.in_a_row(name, "failed", True) >= FAILURES_IN_A_ROW:
            self.tracker.stop(
                f"{FAILURES_IN_A_ROW} requests in a row failed for {name}, the last because "
                f"{message}. Check {suspect}, and run again."
            )

    async def _work(self) -> None:
        tracker = self.tracker
        taken_by_others = 0
        while self.queue and not tracker.stopped:
            request = self.queue.popleft()
            try:
                if tracker.ledger.claim(request.key):
                    taken_by_others = 0
                    # In this order: a batch's record goes only once its replies are stored.
                    if not tracker.outstanding.holds(request.key) and tracker.still_missing(
                        request
                    ):
                        await self.buy(request)
                    tracker.ledger.release(request.key)
                else:
                    # Come back to it: the other run may yet fail, or be killed.
                    self.queue.append(request)
                    taken_by_others += 1
                    await asyncio.sleep(POLL_SECONDS if taken_by_others >= len(self.queue) else 0)
            except sqlite3.Error as error:
                tracker.stop(ledger_trouble(error))
            finally:
                self.passed(request)


class ModelPool(WorkerPool[PendingCall]):
    def __init__(
        self, requests: Sequence[PendingCall], tracker: PurchaseTracker, concurrency: int | None
    ) -> None:
        self._model = model = requests[0].model
        width = concurrency or model.concurrency
        groups: dict[tuple[str, ...], list[PendingCall]] = {}
        for request in requests:
            prefix = tuple(part.text for part in request.prompt.parts if part.fixed)
            groups.setdefault(prefix, []).append(request)
        # A prefix is cached once its first reply has begun, so where that saves money one request
        # of each group goes ahead and the others wait for it.
        self._opens: dict[str, asyncio.Event] = {}
        self._waits_for: dict[str, asyncio.Event] = {}
        for prefix, (first, *rest) in groups.items():
            cacheable = sum(map(len, prefix)) >= cacheable_characters(model.model)
            if width > 1 and first.max_usd and cacheable:
                self._opens[first.key] = gate = asyncio.Event()
                self._waits_for |= {request.key: gate for request in rest}
        grouped = [request for group in groups.values() for request in group]
        super().__init__(sorted(grouped, key=lambda r: r.key not in self._opens), tracker, width)
        self._client = Client(model)

    async def run(self) -> None:
        try:
            await super().run()
            await self._warn_of_penalty()
        finally:
            await self._client.close()

    async def _warn_of_penalty(self) -> None:
        model, purchase = self._model, self.tracker.purchase
        if model.service != "ollama" or model.temperature != 0 or not purchase.bought:
            return
        first = self.tracker.in_a_row(model.name, "asked about its penalty", True) == 1
        if first and await self._client.ollama_penalises_repeats():
            purchase.warnings.append(
                f"Ollama may penalise repeated tokens in {model.model} even at temperature 0, "
                "which spoils copied ids and figures. To turn that off, `ollama create` a model "
                "under a new name from a Modelfile with `PARAMETER repeat_penalty 1`."
            )

    def passed(self, request: PendingCall) -> None:
        if gate := self._opens.get(request.key):
            gate.set()

    async def buy(self, request: PendingCall) -> None:
        if too_long := cannot_fit(request.model, request.prompt):
            self.tracker.fail(request, too_long)
            return
        if gate := self._waits_for.get(request.key):
            await gate.wait()
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda failure: failure and failure.action == "retry"),
            stop=tenacity.stop_after_attempt(request.model.attempts),
            wait=tenacity.wait_random_exponential(BACKOFF_SECONDS, 8, min=BACKOFF_SECONDS / 2),
            sleep=self.tracker.pause,
            before_sleep=self._back_off_together,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        failure: CallError | None = await retrying(self._attempt, request)
        if failure and (failure.action == "stop" or failure.charge == "unsent"):
            self.tracker.stop(failure.message)
        elif failure:
            tries = request.model.attempts if failure.action == "retry" else 1
            self.tracker.fail(
                request, failure.message + (f" ({tries} attempts)" if tries > 1 else "")
            )
            self._note_failure(failure)

    def _back_off_together(self, state: tenacity.RetryCallState) -> None:
        """A rate limit that names no wait takes longer to clear than other trouble does."""
        failure = state.outcome and state.outcome.result()
        if failure and failure.rate_limited and not failure.retry_after:
            self.tracker.pacer(self._model).hold(
                min(BACKOFF_SECONDS / 2 * 4**state.attempt_number, 60)
            )

    async def _attempt(self, request: PendingCall) -> CallError | None:
        """Returns a failure that is still to be dealt with, if there is one."""
        tracker = self.tracker
        if (attempt := await tracker.reserve(request)) is None:
            return None
        stream, began = StreamedReply(), datetime.now(UTC)
        try:
            failure = await self._client.call(request.prompt, stream, lambda: self.passed(request))
        except asyncio.CancelledError:
            await record(
                tracker, request, attempt, stream, began, CallError("the call was interrupted")
            )
            raise
        if failure and failure.charge == "unsent":
            tracker.ledger.cancel(attempt)
            return failure
        if failure:
            # A wait speaks to every worker, not just to the one that heard it.
            tracker.pacer(self._model).hold(failure.retry_after)
        if not await record(tracker, request, attempt, stream, began, failure):
            return failure
        if failure is None or failure.filtered:
            tracker.in_a_row(self._model.name, "failed", False)
            self._note_if_empty(request, stream)
        elif failure.action == "stop":
            tracker.stop(failure.message)
        else:
            self._note_failure(failure)
        return None

    def _note_failure(self, failure: CallError) -> None:
        if not failure.of_this_request:
            self.note_failure(self._model.name, failure.message, "the server and its settings")

    def _note_if_empty(self, request: PendingCall, stream: StreamedReply) -> None:
        model = self._model
        empty = stream.finish == "length" and bool(_NO_ANSWER.fullmatch(stream.text))
        if self.tracker.in_a_row(model.name, "empty", empty) >= EMPTY_IN_A_ROW:
            room = max(THINKING_ROOM, 4 * model.extra_output_tokens)
            self.tracker.stop(
                f"{EMPTY_IN_A_ROW} replies in a row from {model.name} were cut off at the ceiling "
                f"of {request.max_tokens:,} tokens before any answer, as when a model reasons "
                f"first. Set extra_output_tokens = {room} under [models.{model.name}] in "
                "harness.toml, and run again."
            )


async def record(
    tracker: PurchaseTracker,
    request: PendingCall | BatchedCall,
    attempt: int,
    stream: StreamedReply,
    began: datetime,
    failure: CallError | None,
) -> bool:
    """Store and price what came. False if nothing did, so that there is nothing to keep."""
    usd = price(stream.usage, request.model, began) if stream.usage and stream.finish else None
    if batch := isinstance(request, BatchedCall):
        usd = in_batch(usd)
    if request.model.local or (failure and failure.charge == "refused"):
        usd = 0.0
    if failure and failure.filtered:
        stream.finish, failure = "refusal", None
    if failure and not stream.characters and not (stream.finish and failure.action != "retry"):
        tracker.settle(request, attempt, "failed", usd)
        return False
    reply = Reply(
        key=request.key,
        model=request.model_id,
        text=without_key(stream.text, request.model, _SHORTEST_REAL_KEY),
        finish=stream.finish or "none",
        usage=stream.usage or Usage(),
        latency_ms=stream.latency_ms,
        date=began.date().isoformat(),
        usd=None if usd is None else round(usd, 12),
        max_tokens=request.max_tokens,
        batch=batch,
    )
    await tracker.keep(request, reply, failure.message.rstrip(".") if failure else None)
    tracker.settle(request, attempt, "set aside" if failure else "admitted", usd)
    return True


class FunctionPool(WorkerPool[PendingFunction]):
    async def run(self) -> None:
        with ThreadPoolExecutor(self.width) as self._threads:
            await super().run()

    async def buy(self, request: PendingFunction) -> None:
        if (attempt := await self.tracker.reserve(request)) is None:
            return
        call = asyncio.wrap_future(self._threads.submit(call_function, request))
        result = await self.tracker.wait_uncancelled(call)
        if isinstance(result, Reply):
            await self.tracker.keep(request, result)
        else:
            self.tracker.fail(request, result)
        self.tracker.settle(
            request, attempt, "failed" if isinstance(result, str) else "admitted", None
        )
        name = request.name or request.model_id
        if isinstance(result, str):
            self.note_failure(name, result, "the function")
        elif result.finish == "unreadable":
            self.note_failure(name, f"it raised Unreadable: {result.text}", "the function")
        else:
            self.tracker.in_a_row(name, "failed", False)


def call_function(request: PendingFunction) -> Reply | str:
    """The reply, or why there is none."""
    date, began = datetime.now(UTC).date().isoformat(), time.monotonic()
    finish = "stop"
    try:
        text: object = request.call()
    except Unreadable as error:  # It has paid by then, so this is its answer.
        text, finish = str(error), "unreadable"
    except BaseException as error:  # Even sys.exit() or pytest.fail() fails only this request.
        return f"the function raised {type(error).__name__}: {error}"
    if not isinstance(text, str):
        return f"the function returned {type(text).__name__}, and must return text"
    return Reply(
        key=request.key,
        model=request.model_id,
        text=text,
        finish=finish,
        usage=Usage(),
        latency_ms=round((time.monotonic() - began) * 1000),
        date=date,
        usd=None,
        max_tokens=0,
    )
