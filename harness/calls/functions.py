"""Run users' own paid functions, and store their answers."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from harness.calls.attempt import Outcome, attempt, buy_each
from harness.calls.cache import Reply, Usage
from harness.calls.errors import CallError
from harness.calls.pending import PendingFunction
from harness.calls.tracker import PurchaseTracker
from harness.errors import Unreadable


async def buy_functions(
    requests: Sequence[PendingFunction], tracker: PurchaseTracker, width: int
) -> None:
    async def buy(request: PendingFunction) -> None:
        async def send() -> Outcome:
            work = asyncio.wrap_future(threads.submit(call_function, request))
            return await tracker.wait_uncancelled(work)

        if outcome := await attempt(tracker, request, send):
            follow_up(tracker, request, outcome)

    with ThreadPoolExecutor(width) as threads:
        await buy_each(tracker, requests, width, buy)


def follow_up(tracker: PurchaseTracker, request: PendingFunction, outcome: Outcome) -> None:
    """Report a failure, and stop the run after too many in a row."""
    why = None
    if outcome.failure:
        why = outcome.failure.message
        tracker.fail(request, why)
    elif outcome.reply and outcome.reply.finish == "unreadable":
        why = f"it raised Unreadable: {outcome.reply.text}"
    suspect = "the pipeline" if request.is_pipeline else "the function"
    tracker.note_failure(request.name or request.model_id, why, suspect)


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
