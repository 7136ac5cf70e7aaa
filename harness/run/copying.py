"""Give a new project the replies that another has paid for."""

from collections.abc import Sequence

from harness.calls.cache import ReplyCache
from harness.calls.outstanding import Outstanding
from harness.calls.stored import paid_for
from harness.run.case_buyer import pending
from harness.run.cases import Case


def copy_replies(cases: Sequence[Case], caches: Sequence[ReplyCache], target: ReplyCache) -> None:
    """Batches that are still out go too, so that the new project collects them."""
    requests = list(pending(cases))
    for request in requests:
        if found := paid_for(caches, request.model_id, *request.keys):
            found.copy_to(target)
    for batch in Outstanding(caches).all():
        if any(request.key in batch.requests for request in requests):
            Outstanding([target]).save(batch)
