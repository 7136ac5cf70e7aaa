"""Prompts that do not fit. Hosted services refuse them, but Ollama cuts them and says nothing.

No count made here matches every tokenizer. So a prompt is refused beforehand only if it cannot
fit, and is otherwise judged here, afterwards, by the server's own count and Ollama's own API.
"""

import json
import re
from contextlib import suppress
from typing import Any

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
_FIRST_WITH_NO_PENALTY = [0, 32, 10]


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
        self._model = model
        self._window: int | None = None

    async def truncation(self, prompt: Prompt, usage: Usage) -> str | None:
        self._window = self._window or await self.window()
        window = self._window or self._model.context_tokens
        if cut := was_cut(prompt, usage, window):
            return cut
        # It drops early messages to make room, so one may be lost if there is no room for it.
        early = [turn["content"] for turn in prompt.messages()[:-1] if turn["role"] != "system"]
        if window and any(usage.input + most_in_message(text) > window for text in early):
            return await self.ask_if_cut(prompt)
        return None

    async def window(self) -> int | None:
        """The context that the model is loaded with, which harness.toml may have wrong."""
        names = {self._model.model.lower(), f"{self._model.model.lower()}:latest"}
        with suppress(httpx.HTTPError, *MALFORMED):
            for loaded in (await self._ask("GET", "ps")).json()["models"]:
                if loaded["name"].lower() in names:
                    return int(loaded["context_length"])
        return None

    async def penalises_repeats(self) -> bool:
        """Whether a penalty applies, by the model's file or else by this version's default."""
        with suppress(httpx.HTTPError, *MALFORMED):
            parameters = (await self._ask("POST", "show")).json().get("parameters") or ""
            if own := re.search(r"repeat_penalty\s+(\S+)", parameters):
                return float(own[1]) != 1
            version = re.findall(r"\d+", (await self._ask("GET", "version")).json()["version"])
            return list(map(int, version)) < _FIRST_WITH_NO_PENALTY
        return True

    async def ask_if_cut(self, prompt: Prompt) -> str | None:
        """Find out if a prompt was cut, by sending it again with truncation forbidden."""
        briefly = {"stream": False, "truncate": False, "options": {"num_predict": 1}}
        with suppress(httpx.HTTPError):
            response = await self._ask("POST", "chat", messages=prompt.messages(), **briefly)
            if response.is_success:
                return None
            if "context" in response.text:
                return "the prompt was truncated: the server dropped its early messages"
        return "the prompt nearly fills the context, and may have been truncated"

    async def _ask(self, method: str, path: str, **fields: Any) -> httpx.Response:
        model = self._model
        url = f"{server_root(model)}/api/{path}"
        body = json.dumps({"model": model.model, **fields}) if method == "POST" else None
        seconds = model.deadline_seconds if path == "chat" else CONNECT_SECONDS
        async with connect(model) as http:
            return await http.request(method, url, content=body, headers=JSON, timeout=seconds)
