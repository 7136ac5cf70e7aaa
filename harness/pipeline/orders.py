"""From cases to the orders that a buying phase places."""

import json
from collections.abc import Iterable, Iterator
from functools import partial

from harness.core.arms import PaidFunction
from harness.core.contract import jsonable
from harness.model.buying import FunctionOrder, Order
from harness.pipeline.cases import Case
from harness.pipeline.replay import Replies


def _call_function(arm: PaidFunction, case: Case) -> str:
    answer = arm.answer(case.pack.blind)
    try:
        return json.dumps(jsonable(answer))
    except ValueError:
        # It was paid for, so it is kept even though it will not grade.
        return json.dumps(repr(answer))


def orders_for(cases: Iterable[Case], replies: Replies) -> Iterator[Order | FunctionOrder]:
    """An order for each request of these cases that has no reply yet."""
    for case in cases:
        fetched = replies.fetch(case)
        if fetched.state == "ready":
            continue
        label = f"{case.kit.name} {case.label}"
        for request in fetched.requests:
            if replies.get(request):
                continue
            if isinstance(case.arm, PaidFunction):
                call = partial(_call_function, case.arm, case)
                yield FunctionOrder(request.model_id, request.key, call, label)
            elif case.model and request.prompt:
                yield Order(case.model, request.prompt, case.repeat, label)
