"""Bring a batch's results into the cache. A kill at any point leaves it to be done again."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harness.calls.attempt import claim, outcome_of, settle
from harness.calls.batches.api import BatchApi, Json, Results, has_ended
from harness.calls.cache import ReplyCache
from harness.calls.client import judge_ending
from harness.calls.errors import CallError, misshapen, server_error, without_key
from harness.calls.outstanding import Batch, outstanding
from harness.calls.pending import BatchedCall
from harness.calls.rescue import DISK_FULL
from harness.calls.settings import Model
from harness.calls.streaming import MALFORMED, StreamedReply
from harness.calls.tracker import PurchaseTracker

# A batch whose sender was killed may take this long to show in the service's list.
GRACE_SECONDS = 20.0


@dataclass
class Ending:
    """How a batch came out. A request that has no stored reply and no failure never ran."""

    failures: dict[str, CallError] = field(default_factory=dict)
    arrived: bool = True
    # What the service said in turning the whole batch down.
    rejection: str = ""


class Collector:
    def __init__(self, tracker: PurchaseTracker) -> None:
        self._tracker = tracker
        self._missed_at: dict[str, float] = {}
        self._ruled_out: set[tuple[str, str]] = set()

    async def collect(self, name: str, model: Model) -> Ending | None:
        """Store a batch's replies if it has ended. None while it runs, or another run has it."""
        async with claim(self._tracker, name, wait=False) as claimed:
            # Another run may have collected it, or learnt its id, before the claim was had.
            batch = next((b for b in outstanding(self._tracker.caches) if b.name == name), None)
            return await self._collect(batch, model) if claimed and batch else None

    async def _collect(self, batch: Batch, model: Model) -> Ending | None:
        api = BatchApi(model)
        if not batch.id and not await self._identify(batch, api):
            first_missed = self._missed_at.setdefault(batch.name, time.monotonic())
            if time.monotonic() - first_missed < GRACE_SECONDS:
                return None
            return await self._close(batch, model, {}, Ending(arrived=False))
        if not batch.id or not has_ended(state := await api.state(batch.id)):
            return None
        ending = Ending(rejection=without_key(_rejection(state), model))
        results = await api.results(state)
        counts = state.get("request_counts") or {}
        paid_for = counts.get("succeeded") or counts.get("completed") or 0
        if sum(result is not None for result in results.values()) < paid_for:
            raise CallError("the batch's results came incomplete", "retry")
        return await self._close(batch, model, results, ending)

    async def _identify(self, batch: Batch, api: BatchApi) -> bool:
        """Look for a batch whose id never came back. False if the service has none like it."""
        possible = False
        taken = {other.id for other in outstanding(self._tracker.caches)}
        async for state in api.lookalikes(batch):
            if state["id"] in taken or (batch.name, state["id"]) in self._ruled_out:
                continue
            # Only its results can tell one of Anthropic's batches from another of its size.
            named = batch.provider != "anthropic"
            if not named and not has_ended(state):
                possible = True
                self._missed_at.pop(batch.name, None)
            elif named or any(id.startswith(batch.name) for id in await api.results(state)):
                batch.id = state["id"]
                batch.save()
                return True
            else:
                self._ruled_out.add((batch.name, state["id"]))
        return possible

    async def _close(
        self, batch: Batch, model: Model, results: Results, ending: Ending
    ) -> Ending | None:
        tracker, home = self._tracker, ReplyCache(batch.folder)
        for key, reservation in tracker.ledger.hold_batch(batch).items():
            if not (result := results.get(f"{batch.name}-{key}")):
                tracker.ledger.cancel(reservation)
                continue
            call = BatchedCall(model, key, *batch.requests[key], home=home)
            stream, failure = _read(model, *result)
            other = home.get(model.model, key)
            if other and (not other.batch or other.text != stream.text):
                failure = failure or CallError("another reply came while this one was in a batch")
            outcome = outcome_of(call, stream, batch.created, failure)
            await settle(tracker, call, reservation, outcome)
            if outcome.failure and not outcome.reply:
                ending.failures[key] = outcome.failure
            if tracker.purchase.stopped and tracker.purchase.stopped.code == DISK_FULL:
                return None  # The service keeps the rest until there is room.
        batch.path.unlink(missing_ok=True)
        return ending


def _rejection(state: Json) -> str:
    if state.get("status") != "failed":
        return ""
    errors = (state.get("errors") or {}).get("data")
    first = errors[0] if errors else {}
    return f"{first.get('message') or 'no reason was given'} ({first.get('code')})"


def _read(model: Model, status: int, body: Any) -> tuple[StreamedReply, CallError | None]:
    stream = StreamedReply()
    if status != 200:
        failure = server_error(model, status, {}, json.dumps(body))
        return stream, replace(failure, charge="refused")  # Only a success is billed.
    try:
        stream.read(model.provider, body)
    except MALFORMED:
        return stream, misshapen(model)
    return stream, judge_ending(stream)


def cancel_all(batches: Sequence[Batch], models: Sequence[Model]) -> list[str]:
    """Ask the services to stop every batch, and say how each request to do so went."""

    async def cancel(batch: Batch) -> str:
        if not (model := batch.model_among(models)) or not batch.id:
            return "cannot be cancelled from here; use the service's console"
        try:
            if has_ended(await BatchApi(model).state(batch.id)):
                return "has ended already"
            await BatchApi(model).cancel(batch.id)
        except CallError as error:
            return f"could not be cancelled: {error.message}"
        return "is being cancelled"

    return [f"Batch {batch.id or batch.name} {asyncio.run(cancel(batch))}." for batch in batches]
