"""What there is to buy, what of it is missing, and the most that it can cost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from harness.calls.batches.records import Outstanding
from harness.calls.cache import Reply, ReplyCache, request_key, request_keys
from harness.calls.prices import in_batch, most_usd
from harness.calls.recorder.stored import Recording
from harness.calls.rescue import is_rescued
from harness.calls.services import BATCH_SERVICES
from harness.calls.settings import Model
from harness.calls.tokens import fewest_tokens, most_tokens
from harness.core.prompt import Prompt
from harness.core.words import dollars, plural


@dataclass(frozen=True)
class PendingCall:
    model: Model
    prompt: Prompt
    repeat: int = 0
    label: str = ""

    @cached_property
    def key(self) -> str:
        return request_key(self.model, self.prompt, self.repeat)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return request_keys(self.model, self.prompt, self.repeat)

    def outgrows(self, reply: Reply) -> bool:
        """Whether an earlier release's reply was cut off at a lower ceiling than this one's."""
        return reply.finish == "length" and reply.max_tokens < self.max_tokens

    @property
    def model_id(self) -> str:
        return self.model.model

    @property
    def max_tokens(self) -> int:
        return self.prompt.max_tokens + self.model.extra_output_tokens

    @property
    def batchable(self) -> bool:
        return self.model.service in BATCH_SERVICES and not self.model.local

    @cached_property
    def max_usd(self) -> float | None:
        return most_usd(most_tokens(self.prompt, self.model), self.max_tokens, self.model)


@dataclass(frozen=True)
class PendingFunction:
    """A call of a user's own paid function, whose price and tokens the harness cannot know."""

    model_id: str
    key: str
    call: Callable[[], str]
    label: str = ""
    # Failures in a row are counted for each name.
    name: str = ""
    # Set for a pipeline, whose calls are priced and capped as it makes them.
    recording: Recording | None = None
    repeat: int = 0

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key,)

    @property
    def max_usd(self) -> None:
        return None


@dataclass(frozen=True)
class BatchedCall:
    """What a batch's record keeps of a call, which is enough to store and price its reply."""

    model: Model
    key: str
    max_tokens: int
    max_usd: float | None

    @property
    def model_id(self) -> str:
        return self.model.model


Pending = PendingCall | PendingFunction


def is_pipeline(request: Pending) -> bool:
    return isinstance(request, PendingFunction) and request.recording is not None


@dataclass
class Plan:
    missing: list[Pending] = field(default_factory=list)
    cached: int = 0
    # Of those cached: how many were cut off at a ceiling that has since been raised.
    outgrown: int = 0
    set_aside: dict[str, str] = field(default_factory=dict)
    # For each missing request: when it was last set aside, if ever.
    set_aside_at: dict[str, int | None] = field(default_factory=dict)


def plan(requests: Iterable[Pending], cache: ReplyCache, retry_set_aside: bool) -> Plan:
    planned = Plan()
    for key, request in {request.key: request for request in requests}.items():
        if isinstance(request, PendingCall) and request.model.is_stub:
            continue
        model_id = request.model_id
        at = cache.set_aside_at(model_id, key)
        reply = next(filter(None, (cache.get(model_id, k) for k in request.keys)), None)
        outgrown = bool(reply and isinstance(request, PendingCall) and request.outgrows(reply))
        aside = (set_aside_message(cache, model_id, k) for k in request.keys)
        again = retry_set_aside or is_pipeline(request)  # Its calls so far are free.
        if reply and not (outgrown and retry_set_aside):
            planned.cached += 1
            planned.outgrown += outgrown
        elif not again and (message := next(filter(None, aside), None)):
            planned.set_aside[key] = message
        else:
            planned.missing.append(request)
            planned.set_aside_at[key] = at
    return planned


