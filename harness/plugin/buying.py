"""Plan and buy before any test runs, so that tests only ever read the cache."""

import pytest

from harness.core.errors import InputError
from harness.plugin.session import EVALUATION, Evaluation
from harness.run.cases import Case

STOPPED = 2


def _paid_cases(evaluation: Evaluation) -> list[Case]:
    return [
        case
        for group, cases in evaluation.selected.items()
        for case in cases
        if case.paid
        and (not evaluation.options.only_stale or case.id in evaluation.accepted(group))
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    evaluation = session.config.stash[EVALUATION]
    options = evaluation.options
    if not options.buying or session.testsfailed or session.config.option.collectonly:
        return None
    from harness.run.purchase import BuyOptions, estimate_for, purchase_for

    cases = _paid_cases(evaluation)
    terms = BuyOptions(
        max_usd=options.max_usd,
        max_calls=options.max_calls,
        concurrency=options.concurrency,
        retry_set_aside=options.retry_set_aside,
    )
    try:
        if options.estimate:
            cost = estimate_for(cases, evaluation.replies, retry_set_aside=terms.retry_set_aside)
            evaluation.notices.append(f"Estimate: {cost}")
            return True
        purchase = purchase_for(cases, evaluation.replies, evaluation.project.models.limits, terms)
    except InputError as error:
        evaluation.complain(evaluation.shown(error), STOPPED)
        return True
    if purchase.stopped:
        evaluation.complain(purchase.describe(), STOPPED)
        # With nothing new to grade, the one message is all there is to say.
        return None if purchase.bought else True
    evaluation.notices.append(purchase.describe())
    return None
