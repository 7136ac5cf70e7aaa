"""The ways in which a call goes wrong, and what each means for the run."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from harness.calls.settings import Model

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)"
    r"|billing_error|credit balance is too low|insufficient balance|specified \w+ usage limits"
)
_BAD_KEY = re.compile(r"authentication_error|invalid_api_key")
_NO_MODEL = re.compile(
    r"model_not_found|model not exist|not a valid model|(unknown|invalid) model"
    r"|\bmodel\W+(\S+ )?(not found|does not exist)"
)
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|prompt is too long")
_LONGEST_WAIT = 300


@dataclass(frozen=True)
class CallError:
    """`then` says what follows: another attempt, the next order, or the end of the run."""

    message: str
    action: Literal["retry", "skip", "stop"] = "skip"
    # "unsent" never left this machine; "refused" was turned away, at no charge.
    charge: Literal["unsent", "refused", "possible"] = "possible"
    retry_after: float = 0.0
    # The prompt or the reply is the cause, which says nothing about the server's health.
    of_this_order: bool = False


def without_key(text: str, model: Model, shortest: int = 4) -> str:
    key = model.api_key.get_secret_value() if model.api_key else ""
    if len(key) < shortest:
        return text
    return text.replace(key, "[key]").replace(json.dumps(key)[1:-1], "[key]")


def unusable(model: Model) -> str | None:
    """What must be set before this model can be called at all."""
    if not model.base_url:
        return f"Set HARNESS_BASE_URL to the server of {model.model}; the key goes nowhere else."
    if model.key_variable and not model.api_key:
        return f"The model {model.name} needs a key: set {model.key_variable}, or put it in .env."
    if model.api_key and not re.fullmatch(r"[!-~]+", model.api_key.get_secret_value()):
        return f"{model.key_variable} holds a space or a character that no key has; set it again."
    return None


def unreachable(model: Model, cause: str) -> str:
    start = "Start Ollama (ollama serve)" if model.service == "ollama" else "Start the server"
    return (
        f"Cannot reach the model {model.name} at {model.base_url} ({cause}). "
        f"{start}, or set {_where(model, 'base_url')}, or choose another --model."
    )


def server_error(model: Model, status: int, headers: Mapping[str, str], body: str) -> CallError:
    """The meaning of an error status, or of an error that follows HTTP 200."""
    body = without_key(body, model)
    said = f"{'an error after ' if status == 200 else ''}HTTP {status}: {_gist(body)}"
    # A gateway that gave up waiting may have left the model running.
    charge: Literal["refused", "possible"] = "possible" if status in (200, 504, 524) else "refused"
    wait = retry_after(headers)
    if advice := _reason_to_stop(model, status, body.lower(), wait):
        return CallError(f"{model.base_url} answered with {said}. {advice}", "stop", charge)
    if status != 429 and _TOO_LONG.search(body.lower()):
        return CallError(f"the prompt is too long ({said})", "skip", charge, of_this_order=True)
    passing = status in (200, 408, 409, 429) or status >= 500
    again = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    return CallError(f"the server answered with {said}", "retry" if again else "skip", charge, wait)


def _reason_to_stop(model: Model, status: int, body: str, wait: float) -> str | None:
    if status == 402 or _NO_CREDIT.search(body):
        return "The account has no credit; add some, or raise its limit, and run again."
    if status in (401, 403) or _BAD_KEY.search(body):
        if model.api_key:
            return f"The key was refused; check {model.sources.get('api_key', model.key_variable)}."
        from_variables = "HARNESS_" in model.sources.get("model", "")
        variable = "HARNESS_API_KEY" if from_variables else _where(model, "key_variable")
        return f"It wants a key, and none belongs to this URL; set {variable}."
    if status in (404, 405) or _NO_MODEL.search(body):
        pull = f"run `ollama pull {model.model}`, or " if model.service == "ollama" else ""
        places = f"{_where(model, 'model')} and {_where(model, 'base_url')}"
        return f"It does not know the model {model.model}; {pull}check {places}."
    if 300 <= status < 400:
        return f"Redirects are not followed; set {_where(model, 'base_url')} to the final address."
    if wait > _LONGEST_WAIT:
        return f"It asks for a wait of {wait:,.0f} s; run again after that."
    return None


def _where(model: Model, setting: str) -> str:
    if "HARNESS_" in model.sources.get("model", ""):
        return f"HARNESS_{setting.upper()}"
    return f"{setting} under [models.{model.name}] in harness.toml"


def _gist(body: str) -> str:
    said: Any = body
    with suppress(ValueError, RecursionError):
        said = json.loads(body)
    for name in ("error", "message"):
        said = (said.get(name) or said) if isinstance(said, dict) else said
    printable = "".join(c if c.isprintable() else " " for c in str(said)[:2000])
    return " ".join(printable.split())[:300].rstrip(".") or "no message"


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks for, given as milliseconds, seconds or a date."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * scale):
                return max(seconds, 0.0)
    with suppress(KeyError, ValueError):
        until = parsedate_to_datetime(headers["retry-after"])
        until = until.replace(tzinfo=until.tzinfo or UTC)
        return max((until - datetime.now(UTC)).total_seconds(), 0.0)
    return 0.0
