"""What there is to buy, what of it is missing, and the most that it can cost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from harness.calls.cache import ReplyCache, request_key
from harness.calls.prices import dollars, most_usd
from harness.calls.rescue import is_rescued
from harness.calls.settings import Model
from harness.calls.tokens import fewest_tokens, most_tokens
from harness.core.prompt import Prompt


@dataclass(frozen=True)
class PendingCall:
    model: Model
    prompt: Prompt
    repeat: int = 0
    label: str = ""

    @cached_property
    def key(self) -> str:
        return request_key(self.model, self.prompt, self.repeat)

    @property
    def model_id(self) -> str:
        return self.model.model

    @property
    def max_tokens(self) -> int:
        return self.prompt.max_tokens + self.model.extra_output_tokens

    @cached_property
    def max_usd(self) -> float | None:
        return most_usd(most_tokens(self.prompt), self.max_tokens, self.model)


@dataclass(frozen=True)
class PendingFunction:
    """A call of a user's own paid function, whose price and tokens the harness cannot know."""

    model_id: str
    key: str
    call: Callable[[], str]
    label: str = ""

    @property
    def max_usd(self) -> None:
        return None


Pending = PendingCall | PendingFunction


@dataclass(frozen=True)
class Plan:
    missing: list[Pending]
    cached: int
    set_aside: dict[str, str]
    # For each missing order: when it was last set aside, if ever.
    set_aside_at: dict[str, int | None]


def plan(orders: Iterable[Pending], cache: ReplyCache, retry_set_aside: bool) -> Plan:
    missing, cached, set_aside, set_aside_at = [], 0, {}, {}
    for key, order in {order.key: order for order in orders}.items():
        if isinstance(order, PendingCall) and order.model.is_stub:
            continue
        at = cache.set_aside_at(order.model_id, key)
        if cache.get(order.model_id, key):
            cached += 1
        elif not retry_set_aside and (reason := cache.set_aside(order.model_id, key)):
            set_aside[key] = set_aside_message(cache, order, reason)
        else:
            missing.append(order)
            set_aside_at[key] = at
    return Plan(missing, cached, set_aside, set_aside_at)


def set_aside_message(cache: ReplyCache, order: Pending, reason: str) -> str:
    path = cache.set_aside_path(order.model_id, order.key)
    return f"{reason}. It is set aside in {path}; --retry-set-aside buys it again"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """`input_tokens`, `max_output_tokens` and `max_usd` are upper bounds for one call an order."""

    calls: int
    cached: int
    set_aside: int
    min_input_tokens: int
    input_tokens: int
    max_output_tokens: int
    max_usd: float | None
    function_calls: int
    unpriced: tuple[str, ...]

    def describe(self) -> str:
        lines = [f"{counted(self.calls, 'call')} to buy; {self.cached:,} already cached."]
        if self.set_aside:
            lines.append(f"{self.set_aside:,} set aside, which only --retry-set-aside buys again.")
        if self.calls > self.function_calls:
            lines.append(
                f"Input: {self.min_input_tokens:,} to {self.input_tokens:,} tokens. "
                f"Output: at most {self.max_output_tokens:,} tokens."
            )
        if self.function_calls:
            lines.append(f"Tokens are unknown for {counted(self.function_calls, 'function call')}.")
        if self.max_usd is None:
            lines.append(f"Cost: unknown, as there is no price for {', '.join(self.unpriced)}.")
        else:
            lines.append(f"Cost: at most {dollars(self.max_usd)}, an upper bound without retries.")
        return "\n".join(lines)


def estimate(
    orders: Iterable[Pending], cache: ReplyCache, *, retry_set_aside: bool = False
) -> Estimate:
    planned = plan(orders, cache, retry_set_aside)
    missing = [o for o in planned.missing if not is_rescued(cache, o.model_id, o.key)]
    requests = [order for order in missing if isinstance(order, PendingCall)]
    unpriced = sorted({order.model_id for order in missing if order.max_usd is None})
    return Estimate(
        calls=len(missing),
        cached=planned.cached + len(planned.missing) - len(missing),
        set_aside=len(planned.set_aside),
        min_input_tokens=sum(fewest_tokens(order.prompt) for order in requests),
        input_tokens=sum(most_tokens(order.prompt) for order in requests),
        max_output_tokens=sum(order.max_tokens for order in requests),
        max_usd=None if unpriced else sum(order.max_usd or 0.0 for order in requests),
        function_calls=len(missing) - len(requests),
        unpriced=tuple(unpriced),
    )
