"""Reasons to buy nothing that can be known without a call."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from harness.calls.families import lacks_chat_interface
from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.calls.prices import price_source
from harness.calls.settings import Limits, Model
from harness.core.flags import flag
from harness.core.notices import Notice, warning


def first_obstacle(requests: Sequence[Pending], limits: Limits, batch: bool) -> Notice | None:
    calls = {call.model: call for call in requests if isinstance(call, PendingCall)}
    for model, call in calls.items():
        if why := unusable(model) or outside_hours(model):
            return why
        if batch and not (call.batchable or model.local):
            text = f"{flag('batch_api')} knows no batch interface of {model.service}. "
            text += f"Buy from {model.name} without it."
            return warning("no_batch_interface", text, model=model.name)
        if why := unpriced(call, limits):
            return why
    for request in requests:
        if isinstance(request, PendingFunction) and not request.is_pipeline:
            return unpriced(request, limits)
    return None


def unpriced(request: Pending, limits: Limits) -> Notice | None:
    """Why a dollar cap cannot hold, if there is one and the request has no price."""
    if not limits.on_dollars or request.max_usd is not None:
        return None
    setting = "daily_usd" if limits.max_usd is None else "max_usd"
    cap = setting if limits.max_usd is None else flag(setting)
    text = f"The price of {request.model_id} is unknown, so {cap} cannot hold. "
    text += f"Use {flag('max_calls')} in place of the dollar cap"
    if isinstance(request, PendingCall) and price_source(request.model) == "unknown":
        text += ", or give it a price in harness.toml"
    elif isinstance(request, PendingCall):
        text += ": this call has a hosted tool's fee, or an interface that cannot be priced"
    return warning("unknown_price", f"{text}.", model_id=request.model_id, setting=setting)


def unusable(model: Model) -> Notice | None:
    """What must be set before this model can be called at all."""

    def needs(variable: str | None, text: str) -> Notice:
        return warning("variable_needed", text, model=model.name, variable=variable)

    if lacks_chat_interface(model.service, model.model):
        text = f"OpenAI serves {model.model} only through its Responses interface. "
        text += "Choose another model, or call it from a Pipeline."
        return warning("responses_only", text, model=model.name)
    key = model.key_variable
    if not model.base_url:
        text = f"Set HARNESS_BASE_URL to the server of {model.model}; the key goes nowhere else."
        return needs("HARNESS_BASE_URL", text)
    if key and not model.api_key:
        return needs(key, f"The model {model.name} needs a key: set {key}, or put it in .env.")
    if model.api_key and not re.fullmatch(r"[!-~]+", model.api_key.get_secret_value()):
        return needs(key, f"{key} holds a space or a character that no key has; set it again.")
    for variable, secret in model.header_secrets.items():
        if not re.fullmatch(r"[ -~]+", secret.get_secret_value()):
            text = f"A header of {model.name} needs {variable}: set it to one line of ASCII."
            return needs(variable, text)
    return None


def outside_hours(model: Model) -> Notice | None:
    now = datetime.now(UTC)
    if not model.off_peak or not model.off_peak.only or model.off_peak.holds(now):
        return None
    opens = model.off_peak.next_opening(now)
    text = f"The model {model.name} is bought off-peak only. Run again from {opens:%a %H:%M} UTC, "
    text += "or set off_peak.only = false in harness.toml."
    return warning("peak_hours", text, model=model.name, opens=opens.isoformat())
