"""Answer one call of a pipeline: from the cache, or from its service within the caps."""

import asyncio
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import httpx

from harness.calls.attempt import POLL_SECONDS, Outcome, as_reply, attempt, claim
from harness.calls.cache import Reply
from harness.calls.client import refuses_stream_options
from harness.calls.config import SECRET_HEADER
from harness.calls.connections import NEVER_SENT, connect
from harness.calls.errors import SHORTEST_REAL_KEY, CallError, gist, server_error
from harness.calls.obstacles import unpriced
from harness.calls.prices import price_of_reply
from harness.calls.recorder import wires
from harness.calls.recorder.seen_call import SeenCall, call_key, model_at
from harness.calls.recorder.server import Incoming, Outgoing, error_reply
from harness.calls.settings import Model
from harness.calls.stored import address_digest, admitted
from harness.calls.streaming import BROKEN_FINISHES, StreamedReply
from harness.calls.tracker import PurchaseTracker
from harness.core.files import digest
from harness.core.notices import warning

# Unlike a bad key or an empty account: a client follows a redirect, or tries another interface.
_MAY_BE_HANDLED = (307, 308, 404, 405)
_LONGEST_POLL_SECONDS = 2.0
_SAID = ("messages", "input")


@dataclass
class PackCalls:
    """The calls of one run of a pipeline on one pack."""

    repeat: int
    # By key, in the order asked. None is still under way.
    replies: dict[str, Reply | None] = field(default_factory=dict)
    # By key: why a call has no reply, where the request itself is not to blame.
    trouble: dict[str, str] = field(default_factory=dict)
    # The recorder turned a call away, so whatever the code made of that is not its answer.
    cut_short: bool = False
    tasks: list[asyncio.Task[Any]] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class _ErrorStatus(CallError):
    """A service's own error, which the pipeline gets as it came."""

    response: Outgoing


