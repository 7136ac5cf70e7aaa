"""One round's batches: collect those of earlier runs, send new ones, and wait for both."""

import asyncio
import sys
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from harness.calls.attempt import claim
from harness.calls.batches.api import LIMITS, BatchApi, request_line
from harness.calls.batches.collector import Collector, Ending
from harness.calls.errors import CallError
from harness.calls.ledger import CapReached
from harness.calls.obstacles import cannot_fit, unusable
from harness.calls.outstanding import Batch, batched_keys, outstanding
from harness.calls.pending import PendingCall
from harness.calls.settings import Model
from harness.calls.tracker import FAILURES_IN_A_ROW, PurchaseTracker
from harness.core.flags import flag
from harness.core.notices import warning
from harness.words import plural

FIRST_POLL_SECONDS = 1.0
_LONGEST_POLL_SECONDS = 60.0
_WAITING = (
    "Waiting for a batch of {} to {}. That can take a day. "
    "Ctrl-C leaves it running, and a later buying run collects it."
)


class BatchBuyer:
    def __init__(
        self, tracker: PurchaseTracker, models: Sequence[Model], *, submit: bool, quiet: bool
    ) -> None:
        self._tracker, self._models, self._submits, self._quiet = tracker, models, submit, quiet
        self._collector = Collector(tracker)
        self._tries: Counter[str] = Counter()
        self._announced: set[str] = set()
        # By each of its keys, as an earlier release may have sent a call under an older one.
        self._calls: dict[str, PendingCall] = {}
        # For a model whose service found a batch too large: the size to send, one at a time.
        self._smaller: dict[str, int] = {}

    async def catch_up(self) -> None:
        """Count what is outstanding, and collect what has ended. What that lacks is bought anew."""
        tracker = self._tracker
        with self._stopping_for_disks():
            for batch in outstanding(tracker.caches):
                async with claim(tracker, batch.name, wait=False) as claimed:
                    if claimed:
                        tracker.ledger.hold_batch(batch)
            for batch in outstanding(tracker.caches):
                await self._collect(batch)

    async def finish(self, calls: Sequence[PendingCall]) -> None:
        """Return when each call that is still wanted has its outcome, or the run has stopped."""
        tracker, seconds = self._tracker, FIRST_POLL_SECONDS
        self._calls = {key: call for call in calls for key in call.keys}
        with self._stopping_for_disks():
            while tracker.wanted and not tracker.stopped:
                sent = batched_keys(tracker.caches)
                unsent = [c for c in calls if c.key in tracker.wanted and sent.isdisjoint(c.keys)]
                if self._submits:
                    await self._submit(unsent)
                else:
                    missing = [call for call in unsent if tracker.still_missing(call)]
                    if missing and not self._awaited():
                        text = "A batch left some requests unanswered. Run again to buy them."
                        tracker.stop(warning("batch_unanswered", text, requests=len(missing)))
                for batch in self._awaited():
                    if batch.name not in self._announced:
                        self._announced.add(batch.name)
                        count, seconds = plural(len(batch.requests), "request"), FIRST_POLL_SECONDS
                        if not self._quiet:
                            print(_WAITING.format(count, batch.model), file=sys.stderr)
                await tracker.pause(seconds if tracker.wanted else 0)
                seconds = min(seconds * 1.3, _LONGEST_POLL_SECONDS)
                # All are collected before any is judged, as a judgement may stop the run.
                endings = [(batch, await self._collect(batch)) for batch in self._awaited()]
                for batch, ending in endings:
                    if ending:
                        self._judge(batch, ending)

    def _awaited(self) -> list[Batch]:
        return [batch for batch in outstanding(self._tracker.caches) if self._wanted_in(batch)]

    def _wanted_in(self, batch: Batch) -> list[str]:
        def current(key: str) -> str:
            return self._calls[key].key if key in self._calls else key

        return [key for key in batch.requests if current(key) in self._tracker.wanted]

    async def _submit(self, calls: Sequence[PendingCall]) -> None:
        tracker = self._tracker
        for model in dict.fromkeys(call.model for call in calls):
            left = [call for call in calls if call.model == model]
            while left and not tracker.stopped:
                most = self._smaller.get(model.model, len(left))
                if model.model in self._smaller and self._awaited():
                    break
                try:
                    if not (batch := await _send_batch(left, most, tracker)):
                        break
                except CapReached as cap:
                    # What is outstanding counts at its bound, and may leave room once it is in.
                    if not self._awaited():
                        tracker.stop(cap.notice)
                    return
                except CallError as error:
                    if error.status == 413 and most > 1:
                        self._smaller[model.model] = most // 2
                    elif error.status in (404, 405):
                        text = f"{model.base_url} has no batch interface; drop {flag('batch_api')}."
                        tracker.stop(warning("no_batch_interface", text, model=model.name))
                    else:
                        self._trouble(model, "send", error, model.attempts)
                    break
                tracker.in_a_row(model.name, "send", False)
                left = [c for c in left if c.key in tracker.wanted and c.key not in batch.requests]

    async def _collect(self, batch: Batch) -> Ending | None:
        """Collect a batch if it has ended. One that holds nothing wanted never stops the run."""
        tracker, path = self._tracker, batch.path
        model = batch.model_among(self._models)
        wanted = bool(self._wanted_in(batch))
        give_up = f"To give that batch up and pay for its requests again, delete {path}."
        if wanted and not model:
            text = f"Some requests are in a batch that was sent to {batch.base_url}. "
            text += f"Set that base_url again to collect it. {give_up}"
            tracker.stop(warning("batch_elsewhere", text, record=str(path)))
        if not model or unusable(model) or tracker.stopped:
            return None
        try:
            ending = await self._collector.collect(batch.name, model)
        except CallError as error:
            gone = f"{model.base_url} does not know batch {batch.id}, or no longer has its results."
            if not wanted:
                why = f"{gone} {give_up}" if error.status == 404 else error.message
                text = f"Could not collect {path.name}: {why}"
                tracker.purchase.warn(warning("batch_uncollected", text, record=str(path)))
            elif error.status == 404:
                text = f"{gone} Check that the key is the one that sent it. {give_up}"
                tracker.stop(warning("batch_gone", text, record=str(path)))
            else:
                self._trouble(model, "collect", error, FAILURES_IN_A_ROW)
            return None
        tracker.in_a_row(model.name, "collect", False)
        return ending

    def _judge(self, batch: Batch, ending: Ending) -> None:
        """Decide what follows for the requests that a batch left without a reply."""
        tracker, never_ran = self._tracker, 0
        for key in self._wanted_in(batch):
            call = self._calls[key]
            if not (failure := ending.failures.get(key)):
                if tracker.still_missing(call):
                    never_ran += 1
                continue
            self._tries[call.key] += 1
            again = self._submits and self._tries[call.key] < call.model.attempts
            if failure.action == "stop":
                tracker.stop(failure.notice(call.model))
            elif failure.action == "skip" or not again:
                tracker.fail(call, failure.message)
        if "token_limit_exceeded" in ending.rejection and len(batch.requests) > 1:
            self._smaller[batch.model] = len(batch.requests) // 2
        elif ending.rejection:
            text = f"The service turned down batch {batch.id}: {ending.rejection}."
            tracker.stop(warning("batch_rejected", text, batch=batch.id))
        elif never_ran and ending.arrived:
            text = f"Batch {batch.id} expired or was cancelled with {plural(never_ran, 'request')} "
            text += "not run, and not charged for. Run again to buy what is missing."
            tracker.stop(warning("batch_expired", text, batch=batch.id, requests=never_ran))

    def _trouble(self, model: Model, step: str, failure: CallError, patience: int) -> None:
        if self._tracker.in_a_row(model.name, step, True) >= patience or failure.action != "retry":
            text = f"Cannot {step} a batch of {model.name}: {failure.message}"
            self._tracker.stop(warning(failure.code, text, model=model.name))

    @contextmanager
    def _stopping_for_disks(self) -> Iterator[None]:
        try:
            with self._tracker.stopping_if_ledger_fails():
                yield
        except OSError as error:
            root = self._tracker.cache.root
            text = f"Cannot record a batch in {root} ({error.strerror or error})."
            self._tracker.stop(warning("batch_unrecorded", f"{text} Make room and run again."))