def set_aside_message(cache: ReplyCache, model_id: str, key: str, reason: str = "") -> str | None:
    if not (why := reason or cache.set_aside(model_id, key)):
        return None
    path = cache.set_aside_path(model_id, key)
    return f"{why}. It is set aside in {path}; --retry-set-aside buys it again"


def outgrown_message(count: int) -> str:
    return (
        f"{plural(count, 'cached reply was', 'cached replies were')} cut off at a lower ceiling "
        "than today's; --retry-set-aside buys such replies again."
    )


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """`input_tokens`, `max_output_tokens` and `max_usd` are upper bounds for one call a request."""

    calls: int
    cached: int
    set_aside: int
    min_input_tokens: int
    input_tokens: int
    max_output_tokens: int
    max_usd: float | None
    function_calls: int
    unpriced: tuple[str, ...]
    outgrown: int = 0
    # With --batch-api. None if that is unknown, or if a paid model has no batch interface.
    max_batch_usd: float | None = None
    in_batches: int = 0
    # Packs that a pipeline must run on. No other figure covers them.
    pipeline_packs: int = 0

    def describe(self) -> str:
        lines = [f"{plural(self.calls, 'call')} to buy; {self.cached:,} already cached."]
        if self.set_aside:
            lines.append(f"{self.set_aside:,} set aside, which only --retry-set-aside buys again.")
        if self.in_batches:
            lines.append(f"{self.in_batches:,} in batches already sent, which buying collects.")
        if self.outgrown:
            lines.append(outgrown_message(self.outgrown))
        if self.calls > self.function_calls:
            lines.append(
                f"Input: {self.min_input_tokens:,} to {self.input_tokens:,} tokens. "
                f"Output: at most {self.max_output_tokens:,} tokens."
            )
        if self.function_calls:
            lines.append(f"Tokens are unknown for {plural(self.function_calls, 'function call')}.")
        if self.max_usd is None:
            lines.append(f"Cost: unknown, as there is no price for {', '.join(self.unpriced)}.")
        else:
            lines.append(f"Cost: at most {dollars(self.max_usd)}, an upper bound without retries.")
        if self.max_batch_usd:
            lines.append(f"With --batch-api: at most {dollars(self.max_batch_usd)}, within a day.")
        if self.pipeline_packs:
            lines = lines if self.calls else [f"{self.cached:,} already cached."]
            lines.append(
                f"Pipelines must run on {plural(self.pipeline_packs, 'pack')}. Their calls are "
                "not known until then: try --limit, and set --max-usd."
            )
        return "\n".join(lines)


def estimate(
    requests: Iterable[Pending], cache: ReplyCache, *, retry_set_aside: bool = False
) -> Estimate:
    planned = plan(requests, cache, retry_set_aside)
    sent = {key for batch in Outstanding(cache.root).all() for key in batch.requests}
    known = [request for request in planned.missing if not is_pipeline(request)]
    unsent = [request for request in known if request.key not in sent]
    missing = [
        request
        for request in unsent
        if not any(is_rescued(cache, request.model_id, key) for key in request.keys)
    ]
    calls = [request for request in missing if isinstance(request, PendingCall)]
    unpriced = sorted({request.model_id for request in missing if request.max_usd is None})
    bound = None if unpriced else sum(call.max_usd or 0.0 for call in calls)
    return Estimate(
        calls=len(missing),
        cached=planned.cached + len(unsent) - len(missing),
        set_aside=len(planned.set_aside),
        min_input_tokens=sum(fewest_tokens(call.prompt) for call in calls),
        input_tokens=sum(most_tokens(call.prompt, call.model) for call in calls),
        max_output_tokens=sum(call.max_tokens for call in calls),
        max_usd=bound,
        max_batch_usd=in_batch(bound) if all(c.batchable or c.model.local for c in calls) else None,
        in_batches=len(known) - len(unsent),
        pipeline_packs=len(planned.missing) - len(known),
        function_calls=len(missing) - len(calls),
        unpriced=tuple(unpriced),
        outgrown=planned.outgrown,
    )
