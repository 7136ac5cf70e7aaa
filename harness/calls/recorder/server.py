"""The recorder's address on loopback. It forwards nowhere that this process has not named."""

import json
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PACK_HEADER = "x-harness-pack"
# These describe one connection, and not the message.
_OF_ONE_HOP = {
    *("host", "connection", "keep-alive", "transfer-encoding", "expect", "upgrade"),
    *("content-length", "content-encoding", "accept-encoding", "proxy-authorization", PACK_HEADER),
}
# Each real server's secret, and the other way round. They last as long as the process.
_SECRETS: dict[str, str] = {}
ORIGINS: dict[str, str] = {}


@dataclass(frozen=True)
class Incoming:
    method: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    content: bytes = field(repr=False)
    # Names the pack's run, where the caller could tell.
    pack: str


@dataclass(frozen=True)
class Outgoing:
    status: int
    headers: Mapping[str, str]
    content: bytes


def error_reply(message: str, status: int = 400) -> Outgoing:
    """An error that both makers' SDKs can read. They try again only after a 5xx."""
    body = {"type": "error", "error": {"type": "harness_error", "message": message}}
    return Outgoing(status, {"content-type": "application/json"}, json.dumps(body).encode())


class RecorderServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer: Callable[[Incoming], Outgoing]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.is_open = True
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.is_open = False
        self.shutdown()
        self.server_close()

    def address(self, url: str) -> str:
        """What stands for a URL. Its first step is a secret, which names the real server."""
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        secret = _SECRETS.setdefault(origin, secrets.token_hex(16))
        ORIGINS[secret] = origin
        return f"http://127.0.0.1:{self.server_port}/{secret}{url[len(origin) :]}"


class _Handler(BaseHTTPRequestHandler):
    server: RecorderServer
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def _serve(self) -> None:
        outgoing = self._answer()
        with suppress(ConnectionError):  # The caller has left, and its reply is stored.
            self.send_response_only(outgoing.status)
            for name, value in outgoing.headers.items():
                if name not in _OF_ONE_HOP:
                    self.send_header(name, value)
            self.send_header("content-length", str(len(outgoing.content)))
            self.end_headers()
            self.wfile.write(outgoing.content)

    def _answer(self) -> Outgoing:
        secret, _, path = self.path[1:].partition("/")
        if (origin := ORIGINS.get(secret)) is None:
            return error_reply("this recorder answers only the run that started it", 403)
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            return error_reply("the recorder needs a content-length", 411)
        passed = {name: value for name, value in headers.items() if name not in _OF_ONE_HOP}
        content, pack = self.rfile.read(int(length)), headers.get(PACK_HEADER, "")
        return self.server.answer(Incoming(self.command, f"{origin}/{path}", passed, content, pack))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve
