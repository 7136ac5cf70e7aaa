"""Send requests as a batch: reserved, then recorded, and only then sent."""

import asyncio
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from harness.calls.batches.api import LIMITS, BatchApi, request_line
from harness.calls.errors import CallError
from harness.calls.ledger import CapReached
from harness.calls.obstacles import cannot_fit
from harness.calls.outstanding import Batch
from harness.calls.pending import PendingCall
from harness.calls.prices import in_batch
from harness.calls.tracker import PurchaseTracker


async def submit(calls: Sequence[PendingCall], most: int, tracker: PurchaseTracker) -> Batch | None:
    """One batch of up to `most` of one model's calls, or as many as caps and size limits allow.

    None if there is nothing to send now. Raises CapReached if a cap allows not even one.
    """
    model, ledger, outstanding = calls[0].model, tracker.ledger, tracker.outstanding
    batch = Batch(
        name=uuid.uuid4().hex[:16],
        model=model.model,
        provider=model.provider,
        base_url=model.base_url or "",
        created=datetime.now(UTC),
        requests={},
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
        outstanding.save(batch)
        reservations = tracker.count_batch(batch)
        try:
            batch.id = (await api.create(body))["id"]
        except CallError as error:
            # After anything but a plain refusal it may have arrived, and has to be looked for.
            if error.charge == "unsent" or 300 <= error.status < 500:
                for reservation in reservations.values():
                    ledger.cancel(reservation)
                outstanding.remove(batch)
            raise
        outstanding.save(batch)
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
        bound = tracker.bound(call.model_id, in_batch(call.max_usd))
        try:
            if size > room or not tracker.ledger.reserve(call.model_id, call.key, bound, "unsent"):
                break
        except CapReached:
            if not lines:
                raise
            break
        room -= size
        lines.append(text)
        batch.requests[call.key] = (call.max_tokens, bound)
    return lines
