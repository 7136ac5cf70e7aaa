"""The one place that calls a model: one streamed attempt, within its deadlines."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import httpx
from httpx_sse import EventSource

from harness.calls.connections import NEVER_SENT, Connections
from harness.calls.errors import (
    CallError,
    misshapen,
    refuses_stream_options,
    server_error,
    unreachable,
    without_key,
)
from harness.calls.ollama import Ollama
from harness.calls.settings import Model
from harness.calls.streaming import BROKEN_FINISHES, MALFORMED, StreamedReply
from harness.calls.truncation import SEND_TEXT, was_cut
from harness.calls.wire_request import request_body, request_url
from harness.core.prompt import Prompt
from harness.errors import InputError

_LINGER_SECONDS = 0.2
_OF_A_FILE = re.compile(r"\b(file|pdf|image|document|part type|message format)", re.I)


class Client:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._reached = False
        self._streams = True
        self.connections = Connections(model)
        self.ollama = Ollama(model, self.connections) if model.service == "ollama" else None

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
            return replace(unreachable(model, error), action="retry" if self._reached else "stop")
        except TimeoutError:
            failure = _unless_whole(
                stream, f"the call stalled: {limit} = {getattr(model, limit):g}"
            )
        except httpx.HTTPError as error:
            failure = _unless_whole(stream, f"the stream was cut ({type(error).__name__})")
        except InputError as error:  # A prompt's file changed while the call waited.
            return CallError(str(error), charge="refused", of_this_request=True)
        except MALFORMED:
            failure = misshapen(model)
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
        body = request_body(model, prompt, stream=self._streams)
        if not self._streams:
            begun()  # A reply in one piece has no first event to wait for.
        async with self.connections.post(request_url(model), body) as response:
            self._reached = True
            response.encoding = "utf-8"
            if not response.is_success:
                await response.aread()
                refused = refuses_stream_options(response.status_code, response.text)
                if refused and "stream_options" in body:
                    # Without that field a stream may never state its usage, and a whole reply does.
                    self._streams = False
                    return await self._stream(prompt, stream, begun, timer)
                return self._refusal(prompt, response)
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

    def _refusal(self, prompt: Prompt, response: httpx.Response) -> CallError:
        failure = server_error(self._model, response.status_code, response.headers, response.text)
        if prompt.documents and failure.action == "skip" and _OF_A_FILE.search(failure.message):
            names = ", ".join(str(file.path) for file in prompt.documents)
            message = f"{failure.message}. It may not take {names} as a file; {SEND_TEXT}"
            return replace(failure, message=message)
        return failure

    def _read(self, event: dict[str, Any], stream: StreamedReply) -> CallError | None:
        if event.get("error"):
            return server_error(self._model, 200, {}, json.dumps(event))
        stream.read(self._model.provider, event)
        return None

    async def _judge(self, prompt: Prompt, stream: StreamedReply) -> CallError | None:
        if (failure := judge_ending(stream)) or stream.usage is None:
            return failure
        if self.ollama:
            cut = await self.ollama.truncation(prompt, stream.usage)
        else:
            cut = was_cut(prompt, stream.usage, self._model.context_tokens)
        return CallError(cut, of_this_request=True) if cut else None


def judge_ending(stream: StreamedReply) -> CallError | None:
    if stream.finish is None:
        return CallError("the stream was cut before the reply ended", "retry")
    if stream.finish in BROKEN_FINISHES:
        return CallError(f"the server gave up on the reply ({stream.finish})", "retry")
    if stream.usage is None and stream.finish != "refusal":
        return CallError("the server did not report the reply's usage")
    return None


def _unless_whole(stream: StreamedReply, message: str) -> CallError | None:
    """A broken connection's failure, unless the reply had ended by then."""
    return None if stream.finish and (stream.usage or stream.done) else CallError(message, "retry")
