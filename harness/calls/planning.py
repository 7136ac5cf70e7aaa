"""Which requests are missing, and the most that they can cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from harness.calls.cache import ReplyCache
from harness.calls.outstanding import batched_keys
from harness.calls.pending import Pending, PendingCall
from harness.calls.prices import in_batch
from harness.calls.rescue import shelters_of
from harness.calls.stored import admitted, paid_for, refuse_another_servers, set_aside
from harness.calls.tokens import fewest_tokens, most_tokens
from harness.core.flags import flag
from harness.core.notices import Notice, note, warning
from harness.words import dollars, plural


@dataclass
class Plan:
    missing: list[Pending] = field(default_factory=list)
    cached: int = 0
    # The cached replies that were cut off at a lower ceiling than today's.
    outgrown: int = 0
    # By key: what to say of a request that is set aside.
    set_aside: dict[str, str] = field(default_factory=dict)
    # For each missing request: when it was last set aside, if ever.
    set_aside_at: dict[str, int] = field(default_factory=dict)

    @property
    def outgrown_notice(self) -> Notice:
        count = plural(self.outgrown, "cached reply was", "cached replies were")
        text = f"{count} cut off at a lower ceiling than today's; "
        text += f"{flag('retry_set_aside')} buys such replies again."
        return warning("outgrown_replies", text, count=self.outgrown)


def plan(requests: Iterable[Pending], caches: Sequence[ReplyCache], retry_set_aside: bool) -> Plan:
    planned = Plan()
    for key, request in {request.key: request for request in requests}.items():
        at = last_set_aside(caches, request)
        found = admitted(caches, request.model_id, *request.keys)
        if found and isinstance(request, PendingCall):
            refuse_another_servers(found.reply, request.model)
            if request.outgrows(found.reply) and retry_set_aside:
                found = None
            elif request.outgrows(found.reply):
                planned.outgrown += 1
        # The calls that a pipeline has made are free the next time.
        again = retry_set_aside or request.is_pipeline
        if found:
            planned.cached += 1
        elif not again and (aside := set_aside(caches, request.model_id, *request.keys)):
            planned.set_aside[key] = aside.describe()
        else:
            planned.missing.append(request)
            planned.set_aside_at[key] = at
    return planned


def last_set_aside(caches: Sequence[ReplyCache], request: Pending) -> int:
    return max(cache.set_aside_at(request.model_id, request.key) for cache in caches)


def estimate(
    requests: Iterable[Pending], caches: Sequence[ReplyCache], *, retry_set_aside: bool = False
) -> Notice:
    """What buying would take at most, without retries. No figure covers a pipeline's calls."""
    planned, sent = plan(requests, caches, retry_set_aside), batched_keys(caches)
    known = [request for request in planned.missing if not request.is_pipeline]
    unsent = [request for request in known if sent.isdisjoint(request.keys)]
    shelters = shelters_of(caches)
    missing = [r for r in unsent if not paid_for(shelters, r.model_id, *r.keys)]
    cached = planned.cached + len(unsent) - len(missing)
    lines = [f"{plural(len(missing), 'call')} to buy; {cached:,} already cached."]
    if aside := len(planned.set_aside):
        lines.append(f"{aside:,} set aside, which only {flag('retry_set_aside')} buys again.")
    if in_batches := len(known) - len(unsent):
        lines.append(f"{in_batches:,} in batches already sent, which buying collects.")
    if planned.outgrown:
        lines.append(planned.outgrown_notice.text)
    bounds = _bounds(missing)
    lines.append(bounds.text)
    if packs := len(planned.missing) - len(known):
        if not missing:
            lines = [f"{cached:,} already cached."]
        lines.append(
            f"Pipelines must run on {plural(packs, 'pack')}. Their calls are "
            f"not known until then: try {flag('limit')}, and set {flag('max_usd')}."
        )
    counts = {"calls": len(missing), "cached": cached, "in_batches": in_batches}
    return note("estimate", "\n".join(lines), **counts, **bounds.args)


def _bounds(requests: Sequence[Pending]) -> Notice:
    lines, usd, batch_usd = [], None, None
    calls = [request for request in requests if isinstance(request, PendingCall)]
    output = sum(call.max_tokens for call in calls)
    if calls:
        fewest = sum(fewest_tokens(call.prompt) for call in calls)
        most = sum(most_tokens(call.prompt, call.model) for call in calls)
        lines.append(f"Input: {fewest:,} to {most:,} tokens. Output: at most {output:,} tokens.")
    if functions := len(requests) - len(calls):
        lines.append(f"Tokens are unknown for {plural(functions, 'function call')}.")
    if unpriced := sorted({request.model_id for request in requests if request.max_usd is None}):
        lines.append(f"Cost: unknown, as there is no price for {', '.join(unpriced)}.")
    else:
        usd = sum(call.max_usd or 0.0 for call in calls)
        lines.append(f"Cost: at most {dollars(usd)}, an upper bound without retries.")
    if usd and all(call.batchable or call.model.local for call in calls):
        batch_usd = in_batch(usd)
        lines.append(f"With {flag('batch_api')}: at most {dollars(batch_usd)}, within a day.")
    return note("bounds", "\n".join(lines), output_tokens=output, usd=usd, batch_usd=batch_usd)
