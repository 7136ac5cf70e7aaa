"""An HTTP client for a model's server: its headers, its certificates and the proxy."""

import asyncio
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import httpx

from harness.calls.services import on_this_machine, origin
from harness.calls.settings import Model
from harness.calls.wire_request import request_headers

JSON = {"content-type": "application/json"}
# The extension of a request that the recorder must leave alone.
DIRECT = {"harness_direct": True}
CONNECT_SECONDS = 10
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)
# How long a client waits for another call. httpx trusts an idle connection for no longer.
IDLE_SECONDS = 5.0
# The clients that wait, each with the timer that closes it. By event loop, address and headers.
_idle: dict[tuple[object, ...], dict[httpx.AsyncClient, asyncio.Handle]] = {}


def certificates(model: Model) -> ssl.SSLContext:
    """The certificates to trust: the system's, which alone know a company's own authority."""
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
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            verify=tls or certificates(model),
            follow_redirects=False,
            event_hooks={"request": [_mark_direct]},
            # A proxy from the environment has no business with a server on this machine.
            trust_env=not on_this_machine(model.base_url or ""),
        )
    except (ImportError, ValueError) as error:
        raise httpx.ProxyError(f"the proxy in the environment cannot be used: {error}") from None


class Connections:
    """Each call under way has a client to itself, as one shared pool costs its size squared."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return certificates(self._model)

    @contextmanager
    def borrow(self) -> Iterator[httpx.AsyncClient]:
        """A client that an earlier call has left, even one of another purchase, or a new one."""
        loop, model = asyncio.get_running_loop(), self._model
        # Not by the model itself, which equals one with another key.
        idle = _idle.setdefault((loop, model.base_url, *request_headers(model).items()), {})
        if idle:
            http, timer = idle.popitem()
            timer.cancel()
        else:
            http = connect(model, self._tls)

        def close() -> None:
            del idle[http]
            loop.create_task(http.aclose())

        try:
            yield http
        finally:
            idle[http] = loop.call_later(IDLE_SECONDS, close)
