"""The one place that calls a model: one streamed attempt, within its deadlines."""

import asyncio
import json
import os
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import Any

import httpx
from httpx_sse import EventSource

from harness.calls.cache import Usage
from harness.calls.errors import CallError, server_error, unreachable, without_key
from harness.calls.requests import request_body, request_headers, request_url, server_root
from harness.calls.services import origin
from harness.calls.settings import Model
from harness.calls.streaming import BROKEN_FINISHES, StreamedReply
from harness.calls.truncation import may_have_lost_a_message, was_cut
from harness.core.errors import InputError
from harness.core.prompt import Prompt

JSON = {"content-type": "application/json"}
# The extension of a request that the recorder must leave alone.
DIRECT = {"harness_direct": True}
_CONNECT_SECONDS = 10
_LINGER_SECONDS = 0.2
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


def _certificates(model: Model) -> ssl.SSLContext:
    """The system's, as a company's gateway is signed by an authority that only they hold."""
    if origin(model.base_url or "")[0] != "https":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading them is slow.
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def _mark_direct(request: httpx.Request) -> None:
    request.extensions.update(DIRECT)


def connect(model: Model, tls: ssl.SSLContext | None = None) -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(
            headers=request_headers(model),
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=tls or _certificates(model),
            follow_redirects=False,
            event_hooks={"request": [_mark_direct]},
            # A proxy from the environment has no business with a server on this machine.
            trust_env=origin(model.base_url or "")[1] not in ("127.0.0.1", "localhost", "::1"),
        )
    except (ImportError, ValueError) as error:
        raise httpx.ProxyError(f"the proxy in the environment cannot be used: {error}") from None


