"""What each family of models needs and refuses, whichever server stands in front of it."""

import re
from collections.abc import Mapping
from typing import Any

from harness.calls.config import Service

# Thinking counts against a reply's ceiling, so a model that will think gets this much more.
THINKING_ROOM = 4096

_FAMILY = re.compile(r"(?:^|[/.:])((?:gpt-|o\d|claude-|gemini-).*)")
_OPENAI_REASONS = re.compile(r"o\d|gpt-(?!5-chat)([5-9]|[12]\d)")
_OPENAI_ONE_EFFORT = re.compile(r"gpt-5\.[1-3]-chat")
_OPENAI_CAN_STOP = re.compile(
    r"gpt-(?!6\.[12]-sol|5\.1-codex|5\.[1-3]-chat)(5\.\d|[6-9]|1\d)(?!.*-(pro|astra))"
)
_OPENAI_BILLS_CACHE_WRITES = re.compile(r"gpt-(5\.[6-9]|[6-9]|1\d)")
_CLAUDE_FIXED_SAMPLING = re.compile(r"claude-[a-z]+-(4-[7-9](?!\d)|[5-9])")
_CLAUDE_ALWAYS_THINKS = re.compile(
    r"claude-(fable|mythos|opus-5-[5-9](?!\d)|sonnet-5-[6-9](?!\d)|(opus|sonnet)-[6-9])"
)
_GEMINI_CAN_STOP = re.compile(r"gemini-2\.5-flash")
_THINKS_UNASKED = re.compile(
    rf"{_OPENAI_REASONS.pattern}|gpt-oss|claude-(mythos|[a-z]+-[5-9])"
    r"|gemini-(2\.5|[3-9]|[a-z-]+latest)"
)
_OTHERS_ALWAYS_THINK = re.compile(r"deepseek-r1|qwq|(?<!non)-thinking", re.I)
# Many models of these services are in no family here, and think unless they are told not to.
_SERVES_THINKERS = ("openrouter", "ollama", "llama-cpp")


def family(model_id: str) -> str:
    """The maker's own id, without a gateway's prefix such as `openai/` or `us.anthropic.`."""
    found = _FAMILY.search(model_id.lower())
    name = found[1] if found else model_id
    return name.replace(".", "-") if name.startswith("claude-") else name


def model_defaults(service: Service, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that follow from a model's id, and from how `given` has it reason."""
    name, reasoning = family(given["model"]), given.get("reasoning", "off")
    own_effort = {"reasoning", "reasoning_effort"} & given.get("extra_body", {}).keys()
    defaults: dict[str, Any] = {}
    if _OPENAI_REASONS.match(name) or name.startswith("gpt-5-chat"):
        defaults = {"send_stop": False, "cap_field": "max_completion_tokens"}
    # OpenAI refuses a temperature only while the model reasons.
    reasons = _always_thinks(name) or reasoning == "default" or own_effort
    if _CLAUDE_FIXED_SAMPLING.match(name) or (_OPENAI_REASONS.match(name) and reasons):
        defaults["temperature"] = None
    unknown = service in _SERVES_THINKERS and not _FAMILY.match(name)
    may_think = service == "deepseek" or unknown or _THINKS_UNASKED.match(name)
    if _always_thinks(name) or (reasoning == "default" and may_think):
        defaults["extra_output_tokens"] = THINKING_ROOM
    return defaults


def _always_thinks(name: str) -> bool:
    if _OPENAI_CAN_STOP.match(name) or _GEMINI_CAN_STOP.match(name):
        return False
    if "claude" in name:
        return bool(_CLAUDE_ALWAYS_THINKS.match(name))
    return bool(_THINKS_UNASKED.match(name) or _OTHERS_ALWAYS_THINK.search(name))


def reasoning_off(service: Service, provider: str, model_id: str) -> dict[str, Any]:
    """The request fields that switch reasoning off, or as low as the model allows."""
    name = family(model_id)
    if _OPENAI_ONE_EFFORT.match(name):
        return {}
    effort = "low" if _always_thinks(name) else "none"
    if provider == "anthropic":
        if _CLAUDE_ALWAYS_THINKS.match(name):
            return {"output_config": {"effort": effort}}
        between_tools = name.startswith("claude-sonnet-5-5")
        return {"thinking": {"type": "between_tools" if between_tools else "disabled"}}
    if service == "deepseek":
        return {"thinking": {"type": "disabled"}}
    if service == "openrouter":
        return {"reasoning": {"effort": effort}}
    if service == "llama-cpp":
        return {"chat_template_kwargs": {"enable_thinking": False}}
    if service == "ollama" and _OTHERS_ALWAYS_THINK.search(name):
        return {"reasoning_effort": "none"}  # It has no levels for these, and can stop some.
    if service == "ollama" or (_THINKS_UNASKED.match(name) and "claude" not in name):
        return {"reasoning_effort": effort}
    # An unknown server may refuse a field that it does not know; extra_body can add one.
    return {}


def bills_cache_writes(model_id: str) -> bool:
    """Whether OpenAI, unless told where the fixed parts end, bills a whole prompt as a write."""
    return bool(_OPENAI_BILLS_CACHE_WRITES.match(family(model_id)))


def cacheable_characters(model_id: str) -> int:
    """The shortest prefix that a service may cache: 1,024 tokens, or for some models 4,096."""
    return 12_000 if re.match(r"claude-(haiku-4-5|opus-4-[56])", family(model_id)) else 2000
