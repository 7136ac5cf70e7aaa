"""The buying phase, as pytest, the command and the board all start it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.calls.buying import Purchase, buy, estimate
from harness.calls.settings import Limits
from harness.core.arms import ModelArm
from harness.core.errors import InputError
from harness.run.cases import Case
from harness.run.pending import pending_for
from harness.run.replay import Replies

NO_MODEL = (
    "no model is set: pass --model NAME, set default_model in harness.toml, or set HARNESS_MODEL, "
    "HARNESS_BASE_URL and HARNESS_API_KEY. `harness cost` lists the names."
)


@dataclass(frozen=True, kw_only=True)
class BuyOptions:
    """What the command line says about one purchase. A cap given here replaces the project's."""

    max_usd: float | None = None
    max_calls: int | None = None
    concurrency: int | None = None
    retry_set_aside: bool = False


def _need_model(cases: Sequence[Case]) -> None:
    if any(case.model is None and isinstance(case.arm, ModelArm) for case in cases):
        raise InputError(NO_MODEL)


def estimate_for(cases: Sequence[Case], replies: Replies, *, retry_set_aside: bool = False) -> str:
    _need_model(cases)
    orders, held = pending_for(cases, replies, retry_set_aside)
    found = estimate(orders, replies.caches[0], retry_set_aside=retry_set_aside)
    return replace(found, cached=found.cached + held).describe()


def purchase_for(
    cases: Sequence[Case],
    replies: Replies,
    limits: Limits,
    terms: BuyOptions,
    *,
    progress: bool = True,
) -> Purchase:
    """Buy what these cases lack into the first cache. `replies` learns which calls failed."""
    _need_model(cases)
    if terms.max_usd is not None:
        limits = replace(limits, max_usd=terms.max_usd)
    if terms.max_calls is not None:
        limits = replace(limits, max_calls=terms.max_calls)
    orders, held = pending_for(cases, replies, terms.retry_set_aside)
    purchase = buy(
        orders,
        replies.caches[0],
        limits,
        concurrency=terms.concurrency,
        retry_set_aside=terms.retry_set_aside,
        progress=progress,
    )
    purchase.cached += held
    replies.failures = purchase.failures
    return purchase