class Client:
    """The connections to one model's server."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._reached = False
        self._window: int | None = None
        self._tls = _certificates(model)
        self._idle: list[httpx.AsyncClient] = []

    async def close(self) -> None:
        for http in self._idle:
            await http.aclose()

    @contextmanager
    def _connection(self) -> Iterator[httpx.AsyncClient]:
        """A client for each call under way: one shared pool costs the square of its size."""
        http = self._idle.pop() if self._idle else connect(self._model, self._tls)
        try:
            yield http
        finally:
            self._idle.append(http)

    @asynccontextmanager
    async def _post(self, url: str, body: dict[str, Any]) -> AsyncIterator[httpx.Response]:
        with self._connection() as http:
            async with http.stream("POST", url, content=json.dumps(body), headers=JSON) as response:
                yield response

    async def call(
        self, prompt: Prompt, stream: StreamedReply, on_first_event: Callable[[], None]
    ) -> CallError | None:
        """Fill `stream`, which the caller keeps whatever happens. None means a whole reply."""
        model = self._model
        started = asyncio.get_running_loop().time()
        deadline = asyncio.timeout(min(model.first_event_seconds, model.deadline_seconds))
        limit = "first_event_seconds"
        if model.deadline_seconds <= model.first_event_seconds:
            limit = "deadline_seconds"

        def begun() -> None:
            nonlocal limit
            limit = "deadline_seconds"
            deadline.reschedule(started + model.deadline_seconds)
            on_first_event()

        began = time.monotonic()
        try:
            async with deadline:
                failure = await self._stream(prompt, stream, begun, deadline)
        except NEVER_SENT as error:
            message = unreachable(model, without_key(str(error) or type(error).__name__, model))
            return CallError(message, "retry" if self._reached else "stop", "unsent")
        except TimeoutError:
            failure = _unless_whole(
                stream, f"the call stalled: {limit} = {getattr(model, limit):g}"
            )
        except httpx.HTTPError as error:
            failure = _unless_whole(stream, f"the stream was cut ({type(error).__name__})")
        except InputError as error:  # A prompt's file changed while the call waited.
            return CallError(str(error), charge="refused", of_this_request=True)
        except MALFORMED:
            failure = CallError(f"the server's answer is not in the {model.provider} wire shape")
        finally:
            stream.latency_ms = round((time.monotonic() - began) * 1000)
        return failure or await self._judge(prompt, stream)

    async def _stream(
        self,
        prompt: Prompt,
        stream: StreamedReply,
        begun: Callable[[], None],
        timer: asyncio.Timeout,
    ) -> CallError | None:
        model = self._model
        max_tokens = prompt.max_tokens + model.extra_output_tokens
        async with self._post(request_url(model), request_body(model, prompt)) as response:
            self._reached = True
            response.encoding = "utf-8"
            if not response.is_success:
                await response.aread()
                return server_error(model, response.status_code, response.headers, response.text)
            if "text/event-stream" not in response.headers.get("content-type", ""):
                # Some servers answer in one piece, whatever they are asked.
                return self._read(json.loads(await response.aread()), stream)
            first = True
            async with aclosing(EventSource(response).aiter_sse()) as events:
                async for event in events:
                    if stream.done or not event.data.strip() or event.event == "ping":
                        continue
                    if first:
                        first = False
                        begun()
                    if event.data.strip() == "[DONE]":
                        stream.done = True
                    elif failure := self._read(json.loads(event.data), stream):
                        return failure
                    if stream.done:
                        # Reading to the end frees the connection for the next call.
                        timer.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
                    elif why := stream.runaway(max_tokens):
                        message = without_key(f"a runaway reply was stopped: {why}", model)
                        return CallError(message, of_this_request=True)
        return None

    def _read(self, event: dict[str, Any], stream: StreamedReply) -> CallError | None:
        if event.get("error"):
            return server_error(self._model, 200, {}, json.dumps(event))
        stream.read(self._model.provider, event)
        return None

    async def _judge(self, prompt: Prompt, stream: StreamedReply) -> CallError | None:
        if (failure := judge_ending(stream)) or stream.usage is None:
            return failure
        cut = await self._truncation(prompt, stream.usage)
        return CallError(cut, of_this_request=True) if cut else None

    async def _truncation(self, prompt: Prompt, usage: Usage) -> str | None:
        if self._model.service != "ollama":
            return was_cut(prompt, usage, self._model.context_tokens)
        self._window = self._window or await self.ollama_window()
        window = self._window or self._model.context_tokens
        if cut := was_cut(prompt, usage, window):
            return cut
        if window and may_have_lost_a_message(prompt, usage, window):
            return await self.ask_ollama_if_cut(prompt)
        return None

    async def ollama_window(self) -> int | None:
        """The context that the model is loaded with, which harness.toml may have wrong."""
        names = {self._model.model.lower(), f"{self._model.model.lower()}:latest"}
        with suppress(httpx.HTTPError, *MALFORMED), self._connection() as http:
            url = f"{server_root(self._model)}/api/ps"
            for loaded in (await http.get(url, timeout=_CONNECT_SECONDS)).json()["models"]:
                if loaded["name"].lower() in names:
                    return int(loaded["context_length"])
        return None

    async def ollama_penalises_repeats(self) -> bool:
        """Its default penalty applies at temperature 0 too, unless the model's file sets none."""
        with suppress(httpx.HTTPError, *MALFORMED), self._connection() as http:
            url, body = f"{server_root(self._model)}/api/show", {"model": self._model.model}
            shown = (await http.post(url, json=body, timeout=_CONNECT_SECONDS)).json()
            return not re.search(r"repeat_penalty\s+1(\.0*)?$", shown["parameters"], re.M)
        return True

    async def ask_ollama_if_cut(self, prompt: Prompt) -> str | None:
        """Ollama's own API can be told to refuse what does not fit. It has just read this."""
        body = {
            "model": self._model.model,
            "messages": prompt.messages(),
            "stream": False,
            "truncate": False,
            "options": {"num_predict": 1},
        }
        with suppress(httpx.HTTPError), self._connection() as http:
            response = await http.post(
                f"{server_root(self._model)}/api/chat",
                content=json.dumps(body),
                headers=JSON,
                timeout=self._model.deadline_seconds,
            )
            if response.is_success:
                return None
            if "context" in response.text:
                return "the prompt was truncated: the server dropped its early messages"
        return "the prompt nearly fills the context, and may have been truncated"


def judge_ending(stream: StreamedReply) -> CallError | None:
    if stream.finish is None:
        return CallError("the stream was cut before the reply ended", "retry")
    if stream.finish in BROKEN_FINISHES:
        return CallError(f"the server gave up on the reply ({stream.finish})", "retry")
    if stream.usage is None and stream.finish != "refusal":
        return CallError("the server did not report the reply's usage")
    return None


def _unless_whole(stream: StreamedReply, message: str) -> CallError | None:
    """A reply that has ended is not spoilt by what becomes of its connection."""
    return None if stream.finish and (stream.usage or stream.done) else CallError(message, "retry")
