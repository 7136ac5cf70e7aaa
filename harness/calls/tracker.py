"""The books of one run: what may be spent, what was kept, and why the run stopped."""

import asyncio
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from harness.calls.batches.records import Batch, Outstanding
from harness.calls.budget import Budget
from harness.calls.cache import Reply, ReplyCache
from harness.calls.ledger import CapReached, Ledger
from harness.calls.ledger_file import ledger_path
from harness.calls.pacing import Pacer
from harness.calls.pending import BatchedCall, Pending, PendingCall
from harness.calls.planning import last_set_aside
from harness.calls.purchase import Purchase
from harness.calls.rescue import Rescuer, is_rescued
from harness.calls.settings import Model
from harness.calls.stored import Stored, admitted, set_aside
from harness.calls.tokens import most_tokens
from harness.calls.windows import inside, next_opening
from harness.core.notices import Notice, warning

POLL_SECONDS = 0.05

Result = TypeVar("Result")


def outside_hours(model: Model) -> str | None:
    now = datetime.now(UTC)
    if not model.off_peak or not model.off_peak.only or inside(model.off_peak.windows, now):
        return None
    return (
        f"The model {model.name} is bought off-peak only. Run again from "
        f"{next_opening(model.off_peak.windows, now):%a %H:%M} UTC, "
        "or set off_peak.only = false in harness.toml."
    )


def ledger_trouble(error: Exception) -> str:
    return (
        f"Cannot write the ledger {ledger_path()} ({error}), and nothing is bought unrecorded. "
        "Free some space, or set HARNESS_STATE_DIR, and run again."
    )


