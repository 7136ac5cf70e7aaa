"""Buy the replies that the cache lacks: each once, none lost, and never past a cap."""

import asyncio
import sqlite3
import sys
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from harness.calls.cache import ReplyCache
from harness.calls.errors import unusable
from harness.calls.ledger import Ledger
from harness.calls.pending import Estimate, Pending, PendingCall, PendingFunction, estimate, plan
from harness.calls.prices import dollars
from harness.calls.rescue import recover
from harness.calls.settings import Limits, Model
from harness.calls.tracker import Purchase, PurchaseTracker, ledger_trouble, outside_hours
from harness.core.errors import InputError

__all__ = ["Estimate", "PendingCall", "PendingFunction", "Purchase", "buy", "estimate"]

_INTERRUPTED = "Interrupted. Every reply that arrived is kept; run again to buy the rest."


def buy(
    orders: Iterable[Pending],
    cache: ReplyCache,
    limits: Limits,
    *,
    concurrency: int | None = None,
    retry_set_aside: bool = False,
    progress: bool = True,
) -> Purchase:
    if concurrency is not None and concurrency < 1:
        raise InputError("--concurrency must be 1 or more")
    if not all(cap is None or cap >= 0 for cap in vars(limits).values()):
        raise InputError("a cap on dollars or calls must be a number of 0 or more")
    purchase = Purchase()
    try:
        purchase.recovered = recover(cache)
    except OSError as error:
        purchase.stopped = (
            f"Cannot move rescued replies into {cache.root} ({error.strerror or error}). "
            "Make room and run again."
        )
    planned = plan(orders, cache, retry_set_aside)
    purchase.cached, purchase.remaining = planned.cached, len(planned.missing)
    purchase.failures = planned.set_aside
    purchase.stopped = purchase.stopped or _obstacle(planned.missing, limits)
    if purchase.stopped or not planned.missing:
        return purchase
    try:
        ledger = Ledger(cache.root, limits)
    except (sqlite3.Error, OSError) as error:
        purchase.stopped = ledger_trouble(error)
        return purchase
    with closing(ledger), _progress_bar(purchase, progress) as show:
        tracker = PurchaseTracker(cache, ledger, purchase, show)
        _run_to_the_end(
            _buy_all(planned.missing, planned.set_aside_at, tracker, concurrency), tracker
        )
    return purchase


def _obstacle(orders: Sequence[Pending], limits: Limits) -> str | None:
    """A reason to buy nothing that can be known without a call."""
    cap = "--max-usd" if limits.max_usd is not None else "daily_usd"
    capped = limits.max_usd is not None or limits.daily_usd is not None
    for order in {
        o.model if isinstance(o, PendingCall) else o.model_id: o for o in orders
    }.values():
        if isinstance(order, PendingCall) and (
            why := unusable(order.model) or outside_hours(order.model)
        ):
            return why
        if capped and order.max_usd is None:
            or_price = (
                ", or give it a price in harness.toml" if isinstance(order, PendingCall) else ""
            )
            return (
                f"The price of {order.model_id} is unknown, so {cap} cannot hold. "
                f"Use --max-calls in place of the dollar cap{or_price}."
            )
    return None


async def _buy_all(
    orders: Sequence[Pending],
    set_aside_at: dict[str, int | None],
    tracker: PurchaseTracker,
    concurrency: int | None,
) -> None:
    from harness.calls.workers import FunctionPool, ModelPool

    by_model: dict[Model, list[PendingCall]] = {}
    for order in orders:
        if isinstance(order, PendingCall):
            by_model.setdefault(order.model, []).append(order)
    pools: list[ModelPool | FunctionPool] = [
        ModelPool(group, tracker, concurrency) for group in by_model.values()
    ]
    if functions := [order for order in orders if isinstance(order, PendingFunction)]:
        # A user's function may not be safe in threads, so it gets them only on request.
        pools.append(FunctionPool(functions, tracker, concurrency or 1))
    async with asyncio.TaskGroup() as tasks:
        for pool in pools:
            tasks.create_task(pool.run(set_aside_at))


def _run_to_the_end(work: Coroutine[Any, Any, None], tracker: PurchaseTracker) -> None:
    """Work in another thread, so that Ctrl-C never lands between a reply and its file.

    The first Ctrl-C lets the calls under way finish, as they are paid for. The second drops them.
    """
    loop = asyncio.new_event_loop()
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


@contextmanager
def _progress_bar(purchase: Purchase, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields the function that redraws it. A log gets a line at each tenth instead of a bar."""
    total = purchase.remaining
    if not wanted:
        yield lambda: None
    elif not sys.stderr.isatty():
        tenths = {0}

        def log() -> None:
            done = total - purchase.remaining
            if (tenth := done * 10 // total) not in tenths:
                tenths.add(tenth)
                print(f"Buying {done}/{total}, spent {dollars(purchase.usd)}", file=sys.stderr)

        yield log
    else:
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            "Buying",
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            "spent {task.description}",
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
        ) as bar:
            row = bar.add_task(dollars(0), total=total)
            yield lambda: bar.update(
                row, completed=total - purchase.remaining, description=dollars(purchase.usd)
            )
