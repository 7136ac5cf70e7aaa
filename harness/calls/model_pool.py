"""Buy one model's requests, each with its retries."""

import asyncio
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import tenacity

from harness.calls.attempt import attempt
from harness.calls.cache import Reply
from harness.calls.client import Client
from harness.calls.errors import CallError
from harness.calls.families import THINKING_ROOM, cacheable_characters
from harness.calls.outcome import Outcome, outcome_of
from harness.calls.pending import PendingCall
from harness.calls.streaming import StreamedReply
from harness.calls.tracker import PurchaseTracker
from harness.calls.truncation import cannot_fit
from harness.calls.worker_pool import WorkerPool
from harness.core.notices import warning

BACKOFF_SECONDS = 0.5
EMPTY_IN_A_ROW = 3
# Nothing, or reasoning that never ends.
_NO_ANSWER = re.compile(r"\s*(<(think\w*|reasoning)>(?!.*</\2>\s*\S).*)?", re.S)


class ModelPool(WorkerPool[PendingCall]):
    suspect = "the server and its settings"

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
            await self._client.connections.close()

    async def _warn_of_penalty(self) -> None:
        model, purchase, ollama = self._model, self.tracker.purchase, self._client.ollama
        if not ollama or model.temperature != 0 or not purchase.bought:
            return
        first = self.tracker.in_a_row(model.name, "asked about its penalty", True) == 1
        if first and await ollama.penalises_repeats():
            text = (
                f"Ollama may penalise repeated tokens in {model.model} even at temperature 0, "
                "which spoils copied ids and figures. To turn that off, `ollama create` a model "
                "under a new name from a Modelfile with `PARAMETER repeat_penalty 1`."
            )
            self.tracker.warn(warning("repeat_penalty", text, model=model.name))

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
        while True:
            bought = self.tracker.purchase.bought
            failure: CallError | None = await retrying(self._attempt, request)
            # A limit that lets others through is clearing, and this request's turn will come.
            limited = failure and failure.action == "retry" and failure.rate_limited
            if not limited or self.tracker.purchase.bought == bought:
                break
        if failure and (failure.action == "stop" or failure.charge == "unsent"):
            self.tracker.stop(failure.notice(self._model))
        elif failure:
            message = failure.message
            if failure.action == "retry" and request.model.attempts > 1:
                message += f" ({request.model.attempts} attempts)"
            self.tracker.fail(request, message)
            self._note_failure(failure)

    def _back_off_together(self, state: tenacity.RetryCallState) -> None:
        """Hold every worker after a rate limit that names no wait, as that is slow to clear."""
        failure = state.outcome and state.outcome.result()
        if failure and failure.rate_limited and not failure.retry_after:
            self.tracker.pacer(self._model).hold(
                min(BACKOFF_SECONDS / 2 * 4**state.attempt_number, 60)
            )

    async def _attempt(self, request: PendingCall) -> CallError | None:
        """Try once, and return the failure if it left no reply to keep."""
        outcome = await attempt(self.tracker, request, lambda: self._send(request))
        if outcome is None:
            return None
        if outcome.reply is None:
            return outcome.failure
        if outcome.failure is None:
            self.tracker.in_a_row(self._model.name, "failed", False)
            self._note_if_empty(outcome.reply)
        elif outcome.failure.action == "stop":
            self.tracker.stop(outcome.failure.notice(self._model))
        else:
            self._note_failure(outcome.failure)
        return None

    async def _send(self, request: PendingCall) -> Outcome:
        stream, began = StreamedReply(), datetime.now(UTC)
        try:
            failure = await self._client.call(request.prompt, stream, lambda: self.passed(request))
        except asyncio.CancelledError:  # What has come so far is paid for, and is kept.
            failure = CallError("the call was interrupted", "stop")
        return outcome_of(request, stream, began, failure)

    def _note_failure(self, failure: CallError) -> None:
        if not failure.of_this_request:
            self.note_failure(self._model.name, failure.message)

    def _note_if_empty(self, reply: Reply) -> None:
        model = self._model
        empty = reply.finish == "length" and bool(_NO_ANSWER.fullmatch(reply.text))
        if self.tracker.in_a_row(model.name, "empty", empty) >= EMPTY_IN_A_ROW:
            room = max(THINKING_ROOM, 4 * model.extra_output_tokens)
            text = (
                f"{EMPTY_IN_A_ROW} replies in a row from {model.name} were cut off at the ceiling "
                f"of {reply.max_tokens:,} tokens before any answer, as when a model reasons "
                f"first. Set extra_output_tokens = {room} under [models.{model.name}] in "
                "harness.toml, and run again."
            )
            self.tracker.stop(warning("empty_replies", text, model=model.name, room=room))
