"""The ways in which a call goes wrong, and what each means for the run."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from harness.calls.pacing import wait_asked_for
from harness.calls.settings import Model
from harness.core.flags import flag
from harness.core.notices import Notice, warning

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)"
    r"|billing_error|credit balance is too low|insufficient balance|specified \w+ usage limits"
)
_BAD_KEY = re.compile(
    r"authentication_error|invalid_api_key|api_key_invalid|api key not valid|valid api key"
)
_NO_MODEL = re.compile(
    r"model_not_found|model not exist|not a valid model|(unknown|invalid) model"
    r"|\bmodel\W+(\S+ )?(not found|does not exist)"
)
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|prompt is too long")
_FILTERED = re.compile(
    r'"(content_filter|content_policy_violation|(bio|cyber)_policy)"'
    r"|prompt was flagged|blocked by content filter"
)
_DAILY_QUOTA = re.compile(r"quota_?id\W+[\w-]*perday")
_NO_CHAT = re.compile(r"only supported in v1/responses|not a chat model|chatcompletion operation")
_FLAGGED = re.compile(r"flagged|moderation|guardrail")
# What to set when a service refuses a field of the request.
_REMEDIES = {
    r"response_format|schema|config.format": 'schema_mode = "json_object", or "none",',
    r"temperature": 'temperature = "default"',
    r"max_completion_tokens\W+instead": 'cap_field = "max_completion_tokens"',
    r"max_completion_tokens(?!.*(large|most|exceed))": 'cap_field = "max_tokens"',
    r"prompt_cache|cache_control": "cache_breakpoint = false",
    r"reasoning|thinking|effort": 'reasoning = "default"',
    r"\bstop(_sequences)?\b": "send_stop = false",
}
_LONGEST_WAIT = 300
# Shorter keys are placeholders such as "ollama", and a reply may well hold that word.
SHORTEST_REAL_KEY = 12


@dataclass(eq=False)
class CallError(Exception):
    """A failed call. Its `action` is another attempt, the next request, or the end of the run."""

    message: str
    action: Literal["retry", "skip", "stop"] = "skip"
    # "unsent" never left this machine; "refused" was turned away, at no charge.
    charge: Literal["unsent", "refused", "possible"] = "possible"
    retry_after: float = 0.0
    # The prompt or the reply is the cause, which says nothing about the server's health.
    of_this_request: bool = False
    # A content filter turned the prompt away, which is the service's answer to it.
    filtered: bool = False
    # The HTTP status, if the server answered with an error.
    status: int = 0
    # The code of the notice, should this end the run.
    code: str = "call_failed"

    def notice(self, model: Model) -> Notice:
        return warning(self.code, self.message, model=model.name)


def without_key(text: str, model: Model, shortest: int = 4) -> str:
    for key in model.secrets:
        if len(key) >= shortest:
            text = text.replace(key, "[key]").replace(json.dumps(key)[1:-1], "[key]")
    return text


def misshapen(model: Model) -> CallError:
    return CallError(f"the server's answer is not in the {model.provider} wire shape")


def unreachable(model: Model, error: Exception) -> CallError:
    cause = without_key(str(error) or type(error).__name__, model)
    start = "Start Ollama (ollama serve)" if model.service == "ollama" else "Start the server"
    if "certificate" in cause.lower():
        start = "Add its authority to the system's certificates or to SSL_CERT_FILE"
    message = (
        f"Cannot reach the model {model.name} at {model.base_url} ({cause}). "
        f"{start}, or set {model.where('base_url')}, or choose another {flag('models')}."
    )
    return CallError(message, "retry", "unsent", code="unreachable")


def server_error(model: Model, status: int, headers: Mapping[str, str], body: str) -> CallError:
    """The meaning of an error status, or of an error that follows HTTP 200."""
    body = without_key(body, model)
    said = f"HTTP {status}: {gist(body)}"
    if status == 200:
        said = f"an error after {said}"
    # A gateway that gave up waiting may have left the model running.
    charge: Literal["refused", "possible"] = "possible" if status in (200, 504, 524) else "refused"
    failure = partial(CallError, charge=charge, status=status)
    if _FILTERED.search(body.lower()) or (status == 403 and _FLAGGED.search(body.lower())):
        return failure(said, of_this_request=True, filtered=True)
    wait = wait_asked_for(headers, body)
    if why := _reason_to_stop(model, status, body.lower(), wait):
        return failure(f"{model.base_url} answered with {said}. {why.text}", "stop", code=why.code)
    if status != 429 and _TOO_LONG.search(body.lower()):
        return failure(f"the prompt is too long ({said})", of_this_request=True)
    if status in (400, 422):
        said += _remedy(model, gist(body).lower())
    passing = status in (200, 408, 409, 429) or status >= 500
    again = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    return failure(
        f"the server answered with {said}", "retry" if again else "skip", retry_after=wait
    )


def _remedy(model: Model, complaint: str) -> str:
    table = f"under [models.{model.name}] in harness.toml"
    for name in model.extra_body:
        if name.lower() in complaint:
            return f". Change {name} in extra_body {table}"
    for pattern, setting in _REMEDIES.items():
        if re.search(pattern, complaint):
            return f". Set {setting} {table}"
    return f". Remove seed {table}" if "seed" in complaint else ""


def _reason_to_stop(model: Model, status: int, body: str, wait: float) -> Notice | None:
    if status == 402 or _NO_CREDIT.search(body):
        text = "The account has no credit; add some, or raise its limit, and run again."
        return warning("no_credit", text)
    if status in (401, 403) or _BAD_KEY.search(body):
        return warning("key_refused", _key_advice(model, status))
    if _DAILY_QUOTA.search(body):
        return warning("daily_quota", "The day's quota is used up; run again when it is renewed.")
    if _NO_CHAT.search(body):
        text = f"It has no chat interface for {model.model}; call that from a Pipeline."
        return warning("responses_only", text)
    url = model.where("base_url")
    if status in (404, 405) or _NO_MODEL.search(body):
        pull = f"run `ollama pull {model.model}`, or " if model.service == "ollama" else ""
        advice = f"{pull}check {model.where('model')} and {url}"
        return warning("unknown_model", f"It does not know the model {model.model}; {advice}.")
    if 300 <= status < 400:
        return warning("redirect", f"Redirects are not followed; set {url} to the final address.")
    if wait > _LONGEST_WAIT:
        return warning("long_wait", f"It asks for a wait of {wait:,.0f} s; run again after that.")
    return None


def _key_advice(model: Model, status: int) -> str:
    if not model.api_key:
        variable = "HARNESS_API_KEY" if model.from_variables else model.where("key_variable")
        return f"It wants a key, and none belongs to this URL; set {variable}."
    source = model.sources.get("api_key", model.key_variable)
    if status == 403:
        return f"Check that the key ({source}) may use {model.model} from here."
    return f"The key was refused; check {source}."


def gist(body: str) -> str:
    said: Any = body
    with suppress(ValueError, RecursionError):
        said = json.loads(body)
    said = said[0] if isinstance(said, list) and said else said
    for name in ("error", "message"):
        said = (said.get(name) or said) if isinstance(said, dict) else said
    printable = "".join(c if c.isprintable() else " " for c in str(said)[:2000])
    return " ".join(printable.split())[:300].rstrip(".") or "no message"
