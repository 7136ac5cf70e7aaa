"""Reasons to buy nothing that can be known without a call."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from harness.calls.pending import Pending, PendingCall, PendingFunction
from harness.calls.prices import context_window, price_source
from harness.calls.settings import Limits, Model
from harness.calls.tokens import fewest_tokens
from harness.core.documents import PDF
from harness.core.flags import flag
from harness.core.notices import Notice, warning
from harness.core.prompt import Prompt
from harness.errors import InputError

SHORTEN = "shorten the prompt, or give the server a longer context"
SEND_TEXT = "send the text alone (`--send text`), or choose another model"
_REFUSED_TYPES = {"azure": (PDF,), "llama-cpp": (PDF,), "ollama": (PDF, "image/gif")}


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


def cannot_fit(model: Model, prompt: Prompt) -> str | None:
    if model.context_tokens and (fewest := fewest_tokens(prompt)) >= model.context_tokens:
        return (
            f"the prompt has at least {fewest:,} tokens, and would be truncated to "
            f"context_tokens = {model.context_tokens:,}; {SHORTEN}"
        )
    return _file_refused(model, prompt) if prompt.documents else None


def _file_refused(model: Model, prompt: Prompt) -> str | None:
    """What the service would turn down, found without the upload."""
    files = prompt.documents
    for file in files:
        if model.provider == "openai" and file.media_type in _REFUSED_TYPES.get(model.service, ()):
            return f"{file.path}: {model.service} takes no {file.media_type}; {SEND_TEXT}"
    # What each limit is on, how much of that there is, and the limit.
    sizes = [("bytes", sum(file.size for file in files), 50_000_000)]
    if model.provider == "anthropic":
        images = [file for file in files if file.media_type != PDF]
        is_small = 0 < (context_window(model) or 0) <= 200_000
        sizes = [
            ("bytes", sizes[0][1], 24_000_000),
            ("pages", sum(len(file.pages) for file in files), 100 if is_small else 600),
            *(("bytes in an image", image.size, 7_500_000) for image in images),
            *(("pixels a side", max(image.pages[0]), 8000) for image in images),
        ]
    for unit, size, most in sizes:
        if size > most:
            names = ", ".join(str(file.path) for file in files)
            return f"{names}: too large for {model.name}, at {size:,} {unit}; the limit is {most:,}"
    try:
        for file in files:
            file.data()
    except InputError as error:
        return str(error)
    return None