class Forwarder:
    def __init__(self, tracker: PurchaseTracker, models: Sequence[Model], width: int) -> None:
        self._tracker, self._models, self._width = tracker, models, width
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._clients: dict[str, httpx.AsyncClient] = {}
        self._keys: set[str] = set()

    async def close(self) -> None:
        for http in self._clients.values():
            await http.aclose()

    def without_keys(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text

    async def pass_on(self, incoming: Incoming) -> Outgoing:
        """Forward, unrecorded, what is no call of a model: a list of models, a count of tokens."""
        try:
            response = await self._send(incoming, incoming.content)
        except httpx.HTTPError as error:
            return error_reply(f"cannot reach {_server(incoming)} ({type(error).__name__})", 502)
        return Outgoing(response.status_code, response.headers, response.content)

    async def call(
        self, pack: PackCalls, incoming: Incoming, wire: str, body: dict[str, Any]
    ) -> Outgoing:
        # What is said is not searched: a tool's argument may well be named "token".
        settings = {name: value for name, value in body.items() if name not in _SAID}
        self._keys.update(_keys_in([incoming.headers, settings]))
        # Code that asks the same thing twice, to vote or to try again, wants another reply.
        model = model_at(_server(incoming), wires.model_id(incoming.url, body), body, self._models)
        nth = 0
        while (key := self._key(incoming, model, wire, body, pack.repeat, nth)) in pack.replies:
            nth += 1
        sent = self.without_keys(wires.without_files(body))
        call = SeenCall(
            model,
            wires.as_prompt(sent),
            keys=(key,),
            wire=wire,
            body=body,
            incoming=incoming,
            sent=sent,
        )
        pack.replies[key] = None
        pack.trouble.pop(key, None)
        # Any other pack or run that is asking the same goes first.
        async with claim(self._tracker, key) as claimed:
            found = self._tracker.find(call) if claimed else self._turn_away(pack)
            got = found or await self._buy(pack, call)
        if isinstance(got, Outgoing):
            del pack.replies[key]
            return got
        pack.replies[key] = got
        if wire == wires.OTHER:
            kind, _, data = got.raw.rpartition(";base64,")
            return Outgoing(200, {"content-type": kind}, b64decode(data))
        streamed = wires.is_stream(got.raw)
        raw = wires.without_usage_chunk(got.raw) if streamed and call.hides_usage else got.raw
        kind = "text/event-stream; charset=utf-8" if streamed else "application/json"
        return Outgoing(200, {"content-type": kind}, raw.encode())

    def _key(
        self, incoming: Incoming, model: Model, wire: str, body: dict[str, Any], *nth: int
    ) -> str:
        """The request's key or, if another server's reply has that, one for this server."""
        key, server = call_key(wire, body, incoming.headers, *nth), address_digest(incoming.url)
        own, caches = digest([key, server], 24), self._tracker.caches
        found = admitted(caches, model.model, own, key)
        if found and found.reply.server in ("", server):
            return found.reply.key
        return own if found or not body.get("model") else key

    def _turn_away(self, pack: PackCalls) -> Outgoing:
        pack.cut_short = True
        return error_reply(str(self._tracker.purchase.stopped))

    async def _buy(self, pack: PackCalls, call: SeenCall) -> Reply | Outgoing:
        tracker, model = self._tracker, call.model
        if why := unpriced(call, tracker.ledger.limits):
            tracker.stop(why)
        width = max(self._width, model.concurrency)
        async with self._turns.setdefault(call.model_id, asyncio.Semaphore(width)):
            outcome = await attempt(tracker, call, lambda: self._forward(call))
        if outcome is None:
            return self._turn_away(pack)
        if outcome.failure is None:
            assert outcome.reply
            return outcome.reply
        tracker.purchase.failures.pop(call.key, None)  # Only a pack can fail.
        failure = outcome.failure
        refusal = failure.response if isinstance(failure, _ErrorStatus) else None
        said = "gave a reply that did not end" if outcome.reply else failure.message
        if failure.action == "retry":
            pack.trouble[call.key] = f"its call of {call.model_id} {said}"
        elif failure.action == "stop" and refusal and refusal.status not in _MAY_BE_HANDLED:
            pack.cut_short = True
            text = f"A pipeline's call of {call.model_id} at {model.base_url} {said}."
            tracker.stop(warning(failure.code, text, model=model.name))
        return refusal or error_reply(pack.trouble[call.key], 502)

    async def _forward(self, call: SeenCall) -> Outcome:
        model, incoming = call.model, call.incoming
        added = call.additions(self._tracker.ledger.limits.on_dollars)

        async def send() -> httpx.Response:
            content = json.dumps({**call.body, **added}).encode() if added else incoming.content
            return await self._send(incoming, content)

        began, started = datetime.now(UTC), time.monotonic()
        try:
            async with asyncio.timeout(model.deadline_seconds):
                response = await send()
                if call.hides_usage and refuses_stream_options(response):
                    del added["stream_options"]
                    response = await send()
                if call.body.get("background"):
                    response = await self._finished(incoming, response)
        except NEVER_SENT as error:
            why = f"cannot reach {model.base_url} ({error or type(error).__name__})"
            return _failed(call, CallError(why, "retry", "unsent"))
        except (httpx.HTTPError, TimeoutError, asyncio.CancelledError) as error:
            return _failed(call, CallError(f"was cut ({type(error).__name__})", "retry"))
        raw = self.without_keys(response.content.decode(errors="replace"))
        status = response.status_code
        if not response.is_success:
            meaning = server_error(model, status, response.headers, raw)
            meaning = replace(meaning, message=f"got HTTP {status}: {gist(raw)}")
            refusal = Outgoing(status, response.headers, raw.encode())
            return _failed(call, _ErrorStatus(**vars(meaning), response=refusal))
        if call.wire == wires.OTHER:
            read = StreamedReply(finish="stop")
            kind = response.headers.get("content-type", "application/json")
            data = self.without_keys(response.content.decode("latin-1")).encode("latin-1")
            raw = f"{kind};base64,{b64encode(data).decode()}"
        else:
            read = wires.read_body(call.wire, raw)
        read.latency_ms = round((time.monotonic() - started) * 1000)
        usd = price_of_reply(read, model, began)
        if call.has_fees and not (model.local or read.usd):
            usd = None
        reply = replace(
            as_reply(call, read, began, usd),
            text=self.without_keys(read.text),
            max_tokens=call.max_tokens if read.usage else 0,
            sent=call.sent,
            raw=raw,
            server=address_digest(incoming.url),
        )
        whole = read.finish is not None and read.finish not in BROKEN_FINISHES
        return Outcome(reply, None if whole else CallError("the reply did not end", "retry"), usd)

    async def _finished(self, incoming: Incoming, response: httpx.Response) -> httpx.Response:
        """Wait for a Response that runs in the background: only its end has text and usage."""
        path, mark, query = incoming.url.partition("?")
        wait = POLL_SECONDS
        while id := wires.unfinished_id(response.content):
            await asyncio.sleep(wait)
            wait = min(wait * 2, _LONGEST_POLL_SECONDS)
            asking = replace(incoming, method="GET", url=f"{path}/{id}{mark}{query}")
            with suppress(httpx.HTTPError):  # It is paid for, so ask again until the deadline.
                if (latest := await self._send(asking, b"")).is_success:
                    response = latest
        return response

    async def _send(self, incoming: Incoming, content: bytes) -> httpx.Response:
        if (server := _server(incoming)) not in self._clients:
            self._clients[server] = connect(Model(name="", model="", base_url=server))
        return await self._clients[server].request(
            incoming.method, incoming.url, headers=incoming.headers, content=content
        )


def _failed(call: SeenCall, failure: CallError) -> Outcome:
    """The outcome of a call that brought nothing back."""
    free = call.model.local or failure.charge == "refused"
    return Outcome(failure=failure, usd=0.0 if free else None)


def _server(incoming: Incoming) -> str:
    """The address with no path, and so with nothing secret."""
    url = httpx.URL(incoming.url)
    return f"{url.scheme}://{url.netloc.decode()}"


def _keys_in(part: object) -> Iterator[str]:
    """The API keys in headers, or in a request's settings, where a hosted tool gets its own."""
    if isinstance(part, list):
        for item in part:
            yield from _keys_in(item)
    elif isinstance(part, Mapping):
        for name, value in part.items():
            if not (isinstance(value, str) and SECRET_HEADER.search(name)):
                yield from _keys_in(value)
            elif len(key := value.rpartition(" ")[2]) >= SHORTEST_REAL_KEY:
                yield key
