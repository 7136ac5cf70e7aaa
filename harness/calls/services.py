"""What each service needs, as defaults that a `[models.NAME]` table can override."""

import re
from typing import Any
from urllib.parse import urlsplit

from harness.calls.config import OffPeak, Service

SERVICES: dict[Service, dict[str, Any]] = {
    "openai": {
        "base_url": "https://api.openai.com/v1",
        "key_variable": "OPENAI_API_KEY",
        "cap_field": "max_completion_tokens",
    },
    "anthropic": {
        "provider": "anthropic",
        "base_url": "https://api.anthropic.com",
        "key_variable": "ANTHROPIC_API_KEY",
    },
    "deepseek": {
        "base_url": "https://api.deepseek.com",
        "key_variable": "DEEPSEEK_API_KEY",
        "schema_mode": "json_object",
        # genai-prices knows the peak hours, but not that they apply on weekdays only.
        "off_peak": OffPeak.model_construct(
            windows=["10:00-01:00", "04:00-06:00", "Sat-Sun 00:00-24:00"]
        ),
    },
    "ollama": {
        "base_url": "http://127.0.0.1:11434/v1",
        "local": True,
        "concurrency": 1,
        # A CPU reads a long prompt for minutes before it sends anything.
        "first_event_seconds": 1800.0,
        "deadline_seconds": 3600.0,
    },
    "compatible": {},
}

PRESETS: dict[str, dict[str, Any]] = {
    "openai": {"service": "openai", "model": "gpt-6-luna"},
    "anthropic": {"service": "anthropic", "model": "claude-haiku-4-5"},
    "deepseek": {"service": "deepseek", "model": "deepseek-flash"},
    "ollama": {"service": "ollama", "model": "llama3.2"},
}

_OPENAI_REASONS = re.compile(r"o\d|gpt-([5-9]|\d\d)")
_OPENAI_CAN_STOP_REASONING = re.compile(r"gpt-(5\.\d|[6-9]|\d\d)(?!.*-pro)")
_CLAUDE_FIXED_SAMPLING = re.compile(r"claude-[a-z]+-(4-[7-9](?!\d)|[5-9])")


def model_defaults(model_id: str) -> dict[str, Any]:
    """Leave out what a family of models refuses, whichever server stands in front of it."""
    if _OPENAI_REASONS.match(model_id):
        return {"temperature": None, "send_stop": False}
    return {"temperature": None} if _CLAUDE_FIXED_SAMPLING.match(model_id) else {}


def reasoning_off(service: Service, provider: str, model_id: str) -> dict[str, Any]:
    """The request fields that switch reasoning off, or as low as the model allows."""
    if provider == "anthropic":
        if re.match(r"claude-(opus-5-5|fable|mythos)", model_id):
            return {"output_config": {"effort": "low"}}
        between_tools = model_id.startswith("claude-sonnet-5-5")
        return {"thinking": {"type": "between_tools" if between_tools else "disabled"}}
    if service == "deepseek":
        return {"thinking": {"type": "disabled"}}
    if service == "ollama" or _OPENAI_CAN_STOP_REASONING.match(model_id):
        return {"reasoning_effort": "none"}
    # An unknown server may refuse a field that it does not know; extra_body can add one.
    return {"reasoning_effort": "low"} if _OPENAI_REASONS.match(model_id) else {}


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def service_at(url: str) -> Service:
    """The service that a URL belongs to. Ollama is known by its port."""
    for service, defaults in SERVICES.items():
        if "base_url" in defaults and origin(defaults["base_url"]) == origin(url):
            return service
    return "ollama" if origin(url)[2] == 11434 else "compatible"
