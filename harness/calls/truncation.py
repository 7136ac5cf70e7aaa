"""Prompts that do not fit. Hosted services refuse them, but Ollama cuts them and says nothing.

No count made here matches every tokenizer. So a prompt is refused beforehand only if it cannot
fit, and is otherwise judged here, afterwards, by the server's own count and Ollama's own API.
"""

import json
from contextlib import suppress

import httpx

from harness.calls.cache import Usage
from harness.calls.connections import CONNECT_SECONDS, JSON, connect
from harness.calls.obstacles import SHORTEN
from harness.calls.settings import Model
from harness.calls.streaming import MALFORMED
from harness.calls.tokens import fewest_tokens, most_in_message
from harness.calls.wire_request import server_root
from harness.core.prompt import Prompt

# Below this, a low count is a server that counts badly: no context window is so small.
_SMALLEST_WINDOW = 1000


def was_cut(prompt: Prompt, usage: Usage, window: int | None) -> str | None:
    """Say so if the server's counts show a cut prompt, which leaves the reply no room."""
    if window and usage.input + usage.output > window:
        return (
            f"the prompt was truncated: its {usage.input:,} tokens and the reply's "
            f"{usage.output:,} overflow the context of {window:,}; {SHORTEN}"
        )
    if _SMALLEST_WINDOW <= usage.input < (fewest := fewest_tokens(prompt)):
        return (
            f"the prompt was truncated: the server read {usage.input:,} tokens "
            f"of at least {fewest:,}; {SHORTEN}"
        )
    return None


class Ollama:
    """What only Ollama's own API can tell."""

    def __init__(self, model: Model) -> None:
        self._model, self._api = model, f"{server_root(model)}/api"
        self._window: int | None = None

    async def truncation(self, prompt: Prompt, usage: Usage) -> str | None:
        self._window = self._window or await self._loaded_window()
        window = self._window or self._model.context_tokens
        if cut := was_cut(prompt, usage, window):
            return cut
        # It drops early messages to make room, so one may be lost if there is no room for it.
        early = [turn["content"] for turn in prompt.messages()[:-1] if turn["role"] != "system"]
        if window and any(usage.input + most_in_message(text) > window for text in early):
            return await self._ask_if_cut(prompt)
        return None

    async def _loaded_window(self) -> int | None:
        """The context that the model is loaded with, which harness.toml may have wrong."""
        name = self._model.model.lower()
        with suppress(httpx.HTTPError, *MALFORMED):
            async with connect(self._model) as http:
                response = await http.get(f"{self._api}/ps", timeout=CONNECT_SECONDS)
            for loaded in response.json()["models"]:
                if loaded["name"].lower() in (name, f"{name}:latest"):
                    return int(loaded["context_length"])
        return None

    async def _ask_if_cut(self, prompt: Prompt) -> str | None:
        """Find out if a prompt was cut, by sending it again with truncation forbidden."""
        model = self._model
        briefly = {"stream": False, "truncate": False, "options": {"num_predict": 1}}
        body = json.dumps({"model": model.model, "messages": prompt.messages(), **briefly})
        with suppress(httpx.HTTPError):
            async with connect(model) as http:
                response = await http.post(
                    f"{self._api}/chat", content=body, headers=JSON, timeout=model.deadline_seconds
                )
            if response.is_success:
                return None
            if "context" in response.text:
                return "the prompt was truncated: the server dropped its early messages"
        return "the prompt nearly fills the context, and may have been truncated"
