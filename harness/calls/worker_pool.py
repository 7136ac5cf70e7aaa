"""A queue of requests, and the workers that claim and buy them."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Sequence
from typing import Generic, TypeVar

from harness.calls.attempt import POLL_SECONDS, claim
from harness.calls.ledger import ledger_trouble
from harness.calls.pending import PendingCall, PendingFunction
from harness.calls.tracker import PurchaseTracker
from harness.core.notices import warning

FAILURES_IN_A_ROW = 10
# Workers that start together stay in step, and each then waits on the others' work at every call.
_APART_SECONDS = 0.005

Request = TypeVar("Request", PendingCall, PendingFunction)


class WorkerPool(Generic[Request]):
    # What to check when request after request fails.
    suspect: str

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

    def note_failure(self, name: str, message: str) -> None:
        if self.tracker.in_a_row(name, "failed", True) >= FAILURES_IN_A_ROW:
            text = f"{FAILURES_IN_A_ROW} requests in a row failed for {name}, the last because "
            text += f"{message}. Check {self.suspect}, and run again."
            self.tracker.stop(warning("failures_in_a_row", text, name=name))

    async def _work(self) -> None:
        tracker = self.tracker
        taken_by_others = 0
        while self.queue and not tracker.stopped:
            request = self.queue.popleft()
            try:
                with claim(tracker, request.key) as claimed:
                    if claimed and tracker.still_missing(request):
                        await self.buy(request)
                if claimed:
                    taken_by_others = 0
                else:
                    # Come back to it: the other run may yet fail, or be killed.
                    self.queue.append(request)
                    taken_by_others += 1
                    await asyncio.sleep(POLL_SECONDS if taken_by_others >= len(self.queue) else 0)
            except sqlite3.Error as error:
                tracker.stop(ledger_trouble(error))
            finally:
                self.passed(request)
