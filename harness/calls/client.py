"""The one place that calls a model: one streamed attempt, within its deadlines."""

import asyncio
import json
import re
from asyncio import Timeout
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any

import httpx
from httpx_sse import EventSource

from harness.calls.connections import JSON, NEVER_SENT, Connections
from harness.calls.errors import CallError, misshapen, server_error, unreachable, without_key
from harness.calls.obstacles import SEND_TEXT
from harness.calls.settings import Model
from harness.calls.streaming import BROKEN_FINISHES, MALFORMED, StreamedReply
from harness.calls.truncation import Ollama, was_cut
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
        self._connections = Connections(model)
        self._ollama = Ollama(model) if model.service == "ollama" else None

    async def call(
        self, prompt: Prompt, stream: StreamedReply, on_first_event: Callable[[], None]
    ) -> CallError | None:
        """Fill `stream`, which the caller keeps whatever happens. None means a whole reply."""
        model, clock = self._model, asyncio.get_running_loop().time
        started = clock()
        limit = min("deadline_seconds", "first_event_seconds", key=vars(model).__getitem__)
        deadline = asyncio.timeout(getattr(model, limit))

        def begun() -> None:
            nonlocal limit
            limit = "deadline_seconds"
            deadline.reschedule(started + model.deadline_seconds)
            on_first_event()

        broke = None
        try:
            async with deadline:
                await self._stream(prompt, stream, begun, deadline)
        except CallError as failure:
            return failure
        except NEVER_SENT as error:
            return replace(unreachable(model, error), action="retry" if self._reached else "stop")
        except TimeoutError:
            broke = f"the call stalled: {limit} = {getattr(model, limit):g}"
        except httpx.HTTPError as error:
            broke = f"the stream was cut ({type(error).__name__})"
        except InputError as error:  # A prompt's file changed while the call waited.
            return CallError(str(error), charge="refused", of_this_request=True)
        except MALFORMED:
            return misshapen(model)
        finally:
            stream.latency_ms = round((clock() - started) * 1000)
        if broke and not (stream.finish and (stream.usage or stream.done)):
            return CallError(broke, "retry")
        return judge_ending(stream) or await self._judge_length(prompt, stream)

    @asynccontextmanager
    async def _post(self, body: dict[str, Any]) -> AsyncIterator[httpx.Response]:
        url = request_url(self._model)
        with self._connections.borrow() as http:
            async with http.stream("POST", url, content=json.dumps(body), headers=JSON) as response:
                self._reached, response.encoding = True, "utf-8"
                yield response

    async def _stream(
        self, prompt: Prompt, stream: StreamedReply, begun: Callable[[], None], timer: Timeout
    ) -> None:
        model = self._model
        body = request_body(model, prompt, stream=self._streams)
        if not self._streams:
            begun()  # A reply in one piece has no first event to wait for.
        async with self._post(body) as response:
            if not response.is_success:
                await response.aread()
                if "stream_options" not in body or not refuses_stream_options(response):
                    raise self._refusal(prompt, response)
                # Without that field a stream may never state its usage, and a whole reply does.
                self._streams = False
                await self._stream(prompt, stream, begun, timer)
                return
            if "text/event-stream" not in response.headers.get("content-type", ""):
                # Some servers answer in one piece, whatever they are asked.
                self._read(await response.aread(), stream)
                return
            async with aclosing(EventSource(response).aiter_sse()) as events:
                async for event in events:
                    if stream.done or not event.data.strip() or event.event == "ping":
                        continue
                    if not stream.characters:
                        begun()
                    self._read(event.data.strip(), stream)
                    if stream.done:
                        # Reading to the end frees the connection for the next call.
                        timer.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
                    elif why := stream.runaway(prompt.max_tokens + model.extra_output_tokens):
                        message = without_key(f"a runaway reply was stopped: {why}", model)
                        raise CallError(message, of_this_request=True)

    def _refusal(self, prompt: Prompt, response: httpx.Response) -> CallError:
        failure = server_error(self._model, response.status_code, response.headers, response.text)
        if prompt.documents and failure.action == "skip" and _OF_A_FILE.search(failure.message):
            names = ", ".join(str(file.path) for file in prompt.documents)
            failure.message += f". It may not take {names} as a file; {SEND_TEXT}"
        return failure

    def _read(self, data: str | bytes, stream: StreamedReply) -> None:
        if data == "[DONE]":
            stream.done = True
        elif (event := json.loads(data)).get("error"):
            raise server_error(self._model, 200, {}, json.dumps(event))
        else:
            stream.read(self._model.provider, event)

    async def _judge_length(self, prompt: Prompt, stream: StreamedReply) -> CallError | None:
        if stream.usage is None:
            return None
        if self._ollama:
            cut = await self._ollama.truncation(prompt, stream.usage)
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


def refuses_stream_options(response: httpx.Response) -> bool:
    return response.status_code in (400, 422) and "stream_options" in response.text
