"""Which requests are missing, and the most that they can cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.calls.cache import ReplyCache
from harness.calls.outstanding import Outstanding
from harness.calls.pending import Pending, PendingCall
from harness.calls.prices import in_batch
from harness.calls.rescue import is_rescued
from harness.calls.servers import refuse_another_servers, server_of
from harness.calls.stored import admitted, set_aside
from harness.calls.tokens import fewest_tokens, most_tokens
from harness.core.flags import flag
from harness.core.notices import Notice, warning
from harness.words import dollars, plural


@dataclass
class Plan:
    missing: list[Pending] = field(default_factory=list)
    cached: int = 0
    # Of those cached: how many were cut off at a ceiling that has since been raised.
    outgrown: int = 0
    # The models with cached replies from an address that they no longer have.
    moved: set[str] = field(default_factory=set)
    # By key: what to say of a request that is set aside.
    set_aside: dict[str, str] = field(default_factory=dict)
    # For each missing request: when it was last set aside, if ever.
    set_aside_at: dict[str, int] = field(default_factory=dict)


def plan(requests: Iterable[Pending], caches: Sequence[ReplyCache], retry_set_aside: bool) -> Plan:
    planned = Plan()
    for key, request in {request.key: request for request in requests}.items():
        at = last_set_aside(caches, request)
        found = admitted(caches, request.model_id, *request.keys)
        if found and isinstance(request, PendingCall):
            refuse_another_servers(found.reply, request.model)
            if found.reply.server not in ("", server_of(request.model)):
                planned.moved.add(request.model.name)
        outgrown = found and isinstance(request, PendingCall) and request.outgrows(found.reply)
        # The calls that a pipeline has made are free the next time.
        again = retry_set_aside or request.is_pipeline
        if found and not (outgrown and retry_set_aside):
            planned.cached += 1
            if outgrown:
                planned.outgrown += 1
        elif not again and (aside := set_aside(caches, request.model_id, *request.keys)):
            planned.set_aside[key] = aside.describe()
        else:
            planned.missing.append(request)
            planned.set_aside_at[key] = at
    return planned


def last_set_aside(caches: Sequence[ReplyCache], request: Pending) -> int:
    return max(cache.set_aside_at(request.model_id, request.key) for cache in caches)


def outgrown_notice(count: int) -> Notice:
    text = f"{plural(count, 'cached reply was', 'cached replies were')} cut off at a lower ceiling "
    text += f"than today's; {flag('retry_set_aside')} buys such replies again."
    return warning("outgrown_replies", text, count=count)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What buying would take. `input_tokens` and each `max_` are upper bounds without retries."""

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
            lines.append(
                f"{self.set_aside:,} set aside, which only {flag('retry_set_aside')} buys again."
            )
        if self.in_batches:
            lines.append(f"{self.in_batches:,} in batches already sent, which buying collects.")
        if self.outgrown:
            lines.append(outgrown_notice(self.outgrown).text)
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
            lines.append(
                f"With {flag('batch_api')}: at most {dollars(self.max_batch_usd)}, within a day."
            )
        if self.pipeline_packs:
            if not self.calls:
                lines = [f"{self.cached:,} already cached."]
            lines.append(
                f"Pipelines must run on {plural(self.pipeline_packs, 'pack')}. Their calls are "
                f"not known until then: try {flag('limit')}, and set {flag('max_usd')}."
            )
        return "\n".join(lines)


def estimate(
    requests: Iterable[Pending], caches: Sequence[ReplyCache], *, retry_set_aside: bool = False
) -> Estimate:
    planned = plan(requests, caches, retry_set_aside)
    sent = Outstanding(caches).request_keys()
    known = [request for request in planned.missing if not request.is_pipeline]
    unsent = [request for request in known if sent.isdisjoint(request.keys)]
    missing = [r for r in unsent if not is_rescued(caches, r.model_id, *r.keys)]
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
