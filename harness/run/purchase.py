"""The buying phase: from cases to the calls that they lack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.calls.buying import Buyer, Purchase, estimate
from harness.calls.cache import ReplyCache
from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.calls.recorder.stored import OWN_PIPELINES, Recording
from harness.calls.settings import Models
from harness.core.arms import FunctionCall
from harness.core.errors import InputError
from harness.run.cases import Case
from harness.run.options import NO_MODEL, BuyOptions
from harness.run.replay import Replies, Request


@dataclass
class CaseBuyer:
    """It buys into the first cache of `replies`. In one `with`, the caps hold for all rounds."""

    replies: Replies
    models: Models
    options: BuyOptions
    # A cache that is not replayed from. A reply in it is copied, and not paid for again.
    spare: Sequence[ReplyCache] = ()

    def estimate(self, cases: Sequence[Case]) -> str:
        pending, held = self._pending(cases, copy=False)
        again = self.options.retry_set_aside
        found = estimate(pending, self.replies.caches[0], retry_set_aside=again)
        return replace(found, cached=found.cached + held).describe()

    def __enter__(self) -> Self:
        options = self.options.within(self.models.limits)
        self._run = Buyer(
            self.replies.caches[0],
            replace(self.models.limits, max_usd=options.max_usd, max_calls=options.max_calls),
            concurrency=options.concurrency,
            retry_set_aside=options.retry_set_aside,
            progress=options.progress,
            batch=options.batch_api,
            models=self.models.by_name.values(),
        ).__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._run.__exit__()

    def buy(self, cases: Sequence[Case]) -> Purchase:
        pending, held = self._pending(cases, copy=True)
        purchase = self._run.buy(pending)
        purchase.cached += held
        self.replies.after_buying(purchase.failures)
        return purchase

    def count_calls(self, cases: Sequence[Case]) -> int:
        return len({request.key for _, request in self._requests(cases)})

    def _pending(self, cases: Sequence[Case], *, copy: bool) -> tuple[list[Pending], int]:
        """A call for each request that has no reply yet, and how many requests have one."""
        if any(case.lacks_model for case in cases):
            raise InputError(NO_MODEL)
        pending: list[Pending] = []
        held, spare = set(), Replies(self.spare)
        recording = self._recording()
        for case, request in self._requests(cases):
            label = f"{case.kit.name} {case.label}"
            model, prompt = case.model, request.prompt
            call = PendingCall(model, prompt, case.repeat, label) if model and prompt else None
            if reply := self.replies.get(request):
                if (
                    call
                    and call.outgrows(reply)
                    and self.replies.caches[0].get(reply.model, reply.key)
                ):
                    pending.append(call)
                else:
                    held.add(request.key)
            elif reply := spare.get(request):
                held.add(request.key)
                if copy:
                    for copied in (*spare.inner(request), reply):
                        self.replies.caches[0].put(copied)
            elif request.model_id != OWN_PIPELINES and self._set_aside_elsewhere(request):
                continue
            elif isinstance(planned := request.planned, FunctionCall):
                name = f"{case.kit.name} {planned.arm}"
                own = PendingFunction(request.model_id, request.key, planned.run, label, name)
                recorded = replace(own, recording=recording, repeat=case.repeat)
                pending.append(recorded if planned.recorded else own)
            elif call:
                pending.append(call)
        return pending, len(held)

    def _recording(self) -> Recording:
        limits, elsewhere = self.models.limits, (*self.replies.caches[1:], *self.spare)
        capped = {self.options.max_usd, limits.max_usd, limits.daily_usd} != {None}
        return Recording([*self.models.by_name.values()], capped, elsewhere)

    def _requests(self, cases: Sequence[Case]) -> Iterator[tuple[Case, Request]]:
        for case in cases:
            if case.paid and not case.is_stub:
                found = self.replies.fetch(case, case.arm).requests
                yield from ((case, request) for request in found if request.model_id)

    def _set_aside_elsewhere(self, request: Request) -> bool:
        """`buy` sees only the first cache and a function's first key, and would pay again."""
        if self.options.retry_set_aside or not self.replies.set_aside(request):
            return False
        keys = request.keys if request.prompt else request.keys[:1]
        return not any(self.replies.caches[0].set_aside(request.model_id, key) for key in keys)
