"""What only Ollama's own API can tell: whether it cut a prompt, and if it penalises repeats."""

import json
import re
from contextlib import suppress

import httpx

from harness.calls.cache import Usage
from harness.calls.connections import CONNECT_SECONDS, JSON, Connections
from harness.calls.settings import Model
from harness.calls.streaming import MALFORMED
from harness.calls.truncation import may_have_lost_a_message, was_cut
from harness.calls.wire_request import server_root
from harness.core.prompt import Prompt

_FIRST_WITH_NO_PENALTY = [0, 32, 10]


class Ollama:
    def __init__(self, model: Model, connections: Connections) -> None:
        self._model, self._connections = model, connections
        self._api = f"{server_root(model)}/api"
        self._window: int | None = None

    async def truncation(self, prompt: Prompt, usage: Usage) -> str | None:
        self._window = self._window or await self.window()
        window = self._window or self._model.context_tokens
        if cut := was_cut(prompt, usage, window):
            return cut
        if window and may_have_lost_a_message(prompt, usage, window):
            return await self.ask_if_cut(prompt)
        return None

    async def window(self) -> int | None:
        """The context that the model is loaded with, which harness.toml may have wrong."""
        names = {self._model.model.lower(), f"{self._model.model.lower()}:latest"}
        with suppress(httpx.HTTPError, *MALFORMED), self._connections.borrow() as http:
            response = await http.get(f"{self._api}/ps", timeout=CONNECT_SECONDS)
            for loaded in response.json()["models"]:
                if loaded["name"].lower() in names:
                    return int(loaded["context_length"])
        return None

    async def penalises_repeats(self) -> bool:
        """Whether a penalty applies, by the model's file or else by this version's default."""
        with suppress(httpx.HTTPError, *MALFORMED), self._connections.borrow() as http:
            body = {"model": self._model.model}
            response = await http.post(f"{self._api}/show", json=body, timeout=CONNECT_SECONDS)
            if own := re.search(r"repeat_penalty\s+(\S+)", response.json().get("parameters") or ""):
                return float(own[1]) != 1
            response = await http.get(f"{self._api}/version", timeout=CONNECT_SECONDS)
            version = re.findall(r"\d+", response.json()["version"])
            return list(map(int, version)) < _FIRST_WITH_NO_PENALTY
        return True

    async def ask_if_cut(self, prompt: Prompt) -> str | None:
        """Find out if a prompt was cut, by sending it again with truncation forbidden."""
        body = {
            "model": self._model.model,
            "messages": prompt.messages(),
            "stream": False,
            "truncate": False,
            "options": {"num_predict": 1},
        }
        with suppress(httpx.HTTPError), self._connections.borrow() as http:
            response = await http.post(
                f"{self._api}/chat",
                content=json.dumps(body),
                headers=JSON,
                timeout=self._model.deadline_seconds,
            )
            if response.is_success:
                return None
            if "context" in response.text:
                return "the prompt was truncated: the server dropped its early messages"
        return "the prompt nearly fills the context, and may have been truncated"
