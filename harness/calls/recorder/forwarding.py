"""Answer one call of a pipeline: from the cache, or from its service within the caps."""

import asyncio
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import httpx

from harness.calls.cache import Reply
from harness.calls.config import SECRET_HEADER
from harness.calls.connections import NEVER_SENT, connect
from harness.calls.errors import SHORTEST_REAL_KEY, gist, server_error
from harness.calls.keeping import as_reply
from harness.calls.prices import price
from harness.calls.recorder import wires
from harness.calls.recorder.seen import SeenCall, call_key, model_at
from harness.calls.recorder.server import Incoming, Outgoing, error_reply
from harness.calls.settings import Model
from harness.calls.stored import admitted
from harness.calls.streaming import BROKEN_FINISHES
from harness.calls.tracker import POLL_SECONDS, PurchaseTracker

# Unlike a bad key or an empty account: a client follows a redirect, or tries another interface.
_MAY_BE_HANDLED = (307, 308, 404, 405)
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


class Forwarder:
    def __init__(self, tracker: PurchaseTracker, models: Sequence[Model], width: int) -> None:
        self._tracker, self._models, self._width = tracker, models, width
        self._capped = tracker.ledger.limits.on_dollars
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
        """Whatever is no call of a model, such as a list of models or a count of tokens."""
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
        nth = 0
        while (key := call_key(wire, body, incoming.headers, pack.repeat, nth)) in pack.replies:
            nth += 1
        model = model_at(_server(incoming), body, self._models)
        sent = self.without_keys(wires.without_files(body))
        call = SeenCall(model, wires.as_prompt(sent), wire=wire, body=body, stored_as=key)
        pack.replies[key] = None
        pack.trouble.pop(key, None)
        got = await self._once(pack, incoming, call, sent)
        if isinstance(got, Outgoing):
            del pack.replies[key]
            return got
        pack.replies[key] = got
        streamed = wires.is_stream(got.raw)
        raw = wires.without_usage_chunk(got.raw) if streamed and call.hides_usage else got.raw
        kind = "text/event-stream; charset=utf-8" if streamed else "application/json"
        return Outgoing(200, {"content-type": kind}, raw.encode())

    async def _once(
        self, pack: PackCalls, incoming: Incoming, call: SeenCall, sent: str
    ) -> Reply | Outgoing:
        """Another pack, or another run, may be asking the same."""
        tracker, model = self._tracker, call.model
        while not tracker.ledger.claim(call.key):
            if tracker.stopped:
                return self._turn_away(pack)
            await asyncio.sleep(POLL_SECONDS)
        try:
            if found := admitted(tracker.caches, call.model_id, call.key):
                found.copy_to(tracker.cache)
                tracker.purchase.cached += 1
                return found.reply
            if self._capped and call.max_usd is None:
                tracker.stop(
                    f"The price of {call.model_id} is unknown, so a dollar cap cannot hold. Use "
                    "--max-calls in its place, or give that model a price in harness.toml."
                )
            width = max(self._width, model.concurrency)
            async with self._turns.setdefault(call.model_id, asyncio.Semaphore(width)):
                if (attempt := await tracker.reserve(call)) is None:
                    return self._turn_away(pack)
                return await self._buy(pack, incoming, call, sent, attempt)
        finally:
            tracker.ledger.release(call.key)

    def _turn_away(self, pack: PackCalls) -> Outgoing:
        pack.cut_short = True
        return error_reply(str(self._tracker.purchase.stopped))

    async def _buy(
        self, pack: PackCalls, incoming: Incoming, call: SeenCall, sent: str, attempt: int
    ) -> Reply | Outgoing:
        tracker, model = self._tracker, call.model
        unknown = 0.0 if model.local else None

        def broken(why: str) -> Outgoing:
            pack.trouble[call.key] = f"its call of {call.model_id} {why}"
            return error_reply(pack.trouble[call.key], 502)

        added = call.additions(self._capped)
        content = json.dumps({**call.body, **added}).encode() if added else incoming.content
        began, started = datetime.now(UTC), time.monotonic()
        try:
            async with asyncio.timeout(model.deadline_seconds):
                response = await self._send(incoming, content)
        except NEVER_SENT as error:
            tracker.ledger.cancel(attempt)
            return broken(f"cannot reach {model.base_url} ({error or type(error).__name__})")
        except (httpx.HTTPError, TimeoutError, asyncio.CancelledError) as error:
            tracker.settle(call, attempt, "failed", unknown)
            return broken(f"was cut ({type(error).__name__})")
        raw = self.without_keys(response.content.decode(errors="replace"))
        if not response.is_success:
            failure = server_error(model, response.status_code, response.headers, raw)
            tracker.settle(call, attempt, "failed", 0.0 if failure.charge == "refused" else unknown)
            tracker.pacer(model).hold(failure.retry_after)
            said = f"got HTTP {response.status_code}: {gist(raw)}"
            if failure.action == "retry":
                broken(said)
            elif failure.action == "stop" and response.status_code not in _MAY_BE_HANDLED:
                pack.cut_short = True
                tracker.stop(f"A pipeline's call of {call.model_id} at {model.base_url} {said}.")
            return Outgoing(response.status_code, response.headers, raw.encode())
        read = wires.read_body(call.wire, raw)
        usd = price(read.usage, model, began) if read.usage else unknown
        read.latency_ms = round((time.monotonic() - started) * 1000)
        reply = replace(
            as_reply(call, read, began, usd),
            text=self.without_keys(read.text),
            max_tokens=call.max_tokens if read.usage else 0,
            sent=sent,
            raw=raw,
        )
        whole = read.finish is not None and read.finish not in BROKEN_FINISHES
        await tracker.keep(call, reply, None if whole else "the reply did not end")
        tracker.purchase.failures.pop(call.key, None)  # Only a pack can fail.
        tracker.settle(call, attempt, "admitted" if whole else "set aside", usd)
        return reply if whole else broken("gave a reply that did not end")

    async def _send(self, incoming: Incoming, content: bytes) -> httpx.Response:
        if (server := _server(incoming)) not in self._clients:
            self._clients[server] = connect(Model(name="", model="", base_url=server))
        return await self._clients[server].request(
            incoming.method,
            incoming.url,
            headers=incoming.headers,
            content=content,
        )


def _server(incoming: Incoming) -> str:
    """The address with no path, and so with nothing secret."""
    url = httpx.URL(incoming.url)
    return f"{url.scheme}://{url.netloc.decode()}"


def _keys_in(part: object) -> Iterator[str]:
    """In headers, or in a request's settings, which pass a hosted tool its own key."""
    if isinstance(part, list):
        for item in part:
            yield from _keys_in(item)
    elif isinstance(part, Mapping):
        for name, value in part.items():
            if not (isinstance(value, str) and SECRET_HEADER.search(name)):
                yield from _keys_in(value)
            elif len(key := value.rpartition(" ")[2]) >= SHORTEST_REAL_KEY:
                yield key
