"""Point this process's model calls at the recorder.

The base-URL variables reach a client that is built from now on, in any library or subprocess. One
that exists already has its address, so its calls are turned in the transports of httpx and httpx2,
which every supported library ends in. Only there can a call be marked with its pack.
"""

import importlib
import os
import re
import ssl
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

from harness.calls.connections import DIRECT
from harness.calls.recorder.scope import current_scope, hook_environment, hook_threads
from harness.calls.recorder.server import ORIGINS, PACK_HEADER, RecorderServer
from harness.calls.recorder.wires import is_paid_path, model_call

VARIABLES = (
    *("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    *("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
)
PACK: ContextVar[str] = ContextVar("pack", default="")

# A turned call gets a transport of its own, as the caller's may lead to a proxy.
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_ONE_AT_A_TIME, _HOOKING = threading.Lock(), threading.Lock()
_serving: list[RecorderServer] = []
_ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/(\w+)")


def variables_for(server: RecorderServer) -> dict[str, str]:
    """The environment variables that lead a new client to the recorder."""
    # One that is unset stays so: setting it would override the code's own default, or .env.
    urls = {name: os.environ.get(name, "").strip().rstrip("/") for name in VARIABLES}
    changed = {name: server.address(url) for name, url in urls.items() if "://" in url}
    if changed:
        for name in ("no_proxy", "NO_PROXY"):
            direct = os.environ.get(name) or os.environ.get(name.swapcase()) or "localhost"
            changed[name] = direct if direct == "*" else f"{direct},127.0.0.1"
    return changed


def hook_scopes() -> None:
    """From now on, turn the calls that are made inside a scope."""
    with _HOOKING:
        _hook_transports()
        _hook_scopes()


@contextmanager
def redirected(server: RecorderServer) -> Iterator[None]:
    """Turn the calls of every thread."""
    with _HOOKING:
        _hook_transports()
    with _ONE_AT_A_TIME:
        changed = variables_for(server)
        before = {name: os.environ.get(name) for name in changed}
        os.environ.update(changed)
        _serving.append(server)
        try:
            yield
        finally:
            _serving.clear()
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


def _turned(library: Any, request: Any) -> Any:
    """The request to send in place of this one, if there is one."""
    if DIRECT.keys() <= request.extensions.keys():
        return None
    asked = url = str(request.url)
    # A client may outlive its recorder, or be shared with code outside the pipeline.
    if (address := _ADDRESS.match(url)) and address[1] in ORIGINS:
        url = ORIGINS[address[1]] + url[address.end() :]
    headers = {name: value for name, value in request.headers.items() if name != "host"}
    extensions = request.extensions | DIRECT
    scope = current_scope()
    server = scope.server if scope else next(iter(_serving), None)
    with suppress(library.RequestNotRead):
        if server and is_paid_path(request.url.path) and isinstance(request.stream, Iterable):
            request.read()  # A form is a stream until then.
        if server and model_call(request.url.path, request.content):
            # The wait for a turn under a cap or a rate limit is not the service's slowness.
            url, extensions = server.address(url), DIRECT
            headers[PACK_HEADER] = scope.pack if scope else PACK.get()
    if url == asked and extensions is not DIRECT:
        return None
    turned = library.Request(request.method, url, headers=headers, extensions=extensions)
    turned.stream = request.stream
    return turned


@cache
def _hook_scopes() -> None:
    hook_threads()
    hook_environment()


@cache
def _hook_transports() -> None:
    for name in ("httpx", "httpx2"):
        with suppress(ImportError):
            _hook(importlib.import_module(name))


def _hook(library: Any) -> None:
    send = library.HTTPTransport.handle_request

    @wraps(send)
    def handle_request(self: Any, request: Any) -> Any:
        turned = _turned(library, request)
        if turned is None or PACK_HEADER not in turned.headers:
            return send(self, turned or request)
        return send(library.HTTPTransport(verify=_NO_TLS), turned)

    def hook_async(transport: Any) -> None:
        send = transport.handle_async_request

        @wraps(send)
        async def handle_async_request(self: Any, request: Any) -> Any:
            turned = _turned(library, request)
            if turned is None or PACK_HEADER not in turned.headers:
                return await send(self, turned or request)
            return await library.AsyncHTTPTransport(verify=_NO_TLS).handle_async_request(turned)

        transport.handle_async_request = handle_async_request

    def hook_aiohttp(transport: Any) -> None:
        """Hook the aiohttp transports of LiteLLM and the SDKs. A mock is left alone."""
        if "aiohttp" in transport.__name__.lower():
            hook_async(transport)
        for subclass in transport.__subclasses__():
            hook_aiohttp(subclass)

    library.HTTPTransport.handle_request = handle_request
    hook_async(library.AsyncHTTPTransport)
    hook_aiohttp(library.AsyncBaseTransport)
    library.AsyncBaseTransport.__init_subclass__ = classmethod(hook_aiohttp)
