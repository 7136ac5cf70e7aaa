"""What each service needs, as defaults that a `[models.NAME]` table can override."""

from typing import Any
from urllib.parse import urlsplit

from harness.calls.config import OffPeak, Service

_LOCAL = {
    "local": True,
    "concurrency": 1,
    # A CPU reads a long prompt for minutes before it sends anything.
    "first_event_seconds": 1800.0,
    "deadline_seconds": 3600.0,
}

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
    "gemini": {
        "base_url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "key_variable": "GEMINI_API_KEY",
    },
    "openrouter": {
        "base_url": "https://openrouter.ai/api/v1",
        "key_variable": "OPENROUTER_API_KEY",
    },
    # Each customer has an address of their own.
    "azure": {"key_variable": "AZURE_OPENAI_API_KEY", "cap_field": "max_completion_tokens"},
    "ollama": {"base_url": "http://127.0.0.1:11434/v1", **_LOCAL},
    "llama-cpp": {"base_url": "http://127.0.0.1:8080/v1", **_LOCAL},
    "compatible": {},
}

# Those with a batch interface. A server that is compatible may pass one on.
BATCH_SERVICES = ("openai", "anthropic", "compatible")

Presets = dict[str, dict[str, Any]]

# When one moves to a newer model, its old id goes in records/migrations.py.
PRESETS: Presets = {
    "openai": {"service": "openai", "model": "gpt-6-luna"},
    "anthropic": {"service": "anthropic", "model": "claude-haiku-5-5"},
    "deepseek": {"service": "deepseek", "model": "deepseek-flash"},
    "ollama": {"service": "ollama", "model": "llama3.2"},
}


def service_defaults(service: Service, model_id: str) -> dict[str, Any]:
    defaults = dict(SERVICES[service])
    if model_id.endswith("cloud"):
        defaults.pop("local", None)  # Ollama also relays to hosted models, which are not free.
    return defaults


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def on_this_machine(url: str) -> bool:
    return origin(url)[1] in ("127.0.0.1", "localhost", "::1")


def service_at(url: str) -> Service:
    """The service that a URL belongs to. Ollama is known by its port; 8080 may be anything."""
    for service, defaults in SERVICES.items():
        if not defaults.get("local") and origin(defaults.get("base_url", "")) == origin(url):
            return service
    return "ollama" if origin(url)[2] == 11434 else "compatible"
