"""One call in an export: what was asked, what came back, and what it cost."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from harness.calls.cache import Usage
from harness.calls.prices import price
from harness.calls.settings import Model
from harness.data.exports.formats import BATCH, Format, Record, first
from harness.data.exports.messages import Message, reply_of, request_of


@dataclass(frozen=True)
class Call:
    line: int
    record: Record
    id: Any
    trace: Any
    time: datetime | None
    model: str
    request: tuple[Message, ...]
    failed: bool
    reply: Any
    finish: Any
    usage: Usage
    # None is unknown.
    usd: float | None


def read_call(form: Format, record: Record, line: int) -> Call:
    counts = (form.input_tokens, form.cached_tokens, form.cache_write_tokens, form.output_tokens)
    sent, cached, written, output = (int(first(record, paths) or 0) for paths in counts)
    usage = Usage(max(sent - cached - written, 0), cached, written, output)
    model, time = str(first(record, form.model) or ""), _time(first(record, form.time))
    failed = form.failed(record)
    # A tool that knows no price states 0.
    usd = float(first(record, form.usd) or 0) or None
    if usd is None and (record.get("cache_hit") is True or (failed and not usage.input)):
        usd = 0.0
    elif usd is None and usage.input:
        tier = {"service_tier": first(record, form.tier) or "default"}
        # A batch's replies name the default tier.
        asked = {"processing": "batch"} if form is BATCH else tier
        listed = Model(name=model, model=model, extra_body=asked)
        usd = price(usage, listed, time or datetime.now(UTC))
    return Call(
        line=line,
        record=record,
        id=first(record, form.id),
        trace=first(record, form.trace),
        time=time,
        model=model,
        request=request_of(first(record, form.system), first(record, form.messages)),
        failed=failed,
        reply=None if failed else reply_of(first(record, form.output)),
        finish=first(record, form.finish),
        usage=usage,
        usd=usd,
    )


def _time(stamp: Any) -> datetime | None:
    """From Unix seconds or any finer unit, or from ISO 8601, which is UTC if it names no zone."""
    with suppress(TypeError, ValueError, OverflowError):
        seconds = float(stamp)
        for _ in ("milli", "micro", "nano"):
            if seconds > 1e11:
                seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    with suppress(ValueError):
        time = datetime.fromisoformat(str(stamp))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
