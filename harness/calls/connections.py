"""An HTTP client for a model's server: its headers, its certificates and the proxy."""

import os
import ssl

import httpx

from harness.calls.services import on_this_machine, origin
from harness.calls.settings import Model
from harness.calls.wire_request import request_headers

JSON = {"content-type": "application/json"}
# The extension of a request that the recorder must leave alone.
DIRECT = {"harness_direct": True}
CONNECT_SECONDS = 10
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)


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
