"""Buy the replies that the cache lacks: each once, none lost, and never past a cap."""

import asyncio
import sqlite3
import sys
import threading
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

from harness.calls.cache import ReplyCache
from harness.calls.errors import unusable
from harness.calls.ledger import Ledger
from harness.calls.pending import Estimate, Pending, PendingCall, PendingFunction, estimate, plan
from harness.calls.progress import Draw, progress_display
from harness.calls.rescue import recover
from harness.calls.settings import Limits, Model
from harness.calls.tracker import Purchase, PurchaseTracker, ledger_trouble, outside_hours
from harness.core.errors import InputError
from harness.core.words import dollars

__all__ = ["Buyer", "Estimate", "PendingCall", "PendingFunction", "Purchase", "buy", "estimate"]

_INTERRUPTED = "Interrupted. Every reply that arrived is kept; run again to buy the rest."


def buy(
    requests: Iterable[Pending],
    cache: ReplyCache,
    limits: Limits,
    *,
    concurrency: int | None = None,
    retry_set_aside: bool = False,
    progress: bool = True,
) -> Purchase:
    with Buyer(
        cache, limits, concurrency=concurrency, retry_set_aside=retry_set_aside, progress=progress
    ) as buyer:
        return buyer.buy(requests)


class Buyer:
    """One run, which may buy in several rounds under the same caps, limits and progress bar.

    `expected` is the most requests that all the rounds will buy, if that is known. Between rounds
    the run claims nothing, so it holds up no other run.
    """

    def __init__(
        self,
        cache: ReplyCache,
        limits: Limits,
        *,
        concurrency: int | None = None,
        retry_set_aside: bool = False,
        progress: bool = True,
        expected: int = 0,
    ) -> None:
        if concurrency is not None and concurrency < 1:
            raise InputError("--concurrency must be 1 or more")
        if not all(cap is None or cap >= 0 for cap in vars(limits).values()):
            raise InputError("a cap on dollars or calls must be a number of 0 or more")
        self.purchase = Purchase()
        self._cache, self._limits, self._concurrency = cache, limits, concurrency
        self._retry_set_aside, self._progress, self._expected = retry_set_aside, progress, expected
        self._seen: set[str] = set()
        self._wanted = 0
        self._held = ExitStack()
        self._tracker: PurchaseTracker | None = None
        self._draw: Draw | None = None

    def __enter__(self) -> Self:
        try:
            self.purchase.recovered = recover(self._cache)
        except OSError as error:
            self.purchase.stopped = (
                f"Cannot move rescued replies into {self._cache.root} "
                f"({error.strerror or error}). Make room and run again."
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def buy(self, requests: Iterable[Pending]) -> Purchase:
        """Buy one round, and return the whole run's purchase so far. A request counts once."""
        purchase = self.purchase
        new = [request for request in requests if request.key not in self._seen]
        self._seen.update(request.key for request in new)
        planned = plan(new, self._cache, self._retry_set_aside)
        self._wanted += len(planned.missing)
        purchase.remaining += len(planned.missing)
        purchase.cached += planned.cached
        purchase.outgrown += planned.outgrown
        purchase.failures |= planned.set_aside
        purchase.stopped = purchase.stopped or _obstacle(planned.missing, self._limits)
        if planned.missing and not purchase.stopped and (tracker := self._open()):
            self._show()
            work = _buy_all(planned.missing, planned.set_aside_at, tracker, self._concurrency)
            _run_to_the_end(work, tracker)
        return purchase

    def _open(self) -> PurchaseTracker | None:
        """The ledger is left alone, and nothing is drawn, until there is something to buy."""
        if self._tracker is None:
            try:
                ledger = self._held.enter_context(closing(Ledger(self._cache.root, self._limits)))
            except (sqlite3.Error, OSError) as error:
                self.purchase.stopped = ledger_trouble(error)
                return None
            self._draw = self._held.enter_context(progress_display()) if self._progress else None
            self._tracker = PurchaseTracker(self._cache, ledger, self.purchase, self._show)
        return self._tracker

    def _show(self) -> None:
        if self._draw:
            done = self._wanted - self.purchase.remaining
            self._draw(done, max(self._wanted, self._expected), dollars(self.purchase.usd))


def _obstacle(requests: Sequence[Pending], limits: Limits) -> str | None:
    """A reason to buy nothing that can be known without a call."""
    cap = "--max-usd" if limits.max_usd is not None else "daily_usd"
    capped = limits.max_usd is not None or limits.daily_usd is not None
    for request in {
        r.model if isinstance(r, PendingCall) else r.model_id: r for r in requests
    }.values():
        if isinstance(request, PendingCall) and (
            why := unusable(request.model) or outside_hours(request.model)
        ):
            return why
        if capped and request.max_usd is None:
            or_price = (
                ", or give it a price in harness.toml" if isinstance(request, PendingCall) else ""
            )
            return (
                f"The price of {request.model_id} is unknown, so {cap} cannot hold. "
                f"Use --max-calls in place of the dollar cap{or_price}."
            )
    return None


async def _buy_all(
    requests: Sequence[Pending],
    set_aside_at: dict[str, int | None],
    tracker: PurchaseTracker,
    concurrency: int | None,
) -> None:
    from harness.calls.workers import FunctionPool, ModelPool

    by_model: dict[Model, list[PendingCall]] = {}
    for request in requests:
        if isinstance(request, PendingCall):
            by_model.setdefault(request.model, []).append(request)
    pools: list[ModelPool | FunctionPool] = [
        ModelPool(group, tracker, concurrency) for group in by_model.values()
    ]
    if functions := [request for request in requests if isinstance(request, PendingFunction)]:
        # A user's function may not be safe in threads, so it gets them only on request.
        pools.append(FunctionPool(functions, tracker, concurrency or 1))
    async with asyncio.TaskGroup() as tasks:
        for pool in pools:
            tasks.create_task(pool.run(set_aside_at))


def _run_to_the_end(work: Coroutine[Any, Any, None], tracker: PurchaseTracker) -> None:
    """Work in another thread, so that Ctrl-C never lands between a reply and its file, and so
    that the caller may have an event loop of its own running, as a notebook does.

    The first Ctrl-C lets the calls under way finish, as they are paid for. The second drops them.
    """
    loop = asyncio.new_event_loop()
    tracker.begin_round()
    task = loop.create_task(work)
    ended = threading.Event()

    def run() -> None:
        try:
            loop.run_until_complete(asyncio.wait([task]))
            loop.run_until_complete(loop.shutdown_asyncgens())
        finally:
            ended.set()

    threading.Thread(target=run, name="buying", daemon=True).start()
    interrupts = 0
    while not ended.is_set():
        try:
            ended.wait(0.2)
        except KeyboardInterrupt:
            interrupts += 1
            if interrupts == 1:
                loop.call_soon_threadsafe(tracker.stop, _INTERRUPTED)
                print("\nFinishing the calls under way; Ctrl-C again drops them.", file=sys.stderr)
            elif interrupts == 2:
                loop.call_soon_threadsafe(task.cancel)
            else:
                raise
    loop.close()
    with suppress(asyncio.CancelledError):
        error = task.exception()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if error:
            raise error
