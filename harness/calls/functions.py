"""Run users' own paid functions, and store their answers."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from harness.calls.cache import Reply, Usage
from harness.calls.pending import PendingFunction
from harness.calls.pool import WorkerPool
from harness.core.errors import Unreadable


class FunctionPool(WorkerPool[PendingFunction]):
    suspect = "the function"

    async def run(self) -> None:
        with ThreadPoolExecutor(self.width) as self.threads:
            await super().run()

    async def buy(self, request: PendingFunction) -> None:
        tracker = self.tracker
        if (attempt := await tracker.reserve(request)) is None:
            return
        call = asyncio.wrap_future(self.threads.submit(call_function, request))
        result = await tracker.wait_uncancelled(call)
        await self.conclude(request, result)
        tracker.settle(request, attempt, "failed" if isinstance(result, str) else "admitted", None)

    async def conclude(self, request: PendingFunction, result: Reply | str) -> None:
        name = request.name or request.model_id
        if isinstance(result, str):
            self.tracker.fail(request, result)
            self.note_failure(name, result, self.suspect)
            return
        await self.tracker.keep(request, result)
        if result.finish == "unreadable":
            self.note_failure(name, f"it raised Unreadable: {result.text}", self.suspect)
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
    return function_reply(request, text, finish, date, round((time.monotonic() - began) * 1000))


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
