"""A queue of requests, and the workers that claim and buy them."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Sequence
from typing import Generic, TypeVar

from harness.calls.pending import PendingCall, PendingFunction
from harness.calls.tracker import POLL_SECONDS, PurchaseTracker, ledger_trouble

FAILURES_IN_A_ROW = 10
# Workers that start together stay in step, and each then waits on the others' work at every call.
_APART_SECONDS = 0.005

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
                await asyncio.sleep(_APART_SECONDS if self.queue else 0)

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
                    in_a_batch = tracker.outstanding.holds(request.key)
                    if not in_a_batch and tracker.still_missing(request):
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