async def _send_batch(
    calls: Sequence[PendingCall], most: int, tracker: PurchaseTracker
) -> Batch | None:
    """One batch of up to `most` of one model's calls, or as many as caps and size limits allow.

    It is reserved, then recorded, and only then sent. None if there is nothing to send now.
    Raises CapReached if a cap allows not even one.
    """
    model, ledger = calls[0].model, tracker.ledger
    batch = Batch(
        name=uuid.uuid4().hex[:16],
        model=model.model,
        provider=model.provider,
        base_url=model.base_url or "",
        created=datetime.now(UTC),
        requests={},
        folder=tracker.cache.root,
    )
    ledger.claim(batch.name)
    try:
        if not (lines := _fill(batch, calls, most, tracker)):
            return None
        api = BatchApi(model)
        body = await api.prepare(batch.name, lines)
        await asyncio.sleep(0.01)  # A Ctrl-C that came meanwhile is heard here.
        if tracker.stopped:
            return None
        batch.save()
        reservations = tracker.ledger.hold_batch(batch)
        try:
            batch.id = (await api.create(body))["id"]
        except CallError as error:
            # After anything but a plain refusal it may have arrived, and has to be looked for.
            if error.charge == "unsent" or 300 <= error.status < 500:
                for reservation in reservations.values():
                    ledger.cancel(reservation)
                batch.path.unlink(missing_ok=True)
            raise
        batch.save()
        return batch
    finally:
        ledger.let_go()


def _fill(
    batch: Batch, calls: Sequence[PendingCall], most: int, tracker: PurchaseTracker
) -> list[bytes]:
    """Claim and reserve calls for a batch until it is full, and return their lines."""
    most_requests, most_bytes = LIMITS[batch.provider]
    lines: list[bytes] = []
    room = most_bytes
    for call in calls:
        if len(lines) == min(most, most_requests) or tracker.stopped:
            break
        if not tracker.ledger.claim(call.key) or not tracker.still_missing(call):
            continue
        text = request_line(call, batch.name)
        size = len(text) + 1
        why = cannot_fit(call.model, call.prompt)
        if size > most_bytes:
            why = f"its {size:,} bytes are more than a batch may hold"
        if why:
            tracker.fail(call, why)
            continue
        try:
            if size > room or not tracker.reserve(call, batch=True):
                break
        except CapReached:
            if not lines:
                raise
            break
        room -= size
        lines.append(text)
        batch.requests[call.key] = (call.max_tokens, tracker.bound(call, batch=True))
    return lines
