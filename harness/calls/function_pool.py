"""Run users' own paid functions, and store their answers."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from harness.calls.attempt import attempt
from harness.calls.cache import Reply, Usage
from harness.calls.errors import CallError
from harness.calls.outcome import Outcome
from harness.calls.pending import PendingFunction
from harness.calls.worker_pool import WorkerPool
from harness.errors import Unreadable


class FunctionPool(WorkerPool[PendingFunction]):
    suspect = "the function"

    async def run(self) -> None:
        with ThreadPoolExecutor(self.width) as self.threads:
            await super().run()

    async def buy(self, request: PendingFunction) -> None:
        async def send() -> Outcome:
            work = asyncio.wrap_future(self.threads.submit(call_function, request))
            return await self.tracker.wait_uncancelled(work)

        if outcome := await attempt(self.tracker, request, send):
            self.follow_up(request, outcome)

    def follow_up(self, request: PendingFunction, outcome: Outcome) -> None:
        """Report a failure, and stop the run after too many in a row."""
        name = request.name or request.model_id
        if outcome.failure:
            self.tracker.fail(request, outcome.failure.message)
            self.note_failure(name, outcome.failure.message)
        elif outcome.reply and outcome.reply.finish == "unreadable":
            self.note_failure(name, f"it raised Unreadable: {outcome.reply.text}")
        else:
            self.tracker.in_a_row(name, "failed", False)


def call_function(request: PendingFunction) -> Outcome:
    date, began = datetime.now(UTC).date().isoformat(), time.monotonic()
    finish = "stop"
    try:
        text: object = request.call()
    except Unreadable as error:  # It has paid by then, so this is its answer.
        text, finish = str(error), "unreadable"
    except BaseException as error:  # Even sys.exit() or pytest.fail() fails only this request.
        return Outcome(failure=CallError(f"the function raised {type(error).__name__}: {error}"))
    if not isinstance(text, str):
        message = f"the function returned {type(text).__name__}, and must return text"
        return Outcome(failure=CallError(message))
    latency_ms = round((time.monotonic() - began) * 1000)
    return Outcome(function_reply(request, text, finish, date, latency_ms))


def function_reply(
    request: PendingFunction, text: str, finish: str, date: str = "", latency_ms: int = 0
) -> Reply:
    return Reply(
        key=request.key,
        model=request.model_id,
        text=text,
        finish=finish,
        usage=Usage(),
        latency_ms=latency_ms,
        date=date,
        usd=None,
        max_tokens=0,
    )
