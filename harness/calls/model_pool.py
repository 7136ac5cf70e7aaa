"""Buy one model's requests, each with its retries."""

import asyncio
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import tenacity

from harness.calls.attempt import Outcome, attempt, buy_each, outcome_of
from harness.calls.cache import Reply
from harness.calls.client import Client
from harness.calls.errors import CallError
from harness.calls.families import THINKING_ROOM, cacheable_characters
from harness.calls.obstacles import cannot_fit
from harness.calls.pending import PendingCall
from harness.calls.settings import Model
from harness.calls.streaming import StreamedReply
from harness.calls.tracker import PurchaseTracker
from harness.core.notices import warning

BACKOFF_SECONDS = 0.5
EMPTY_IN_A_ROW = 3
# Nothing, or reasoning that never ends.
_NO_ANSWER = re.compile(r"\s*(<(think\w*|reasoning)>(?!.*</\2>\s*\S).*)?", re.S)


class ModelPool:
    def __init__(self, model: Model, tracker: PurchaseTracker, concurrency: int | None) -> None:
        self._model, self._tracker, self._client = model, tracker, Client(model)
        self._width = concurrency or model.concurrency
        # For each prefix: whether a reply to it has begun, so that the service has cached it.
        self._cached: dict[str, asyncio.Event] = {}

    async def run(self, requests: Sequence[PendingCall]) -> None:
        groups: dict[str, list[PendingCall]] = {}
        for request in requests:
            groups.setdefault(_prefix(request), []).append(request)
        grouped = [request for group in groups.values() for request in group]
        await buy_each(self._tracker, grouped, self._width, self._buy_in_turn)

    async def _buy_in_turn(self, request: PendingCall) -> None:
        """Where a cached prefix saves money, its first request goes ahead and the others wait."""
        prefix, begun = _prefix(request), asyncio.Event()
        if too_long := cannot_fit(self._model, request.prompt):
            self._tracker.fail(request, too_long)
            return
        if prefix in self._cached:
            await self._cached[prefix].wait()
        elif request.max_usd and len(prefix) >= cacheable_characters(request.model_id):
            self._cached[prefix] = begun
        try:
            if outcome := await self._attempts(request, begun):
                self._follow_up(request, outcome)
        finally:
            begun.set()

    async def _attempts(self, request: PendingCall, begun: asyncio.Event) -> Outcome | None:
        async def send() -> Outcome:
            stream, began = StreamedReply(), datetime.now(UTC)
            try:
                failure = await self._client.call(request.prompt, stream, begun.set)
            except asyncio.CancelledError:  # What has come so far is paid for, and is kept.
                failure = CallError("the call was interrupted", "stop")
            return outcome_of(request, stream, began, failure)

        tracker = self._tracker
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda outcome: bool(_passing_failure(outcome))),
            stop=tenacity.stop_after_attempt(self._model.attempts),
            wait=tenacity.wait_random_exponential(BACKOFF_SECONDS, 8, min=BACKOFF_SECONDS / 2),
            sleep=tracker.pause,
            before_sleep=self._back_off_together,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        while True:
            bought = tracker.purchase.bought
            outcome: Outcome | None = await retrying(attempt, tracker, request, send)
            failure = _passing_failure(outcome)
            # A limit that lets others through is clearing, and this request's turn will come.
            if not (failure and failure.status == 429 and tracker.purchase.bought > bought):
                return outcome

    def _back_off_together(self, state: tenacity.RetryCallState) -> None:
        """Hold every worker after a rate limit that names no wait, as that is slow to clear."""
        failure = state.outcome and _passing_failure(state.outcome.result())
        if failure and failure.status == 429 and not failure.retry_after:
            seconds = min(BACKOFF_SECONDS / 2 * 4**state.attempt_number, 60)
            self._tracker.pacer(self._model).hold(seconds)

    def _follow_up(self, request: PendingCall, outcome: Outcome) -> None:
        tracker, model, failure = self._tracker, self._model, outcome.failure
        if failure and (failure.action == "stop" or failure.charge == "unsent"):
            tracker.stop(failure.notice(model))
            return
        if failure and not outcome.reply:
            tried = failure.action == "retry" and model.attempts > 1
            tracker.fail(
                request, failure.message + (f" ({model.attempts} attempts)" if tried else "")
            )
        elif outcome.reply and not failure:
            self._note_if_empty(outcome.reply)
        if not (failure and failure.of_this_request):
            why = failure.message if failure else None
            tracker.note_failure(model.name, why, "the server and its settings")

    def _note_if_empty(self, reply: Reply) -> None:
        model = self._model
        empty = reply.finish == "length" and bool(_NO_ANSWER.fullmatch(reply.text))
        if self._tracker.in_a_row(model.name, "empty", empty) >= EMPTY_IN_A_ROW:
            room = max(THINKING_ROOM, 4 * model.extra_output_tokens)
            text = (
                f"{EMPTY_IN_A_ROW} replies in a row from {model.name} were cut off at the ceiling "
                f"of {reply.max_tokens:,} tokens before any answer, as when a model reasons "
                f"first. Set extra_output_tokens = {room} under [models.{model.name}] in "
                "harness.toml, and run again."
            )
            self._tracker.stop(warning("empty_replies", text, model=model.name, room=room))


def _prefix(request: PendingCall) -> str:
    return "".join(part.text for part in request.prompt.parts if part.fixed)


def _passing_failure(outcome: Outcome | None) -> CallError | None:
    """The failure, if it left nothing to keep and another attempt may do better."""
    if outcome and outcome.failure and outcome.failure.action == "retry" and not outcome.reply:
        return outcome.failure
    return None
