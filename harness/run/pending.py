"""From cases to the orders that a buying phase places."""

import json
from collections.abc import Iterable
from functools import partial

from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.core.arms import PaidFunction
from harness.core.contract import jsonable
from harness.run.cases import Case
from harness.run.replay import Replies


def _call_function(arm: PaidFunction, case: Case) -> str:
    answer = arm.answer(case.pack.blind)
    try:
        return json.dumps(jsonable(answer))
    except ValueError:
        # It was paid for, so it is kept even though it will not grade.
        return json.dumps(repr(answer))


def pending_for(
    cases: Iterable[Case], replies: Replies, retry_set_aside: bool
) -> tuple[list[Pending], int]:
    """An order for each request of these cases that has no reply yet, and how many have one."""
    orders: list[Pending] = []
    held = set()
    # The buyer sees only the first cache, and would pay again for what a later one set aside.
    unseen = Replies(() if retry_set_aside else replies.caches[1:])
    for case in cases:
        label = f"{case.kit.name} {case.label}"
        for request in replies.fetch(case).requests:
            if replies.get(request):
                held.add(request.key)
            elif unseen.set_aside(request):
                continue
            elif isinstance(case.arm, PaidFunction):
                call = partial(_call_function, case.arm, case)
                orders.append(PendingFunction(request.model_id, request.key, call, label))
            elif case.model and request.prompt and not case.model.is_stub:
                orders.append(PendingCall(case.model, request.prompt, case.repeat, label))
    return orders, len(held)
