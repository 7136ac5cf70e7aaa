"""A call that the recorder has seen: its model, its key, and the most that it can cost."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from harness.calls.families import family
from harness.calls.pending import PendingCall
from harness.calls.prices import TIER_FIELDS, context_window, most_usd
from harness.calls.recorder.server import Incoming
from harness.calls.recorder.wires import CHAT, EMBEDDINGS, OTHER, RESPONSES
from harness.calls.services import on_this_machine, origin, service_at, service_defaults
from harness.calls.settings import Model
from harness.core.files import digest

# The first that matches. A server refuses a ceiling above the model's own.
_LARGEST_OUTPUTS = {
    r"gpt-.*-chat|gpt-4o(?!-2024-05)": 16_384,
    r"gpt-4\.1": 32_768,
    r"gpt-(3|4)": 4_096,
    r"gpt-\d": 128_000,
    r"o\d": 100_000,
    r"gemini-(2\.5|[3-9])": 65_536,
    r"claude-[a-z]+-(4-[5-9](?!\d)|[5-9])": 64_000,
}
_USUAL_OUTPUT = 8_192
_LARGEST_CONTEXT = 1_000_000
# Services explain tools and schemas to the model in a prompt of their own.
_TEMPLATE_TOKENS = 1_024
# Input whose tokens the request's bytes do not bound: pictures, files, what the server holds.
_UNSEEN_INPUT = re.compile(
    r'"type": "(image|image_url|document|file|input_(image|file|audio)|item_reference'
    r'|(web_search|web_fetch|file_search|code_|mcp)\w*)"'
    r'|"(previous_\w+_id|conversation|thread|container)": ["{]|"prompt": \{"'
)
# What is billed beside tokens, or at a rate that the usage does not show.
_FEES = re.compile(
    r'"type": "(web_search|file_search|code_interpreter|image_generation)\w*"'
    r'|"web_search_options": \{|"ttl": "1h"'
)
# Azure's versions from before `max_completion_tokens`.
_OLD_AZURE = re.compile(r"api-version=(202[23]|2024-0[1-7])")
_CEILINGS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


def model_at(url: str, model_id: str, body: Mapping[str, Any], known: Iterable[Model]) -> Model:
    """What prices and paces a call. It has none of the project's keys: the call brings its own."""
    service = service_at(url)
    defaults = service_defaults(service, model_id)
    tables = [model for model in known if model.model == model_id]
    here = [model for model in tables if origin(model.base_url or "") == origin(url)]
    # A model that is free on this machine is not free at a service.
    priced = [m for m in (*here, *tables) if m.price or (m.local and on_this_machine(url))]
    unlisted = Model(name=model_id, model=model_id, service=service, **defaults)
    tier = {name: body[name] for name in TIER_FIELDS if body.get(name)}
    model = (*priced, *here, unlisted)[0]
    return replace(model, base_url=url, api_key=None, headers={}, extra_body=tier)


def call_key(wire: str, body: Mapping[str, Any], headers: Mapping[str, str], *nth: int) -> str:
    """Where a call is stored. The body counts as text, as the order of a schema matters."""
    dialect = [headers.get(name) for name in ("anthropic-version", "anthropic-beta")]
    return digest(["seen", 1, wire, json.dumps(sorted(body.items())), dialect, nth], 24)


@dataclass(frozen=True, kw_only=True)
class SeenCall(PendingCall):
    wire: str
    body: Mapping[str, Any]
    incoming: Incoming
    # The body as it is stored.
    sent: str

    @cached_property
    def has_fees(self) -> bool:
        """Whether its price is more than its tokens tell."""
        return not self.model.local and (
            self.wire == OTHER or bool(_FEES.search(json.dumps(self.body)))
        )

    @property
    def own_ceiling(self) -> int | None:
        asked = (self.body.get(name) for name in _CEILINGS)
        return max((n for n in asked if isinstance(n, int) and n > 0), default=None)

    @property
    def max_tokens(self) -> int:
        if self.wire == EMBEDDINGS:
            return 1
        name = family(self.model_id)
        known = (n for pattern, n in _LARGEST_OUTPUTS.items() if re.match(pattern, name))
        return self.own_ceiling or next(known, _USUAL_OUTPUT + self.model.extra_output_tokens)

    @cached_property
    def max_usd(self) -> float | None:
        if self.has_fees:
            return None
        text = json.dumps(self.body, ensure_ascii=False)
        tokens = len(text.encode("utf-8", "backslashreplace")) + _TEMPLATE_TOKENS
        if _UNSEEN_INPUT.search(text):
            tokens = context_window(self.model) or _LARGEST_CONTEXT
        asked = self.body.get("n")
        choices = max(asked, 1) if isinstance(asked, int) else 1
        return most_usd(tokens, self.max_tokens * choices, self.model)

    @property
    def hides_usage(self) -> bool:
        asked = (self.body.get("stream_options") or {}).get("include_usage")
        return self.wire == CHAT and bool(self.body.get("stream")) and not asked

    def additions(self, capped: bool) -> dict[str, Any]:
        """What the request needs so that it can be priced, and so that a dollar cap can hold."""
        added: dict[str, Any] = {}
        if self.hides_usage:
            options = self.body.get("stream_options") or {}
            added["stream_options"] = options | {"include_usage": True}
        if capped and self.max_usd and not self.own_ceiling and self.wire in (CHAT, RESPONSES):
            added[self._ceiling_field()] = self.max_tokens
        return added

    def _ceiling_field(self) -> str:
        if self.wire == RESPONSES:
            return "max_output_tokens"
        if "cap_field" in self.model.stated:
            return self.model.cap_field
        if self.model.service == "ollama" or _OLD_AZURE.search(self.incoming.url):
            return "max_tokens"
        reasons = re.match(r"gpt-([5-9]|\d\d(?!-turbo))|o\d", family(self.model_id))
        return "max_completion_tokens" if reasons else self.model.cap_field
