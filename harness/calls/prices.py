"""What tokens cost: a model's own price in harness.toml, or else the list in genai-prices."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from math import prod
from typing import TYPE_CHECKING

from harness.calls.cache import Usage
from harness.calls.families import family
from harness.calls.settings import Model
from harness.calls.streaming import StreamedReply

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# The request fields that ask for a tier of service.
TIER_FIELDS = ("service_tier", "speed")
_BATCH = {"processing": "batch"}
# For a tier that the list does not price: the usual multiple of the standard price.
_USUAL_FACTORS = {"fast": 2, "priority": 2, "ultrafast": 6, "batch": 0.5}
_SELLERS = {"compatible": None, "gemini": "google"}


def price_of_reply(
    reply: StreamedReply, asked: Model, when: datetime, *, batch: bool = False
) -> float | None:
    """Dollars for a reply, by what it says of itself. The request fills in only what it omits."""
    if asked.local:
        return 0.0
    # A gateway that knows no price states 0, where OpenRouter means it.
    if reply.usd or (reply.usd == 0 and asked.service == "openrouter"):
        return reply.usd
    if not reply.usage or not reply.finish:
        return None
    tier = {**asked.extra_body, **reply.tier, **(_BATCH if batch else {})}
    served = _under_id(replace(asked, extra_body=tier), reply.model)
    steps = [("", reply.usage), *reply.steps]
    costs = [price(usage, _under_id(served, model_id), when) for model_id, usage in steps]
    if None in costs:
        return None
    usd = sum(filter(None, costs))
    return in_batch(usd) if batch and asked.price else usd


def _under_id(model: Model, model_id: str) -> Model:
    """The model under the id that a reply gives, if the list knows that one."""
    named = replace(model, model=model_id)
    return named if model_id and listing(named) else model


def price(usage: Usage, model: Model, when: datetime) -> float | None:
    """Dollars for a call made at `when`. None is unknown."""
    if not (rates := _at_each_rate(usage, model, when.astimezone(UTC).date())):
        return None
    if off_peak := model.off_peak:
        if not off_peak.holds(when):
            return max(rates)
        return min(rates) if off_peak.factor is None else max(rates) * off_peak.factor
    if len(rates) > 1 and (listed := listing(model)):
        return _at_list_rate(usage, *_rate(listed, when, model))
    return rates[0]


def in_batch(usd: float | None) -> float | None:
    """The usual discount: for a bound, and where the list has no batch rate."""
    return None if usd is None else usd / 2


def project(usage: Usage, model: Model) -> float | None:
    """Dollars for one call at the full price, whatever the hour. Size tiers apply to a call."""
    return max(_at_each_rate(usage, model, datetime.now(UTC).date()), default=None)


def most_usd(input_tokens: int, output_tokens: int, model: Model) -> float | None:
    """The most that a call can cost, however its input is billed."""
    return _most_on(datetime.now(UTC).date(), input_tokens, output_tokens, model)


@lru_cache(maxsize=4096)
def _most_on(day: date, input_tokens: int, output_tokens: int, model: Model) -> float | None:
    kinds = ("fresh", "cached", "cache_write")
    usages = (Usage(**{kind: input_tokens}, output=output_tokens) for kind in kinds)
    return max((usd for usage in usages for usd in _at_each_rate(usage, model, day)), default=None)


def price_source(model: Model) -> str:
    if model.local:
        return "local, so free"
    if model.price:
        return "harness.toml"
    listed = listing(model)
    return f"genai-prices, as {listed.id}" if listed else "unknown"


def _at_each_rate(usage: Usage, model: Model, day: date) -> list[float]:
    if model.local:
        return [0.0]
    if own := model.price:
        cached = own.input if own.cached is None else own.cached
        written = own.input if own.cache_write is None else own.cache_write
        inputs = usage.fresh * own.input + usage.cached * cached + usage.cache_write * written
        return [(inputs + usage.output * own.output) / 1e6]
    return [_at_list_rate(usage, *rate) for rate in _list_rates(model, day)]


def _rate(listed: "ModelInfo", when: datetime, model: Model) -> tuple["ModelPrice", float]:
    """The list rate of the tier that a model asks for, and what to multiply it by."""
    asked = model.extra_body
    tier = {name: str(asked[name]) for name in (*TIER_FIELDS, *_BATCH) if name in asked}
    rate = listed.get_prices(when, tier)
    if tier and rate == listed.get_prices(when):
        return rate, prod(_USUAL_FACTORS.get(name, 1) for name in set(tier.values()))
    return rate, 1


def _at_list_rate(usage: Usage, rate: "ModelPrice", factor: float) -> float:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cached,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    return float(rate.calc_price(counts)["total_price"]) * factor


@cache
def _list_rates(model: Model, day: date) -> list[tuple["ModelPrice", float]]:
    """The different list rates that apply in the course of a day."""
    rates = []
    if listed := listing(model):
        for hour in range(24):
            rate = _rate(listed, datetime.combine(day, time(hour, 1), UTC), model)
            if rate not in rates:
                rates.append(rate)
    return rates


def context_window(model: Model) -> int | None:
    listed = listing(model)
    return model.context_tokens or (listed.context_window if listed else None)


@cache
def listing(model: Model) -> "ModelInfo | None":
    if model.service in ("ollama", "llama-cpp"):
        return None
    from genai_prices.data_snapshot import get_snapshot

    prices = get_snapshot()
    try:
        seller = prices.find_provider(
            None, _SELLERS.get(model.service, model.service), model.base_url
        )
    except LookupError:
        seller = None  # An unlisted server is taken to charge what the model's maker does.
    for name in (model.model, family(model.model)):
        with suppress(LookupError):
            return prices.find_provider_model(name, seller, None, None)[1]
    return None
