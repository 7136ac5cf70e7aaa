"""The books of one run: what may be spent, what was kept, and why the run stopped."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from harness.calls.budget import CAP_REACHED
from harness.calls.cache import Reply, ReplyCache
from harness.calls.ledger import Ledger, ledger_trouble
from harness.calls.outstanding import batched_keys, outstanding
from harness.calls.pacing import Pacer
from harness.calls.pending import BatchedCall, Pending, PendingCall
from harness.calls.planning import last_set_aside
from harness.calls.prices import in_batch
from harness.calls.purchase import Purchase
from harness.calls.rescue import DISK_FULL, Rescuer, shelters_of
from harness.calls.settings import Model
from harness.calls.stored import Stored, admitted, paid_for, set_aside
from harness.core.notices import Notice, warning

FAILURES_IN_A_ROW = 10
CANCELLED = warning("cancelled", "The run was cancelled.")
# Of several reasons to stop, the weightiest stands. Any that is not here weighs 1.
_WEIGHTS = {CAP_REACHED: 0, CANCELLED.code: 0, DISK_FULL: 2}

Result = TypeVar("Result")


class PurchaseTracker:
    """What all the workers of a run share. It is used only from the event loop's thread."""

    def __init__(self, caches: Sequence[ReplyCache], ledger: Ledger, purchase: Purchase) -> None:
        self.budget = ledger.budget
        self.caches, self.cache = caches, caches[0]
        self.ledger = ledger
        self.purchase = purchase
        # The requests of this round that have yet to be kept, found or failed.
        self.wanted: set[str] = set()
        self._set_aside_at: dict[str, int] = {}
        # It takes a step as each of those is done.
        self._progress: Iterator[int] = iter(())
        self._streaks: Counter[tuple[str, str]] = Counter()
        # By model: the dearest call that passed its bound, as uncapped reasoning can.
        self._overruns: dict[str, float] = {}
        self._stopping = asyncio.Event()
        self._rescuer = Rescuer()

    def begin_round(self, set_aside_at: dict[str, int], progress: Iterator[int]) -> None:
        self.wanted, self._set_aside_at = set(set_aside_at), set_aside_at
        self._progress = progress
        next(progress, None)
        # A round may have another event loop, and an event belongs to one.
        self._stopping = asyncio.Event()

    def end_round(self) -> None:
        self._progress = iter(())  # Dropping the last reference takes an unfinished bar down.
        self.purchase.in_batches = len(self.wanted & batched_keys(self.caches))

    @property
    def stopped(self) -> bool:
        return self.purchase.stopped is not None

    def stop(self, why: Notice) -> None:
        """Start no more calls. Of two reasons that weigh the same, the first stands."""
        earlier = self.purchase.stopped
        if earlier is None or _WEIGHTS.get(why.code, 1) > _WEIGHTS.get(earlier.code, 1):
            self.purchase.stopped = why
        self._stopping.set()

    @contextmanager
    def stopping_if_ledger_fails(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            self.stop(ledger_trouble(error))

    def in_a_row(self, name: str, what: str, happened: bool) -> int:
        """Note whether something happened to a model's latest call, and count the streak."""
        self._streaks[name, what] = self._streaks[name, what] + 1 if happened else 0
        return self._streaks[name, what]

    def note_failure(self, name: str, why: str | None, suspect: str) -> None:
        """Note why a request failed, or that it did not, and stop after too many in a row."""
        if self.in_a_row(name, "failed", why is not None) >= FAILURES_IN_A_ROW:
            text = f"{FAILURES_IN_A_ROW} requests in a row failed for {name}, the last because "
            text += f"{why}. Check {suspect}, and run again."
            self.stop(warning("failures_in_a_row", text, name=name))

    def pacer(self, model: Model) -> Pacer:
        return self.budget.pacers.setdefault((model.base_url, model.model), Pacer())

    async def pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)

    async def wait_uncancelled(self, work: asyncio.Future[Result]) -> Result:
        """Wait for a thread even if cancelled: it cannot be stopped, and it holds a reply."""
        while not work.done():
            try:
                await asyncio.wait([work])
            except asyncio.CancelledError:
                self.stop(CANCELLED)
        return work.result()

    def find(self, request: Pending) -> Reply | None:
        """The reply, if it has been paid for since this run made its plan."""
        found = admitted(self.caches, request.model_id, *request.keys)
        if found is None:
            return None
        is_old = found.reply.key != request.key
        if is_old and isinstance(request, PendingCall) and request.outgrows(found.reply):
            return None  # The plan has this request only if that reply is to be replaced.
        found.copy_to(self.cache)
        self.purchase.cached += 1
        self._done(request.key)
        return found.reply

    def still_missing(self, request: Pending) -> bool:
        """Whether a request is still to buy: another run may have sent it in the meantime."""
        # In this order: a batch's record goes only once its replies are stored.
        batches = outstanding(self.caches)
        sent = any(key in batch.requests for batch in batches for key in request.keys)
        if sent or self.find(request):
            return False
        name = (request.model_id, request.key)
        if paid_for(shelters_of(self.caches), *name):
            text = "Another run could not write to the cache. Make room and run again."
            self.stop(warning("rescued_elsewhere", text))
            return False
        changed = last_set_aside(self.caches, request) != self._set_aside_at[request.key]
        if changed and (found := set_aside(self.caches, *name)):
            found.copy_to(self.cache)
            self.fail(request, found.describe())
            return False
        return True

    def reserve(self, request: Pending, *, batch: bool = False) -> int | None:
        """Reserve a request at its bound. None if that may fit once other calls have settled."""
        outcome = "unsent" if batch else "open"
        return self.ledger.reserve(
            request.model_id, request.key, self.bound(request, batch), outcome
        )

    def bound(self, request: Pending, batch: bool) -> float | None:
        """The most that a request can cost: no less than one that has passed its bound did."""
        usd = in_batch(request.max_usd) if batch else request.max_usd
        return usd and max(usd, self._overruns.get(request.model_id, 0))

    def count_call(self, request: Pending | BatchedCall, usd: float | None) -> None:
        """Add one attempt to the purchase and the budget. With no `usd`, it counts at its bound."""
        purchase = self.purchase
        if usd is None:
            usd = request.max_usd
            purchase.assumed_usd += usd or 0.0
        elif usd > max(request.max_usd or 0, self._overruns.get(request.model_id, 0)):
            self._overruns[request.model_id] = usd
        purchase.calls += 1
        purchase.usd = None if usd is None or purchase.usd is None else purchase.usd + usd
        self.ledger.costs.append(usd)

    async def keep(
        self, request: Pending | BatchedCall, reply: Reply, reason: str | None = None
    ) -> None:
        """Store what was paid for: admitted or, with a reason, set aside."""
        # A batch may be another cache's, and hold replies that do not belong in this one.
        home = request.home if isinstance(request, BatchedCall) else self.cache
        await self._put(home, reply, reason)
        if home.root != self.cache.root and request.key in self.wanted:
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
            # The latest notice covers every rescued reply, so it replaces any other.
            self.purchase.stopped = self._rescuer.keep(cache, reply, reason, error)
            self._stopping.set()

    def fail(self, request: Pending | BatchedCall, message: str) -> None:
        self.purchase.failures[request.key] = message
        self._done(request.key)

    def _done(self, key: str) -> None:
        """Tick a request off. A batch or a pipeline also makes some that were never wanted."""
        if key in self.wanted:
            self.wanted.remove(key)
            self.purchase.remaining -= 1
            next(self._progress, None)
