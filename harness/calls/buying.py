"""Buy the replies that the cache lacks: each once, none lost, and never past a cap."""

import asyncio
import sqlite3
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Self

from harness.calls.budget import INTERRUPTED, Budget
from harness.calls.cache import ReplyCache
from harness.calls.ledger import Ledger, ledger_trouble
from harness.calls.loops import run_to_the_end
from harness.calls.obstacles import first_obstacle
from harness.calls.outstanding import outstanding
from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.calls.planning import Plan, plan
from harness.calls.purchase import Purchase
from harness.calls.rescue import DISK_FULL, recover
from harness.calls.settings import Limits, Model
from harness.calls.tracker import PurchaseTracker
from harness.core.flags import flag
from harness.core.notices import warning
from harness.core.progress import with_progress
from harness.errors import InputError

_CTRL_C = warning(
    INTERRUPTED, "Interrupted. Every reply that arrived is kept; run again to buy the rest."
)


@dataclass
class Buyer:
    """One run, which may buy in several rounds under the same caps and limits.

    It buys into the first of `caches`, and pays for nothing that another holds. Runs that name the
    same `project` share their claims, and between rounds a run has none. Batches that earlier runs
    sent are collected if they are of a model that is asked for, or of one of `models`.
    """

    caches: Sequence[ReplyCache]
    limits: Limits
    _: KW_ONLY
    project: Path | None = None
    concurrency: int | None = None
    retry_set_aside: bool = False
    progress: bool = True
    batch: bool = False
    models: Collection[Model] = ()
    budget: Budget = field(default_factory=Budget)
    # It buys inside a user's program, whose own calls a pipeline's recorder must leave alone.
    shipped: bool = False

    def __post_init__(self) -> None:
        if self.concurrency is not None and self.concurrency < 1:
            raise InputError(f"{flag('concurrency')} must be 1 or more")
        if not all(cap is None or cap >= 0 for cap in vars(self.limits).values()):
            raise InputError("a cap on dollars or calls must be a number of 0 or more")
        self.purchase = Purchase()
        self._seen: set[str] = set()
        self._tracker: PurchaseTracker | None = None

    def __enter__(self) -> Self:
        for cache in self.caches:
            try:
                self.purchase.recovered += recover(cache)
            except OSError as error:
                text = f"Cannot move rescued replies into {cache.root} ({error.strerror or error})."
                self.purchase.stopped = warning(DISK_FULL, f"{text} Make room and run again.")
        return self

    def __exit__(self, *_: object) -> None:
        if self._tracker:
            self._tracker.ledger.close()

    def buy(self, requests: Iterable[Pending]) -> Purchase:
        """Buy one round, and return the whole run's purchase so far. A request counts once."""
        purchase = self.purchase
        new = [request for request in requests if request.key not in self._seen]
        self._seen.update(request.key for request in new)
        planned = plan(new, self.caches, self.retry_set_aside)
        purchase.remaining += len(planned.missing)
        purchase.cached += planned.cached
        purchase.failures |= planned.set_aside
        if planned.outgrown:
            purchase.warn(planned.outgrown_notice)
        if not purchase.stopped:
            purchase.stopped = first_obstacle(planned.missing, self.limits, self.batch)
        if purchase.stopped:
            return purchase
        asked = dict.fromkeys(request.model for request in new if isinstance(request, PendingCall))
        models = [*asked, *self.models]
        to_collect = any(batch.model_among(models) for batch in outstanding(self.caches))
        if planned.missing or to_collect:
            self._buy_round(planned, models)
        return purchase

    def _buy_round(self, planned: Plan, models: Sequence[Model]) -> None:
        if self._tracker is None:
            try:
                ledger = Ledger(self.project or self.caches[0].root, self.limits, self.budget)
            except (sqlite3.Error, OSError) as error:
                self.purchase.stopped = ledger_trouble(error)
                return
            self._tracker = PurchaseTracker(self.caches, ledger, self.purchase)
        tracker, total = self._tracker, len(planned.missing)
        steps = range(total if self.progress else 0)
        tracker.begin_round(
            planned.set_aside_at,
            with_progress(steps, live=sys.stderr.isatty(), total=total, doing="Buying"),
        )
        try:
            work = self._buy_all(planned.missing, models, tracker)
            run_to_the_end(work, stop=lambda: tracker.stop(_CTRL_C))
        finally:
            tracker.end_round()

    async def _buy_all(
        self, requests: Sequence[Pending], models: Sequence[Model], tracker: PurchaseTracker
    ) -> None:
        from harness.calls.batches.batch_buyer import BatchBuyer
        from harness.calls.functions import buy_functions
        from harness.calls.model_pool import ModelPool

        batches = BatchBuyer(tracker, models, submit=self.batch, quiet=not self.progress)
        await batches.catch_up()
        requests = [request for request in requests if request.key in tracker.wanted]
        calls = [request for request in requests if isinstance(request, PendingCall)]
        by_model: dict[Model, list[PendingCall]] = {}
        for call in calls:
            if not (self.batch and call.batchable):
                by_model.setdefault(call.model, []).append(call)
        own = [request for request in requests if isinstance(request, PendingFunction)]
        functions = [request for request in own if not request.is_pipeline]
        width = self.concurrency or 1  # A user's code may not be safe in threads.
        async with asyncio.TaskGroup() as tasks:
            for model, group in by_model.items():
                tasks.create_task(ModelPool(model, tracker, self.concurrency).run(group))
            tasks.create_task(buy_functions(functions, tracker, width))
        # One at a time, and after all else: the recorder may redirect the whole process.
        for name in dict.fromkeys(request.name for request in own if request.is_pipeline):
            from harness.calls.recorder.pipeline_pool import PipelinePool

            packs = [request for request in own if request.is_pipeline and request.name == name]
            pool = PipelinePool(name, tracker, list(self.models), width, shipped=self.shipped)
            await pool.run(packs)
        await batches.finish(calls)
