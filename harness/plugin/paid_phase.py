"""Plan and buy before any test runs, so that tests only ever read the cache."""

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from harness.core.lean import seldom_collecting
from harness.errors import InputError
from harness.plugin.state import CASE, STATE
from harness.run.cases import Case

STOPPED = 2


def _will_run(item: pytest.Item) -> bool:
    try:
        expected = evaluate_xfail_marks(item)
        never = expected and not expected.run and not item.config.option.runxfail
        return not (evaluate_skip_marks(item) or never)
    except (Exception, pytest.fail.Exception):  # Its set-up will say what is wrong with the mark.
        return False


def _paid_cases(session: pytest.Session) -> list[Case]:
    state = session.config.stash[STATE]
    paid = (item for item in session.items if CASE in item.stash and item.stash[CASE].paid)
    cases = state.in_order({item.stash[CASE] for item in paid if _will_run(item)})
    if state.options.only_stale:
        return [case for case in cases if case.id in state.evaluation.accepted(case.group)]
    return cases


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    """Buy or estimate. Returns True if no test is to run."""
    state, given = session.config.stash[STATE], session.config.option
    options = state.options
    dry_run = given.collectonly or (getattr(given, "setuponly", False) and not options.estimate)
    if not options.buying or session.testsfailed or dry_run:
        return None
    try:
        cases = _paid_cases(session)
        if options.estimate:
            cost = state.evaluation.estimate(cases, options.purchase)
            state.notices.append(f"Estimate: {cost}")
            return True
        with seldom_collecting():
            purchase = state.evaluation.buy(cases, options.purchase)
    except InputError as error:
        state.complain(state.shown(error), STOPPED)
        return True
    if purchase.stopped:
        state.complain(purchase.describe(), STOPPED)
        # With nothing new to grade, the one message is all there is to say.
        return None if purchase.bought else True
    state.notices.append(purchase.describe())
    return None