class PurchaseTracker:
    """Used from one thread only, that of the event loop."""

    def __init__(
        self,
        caches: Sequence[ReplyCache],
        ledger: Ledger,
        purchase: Purchase,
        budget: Budget,
        show: Callable[[], None],
    ) -> None:
        self.budget = budget
        self.caches, self.cache = caches, caches[0]
        self.ledger = ledger
        self.purchase = purchase
        self.outstanding = Outstanding(caches)
        # The requests of this round that have yet to be kept, found or failed.
        self.wanted: set[str] = set()
        self._set_aside_at: dict[str, int] = {}
        self.show = show
        self._pacers: dict[tuple[str | None, str], Pacer] = defaultdict(Pacer)
        self._streaks: Counter[tuple[str, str]] = Counter()
        # By model: the dearest call that passed its bound, as uncapped reasoning can.
        self._overruns: dict[str, float] = {}
        self._stopping = asyncio.Event()
        self._weight = -1
        self._rescuer = Rescuer()

    def begin_round(self, set_aside_at: dict[str, int]) -> None:
        self.wanted, self._set_aside_at = set(set_aside_at), set_aside_at
        # Each round has its own event loop, and an event belongs to one.
        self._stopping = asyncio.Event()

    @property
    def stopped(self) -> bool:
        return self.purchase.stopped is not None

    @property
    def cannot_store(self) -> bool:
        return self._rescuer.was_needed

    def stop(self, why: Notice | str, weight: int = 1) -> None:
        """Start no more calls. Of several reasons the weightiest stands, and then the first."""
        if weight > self._weight:
            self.purchase.stopped = warning("stopped", why) if isinstance(why, str) else why
            self._weight = weight
        self._stopping.set()

    def stop_at(self, cap: CapReached) -> None:
        self.stop(cap.notice, weight=0)

    def in_a_row(self, name: str, what: str, happened: bool) -> int:
        """Note whether something happened to a model's latest call, and count the streak."""
        self._streaks[name, what] = self._streaks[name, what] + 1 if happened else 0
        return self._streaks[name, what]

    def pacer(self, model: Model) -> Pacer:
        return self._pacers[model.base_url, model.model]

    async def pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)

    async def wait_uncancelled(self, work: asyncio.Future[Result]) -> Result:
        """Wait for a thread even if cancelled: it cannot be stopped, and it holds a reply."""
        while not work.done():
            try:
                await asyncio.wait([work])
            except asyncio.CancelledError:
                self.stop("The run was cancelled.", weight=0)
        return work.result()

    def still_missing(self, request: Pending) -> bool:
        """Another run may have paid for it since this one made its plan."""
        name = (request.model_id, request.key)
        if found := admitted(self.caches, *name):
            found.copy_to(self.cache)
            self.purchase.cached += 1
            self._done(request.key)
            self.show()
        elif is_rescued(self.caches, *name):
            self.stop("Another run could not write to the cache. Make room and run again.")
        elif last_set_aside(self.caches, request) != self._set_aside_at[request.key] and (
            found := set_aside(self.caches, *name)
        ):
            found.copy_to(self.cache)
            self.fail(request, found.describe())
        else:
            return True
        return False

    def count_batch(self, batch: Batch) -> dict[str, int]:
        home = self.outstanding.home(batch)
        bounds = {key: usd for key, (_, usd) in batch.requests.items()}
        return self.ledger.hold_batch(
            batch.name, batch.model, bounds, lambda key: bool(home.get(batch.model, key))
        )

    def bound(self, model_id: str, max_usd: float | None) -> float | None:
        """What to reserve: no less than a call that has passed its bound did cost."""
        return max_usd and max(max_usd, self._overruns.get(model_id, 0))

    async def reserve(self, request: Pending) -> int | None:
        """Leave to make one attempt now, or None once the run has stopped."""
        model, tokens = None, 0
        if isinstance(request, PendingCall):
            # Services count the ceiling against a limit, and guess the input from its length.
            model = request.model
            tokens = most_tokens(request.prompt, model) // 3 + request.max_tokens
        while not self.stopped:
            if model and (closed := outside_hours(model)):
                self.stop(closed)
            elif model and (wait := self.pacer(model).wait(model, tokens)) > 0:
                await self.pause(wait)
            elif attempt := self._reserve_now(request):
                if model:
                    self.pacer(model).start(model, tokens)
                return attempt
            else:
                await self.pause(POLL_SECONDS)
        return None

    def _reserve_now(self, request: Pending) -> int | None:
        bound = self.bound(request.model_id, request.max_usd)
        try:
            return self.ledger.reserve(request.model_id, request.key, bound)
        except CapReached as cap:
            self.stop_at(cap)
            return None

    def settle(
        self, request: Pending | BatchedCall, attempt: int, outcome: str, usd: float | None
    ) -> None:
        purchase = self.purchase
        purchase.calls += 1
        if usd and usd > max(request.max_usd or 0, self._overruns.get(request.model_id, 0)):
            self._overruns[request.model_id] = usd
        charged = request.max_usd if usd is None else usd
        purchase.usd = None if charged is None or purchase.usd is None else purchase.usd + charged
        self.budget.calls += 1
        self.budget.usd += charged or 0.0
        purchase.assumed_usd += (charged or 0.0) if usd is None else 0.0
        self.show()
        try:
            self.ledger.settle(attempt, outcome, usd)
        except sqlite3.Error as error:
            self.stop(ledger_trouble(error))

    async def keep(
        self, request: Pending | BatchedCall, reply: Reply, reason: str | None = None
    ) -> None:
        """Store what was paid for: admitted or, with a reason, set aside."""
        # A batch may be another cache's, and hold replies that do not belong in this one.
        home = request.home if isinstance(request, BatchedCall) else self.cache
        await self._put(home, reply, reason)
        if home is not self.cache and request.key in self.wanted:
            await self._put(self.cache, reply, reason)
        if reason:
            self.fail(request, Stored(home, reply, reason).describe())
        else:
            self.purchase.bought += 1
            self._done(request.key)

    async def _put(self, cache: ReplyCache, reply: Reply, reason: str | None) -> None:
        try:
            # In a thread, so that waiting for the disk holds up no other call.
            loop = asyncio.get_running_loop()
            await self.wait_uncancelled(loop.run_in_executor(None, cache.put, reply, reason))
        except OSError as error:
            message = self._rescuer.keep(cache, reply, reason, error)
            self.stop(message, weight=max(self._weight, 1) + 1)

    def fail(self, request: Pending | BatchedCall, message: str) -> None:
        self.purchase.failures[request.key] = message
        self._done(request.key)
        self.show()

    def _done(self, key: str) -> None:
        """A batch can hold requests that this run does not want."""
        self.purchase.remaining -= key in self.wanted
        self.wanted.discard(key)
