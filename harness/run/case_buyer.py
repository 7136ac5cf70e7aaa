"""The buying phase: from cases to the calls that they lack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.calls.buying import Buyer
from harness.calls.cache import ReplyCache
from harness.calls.outstanding import outstanding
from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.calls.planning import estimate
from harness.calls.purchase import Purchase
from harness.calls.settings import Models
from harness.calls.stored import paid_for
from harness.core.arms import FunctionCall
from harness.run.cases import Case
from harness.run.options import BuyOptions, no_model
from harness.run.replay import Replies, requests_of


class CaseBuyer(Buyer):
    """Buys what cases lack into the first cache of `replies`, in one round or several.

    A `spare` cache is not replayed from, so a reply in it is copied.
    """

    def __init__(
        self, replies: Replies, models: Models, options: BuyOptions, spare: Sequence[ReplyCache]
    ) -> None:
        self.replies, self.spare, self.caches = replies, spare, [*replies.caches, *spare]
        self.options = options = options.within(models.limits)
        super().__init__(
            self.caches,
            replace(models.limits, max_usd=options.max_usd, max_calls=options.max_calls),
            # Every run of a project replays from the project's cache, and from that one last.
            project=replies.caches[-1].root,
            concurrency=options.concurrency,
            retry_set_aside=options.retry_set_aside,
            # Rounds are too short to show, and --until-decided counts them instead.
            progress=options.progress and not options.until_decided,
            batch=options.batch_api,
            models=models.by_name.values(),
            budget=options.budget,
        )

    def estimate(self, cases: Sequence[Case]) -> str:
        again = self.options.retry_set_aside
        return estimate(pending(cases), self.caches, retry_set_aside=again).text

    def buy_for(self, cases: Sequence[Case]) -> Purchase:
        requests = list(pending(cases))
        purchase = self.buy(requests)
        for request in requests:
            names = request.model_id, *request.keys
            if paid_for(self.spare, *names) and (found := paid_for(self.caches, *names)):
                found.copy_to(self.caches[0])
        self.replies.after_buying(purchase.failures)
        return purchase


def pending(cases: Sequence[Case]) -> Iterator[Pending]:
    """Every request that these cases make, whether it has a reply or not."""
    if any(case.lacks_model for case in cases):
        raise no_model()
    for case in cases:
        if not case.paid or case.is_stub:
            continue
        try:
            requests = requests_of(case, case.arm)
        except Exception:  # It is this case's crash, and shows when the case is run.
            continue
        for request in requests:
            if isinstance(planned := request.planned, FunctionCall):
                name = f"{case.kit.name} {planned.arm}"
                yield PendingFunction(
                    request.model_id, request.keys, planned.run, name, planned.recorded, case.repeat
                )
            elif request.prompt and case.model:
                yield PendingCall(case.model, request.prompt, case.repeat, request.keys)


def copy_replies(cases: Sequence[Case], caches: Sequence[ReplyCache], target: ReplyCache) -> None:
    """Batches that are still out go too, so that the new project collects them."""
    requests = list(pending(cases))
    for request in requests:
        if found := paid_for(caches, request.model_id, *request.keys):
            found.copy_to(target)
    for batch in outstanding(caches):
        if any(request.key in batch.requests for request in requests):
            batch.model_copy(update={"folder": target.root}).save()
